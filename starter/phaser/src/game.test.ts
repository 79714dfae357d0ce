import assert from "node:assert";
import { test } from "node:test";
import { simulate, syncTest } from "rollroom/devtools";
import { game } from "./game.ts";

// Plays at random with a rollback on every frame. It fails, naming the field or the call, if two players could disagree.
test("the game is deterministic", async () => {
  await syncTest(game, { frames: 400 });
});

test("bots can win a match that the server referees", async () => {
  const players = [{ bots: 3, input: () => ({}) }];
  const report = await simulate(game, { frames: 20_000, players, room: { referee: true }, verifyEvery: 60 });
  assert.equal(report.problem, undefined);
  assert.equal(report.end?.reason, "finished");
});
