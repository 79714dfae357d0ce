// biome-ignore-all assist/source/organizeImports: the globals must be there before Phaser loads
import { lent } from "./lend-globals.ts";
import Phaser from "phaser";

for (const [name] of lent) Reflect.deleteProperty(globalThis, name);

export { Phaser };
