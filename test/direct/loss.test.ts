import { expect, test } from "vitest";
import { simulate } from "../../devtools/index.ts";
import { tally } from "../support/games.ts";
import { SEEDS } from "../support/netcode.ts";

/** The depths of all rollbacks in two-minute matches with 25 ms legs and 2% loss. */
async function measure(delay, direct) {
  const depths = [];
  const stats = [];
  let longestWait = 0;
  const taps = [{ rolledBack: (_world, wrong, present) => depths.push(present - wrong) }];
  const player = { latency: 25, loss: 0.02, lossStallMs: 200, delay, direct, taps };
  for (const seed of SEEDS) {
    const report = await simulate(tally, { seed, frames: 7200, players: [player, player], verifyEvery: 10 });
    expect(report).toMatchObject({ agreed: true, hung: false });
    stats.push(...report.players.map((each) => each.stats));
    longestWait = Math.max(longestWait, ...report.samples.flatMap((sample) => sample.depths));
  }
  depths.sort((a, b) => a - b);
  const [median, p99, max] = [0.5, 0.99, 1].map((share) => depths[Math.ceil(share * depths.length) - 1]);
  return { stats, longestWait, figures: { rollbacks: depths.length, median, p99, max } };
}

test.for([0, 2])(
  "with 2% loss and a delay of %i, the direct path halves the 99th-percentile rollback",
  async (delay, { annotate }) => {
    const room = await measure(delay);
    const direct = await measure(delay, { latency: 50, loss: 0.02 });
    await annotate(JSON.stringify({ room: room.figures, direct: direct.figures }));

    // In both runs the room's stream stalled for most of 200 ms, and the direct link lost packets too.
    for (const { longestWait } of [room, direct]) expect(longestWait).toBeGreaterThan(10);
    const paths = direct.stats.flatMap((stats) => stats.direct.filter(Boolean));
    const total = (name) => paths.reduce((sum, path) => sum + path[name], 0);
    expect(1 - total("received") / total("sent")).toBeCloseTo(0.02, 2);
    expect(paths.map(({ state }) => state)).toEqual(Array(2 * SEEDS.length).fill("open"));

    expect(direct.figures.rollbacks).toBeGreaterThan(1000);
    expect(direct.figures.p99).toBeLessThanOrEqual(room.figures.p99 / 2);
  },
);

test("repeats hide a loss of one packet in three, and reordering", async () => {
  const player = { latency: 90, delay: 2, direct: { latency: 5, jitter: 40, loss: 1 / 3 } };
  const report = await simulate(tally, { frames: 900, players: [player, player] });
  const { stats, frame } = report.players[0];
  expect(report.agreed).toBe(true);
  expect(stats.direct[1].received).toBeLessThan(0.75 * frame);
  expect(stats.direct[1].earlyFrames).toBeGreaterThan(0.98 * frame);
});
