import { button, defineGame, int, json } from "rollroom";

export const basics = {
  name: "ships",
  version: 1,
  seats: { min: 2, max: 4 },
  input: { move: int(-1, 1), jump: button() },
  init: () => ({ x: 0, heading: 0, ships: [{ x: 0, y: 0 }] }),
};

/** The game of every sample that defines none. */
export const game = defineGame({
  ...basics,
  options: json<{ stage: string }>(),
  player: json<{ name: string }>(),
  step() {},
});
