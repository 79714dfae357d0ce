// Checked by tsc, and never run.
import { angle, axis, button, defineGame, defineTurnGame, int, json, type Types } from "rollroom";
import { randomInputs, syncTest } from "rollroom/devtools";
import * as v from "valibot";
import { expectTypeOf } from "vitest";

const common = { name: "game", version: 1, seats: { min: 2, max: 4 } };

const tag = defineGame({
  ...common,
  input: { move: int(-1, 1), jump: button(), lean: axis(), aim: angle() },
  init: (ctx) => ({ x: ctx.seats.map(() => ctx.random.int(0, 99)) }),
  step(state, inputs, ctx) {
    inputs.forEach((input, seat) => {
      state.x[seat] += input.move;
    });
    ctx.emit("anything");
    ctx.end();
    // @ts-expect-error a typo in an input
    inputs[0].jmup;
    // @ts-expect-error a typo in the state
    state.y;
  },
});
expectTypeOf<Types<typeof tag>["state"]>().toEqualTypeOf<{ x: number[] }>();
expectTypeOf(randomInputs(tag, 1)(0)).toEqualTypeOf<{ move: number; jump: boolean; lean: number; aim: number }>();

const race = defineGame({
  ...common,
  input: {},
  options: v.object({ laps: v.optional(v.number(), 3) }),
  player: json<{ name: string }>(),
  command: json<{ say: string }>(),
  result: json<{ winner: number }>(),
  effects: json<{ crash: { x: number }; horn: undefined }>(),
  init: (ctx) => ({ laps: ctx.options.laps }),
  mayPredict: (state) => state.laps > 0,
  step(state, _inputs, ctx) {
    expectTypeOf(state).toEqualTypeOf<{ laps: number }>();
    expectTypeOf(ctx.players[0]).toEqualTypeOf<{ name: string } | undefined>();
    expectTypeOf(ctx.commands[0].data).toEqualTypeOf<{ say: string }>();
    ctx.emit("horn");
    ctx.emit("crash", { x: 1 }, { key: 0, confirmed: true });
    ctx.end({ winner: 0 });
    // @ts-expect-error a typo in the options
    ctx.options.lasp;
    // @ts-expect-error a typo in an effect's type
    ctx.emit("crahs", { x: 1 });
    // @ts-expect-error a typo in an effect's data
    ctx.emit("crash", { y: 1 });
    // @ts-expect-error an effect without its data
    ctx.emit("crash");
    // @ts-expect-error a typo in the result
    ctx.end({ winer: 0 });
    // @ts-expect-error no result
    ctx.end();
  },
});

const board = defineTurnGame({
  ...common,
  turnSeconds: 60,
  move: json<{ column: number }>(),
  init: () => ({ toMove: 0, heights: [0, 0, 0] }),
  active: (state) => [state.toMove],
  legal: (state, _seat, move) => state.heights[move.column] < 6 || "That column is full.",
  step(_state, moves, ctx) {
    expectTypeOf(moves[0]).toEqualTypeOf<{ column: number } | undefined>();
    expectTypeOf(ctx.timedOut).toEqualTypeOf<readonly number[]>();
  },
});

declare class Physics {
  static restore(bytes: Uint8Array): Physics;
  save(): Uint8Array;
  free(): void;
}

const physics = defineGame({
  ...common,
  input: {},
  init: () => new Physics(),
  snapshot: { save: (world) => world.save(), load: Physics.restore, dispose: (world) => world.free() },
  step() {},
});
expectTypeOf<Types<typeof physics>["state"]>().toEqualTypeOf<Physics>();

syncTest(tag, { input: (_frame, seat, state) => ({ jump: state.x[seat] > 0 }) });
syncTest(race, { options: { laps: 1 }, players: [{ name: "a" }], command: () => ({ say: "hello" }) });
syncTest(board, { move: (state, _seat, random) => ({ column: random.int(0, state.heights.length - 1) }) });
// @ts-expect-error a typo in an input
syncTest(tag, { input: () => ({ jmup: true }) });
// @ts-expect-error a typo in the options
syncTest(race, { options: { lasp: 1 } });
// @ts-expect-error a typo in a move
syncTest(board, { move: () => ({ colum: 1 }) });

defineGame({
  name: "level",
  version: 1,
  seats: { min: 1, max: 1 },
  input: {},
  options: json<{ level: string }>(),
  content: async ({ options }) => ({ size: options.level.length }),
  init: (ctx) => ({ x: ctx.content.size }),
  step(state, _inputs, ctx) {
    state.x += ctx.content.size;
    // @ts-expect-error: the content has no such field
    state.x += ctx.content.width;
  },
});
