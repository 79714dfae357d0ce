import { expectTypeOf } from "vitest";
import { type Client, defineGame, defineTurnGame, int, json, type Types } from "../../client-sdk/index.ts";

const base = { name: "typed", version: 1, seats: { min: 1, max: 2 }, init: () => ({ x: 0 }) };

const game = defineGame({
  ...base,
  input: { move: int(-1, 1) },
  player: json<{ name: string }>(),
  message: json<{ text: string }>(),
  bot: (state, _seat, ctx) => ({ move: state.x > ctx.bots.length ? -1 : 1 }),
  step() {},
});

declare const client: Client<Types<typeof game>>;
client.on("message", ({ data }) => expectTypeOf(data).toEqualTypeOf<{ text: string }>());
client.setPlayer((old) => ({ name: old.name?.toUpperCase() }));
// @ts-expect-error A message has the declared shape.
client.say("gg");

// @ts-expect-error A tick bot returns the game's input.
defineGame({ ...base, input: { move: int(-1, 1) }, bot: () => ({ move: "left" }), step() {} });
// @ts-expect-error A turn bot returns the game's move.
defineTurnGame({ ...base, move: json<number>(), active: () => [0], bot: () => "pass", step() {} });
