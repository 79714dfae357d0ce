import { test } from "node:test";
import { syncTest } from "rollroom/devtools";
import { game } from "./game.ts";

// Plays at random with a rollback on every frame. It fails, naming the field or the call, if two players could disagree.
test("the game is deterministic", async () => {
  await syncTest(game, { frames: 4000 });
});
