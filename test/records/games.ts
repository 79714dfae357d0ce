import { button, defineGame, defineTurnGame, json } from "rollroom";

/** The seats move in turn, and whoever says "win" does. */
export const duel = defineTurnGame({
  name: "duel",
  version: 1,
  seats: { min: 2, max: 2 },
  player: json<{ name?: string }>(),
  move: json<string>(),
  turnSeconds: 3600,
  init: () => ({ toMove: 0 }),
  active: ({ toMove }) => [toMove],
  step(state, moves, ctx) {
    if (ctx.left.length > 0) ctx.end({ winner: 1 - ctx.left[0] });
    else if (moves[state.toMove] === "win") ctx.end({ winner: state.toMove });
    else state.toMove = 1 - state.toMove;
  },
});

/** Whoever presses `win` does. `plant` runs on each frame, for a test to put a bug there. */
export const raceWith = (plant = (_state: { laps: number }, _frame: number) => {}, name = "race", max = 2) =>
  defineGame({
    name,
    version: 1,
    seats: { min: 2, max },
    dropIn: max > 2,
    player: json<{ name?: string }>(),
    input: { win: button() },
    init: () => ({ laps: 0 }),
    step(state, inputs, ctx) {
      plant(state, ctx.frame);
      const winner = inputs.findIndex(({ win }) => win);
      if (winner >= 0) ctx.end({ winner });
    },
  });

export const race = raceWith();
export const melee = raceWith(undefined, "melee", 4);
export const wreck = raceWith((_, frame) => {
  if (frame === 20) throw new Error("<b>The wheels</b> came off.");
}, "wreck");
