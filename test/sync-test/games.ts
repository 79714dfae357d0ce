import { button, defineGame, int } from "../../client-sdk/index.ts";

/** A sound game, with whatever a test plants in it. */
export function gameWith({ init = () => ({}), step = () => {}, ...rest } = {}) {
  return defineGame({
    name: "planted",
    version: 1,
    seats: { min: 1, max: 2 },
    input: { move: int(-1, 1), jump: button() },
    init: (ctx) => ({ runners: ctx.seats.map(() => ({ x: ctx.random.int(0, 99) })), ...init(ctx) }),
    step(state, inputs, ctx) {
      for (const [seat, input] of inputs.entries()) state.runners[seat].x += input.move;
      step(state, inputs, ctx);
    },
    ...rest,
  });
}

/** Like a physics engine: its memory is its own, and must be freed. */
export function engineGame({ savesSpeed }) {
  const live = new Set();
  const counts = { setups: 0, created: 0 };
  class Body {
    constructor(position, speed) {
      if (counts.setups === 0) throw new Error("used before setup");
      Object.assign(this, { position, speed });
      live.add(this);
      counts.created++;
    }
  }
  const game = defineGame({
    name: "engine",
    version: 1,
    seats: { min: 1, max: 1 },
    input: { push: int(-1, 1) },
    setup: async () => counts.setups++,
    init: () => new Body(0, 0),
    step(body, [{ push }]) {
      if (!live.has(body)) throw new Error("used after dispose");
      body.speed += push;
      body.position += body.speed;
    },
    snapshot: {
      save: (body) => new Uint8Array(Int32Array.of(body.position, savesSpeed ? body.speed : 0).buffer),
      load: (bytes) => new Body(...new Int32Array(bytes.slice().buffer)),
      dispose(body) {
        if (!live.delete(body)) throw new Error("disposed twice");
      },
    },
  });
  return { game, live, counts };
}
