import { connectLocal } from "rollroom";
import { expect, onTestFinished, test } from "vitest";
import { four } from "../../demo/four/rules.ts";

/** Plays columns, given as digits, from an empty board. */
async function play(columns, options = {}) {
  const client = await connectLocal(four, { seed: 1, ...options });
  onTestFinished(() => client.close());
  client.update();
  const first = client.state.toMove;
  for (const column of columns) await client.play({ column: Number(column) });
  const result = () => {
    client.update();
    return client.getSnapshot().end?.result;
  };
  return { client, first, result };
}

test.each([
  ["across", "0011223", 4],
  ["upward", "0101010", 4],
  ["on a rising diagonal", "01122323363", 4],
  ["on a falling diagonal", "65544343303", 4],
  ["across, by filling a gap", "001133442", 5],
])("a line %s wins, and not a move earlier", async (_, columns, length) => {
  const { client, first, result } = await play(columns.slice(0, -1));
  expect(result()).toBeUndefined();
  await client.play({ column: Number(columns.at(-1)) });
  expect(result()).toEqual({ winner: first, reason: "line" });
  expect(client.state.line).toHaveLength(length);
});

test("a full board with no line is a draw", async () => {
  const { result } = await play("010101101010232323323232454545545454666666");
  expect(result()).toEqual({ winner: null, reason: "full" });
});

test("a full column and one off the board are refused, and the turn is kept", async () => {
  const { client, first } = await play("000000");
  await expect(client.play({ column: 0 })).rejects.toThrow("That column is full.");
  await expect(client.play({ column: 7 })).rejects.toMatchObject({ code: "illegal_move" });
  expect(client.state.toMove).toBe(first);
});

test("a player can resign out of turn", async () => {
  const { client, first, result } = await play("3");
  client.command("resign", first);
  expect(result()).toEqual({ winner: 1 - first, reason: "resigned" });
});

test("when a turn's time runs out, a disc is dropped for its player", async () => {
  let time = 0;
  const { client, first } = await play("", { now: () => time });
  time = four.identity.turnSeconds * 1000 - 1;
  client.update();
  expect(client.state.board.flat()).toEqual([]);
  time++;
  client.update();
  expect(client.state.board.flat()).toEqual([first]);
  expect(client.state.toMove).toBe(1 - first);
});
