import { describe, expect, test } from "vitest";
import { simulate } from "../../devtools/index.ts";
import { Simulation } from "../../devtools/simulator/simulation.ts";
import { botTally, tally } from "../support/games.ts";
import { clientsOf, expectAgreement, mean, startMatch } from "../support/netcode.ts";

const LEG = { latency: 25, jitter: 5, delay: 0 };
const codesOf = (simulation) => clientsOf(simulation).map((client) => client.getSnapshot().error?.code);

describe.each([-0.3, -0.2, -0.06, 0.1])("with the room's clock off by %d", (clockDrift) => {
  const room = { clockDrift };

  test("a match is as fast, as fair and as shallow as on a true clock", async () => {
    const players = [{ ...LEG, headStart: 6, clockDrift: 0.005 }, LEG];
    const play = (room) => simulate(tally, { seed: 1, frames: 1800, players, room, verifyEvery: 60 });
    const [skewed, exact] = [await play(room), await play({})];
    expect(skewed.agreed).toBe(true);
    const widestGap = (from) => Math.max(...skewed.samples.filter(({ seconds }) => seconds > from).map((s) => s.gap));
    // Measuring the clock takes four of its seconds, which is nearly six true ones at the slowest.
    expect(widestGap(2.5)).toBeLessThan(2);
    expect(widestGap(7)).toBeLessThan(1);
    const depth = ({ players }) => mean(players.map(({ stats }) => stats.meanRollbackDepth));
    expect(depth(skewed)).toBeLessThan(depth(exact) + 0.25);
    for (const [seat, { speed, stats }] of skewed.players.entries()) {
      expect([stats.pausedMs, stats.filledFrames]).toEqual([0, 0]);
      expect(speed).toBeGreaterThan(exact.players[seat].speed - 0.002);
    }
  });

  test("one person against a bot plays at full speed", async () => {
    const { players } = await simulate(botTally(), {
      seed: 1,
      frames: 1800,
      players: [{ ...LEG, bots: 1 }],
      room,
      verifyEvery: 60,
    });
    expect(players[0].stats.pausedMs).toBe(0);
    expect(players[0].speed).toBeGreaterThan(0.995);
  });

  test.each([1, 2])("a seat that is twice as fast is removed from among %i others", (others) => {
    const simulation = startMatch([...Array(others).fill(LEG), { ...LEG, clockDrift: 1 }], {
      seed: 2,
      room,
      verifyEvery: 0,
    });
    simulation.run(20_000);
    expect(codesOf(simulation)).toEqual([...Array(others).fill(undefined), "too_fast"]);
  });

  test("a seat that is a fifth too fast does not hurry another along", () => {
    const simulation = startMatch([LEG, { ...LEG, clockDrift: 0.2 }], { room, verifyEvery: 0 });
    simulation.run(20_000);
    // Against a fast clock it seems only a tenth too fast, and it gives that up when advised to.
    if (clockDrift < 0) expect(codesOf(simulation)).toEqual([undefined, "too_fast"]);
    expect(clientsOf(simulation)[0].frame).toBeLessThan(1200 * (1.01 + Math.max(0, clockDrift)));
  });

  test("two seats are neither slowed nor removed for a third that is slow", async () => {
    const players = [LEG, LEG, { ...LEG, clockDrift: -0.15 }];
    const report = await simulate(tally, { seed: 1, frames: 2400, players, room, verifyEvery: 60 });
    for (const { status, speed } of report.players.slice(0, 2))
      expect([status, speed > 0.98]).toEqual(["playing", true]);
    // The slow seat keeps up only by hurrying, so it is behind and seldom has to roll back.
    expect(report.players[2].stats.rollbacks).toBeLessThan(report.players[0].stats.rollbacks / 4);
  });

  test("a seat is not removed for leading one that is far away and keeps freezing", () => {
    const simulation = startMatch(
      [
        { ...LEG, late: "wait" },
        { latency: 200, jitter: 40 },
      ],
      { room, verifyEvery: 60 },
    );
    for (let round = 0; round < 6; round++) {
      simulation.run(5000);
      simulation.players[1].device.freeze(1500);
    }
    expect(clientsOf(simulation)[0].stats.pausedMs).toBeGreaterThan(3000);
    expect(codesOf(simulation)).toEqual([undefined, undefined]);
    expectAgreement(simulation, 1200);
  });

  test.each([1, 11])("a seat is not removed for leading one in lockstep, which often pauses (seed %i)", (seed) => {
    const lockstep = { latency: 150, jitter: 40, loss: 0.05, displayRate: 30, maxRollback: 0 };
    const simulation = startMatch([lockstep, { latency: 60, delay: 0 }], { seed, room, verifyEvery: 60 });
    simulation.run(30_000);
    expect(clientsOf(simulation)[0].stats.pausedMs).toBeGreaterThan(3000);
    expect(codesOf(simulation)).toEqual([undefined, undefined]);
  });

  test("a client that sends as much as it may is not refused", () => {
    const players = [{ ...LEG, ready: false }, LEG];
    const simulation = new Simulation(tally, { players, room: { ...room, settings: { messagesPerSecond: 150 } } });
    simulation.run(1000);
    const [client, other] = clientsOf(simulation);
    for (let count = 1; count <= 6000; count++) {
      client.setPlayer({ count, padding: "x".repeat(900) });
      simulation.run(5);
    }
    simulation.run(4000);
    expect([codesOf(simulation), other.players[0].count]).toEqual([[undefined, undefined], 6000]);
  });
});
