import { describe, expect, test } from "vitest";
import { button, defineGame } from "../../client-sdk/index.ts";
import { simulate } from "../../devtools/index.ts";
import { tally, tallyGame, tallyStep } from "../support/games.ts";
import { clientsOf, expectAgreement, NEAR, startMatch } from "../support/netcode.ts";

const idle = () => ({});

test("lockstep with delay 8 on 50 ms legs is a steady 60 ticks a second, with no rollback", () => {
  const lockstep = { latency: 50, delay: 8, maxRollback: 0 };
  const simulation = startMatch([lockstep, lockstep]);
  for (const player of simulation.players) {
    let last = player.client.frame;
    player.onFrame = () => {
      expect(player.client.frame - last).toBe(1);
      expect(player.client.confirmedFrame).toBe(player.client.frame);
      last = player.client.frame;
    };
  }
  simulation.run(20_000);
  for (const { stats } of clientsOf(simulation)) expect([stats.rollbacks, stats.pausedMs]).toEqual([0, 0]);
  expectAgreement(simulation, 1200);
});

test("basic lockstep runs one frame a round trip", async () => {
  const lockstep = { latency: 50, delay: 0, maxRollback: 0 };
  const report = await simulate(tally, { frames: 100, players: [lockstep, lockstep] });
  expect(report.agreed).toBe(true);
  for (const { speed, stats } of report.players) {
    expect(speed).toBeGreaterThan(0.12);
    expect(speed).toBeLessThan(0.17);
    expect([stats.rollbacks, stats.filledFrames]).toEqual([0, 0]);
  }
});

describe.each([0, 1, 2, 8])("with maxRollback %i", (maxRollback) => {
  test.each([0, 1, 3])("and delay %i, every depth is reached and all agree", (delay) => {
    const player = {
      latency: 0,
      delay,
      maxRollback,
      input: (frame) => ({ jump: frame % 2 === 0, move: (frame % 3) - 1 }),
    };
    const simulation = startMatch([player, player]);
    const depths = new Set();
    for (const each of simulation.players) each.onFrame = () => depths.add(each.client.stats.rollbackDepth);
    for (let latency = 0; latency <= 130; latency += 4) {
      for (const { conditions } of simulation.players) conditions.latency = latency;
      simulation.run(400);
    }
    expect([...depths].sort()).toEqual(Array.from({ length: maxRollback + 1 }, (_, depth) => depth));
    expectAgreement(simulation, 50);
  });
});

test("a correct guess causes no rollback", async () => {
  const report = await simulate(tally, { frames: 600, players: [0, 1].map(() => ({ latency: 80, input: idle })) });
  for (const { stats } of report.players) {
    expect(stats.predictionDepth).toBeGreaterThan(3);
    expect(stats.rollbacks).toBe(0);
  }
});

test("the save policy changes the work, never the result", async () => {
  const run = (save) => simulate(tally, { frames: 600, players: [0, 1].map(() => ({ latency: 60, save })) });
  const [every, sparse] = [await run("every"), await run("sparse")];
  expect([every.agreed, sparse.agreed]).toEqual([true, true]);
  expect(sparse.replay).toEqual(every.replay);
  expect(sparse.players[0].stats.resimulatedFrames).toBeGreaterThan(every.players[0].stats.resimulatedFrames);
});

test("the same seed gives the same report, and another does not", async () => {
  const run = (seed) =>
    simulate(tally, { seed, frames: 300, players: [0, 1].map(() => ({ ...NEAR, jitter: 30, loss: 0.02 })) });
  expect(await run(7)).toEqual(await run(7));
  expect((await run(8)).replay).not.toEqual((await run(7)).replay);
});

test("the simulator notices a game that is not deterministic", async () => {
  let steps = 0;
  const game = tallyGame({ step: (state) => Object.assign(state, { mix: steps++ }) });
  expect((await simulate(game, { frames: 30, players: [NEAR, NEAR] })).agreed).toBe(false);
});

describe("a tap shorter than a tick is exactly one press", () => {
  function tapping(conditions = {}) {
    const simulation = startMatch([
      { ...NEAR, input: idle, ...conditions },
      { ...NEAR, input: idle },
    ]);
    const [tapper, other] = clientsOf(simulation);
    const tap = () => {
      tapper.setInput({ jump: true });
      simulation.run(5);
      tapper.setInput({ jump: false });
    };
    const expectPresses = (count) => {
      simulation.run(2000);
      expect([tapper.state.presses[0], other.state.presses[0]]).toEqual([count, count]);
      expect(other.state.held[0]).toBe(false);
    };
    simulation.run(1000);
    return { simulation, tapper, tap, expectPresses };
  }

  test("between ticks", () => {
    const { simulation, tap, expectPresses } = tapping({ displayRate: 144 });
    for (let count = 0; count < 40; count++) {
      tap();
      simulation.run(47);
    }
    expectPresses(40);
  });

  test("before a catch-up, even twice", () => {
    const { simulation, tapper, tap, expectPresses } = tapping();
    const { frame } = tapper;
    simulation.players[0].device.hide(150);
    tap();
    tap();
    expect(tapper.frame).toBe(frame);
    expectPresses(2);
  });

  test("during a pause", () => {
    const { simulation, tapper, tap, expectPresses } = tapping({ maxRollback: 4 });
    simulation.players[1].device.freeze(300);
    simulation.run(220);
    expect(tapper.stats.pausedMs).toBeGreaterThan(0);
    tap();
    expectPresses(1);
  });

  test("while the delay changes", () => {
    const { simulation, tapper, tap, expectPresses } = tapping();
    for (const delay of [2, 6, 1]) {
      tapper.setDelay(delay);
      for (let count = 0; count < 5; count++) {
        tap();
        simulation.run(35);
      }
      expect(tapper.settings.delay).toBe(delay);
    }
    expectPresses(15);
  });
});

test("a charge held through a late burst, and a fill, is never simulated as released", () => {
  let releases = 0;
  const game = defineGame({
    name: "charge",
    version: 1,
    seats: { min: 2, max: 2 },
    input: { charge: button() },
    init: () => ({ charging: false }),
    step(state, [, { charge }]) {
      if (state.charging && !charge) releases++;
      state.charging = charge;
    },
  });
  const simulation = startMatch([NEAR, { ...NEAR, input: () => ({ charge: true }), stall: { every: 3000, ms: 420 } }], {
    game,
  });
  let deepest = 0;
  simulation.players[0].onFrame = () =>
    (deepest = Math.max(deepest, simulation.players[0].client.stats.predictionDepth));
  simulation.run(10_000);
  expect(deepest).toBeGreaterThan(18);
  expect(simulation.players[1].client.stats.filledFrames).toBeGreaterThan(0);
  expect(simulation.players[0].client.state.charging).toBe(true);
  expect(releases).toBe(0);
});

describe('delay "auto"', () => {
  const delays = (players) => clientsOf(startMatch(players)).map(({ settings }) => settings.delay);

  test("grows with the latency, up to what players do not notice", () => {
    expect(delays([{ latency: 2 }, { latency: 2 }])).toEqual([0, 0]);
    expect(delays([{ latency: 30 }, { latency: 30 }])).toEqual([2, 2]);
    expect(delays([{ latency: 90 }, { latency: 90 }])).toEqual([3, 3]);
  });

  test("in lockstep covers the whole journey", () => {
    const simulation = startMatch([20, 70].map((latency) => ({ latency, maxRollback: 0 })));
    simulation.run(10_000);
    for (const { stats } of clientsOf(simulation)) expect(stats.pausedMs).toBe(0);
    expectAgreement(simulation, 595);
  });

  test("does not follow the latency once the match has started", () => {
    const simulation = startMatch([{ latency: 30 }, { latency: 30 }]);
    for (const latency of [80, 5]) {
      simulation.players[0].conditions.latency = latency;
      simulation.run(6000);
      expect(simulation.players[0].client.stats.rtt).toBeCloseTo(2 * latency, -1);
      expect(simulation.players[0].client.settings.delay).toBe(2);
    }
  });
});

test("a game's netcode defaults apply unless a client says otherwise, and the creator's late policy holds", () => {
  const game = tallyGame({ netcode: { delay: 5, maxRollback: 9 } });
  const [first, second] = clientsOf(startMatch([{ late: "wait" }, { delay: 1, late: "fill" }], { game }));
  expect(first.settings).toEqual({ late: "wait", delay: 5, maxRollback: 9 });
  expect(second.settings).toEqual({ late: "wait", delay: 1, maxRollback: 9 });
});

test("sixteen seats play, several of them on one connection", () => {
  const game = tallyGame({ seats: { min: 1, max: 16 } });
  const input = (_frame, _state, seat) => ({ move: seat % 2 ? 1 : -1 });
  const simulation = startMatch(
    [4, 3, ...Array(9).fill(1)].map((localSeats) => ({ ...NEAR, localSeats, input })),
    { game },
  );
  simulation.run(3000);
  const [couch, sofa] = clientsOf(simulation);
  expect([couch.localSeats, sofa.localSeats]).toEqual([
    [0, 1, 2, 3],
    [4, 5, 6],
  ]);
  expect(sofa.state.x.map(Math.sign)).toEqual(Array.from({ length: 16 }, (_, seat) => (seat % 2 ? 1 : -1)));
  expectAgreement(simulation, 150);
});

test("while mayPredict is false a client waits for real inputs, and otherwise runs ahead", () => {
  const game = tallyGame({
    step(state, inputs, ctx) {
      tallyStep(state, inputs, ctx);
      state.close = ctx.frame >= 120 && ctx.frame < 150;
    },
    mayPredict: (state) => !state.close,
  });
  const simulation = startMatch([{ latency: 40 }, { latency: 40 }], { game });
  const [{ client }] = simulation.players;
  const ahead = new Map();
  simulation.players[0].onFrame = () =>
    ahead.set(client.frame, Math.max(ahead.get(client.frame) ?? 0, client.frame - client.confirmedFrame));
  simulation.run(8000);
  for (const [frame, guessed] of ahead) {
    if (frame > 121 && frame <= 151) expect(guessed).toBe(0);
    if (frame > 200) expect(guessed).toBeGreaterThan(0);
  }
  expect([...ahead.keys()].filter((frame) => frame > 121 && frame <= 151).length).toBeGreaterThan(5);
  expect(client.stats.filledFrames).toBe(0);
  expectAgreement(simulation, 300);
});

test("previous is the state one tick earlier, on the corrected timeline", () => {
  const game = tallyGame({
    step(state, inputs, ctx) {
      state.before = state.mix;
      tallyStep(state, inputs, ctx);
    },
  });
  const simulation = startMatch([{ latency: 60, displayRate: 144 }, { latency: 60 }], { game });
  const [{ client }] = simulation.players;
  expect(client.previous).toBe(client.state);
  simulation.run(100);
  simulation.players[0].onFrame = () => {
    expect(client.previous.mix).toBe(client.state.before);
    expect(client.alpha >= 0 && client.alpha <= 1).toBe(true);
  };
  simulation.run(5000);
  expect(client.stats.rollbacks).toBeGreaterThan(5);
});
