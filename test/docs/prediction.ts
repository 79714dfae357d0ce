import { button, defineGame, json } from "rollroom";
import { basics } from "./game.ts";

export const game = defineGame({
  ...basics,
  input: { charge: button(), fire: button() },
  player: json<{ name: string; character: string }>(),
  init: () => ({ fighters: [{ action: "idle", airborne: false }] }),
  step() {},
});

export declare function readSaved(): Promise<Uint8Array | undefined>;
export declare function save(models: Uint8Array): void;
