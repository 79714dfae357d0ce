import { expectTypeOf } from "vitest";
import { defineTurnGame, json } from "../../client-sdk/index.ts";
import { createServer } from "../../worker/index.ts";

const game = defineTurnGame({
  name: "typed",
  version: 1,
  seats: { min: 1, max: 2 },
  player: json<{ name: string }>(),
  result: json<{ winner: number }>(),
  init: () => ({}),
  active: () => [0],
  step() {},
});

createServer({
  games: [game],
  onMatchEnd: ({ result }) => expectTypeOf(result).toEqualTypeOf<{ winner: number } | undefined>(),
  onTurn: ({ players }) => expectTypeOf(players[0].player).toEqualTypeOf<{ name: string } | undefined>(),
});

const games = [game];
createServer<{ SECRET: string }, typeof games>({
  games,
  onMatchEnd: ({ result }, env) =>
    expectTypeOf([result?.winner ?? 0, env.SECRET] as const).toEqualTypeOf<readonly [number, string]>(),
});
createServer<{ SECRET: string }>({ games, onMatchEnd: ({ result }) => expectTypeOf(result).toBeUnknown() });
