import { expectTypeOf, test } from "vitest";
import { connect, defineTurnGame, json, remoteGame } from "../../client-sdk/index.ts";
import { testTable } from "../../devtools/index.ts";

const cards = defineTurnGame({
  name: "cards",
  version: 1,
  seats: { min: 2, max: 2 },
  move: json<number>(),
  init: () => ({ hands: [[1], [2]], deck: [3] }),
  view: (state, seat) => ({ hand: state.hands[seat] ?? [] }),
  turnSeconds: (state) => state.deck.length,
  active: () => [0],
  bot: (view) => view.hand[0],
  step(state) {
    expectTypeOf(state.deck).toEqualTypeOf<number[]>();
  },
});

test("a client's state is typed as the view, with or without the rules", async () => {
  for (const game of [cards, remoteGame<typeof cards>({ name: "cards", version: 1 })]) {
    const client = await connect(game);
    expectTypeOf(client.state).toEqualTypeOf<{ hand: number[] } | undefined>();
    client.on("step", ({ after }) => expectTypeOf(after).toEqualTypeOf<{ hand: number[] }>());
  }
  const table = await testTable(cards, { state: { deck: [] } });
  expectTypeOf(table.state.deck).toEqualTypeOf<number[]>();
  expectTypeOf(table.view(0)).toEqualTypeOf<{ hand: number[] }>();
});
