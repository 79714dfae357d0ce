import assert from "node:assert/strict";
import { test } from "node:test";
import { syncTest, testTable } from "rollroom/devtools";
import { BANK_MS, game, INCREMENT_MS, SIZE } from "./game.ts";

/** The seats take turns to play these points, beginning with seat 0. */
async function play(...points: number[]) {
  const table = await testTable(game, { state: { toMove: 0 } });
  for (const [turn, point] of points.entries()) table.play(turn % 2, point);
  return table;
}

test("five in a row wins", async () => {
  const table = await play(0, 40, 1, 41, 3, 42, 4, 43, 2);
  assert.deepEqual(table.result, { winner: 0 });
});

test("a line does not go on in the next row", async () => {
  const table = await play(SIZE - 2, 40, SIZE - 1, 41, SIZE, 42, SIZE + 1, 43, SIZE + 2);
  assert.equal(table.result, undefined);
});

test("a point takes one stone", async () => {
  const table = await play(40);
  assert.throws(() => table.play(1, 40), /There is a stone there already/);
});

test("only the mover's clock runs, and running out loses", async () => {
  const table = await play();
  table.wait(10_000);
  table.play(0, 40);
  assert.deepEqual(table.state.bankMs, [BANK_MS - 10_000 + INCREMENT_MS, BANK_MS]);
  table.timeOut();
  assert.deepEqual(table.result, { winner: 0 });
});

// The bot plays both seats. It fails, naming the field or the call, if a replay could differ from its match.
test("the game is deterministic", async () => {
  await syncTest(game);
});
