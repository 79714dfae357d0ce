import assert from "node:assert/strict";
import { test } from "node:test";
import { syncTest, testTable } from "rollroom/devtools";
import { game } from "./game.ts";

test("the highest card takes the trick", async () => {
  const table = await testTable(game, { state: { hands: [[3], [9], [], []] } });
  table.play(0, 3);
  table.play(1, 9);
  assert.deepEqual(table.result, { winner: 1 });
});

test("a player whose time runs out plays their first card", async () => {
  const table = await testTable(game);
  const [first] = table.view(0).hand;
  table.timeOut();
  assert.equal(table.view(1).lastTrick[0], first);
});

test("what a player sees does not depend on the other hands", async () => {
  const one = await testTable(game, { state: { hands: [[3], [9], [], []] } });
  const other = await testTable(game, { state: { hands: [[3], [1], [], []] } });
  assert.deepEqual(one.view(0), other.view(0));
});

// The bot plays every seat. It fails, naming the field or the call, if a replay could differ from its match.
test("the game is deterministic", async () => {
  await syncTest(game);
});
