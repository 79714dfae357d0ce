import { readFileSync } from "node:fs";
import createWabt from "wabt";

const wabt = await createWabt();

export const assemble = (text: string) => new Uint8Array(wabt.parseWat("module.wat", text).toBinary({}).buffer);

export const cartBytes = () => assemble(readFileSync("test/wasm/cart.wat", "utf8"));
