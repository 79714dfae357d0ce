import { describe, expect, test } from "vitest";
import { angle, button, defineGame } from "../../client-sdk/index.ts";
import { simulate } from "../../devtools/index.ts";
import { Simulation } from "../../devtools/simulator/simulation.ts";
import { tally, tallyGame } from "../support/games.ts";
import { clientsOf, expectAgreement, heard, NEAR, SEEDS, startMatch, statusOf } from "../support/netcode.ts";

const awaySeats = (client) => client.getSnapshot().seats.flatMap(({ seat, away }) => (away ? seat : []));

describe.each(SEEDS)("seed %i", (seed) => {
  test.each([
    ["hide", 3],
    ["freeze", 3],
    ["freeze", 4],
    ["cut", 4],
  ])("%s one of %i for 30 s: the others never pause, and it returns in agreement", (fault, count) => {
    const simulation = startMatch(
      [40, 25, 60, 10].slice(0, count).map((latency) => ({ latency, jitter: 10 })),
      { seed, verifyEvery: 5 },
    );
    const [absentee, ...others] = clientsOf(simulation);
    simulation.run(2000);
    simulation.players[0].device[fault](30_000);
    simulation.run(29_000);
    for (const client of others) expect(awaySeats(client)).toEqual([0]);
    simulation.run(5000);

    for (const client of others) {
      expect([client.stats.pausedMs, client.stats.filledFrames, awaySeats(client)]).toEqual([0, 0, []]);
      expect(client.frame).toBeGreaterThan(36 * 60 * 0.995);
    }
    expect(absentee.state.awayFrames[0]).toBeGreaterThan(1750);
    expect(absentee.state.awayFrames[0]).toBeLessThan(1920);
    expect(absentee.stats.filledFrames).toBeGreaterThan(1750);
    expect(simulation.gap).toBeLessThan(1);
    expectAgreement(simulation, 2100);
  });

  test("a seat on a 400 ms round trip carries its own latency, and plays its own inputs", () => {
    const simulation = startMatch([{ latency: 200, jitter: 20 }, NEAR, NEAR, NEAR], { seed, verifyEvery: 5 });
    const [far, ...others] = clientsOf(simulation);
    simulation.run(60_000);
    expect(far.stats.rtt).toBeGreaterThan(400);
    for (const { stats } of others) {
      expect(stats.pausedMs).toBe(0);
      expect(stats.delay).toBeLessThan(far.stats.delay);
    }
    expect(statusOf(simulation).match.seats[0].filledFrames / far.frame).toBeLessThan(0.01);
    expectAgreement(simulation, 3550);
  });

  test("a link that becomes very long is filled, raises its delay, and comes back", () => {
    const simulation = startMatch(
      [NEAR, NEAR].map((player) => ({ ...player })),
      { seed },
    );
    const [far, near] = clientsOf(simulation);
    simulation.run(2000);
    simulation.players[0].conditions.latency = 500;
    simulation.run(15_000);
    const { filledFrames } = statusOf(simulation).match.seats[0];
    expect(filledFrames).toBeGreaterThan(0);
    simulation.run(15_000);
    expect(statusOf(simulation).match.seats[0].filledFrames).toBe(filledFrames);
    expect(far.stats.delay).toBeGreaterThanOrEqual(24);
    expect([near.stats.pausedMs, near.stats.delay]).toEqual([0, 2]);
    expectAgreement(simulation, 1800);
  });
});

test.each([
  [10, undefined, 5],
  [60, 0, 5],
  [60, 0, 140],
])(
  "a seat with less delay than the others comes back (%i Hz, maxRollback %s, %i ms)",
  (tickRate, maxRollback, latency) => {
    const returning = { latency, delay: 4, input: () => ({}) };
    const game = tallyGame({ tickRate, netcode: { maxRollback } });
    const simulation = startMatch([returning, { ...NEAR, delay: 8 }], { game });
    const [, other] = clientsOf(simulation);
    simulation.run(2000);
    simulation.players[0].device.hide(2000);
    simulation.run(5000);
    const [awayFrames] = other.state.awayFrames;
    expect(awayFrames).toBeGreaterThan(0);
    simulation.run(2000);
    expect(other.state.awayFrames[0]).toBe(awayFrames);
    expectAgreement(simulation);
  },
);

test.each([5, 10])("at %i ticks a second, a seat on a 300 ms round trip comes back", (tickRate) => {
  const returning = { latency: 150, displayRate: 30, input: () => ({}) };
  const simulation = startMatch([returning, { latency: 5 }], { game: tallyGame({ tickRate }) });
  const [, other] = clientsOf(simulation);
  simulation.run(4000);
  simulation.players[0].device.hide(4000);
  simulation.run(12_000);
  expect([other.state.awayFrames[0] > 0, other.getSnapshot().seats[0].away]).toEqual([true, false]);
  expectAgreement(simulation);
});

test("at two ticks a second, frames that were predicted through an outage are confirmed at once", () => {
  const simulation = startMatch([NEAR], {
    game: tallyGame({ tickRate: 2, seats: { min: 1, max: 1 }, netcode: { maxRollback: 8 } }),
  });
  const [{ client, device }] = simulation.players;
  device.cut(4000);
  simulation.run(3900);
  expect(client.frame - client.confirmedFrame).toBeGreaterThan(6);
  simulation.run(3000);
  expect(client.frame - client.confirmedFrame).toBeLessThan(2);
});

test("a fill holds the input for half a second, then lets go of all but what holds", () => {
  const game = defineGame({
    name: "fill",
    version: 1,
    seats: { min: 2, max: 2 },
    input: { run: button(), aim: angle({ steps: 4 }) },
    init: () => ({ away: [] }),
    step: (state, [input], ctx) => ctx.seats[0] === "away" && state.away.push(input),
  });
  const simulation = startMatch([{ ...NEAR, input: () => ({ run: true, aim: Math.PI }) }, NEAR], { game });
  simulation.run(500);
  simulation.players[0].device.freeze(5000);
  simulation.run(3000);
  const { away } = simulation.players[1].client.state;
  expect(away.slice(0, 30)).toEqual(Array(30).fill({ run: true, aim: Math.PI }));
  expect(away.slice(30, 100)).toEqual(Array(70).fill({ run: false, aim: Math.PI }));
});

test("a client whose inputs were overruled rolls them back", () => {
  const input = (frame) => ({ move: frame > 60 && frame < 100 ? 1 : 0 });
  const simulation = startMatch([
    { ...NEAR, input },
    { ...NEAR, input: () => ({}) },
  ]);
  const [{ client, device }] = simulation.players;
  simulation.run(900);
  device.cut(1500, { silently: true });
  simulation.run(800);
  expect(client.state.x[0]).toBeGreaterThan(10);
  simulation.run(6000);
  expect([client.status, client.state.x[0]]).toEqual(["playing", 0]);
  expectAgreement(simulation, 400);
});

test("when all are silent together, nobody is late", () => {
  const simulation = startMatch([NEAR, { latency: 60 }]);
  simulation.run(1000);
  for (const { device } of simulation.players) device.freeze(5000);
  simulation.run(8000);
  expect(simulation.players[0].client.frame).toBeLessThan(260);
  expect(statusOf(simulation).match.seats.map(({ filledFrames }) => filledFrames)).toEqual([0, 0, 0, 0]);
  expectAgreement(simulation, 200);
});

describe("a client that sleeps", () => {
  function sleep(frames, fault, settings) {
    const simulation = startMatch([NEAR, { ...NEAR, displayRate: 20 }, { ...NEAR, displayRate: 20 }], {
      room: { settings },
      verifyEvery: 60,
    });
    const [sleeper] = simulation.players;
    const resets = heard(sleeper.client, "reset");
    let [last, mostSteps] = [0, 0];
    sleeper.onFrame = () => {
      if (resets.length === 0) mostSteps = Math.max(mostSteps, sleeper.client.frame - last);
      last = sleeper.client.frame;
    };
    simulation.run(1000);
    sleeper.device[fault]((frames * 1000) / 60);
    simulation.run((frames * 1000) / 60 + 6000);
    expect(mostSteps).toBeLessThanOrEqual(600);
    expectAgreement(simulation, frames + 380);
    return { client: sleeper.client, resets, other: simulation.players[1].client };
  }

  test.each([
    [200, "freeze"],
    [257, "freeze"],
    [721, "cut"],
    [9000, "hide"],
  ])("%i frames (%s) catches up from the log, in bounded steps", (frames, fault) => {
    const { client, resets } = sleep(frames, fault);
    expect([client.status, awaySeats(client), resets]).toEqual(["playing", [], []]);
  });

  test("offline for longer than is worth running starts from a snapshot", () => {
    const { client, resets } = sleep(1900, "cut");
    expect([client.status, awaySeats(client), resets]).toEqual(["playing", [], [{ reason: "resync" }]]);
  });

  test("70,000 frames is told that its seat expired", () => {
    const { client, other } = sleep(70_000, "cut");
    expect([client.status, client.getSnapshot().error.code]).toEqual(["closed", "seat_expired"]);
    expect(other.state.happened).toMatchObject([{ left: 0 }]);
  });

  test("70,000 frames comes back if the server keeps seats that long", () => {
    const { client } = sleep(70_000, "hide", { awaySeconds: 3600 });
    expect([client.status, awaySeats(client)]).toEqual(["playing", []]);
  });
});

describe('late: "wait"', () => {
  const duel = (count) =>
    startMatch(Array(count).fill({ ...NEAR, late: "wait" }), { room: { settings: { waitSeconds: 10 } } });

  test("pauses everyone, shows who for, and goes on", () => {
    const simulation = duel(3);
    const [, ...others] = clientsOf(simulation);
    simulation.run(1000);
    simulation.players[0].device.freeze(6000);
    simulation.run(5000);
    for (const client of others) {
      expect(client.getSnapshot().waitingFor).toEqual([0]);
      expect(client.stats.pausedMs).toBeGreaterThan(4000);
    }
    simulation.run(5000);
    for (const client of others)
      expect([client.getSnapshot().waitingFor, client.state.awayFrames]).toEqual([[], [0, 0, 0, 0]]);
    expect(simulation.gap).toBeLessThan(1);
    expectAgreement(simulation, 280);
  });

  test.each([
    [2, "ended"],
    [3, "playing"],
  ])("after the timeout, a match of %i is %s", (count, status) => {
    const simulation = duel(count);
    const [absentee, other] = clientsOf(simulation);
    simulation.run(1000);
    simulation.players[0].device.hide(60_000);
    simulation.run(9500);
    expect(absentee.status).toBe("playing");
    simulation.run(2000);
    expect([absentee.getSnapshot().error.code, other.status]).toEqual(["seat_expired", status]);
    expect(other.getSnapshot().end?.reason).toBe(count === 2 ? "abandoned" : undefined);
    expectAgreement(simulation, 50);
  });
});

describe("an idle room", () => {
  function expectAsleepForAnHour(simulation) {
    simulation.run(60_000);
    const before = { ...simulation.room.usage, rows: simulation.room.storage.rowsWritten };
    for (let minute = 0; minute < 60; minute++) {
      expect(simulation.room.awake).toBe(false);
      simulation.run(60_000);
    }
    expect({ ...simulation.room.usage, rows: simulation.room.storage.rowsWritten }).toEqual(before);
    for (const { device } of simulation.players) expect(device.socketsOpened).toBe(1);
  }

  function expectGoneAfterADay(simulation) {
    expect(simulation.room.storage.contents.size).toBeGreaterThan(0);
    simulation.run(24 * 3600_000);
    expect(simulation.room.storage.contents.size).toBe(0);
    for (const client of clientsOf(simulation)) expect(client.status).toBe("closed");
  }

  const SLOW = { ...NEAR, displayRate: 0.5 };

  test("in the lobby sleeps, and expires", () => {
    const simulation = new Simulation(tally, { players: [SLOW] });
    expectAsleepForAnHour(simulation);
    expectGoneAfterADay(simulation);
    expect(simulation.players[0].client.getSnapshot().error.code).toBe("room_expired");
  });

  test("after the match sleeps, and expires", () => {
    const simulation = startMatch([{ ...NEAR, options: { endAt: 60 } }, NEAR]);
    simulation.run(3000);
    expect(statusOf(simulation).phase).toBe("ended");
    for (const { conditions } of simulation.players) conditions.displayRate = 0.5;
    expectAsleepForAnHour(simulation);
    expectGoneAfterADay(simulation);
  });

  test("with every tab hidden sleeps, and expires as abandoned", () => {
    const simulation = startMatch([NEAR, NEAR]);
    simulation.run(1000);
    for (const { device, conditions } of simulation.players) {
      device.hide(1e9);
      conditions.displayRate = 0.01;
    }
    expectAsleepForAnHour(simulation);
    expectGoneAfterADay(simulation);
    expect(simulation.room.notices).toMatchObject([{ type: "matchEnd", notice: { reason: "abandoned" } }]);
  });

  test("with every tab hidden loses nothing, and plays on when they return", () => {
    const simulation = startMatch([NEAR, NEAR]);
    const resets = clientsOf(simulation).map((client) => heard(client, "reset"));
    simulation.run(2500);
    simulation.players[0].device.hide(60_000);
    simulation.players[1].device.hide(70_000);
    simulation.run(75_000);
    expect(simulation.room.usage.hibernations).toBeGreaterThan(0);
    expect(resets).toEqual([[], []]);
    expectAgreement(simulation, 950);
  });

  test("keeps the seat of a host who waits ten minutes with timers once a minute", () => {
    const simulation = new Simulation(tally, { players: [NEAR] });
    const [host] = simulation.players;
    host.device.hide(600_000, 60_000);
    simulation.run(600_000);
    expect(simulation.room.usage.hibernations).toBe(1);
    simulation.join(NEAR);
    simulation.run(3000);
    expect([host.device.socketsOpened, host.client.seat, host.client.status]).toEqual([1, 0, "playing"]);
    expectAgreement(simulation, 60);
  });

  test("ends a match that everyone has closed", () => {
    const simulation = startMatch([NEAR, NEAR]);
    for (const client of clientsOf(simulation)) client.close();
    simulation.run(301_000);
    expect(simulation.room.notices).toMatchObject([
      { notice: { reason: "abandoned", players: [{ seat: 0 }, { seat: 1 }] } },
    ]);
  });
});

test.each([
  [2, 6],
  [5, 6],
  [10, 12],
  [60, 45],
])(
  "at %i ticks a second, another's delay of %i gets a returning seat neither filled again nor removed",
  (tickRate, delay) => {
    const simulation = startMatch([{ latency: 15, delay }, { latency: 60 }], { game: tallyGame({ tickRate }) });
    const { client, device } = simulation.players[1];
    simulation.run(12_000);
    device.cut(4000);
    simulation.run(7000);
    const { filledFrames } = statusOf(simulation).match.seats[1];
    expect(filledFrames).toBeGreaterThan(3 * tickRate);
    expect(simulation.gap).toBeGreaterThan(delay / 2);
    simulation.run(45_000);
    expect([client.status, statusOf(simulation).match.seats[1].filledFrames]).toEqual(["playing", filledFrames]);
    expect(simulation.gap).toBeLessThan(1);
    expectAgreement(simulation, 55 * tickRate);
  },
);

test.each([
  [
    1,
    [
      { latency: 15, jitter: 40, delay: 6 },
      { latency: 60, loss: 0.05, maxRollback: 2 },
    ],
    [{ type: "vanish", at: 11_007, ms: 1500, player: 1 }],
  ],
  [
    1,
    [
      { latency: 150, displayRate: 30, delay: 6 },
      { latency: 60, delay: 0 },
    ],
    [
      { type: "restart", at: 17_356, ms: 1500 },
      { type: "vanish", at: 27_291, ms: 500, player: 0 },
      { type: "vanish", at: 29_125, ms: 500, player: 1 },
    ],
  ],
  [
    5,
    [
      { latency: 100, jitter: 40, delay: 0, maxRollback: 2, late: "wait" },
      { latency: 100, displayRate: 30, delay: 6, maxRollback: 0 },
    ],
    [{ type: "hide", at: 33_836, ms: 3000, player: 1 }],
  ],
  [
    5,
    [
      { latency: 2, jitter: 40, displayRate: 30, delay: 2, maxRollback: 8, late: "fill" },
      { latency: 30, jitter: 40, delay: 0, maxRollback: 0 },
      { latency: 15, delay: 2, maxRollback: 0 },
    ],
    [
      { type: "freeze", at: 20_184, ms: 1500, player: 1 },
      { type: "cut", at: 27_891, ms: 100, player: 0 },
      { type: "restart", at: 34_617, ms: 3000 },
    ],
  ],
])(
  "at %i ticks a second, a seat that is ahead after a return or a restart is not taken for a fast one",
  async (tickRate, players, faults) => {
    const report = await simulate(tallyGame({ tickRate }), { frames: 70 * tickRate, players, faults });
    expect([report.completed, report.agreed, report.seconds > 60]).toEqual([true, true, true]);
    expect(report.players.map(({ error }) => error)).toEqual(players.map(() => undefined));
  },
);
