import { axis, defineGame } from "../../client-sdk/index.ts";
import { range } from "../../core/numbers.ts";
import type { PlayerConditions } from "../../devtools/simulator/player.ts";

/** Every seat's stick, and every coming and going, leaves a mark on this small state. */
export function crowdGame(seats: number, overrides = {}) {
  return defineGame({
    name: "crowd",
    version: 1,
    seats: { min: 2, max: seats },
    input: { x: axis(), y: axis() },
    init: () => ({ mix: 0, joins: 0, mostBots: 0 }),
    step(state, inputs, ctx) {
      for (const { x, y } of inputs) state.mix = (state.mix * 31 + 16 * (x + 1) + 1024 * (y + 1)) % 1_000_003;
      state.joins += ctx.joined.length;
      state.mostBots = Math.max(state.mostBots, ctx.bots.length);
      if (ctx.frame === (ctx.options as { endAt?: number }).endAt) ctx.end({ mix: state.mix });
    },
    ...overrides,
  });
}

/** A stick that is somewhere else on every frame. */
export const restless = (frame: number, _state: unknown, seat: number) => ({
  x: (4 + ((frame + seat) % 13)) / 16,
  y: -(4 + ((frame + 3 * seat) % 11)) / 16,
});

/** Players with restless sticks, on legs of 15 to 75 ms. */
export function crowdOf(count: number, conditions = {}): PlayerConditions[] {
  return range(count).map((index) => ({
    latency: 15 + Math.round((60 * index) / Math.max(1, count - 1)),
    jitter: 4,
    input: restless,
    ...conditions,
  }));
}
