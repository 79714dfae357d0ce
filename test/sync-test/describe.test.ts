import { expect, test } from "vitest";
import { syncTest } from "../../devtools/index.ts";
import { tallyGame } from "../support/games.ts";

test.each([
  [13, /state\.cells\[11\] is .*\n\s*and 1 more field\b/],
  [5000, /and at least 1,?000 more fields/],
])("of %i fields that differ, it names the first and counts the rest", async (length, message) => {
  let outside = 0;
  const game = tallyGame({
    init: () => ({ cells: Array(length).fill(0) }),
    step: ({ cells }) => cells.fill(++outside),
  });
  await expect(syncTest(game, { frames: 5 })).rejects.toThrow(message);
});
