import {
  button,
  type Client,
  connect,
  connectLocal,
  defineGame,
  defineTurnGame,
  int,
  json,
  type Types,
} from "rollroom";
import { simulate } from "rollroom/devtools";
import { expectTypeOf } from "vitest";

const game = defineGame({
  name: "typed",
  version: 1,
  seats: { min: 2, max: 2 },
  input: { move: int(-1, 1), jump: button() },
  options: json<{ stage: "roof" | "cellar" }>(),
  player: json<{ name: string }>(),
  command: json<{ build: number }>(),
  result: json<{ winner: number }>(),
  effects: json<{ hit: { power: number }; bell: undefined }>(),
  init: () => ({ x: [0, 0] }),
  step() {},
});

const client = await connect(game, { options: { stage: "roof" }, player: { name: "a" } });
expectTypeOf(client).toEqualTypeOf<Client<Types<typeof game>>>();
expectTypeOf(client.state).toEqualTypeOf<{ x: number[] } | undefined>();
client.run({ input: () => ({ move: 1 }), render: (state, { previous }) => state.x[0] - previous.x[0] });
client.on("effect", (effect) => effect.type === "hit" && expectTypeOf(effect.data.power).toBeNumber());
client.on("end", ({ result }) => expectTypeOf(result).toEqualTypeOf<{ winner: number } | undefined>());

// @ts-expect-error a typo in an input
client.setInput({ jmup: true });
// @ts-expect-error a typo in a command
client.command({ biuld: 1 });
// @ts-expect-error a typo in an option
await connect(game, { options: { stage: "rooof" } });
// @ts-expect-error a typo in a player's data
client.setPlayer({ nmae: "a" });
// @ts-expect-error a tick game has no moves
client.play({});
// @ts-expect-error a typo in a simulated input
await simulate(game, { frames: 1, players: [{ input: () => ({ jmup: true }) }] });

const board = defineTurnGame({
  name: "board",
  version: 1,
  seats: { min: 2, max: 2 },
  move: json<{ column: number }>(),
  init: () => ({ toMove: 0 }),
  active: (state) => [state.toMove],
  step() {},
});

const player = await connectLocal(board);
expectTypeOf(player.pendingMove).toEqualTypeOf<{ column: number } | undefined>();
// @ts-expect-error a typo in a move
await player.play({ colunm: 3 });
