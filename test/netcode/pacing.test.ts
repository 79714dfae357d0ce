import { describe, expect, test } from "vitest";
import { simulate } from "../../devtools/index.ts";
import { tally } from "../support/games.ts";
import { clientsOf, expectAgreement, mean, SEEDS, startMatch, statusOf } from "../support/netcode.ts";

const LEG = { latency: 25, delay: 0 };

/** Sends every frame, so that the batching of quiet frames adds no noise to the depths. */
const BUSY = { ...LEG, input: (frame) => ({ move: (frame % 3) - 1 }) };

const widestGap = ({ samples }, fromSeconds) =>
  Math.max(...samples.filter((s) => s.seconds >= fromSeconds).map((s) => s.gap));
const finalDepths = ({ samples }) => [0, 1].map((side) => mean(samples.slice(-30).map(({ depths }) => depths[side])));

async function play(seed, seconds, players, room) {
  const report = await simulate(tally, { seed, frames: 60 * seconds, players, room, verifyEvery: 10 });
  expect(report.agreed).toBe(true);
  expect(report.players.map(({ status }) => status)).toEqual(players.map(() => "playing"));
  return report;
}

function expectUndisturbed({ players }) {
  for (const { stats } of players) expect([stats.pausedMs, stats.filledFrames]).toEqual([0, 0]);
}

describe.each(SEEDS)("seed %i", (seed) => {
  test.each([
    [6, 2],
    [12, 3],
  ])("a head start of %i frames is gone in %i s, with no pause", async (headStart, seconds) => {
    const report = await play(seed, 10, [{ ...BUSY, headStart }, BUSY]);
    expect(widestGap(report, 0)).toBeGreaterThan(headStart - 1);
    expect(widestGap(report, seconds)).toBeLessThan(1);
    expectUndisturbed(report);
    const [early, punctual] = finalDepths(report);
    expect(Math.abs(early - punctual)).toBeLessThanOrEqual(1 + 1e-9);
  });

  test("without pacing, a head start stays, and one side does all the rolling back", async () => {
    const report = await play(seed, 10, [{ ...LEG, headStart: 6 }, LEG], { settings: { pacing: false } });
    expect(report.samples.at(-1).gap).toBeGreaterThan(5.5);
    const [early, punctual] = report.players;
    expect(early.stats.meanRollbackDepth).toBeGreaterThan(8);
    expect(punctual.stats.rollbacks).toBe(0);
    const seats = report.room.match.seats;
    expect(seats[0].frameAdvantage).toBeCloseTo(6, 0);
    expect(seats[0].meanRollbackDepth - seats[1].meanRollbackDepth).toBeGreaterThan(8);
  });

  test.each([
    [40, 40],
    [10, 90],
  ])("an early, fast client on legs of %i and %i ms is brought level", async (first, second) => {
    const early = { latency: first, delay: 0, headStart: 6, clockDrift: 0.005 };
    const report = await play(seed, 40, [early, { latency: second, delay: 0 }]);
    expect(widestGap(report, 0)).toBeGreaterThan(5);
    expect(widestGap(report, 3)).toBeLessThan(1);
    // Depths are whole frames, so two displays that are out of phase differ by one.
    const [a, b] = report.players.map(({ stats }) => stats.meanRollbackDepth);
    expect(Math.abs(a - b)).toBeLessThan(1.5);
  });

  test("30 ms of jitter costs less than half a percent of speed", async () => {
    const report = await play(
      seed,
      60,
      [LEG, LEG].map((leg) => ({ ...leg, jitter: 30 })),
    );
    for (const { speed, stats } of report.players) {
      expect(stats.jitter).toBeGreaterThan(2);
      expect(speed).toBeGreaterThan(0.995);
    }
  });

  test("on 75 ms legs, delay 3 with a window of 7 never pauses", async () => {
    const tight = { latency: 75, delay: 3, maxRollback: 7 };
    const report = await play(seed, 60, [tight, tight]);
    expectUndisturbed(report);
    expect(Math.max(...report.players.map(({ stats }) => stats.maxRollbackDepth))).toBe(7);
    for (const { speed } of report.players) expect(speed).toBeGreaterThan(0.99);
  });

  test("a client that draws at 50 fps and hitches catches up by itself, and slows nobody", async () => {
    const simulation = startMatch([{ ...LEG, displayRate: 50, hitch: { every: 5000, ms: 100 } }, LEG], { seed });
    const [slow, steady] = clientsOf(simulation);
    let [last, mostSteps] = [slow.frame, 0];
    simulation.players[0].onFrame = () => {
      mostSteps = Math.max(mostSteps, slow.frame - last);
      last = slow.frame;
    };
    for (let second = 0; second < 30; second++) {
      const before = steady.frame;
      simulation.run(1000);
      expect(Math.abs(steady.frame - before - 60)).toBeLessThanOrEqual(1);
    }
    expect(mostSteps).toBeGreaterThanOrEqual(6);
    expect(Math.abs(steady.frame - 1800)).toBeLessThan(4);
    expect(slow.stats.filledFrames).toBe(0);
  });

  test("a stream that is held for 250 ms costs one rollback an update, and nothing lasting", () => {
    const simulation = startMatch(
      [
        { ...BUSY, delay: "auto", stall: { every: 5000, ms: 250 } },
        { ...BUSY, delay: "auto" },
      ],
      { seed },
    );
    const delays = clientsOf(simulation).map(({ stats }) => stats.delay);
    for (const player of simulation.players) {
      let rollbacks = player.client.stats.rollbacks;
      player.onFrame = () => {
        expect(player.client.stats.rollbacks - rollbacks).toBeLessThanOrEqual(1);
        rollbacks = player.client.stats.rollbacks;
      };
    }
    simulation.run(31_000);
    for (const [index, { client, device }] of simulation.players.entries()) {
      expect(client.stats.maxRollbackDepth).toBeGreaterThan(9);
      expect([device.socketsOpened, client.stats.delay, client.stats.filledFrames]).toEqual([1, delays[index], 0]);
    }
    expect(simulation.gap).toBeLessThan(1);
    expectAgreement(simulation, 1840);
  });

  test.each([
    ["runs 3% slow", { clockDrift: -0.03 }, 0],
    ["repeats its stamps", { clockStep: 15 }, 0],
    ["jumps forward", {}, 3000],
    ["jumps back", {}, -900],
    ["jumps far back", {}, -5000],
  ])("pacing holds when the room's clock %s", (_, room, jump) => {
    const simulation = startMatch([{ ...LEG, headStart: 6, clockDrift: 0.005 }, LEG], { seed, room });
    simulation.run(3000);
    for (let tenth = 0; tenth < 300; tenth++) {
      if (tenth % 77 === 10) simulation.room.clockOffset += jump;
      simulation.run(100);
      expect(simulation.gap).toBeLessThan(1);
    }
    for (const { status, stats } of clientsOf(simulation)) {
      expect([status, stats.filledFrames, stats.pausedMs]).toEqual(["playing", 0, 0]);
    }
    expectAgreement(simulation, 1940);
  });

  test("input delay is not mistaken for a lead", async () => {
    const report = await play(seed, 10, [{ ...LEG, delay: 10 }, LEG]);
    expect(widestGap(report, 0)).toBeLessThan(1);
  });

  test("nobody is slowed down for a seat that is persistently slow", async () => {
    const report = await play(seed, 30, [{ ...LEG, clockDrift: -0.08 }, LEG]);
    expect(report.players[1].speed).toBeGreaterThan(0.99);
    expect(report.players[1].stats.pausedMs).toBe(0);
  });
});

test.each([
  ["a clock 1% fast", { ...LEG, clockDrift: 0.01 }, LEG],
  ["a clock 1% slow", { ...LEG, clockDrift: -0.01 }, LEG],
  ["a clock 1% fast on legs of 10 and 90 ms", { ...LEG, latency: 10, clockDrift: 0.01 }, { ...LEG, latency: 90 }],
])("%s stays within a frame for ten minutes", async (_, first, second) => {
  const report = await play(1, 600, [first, second]);
  expect(widestGap(report, 3)).toBeLessThan(1);
  expect(widestGap(report, 3)).toBeGreaterThan(0.3);
  expectUndisturbed(report);
});

test("the leader lengthens its frames by a tenth at most", () => {
  const simulation = startMatch([{ ...LEG, headStart: 12, displayRate: 240 }, LEG]);
  const speeds = [];
  for (let span = 0; span < 20; span++) {
    const before = simulation.players[0].position;
    simulation.run(200);
    speeds.push((simulation.players[0].position - before) / 12);
  }
  expect(Math.min(...speeds)).toBeGreaterThan(0.9);
  expect(Math.min(...speeds)).toBeLessThan(0.92);
});

test("a client lengthens its frames before it pauses", () => {
  const simulation = startMatch([{ ...LEG, maxRollback: 12, displayRate: 240 }, LEG]);
  const [watcher, other] = simulation.players;
  simulation.run(2000);
  const offset = () => watcher.position - simulation.now * 0.06;
  const steady = offset();
  let lostBeforePause = 0;
  watcher.onFrame = () => {
    if (watcher.client.stats.predictionDepth < 12 && watcher.client.stats.pausedMs === 0)
      lostBeforePause = steady - offset();
  };
  other.device.freeze(300);
  simulation.run(300);
  expect(lostBeforePause).toBeGreaterThan(0.15);
  expect(watcher.client.stats.pausedMs).toBeGreaterThan(0);
});

test("displays of any rate give the same ticks, and a fast one no more messages", () => {
  const rates = [30, 59.94, 120, 144];
  const input = (frame) => ({ move: Math.floor(frame / 20) % 2 });
  const simulation = startMatch(rates.map((displayRate) => ({ ...LEG, displayRate, input })));
  const before = clientsOf(simulation).map(({ frame }) => frame);
  simulation.run(60_000);
  for (const [index, { frame }] of clientsOf(simulation).entries()) {
    expect(Math.abs(frame - before[index] - 3600)).toBeLessThanOrEqual(2);
  }
  const [, at60, at120, at144] = clientsOf(simulation).map(({ stats }) => stats.messagesSent);
  expect(Math.max(at120, at144)).toBeLessThanOrEqual(at60 * 1.01);
  expect(statusOf(simulation).phase).toBe("playing");
});
