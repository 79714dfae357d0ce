import { expect, test } from "vitest";
import { simulate } from "../../devtools/index.ts";
import { percentile } from "../../devtools/load/percentile.ts";
import { tally } from "../support/games.ts";

/** A minute with 25 ms legs and 2% loss. With one socket, the way through the room has nothing to hide that. */
async function measure(direct) {
  const depths = [];
  const taps = [{ rolledBack: (_world, wrong, present) => depths.push(present - wrong) }];
  const player = { latency: 25, loss: 0.02, oneSocket: true, delay: 2, direct, taps };
  const report = await simulate(tally, { frames: 3600, players: [player, player], verifyEvery: 10 });
  expect(report).toMatchObject({ agreed: true, hung: false });
  const longestWait = Math.max(...report.samples.flatMap((sample) => sample.depths));
  return { stats: report.players.map(({ stats }) => stats), longestWait, depths };
}

test("with 2% loss, the direct path halves the 99th-percentile rollback", async () => {
  const room = await measure();
  const direct = await measure({ latency: 50, loss: 0.02 });

  // In both runs the room's stream stalled for most of 200 ms, and the direct link lost packets too.
  for (const { longestWait } of [room, direct]) expect(longestWait).toBeGreaterThan(10);
  const paths = direct.stats.flatMap((stats) => stats.direct.filter(Boolean));
  const total = (name) => paths.reduce((sum, path) => sum + path[name], 0);
  expect(1 - total("received") / total("sent")).toBeCloseTo(0.02, 2);
  expect(paths.map(({ state }) => state)).toEqual(["open", "open"]);

  expect(direct.depths.length).toBeGreaterThan(300);
  expect(percentile(direct.depths, 0.99)).toBeLessThanOrEqual(percentile(room.depths, 0.99) / 2);
});

test("repeats hide a loss of one packet in three, and reordering", async () => {
  const player = { latency: 90, delay: 2, direct: { latency: 5, jitter: 40, loss: 1 / 3 } };
  const report = await simulate(tally, { frames: 900, players: [player, player] });
  const { stats, frame } = report.players[0];
  expect(report.agreed).toBe(true);
  expect(stats.direct[1].received).toBeLessThan(0.75 * frame);
  expect(stats.direct[1].earlyFrames).toBeGreaterThan(0.98 * frame);
});
