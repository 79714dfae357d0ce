import { describe, expect, test } from "vitest";
import { openReplay } from "../../client-sdk/index.ts";
import { Simulation } from "../../devtools/simulator/simulation.ts";
import { noise, tally, tallyGame, tallyStep } from "../support/games.ts";
import {
  clientsOf,
  expectAgreement,
  heard,
  matchWithRaw,
  NEAR,
  rawClient,
  startMatch,
  statusOf,
} from "../support/netcode.ts";

const open = tallyGame({ dropIn: true });
const errorOf = ({ client }) => client.getSnapshot().error?.code;

/** Counts the steps of one client, and notes where its world began. */
function counting() {
  const count = { steps: 0, began: [] };
  return { count, taps: [{ began: (world) => count.began.push(world.frame), stepped: () => count.steps++ }] };
}

describe.each([false, true])("with a referee: %s", (referee) => {
  test("a player drops in from a recent snapshot, on one frame for everyone", () => {
    const simulation = startMatch([NEAR, NEAR], { game: open, room: { referee }, verifyEvery: 5 });
    simulation.run(60_000);
    const { count, taps } = counting();
    const { client } = simulation.join({ ...NEAR, player: { name: "late" }, taps });
    simulation.run(3000);
    expect(count.began[0]).toBeGreaterThan(3450);
    expect(count.steps).toBeLessThan(600);
    for (const each of clientsOf(simulation)) {
      expect(each.state.happened).toEqual([
        { frame: client.state.happened[0].frame, joined: 2, player: { name: "late" } },
      ]);
      expect([each.stats.pausedMs, each.state.awayFrames]).toEqual([0, [0, 0, 0, 0]]);
    }
    expect(client.state.presses[2]).toBeGreaterThan(0);
    expectAgreement(simulation, 3750);
  });
});

test("with no snapshot to be had, a late arrival runs the log", () => {
  const simulation = startMatch([NEAR, NEAR], {
    game: open,
    room: { settings: { maxSnapshotBytes: 0 } },
    verifyEvery: 20,
  });
  simulation.run(120_000);
  const { count, taps } = counting();
  const { client } = simulation.join({ ...NEAR, taps });
  simulation.run(3000);
  expect([count.began, client.state.happened.length]).toEqual([[0], 1]);
  expectAgreement(simulation, 7350);
});

test("a snapshot that does not match the agreed hash is not used", () => {
  const simulation = startMatch([NEAR, NEAR], { game: open, verifyEvery: 20 });
  simulation.run(40_000);
  let forged = 0;
  for (const { session } of simulation.players) {
    const { saves } = session.driver.match.runner.engine;
    const at = saves.at.bind(saves);
    saves.at = (frame) => {
      const save = at(frame);
      const encode = () =>
        save.encode().map((byte, index, all) => (index === all.length - 9 && ++forged ? byte ^ 1 : byte));
      return save && { hashPart: () => true, hash: () => save.hash(), encode };
    };
  }
  const { count, taps } = counting();
  simulation.join({ ...NEAR, taps });
  simulation.run(3000);
  expect([forged, count.began]).toEqual([1, [0]]);
  expectAgreement(simulation, 2550);
});

test("a large snapshot goes up a thin link once for a crowd, and its donor is never filled", () => {
  const game = tallyGame({
    init: (ctx) => ({ ...tally.rules.init(ctx), terrain: noise(200_000) }),
    step: tallyStep,
  });
  // Sent all at once, the snapshot would hold up its donor's inputs for two seconds.
  const phone = { ...NEAR, bandwidth: 100_000 };
  const simulation = startMatch([phone, phone], { game, verifyEvery: 120 });
  simulation.run(35_000);
  const chunksAt = [];
  for (const { device } of simulation.players) {
    device.onTraffic = (direction, data) => direction === "up" && data.length > 1000 && chunksAt.push(simulation.now);
  }
  const spectators = [1, 2, 3].map(() => simulation.join({ ...NEAR, spectate: true }));
  simulation.run(5000);
  expect(chunksAt).toHaveLength(25);
  expect(chunksAt.at(-1) - chunksAt[0]).toBeGreaterThan(1500);
  expect(spectators[2].client.state.awayFrames).toEqual([0, 0, 0, 0]);
  expectAgreement(simulation, 2300);
});

test("a seat that leaves while others have predicted past it leaves on one frame for all, and can be taken again", () => {
  const simulation = startMatch([{ latency: 100, delay: 0 }, NEAR, NEAR, { ...NEAR, spectate: true }], { game: open });
  const [leaver, first, second, spectator] = clientsOf(simulation);
  simulation.run(2000);
  leaver.leave();
  simulation.run(110);
  const predictedTo = first.frame;
  expect(first.state.happened).toEqual([]);
  simulation.join({ ...NEAR, player: "next" });
  simulation.run(3000);
  const { happened } = spectator.state;
  expect(happened).toMatchObject([{ left: 0 }, { joined: 0, player: "next" }]);
  expect(happened[0].frame).toBeLessThan(predictedTo);
  expect([first.state.happened, second.state.happened]).toEqual([happened, happened]);
  expectAgreement(simulation, 250);
});

test("a last command, a leave and the next player's join each have a frame of their own", () => {
  const simulation = startMatch([NEAR, NEAR], { game: open });
  const leaver = rawClient(simulation);
  const { confirmedFrame } = statusOf(simulation).match;
  // Far ahead, so that the watermark cannot be what keeps the three apart.
  leaver.send({ type: "seek", frame: confirmedFrame }, { type: "input", values: [1] }, { type: "hold", frames: 30 });
  leaver.tell({ type: "command", id: 1, seat: 2, data: "gg" });
  leaver.tell({ type: "leave" });
  simulation.run(10);
  rawClient(simulation).tell({ type: "command", id: 1, seat: 2, data: "hi" });
  simulation.run(2000);
  const frame = confirmedFrame + 31;
  expect(simulation.players[0].client.state.happened).toMatchObject([
    { frame: confirmedFrame, joined: 2 },
    { frame, data: "gg" },
    { frame: frame + 1, left: 2 },
    { frame: frame + 2, joined: 2 },
    { frame: frame + 2, data: "hi" },
  ]);
  expectAgreement(simulation, frame + 3);
});

test("the options of a spectator who creates the room count, and otherwise the first player's do", () => {
  for (const [asked, endAt] of [
    [{ options: { endAt: 5 } }, 5],
    [{}, 9],
  ]) {
    const simulation = new Simulation(tally, { players: [{ ...NEAR, spectate: true, late: "wait", ...asked }] });
    simulation.run(500);
    const { client } = simulation.join({ ...NEAR, options: { endAt: 9 }, late: "fill" });
    simulation.run(500);
    expect([client.getSnapshot().options, client.settings.late]).toEqual([{ endAt }, "wait"]);
  }
});

describe("a spectator", () => {
  test("gets confirmed frames in batches, and plays them smoothly", () => {
    const simulation = startMatch([NEAR, NEAR, { ...NEAR, spectate: true }]);
    const { client } = simulation.players[2];
    simulation.run(3000);
    const received = client.stats.messagesReceived;
    const steps = new Set();
    let last = client.frame;
    simulation.players[2].onFrame = () => {
      steps.add(client.frame - last);
      last = client.frame;
    };
    simulation.run(20_000);
    expect([[...steps], client.seat, client.stats.rollbacks]).toEqual([[1], -1, 0]);
    expect(client.stats.messagesReceived - received).toBeLessThan(90);
    expectAgreement(simulation, 1330);
  });

  test("that stops reading is dropped with a bounded backlog, and the players notice nothing", () => {
    const simulation = startMatch([NEAR, NEAR], { verifyEvery: 60 });
    const raw = rawClient(simulation, { localSeats: 0 });
    simulation.run(120_000);
    expect(raw.refusal()).toBe("too_slow");
    expect(raw.records.findLast(({ type }) => type === "confirm").frame).toBeLessThan(50 * 60);
    for (const { stats, frame } of clientsOf(simulation)) expect([stats.pausedMs, frame > 7195]).toEqual([0, true]);
  });

  test("is not held up by another that has stopped reading", () => {
    const room = { settings: { segmentSeconds: 1 } };
    const watcher = { ...NEAR, spectate: true };
    const simulation = startMatch([NEAR, NEAR, watcher, watcher], { game: tallyGame({ tickRate: 10 }), room });
    const [player, , spectator] = clientsOf(simulation);
    simulation.players[3].device.freeze(60_000);
    simulation.run(15_000);
    expect(player.frame - spectator.frame).toBeLessThan(10);
  });

  test("keeps up with a game of one tick a second, however short its segments", () => {
    const room = { settings: { segmentSeconds: 1 } };
    const players = [NEAR, NEAR, { ...NEAR, spectate: true }];
    const simulation = startMatch(players, { game: tallyGame({ tickRate: 1 }), room });
    simulation.run(40_000);
    expect(simulation.players[2].device.socketsOpened).toBe(1);
    expectAgreement(simulation, 38);
  });

  test("in a hidden tab comes back when it is looked at, and not before", () => {
    const simulation = startMatch([NEAR, NEAR, { ...NEAR, spectate: true }], { verifyEvery: 60 });
    const { client, device } = simulation.players[2];
    device.hide(120_000);
    simulation.run(119_000);
    expect([client.status, device.socketsOpened]).toEqual(["reconnecting", 1]);
    simulation.run(4000);
    expectAgreement(simulation, 7300);
  });

  test("sees the end, also one that arrives after it", () => {
    const simulation = startMatch([{ ...NEAR, options: { endAt: 100 } }, NEAR, { ...NEAR, spectate: true }]);
    const ends = heard(simulation.players[2].client, "end");
    simulation.run(4000);
    const late = heard(simulation.join({ ...NEAR, spectate: true }).client, "end");
    simulation.run(4000);
    expect([ends.length, late]).toEqual([1, ends]);
    expectAgreement(simulation, 101);
  });
});

test("newcomers are refused with the reason, and seated together or not at all", () => {
  const simulation = new Simulation(tally, {
    players: [NEAR, NEAR, { ...NEAR, ready: false }],
    room: { settings: { maxSpectators: 1 } },
  });
  const refusal = (conditions) => {
    const player = simulation.join(conditions);
    simulation.run(1500);
    return errorOf(player);
  };
  expect(refusal({ localSeats: 2 })).toBe("room_full");
  expect(statusOf(simulation).members).toHaveLength(3);
  simulation.players[2].client.setReady(true);
  simulation.run(1000);
  expect(refusal({})).toBe("match_started");
  expect([refusal({ spectate: true }), refusal({ spectate: true })]).toEqual([undefined, "room_full"]);
});

describe("commands", () => {
  test("land once, in order, on one frame for everyone, and are not lost to a fill", () => {
    const simulation = startMatch([{ ...NEAR, stall: { every: 2000, ms: 900 } }, NEAR]);
    const [sender, other] = clientsOf(simulation);
    for (let order = 0; order < 30; order++) {
      sender.command({ order });
      if (order === 12) simulation.players[0].device.cut(700);
      if (order === 20) simulation.crashRoom(100);
      simulation.run(250);
    }
    simulation.run(4000);
    expect(other.state.awayFrames[0]).toBeGreaterThan(60);
    expect(other.state.happened.map(({ data }) => data.order)).toEqual([...Array(30).keys()]);
    expectAgreement(simulation, 500);
  });

  test("from a player who is dropping in never come before the join", () => {
    const simulation = startMatch([NEAR, NEAR], { game: open });
    simulation.run(1000);
    const { client } = simulation.join(NEAR);
    client.on("start", () => client.command("pick"));
    simulation.run(2000);
    expect(client.state.happened).toMatchObject([{ joined: 2 }, { seat: 2, data: "pick" }]);
    expect(client.state.awayFrames[2]).toBe(0);
    expectAgreement(simulation, 150);
  });

  test("in lockstep at 10 ticks a second never cause a rollback", () => {
    const game = tallyGame({
      tickRate: 10,
      input: {},
      netcode: { maxRollback: 0 },
      step: (state, _, ctx) => tallyStep(state, [], ctx),
    });
    const simulation = startMatch([{ latency: 60 }, NEAR], { game });
    for (let order = 0; order < 20; order++) {
      simulation.players[order % 2].client.command(order);
      simulation.run(330);
    }
    simulation.run(1000);
    for (const { state, stats } of clientsOf(simulation))
      expect([state.happened.length, stats.rollbacks, stats.pausedMs]).toEqual([20, 0, 0]);
    expectAgreement(simulation, 70);
  });

  test("are refused when too large, too many, or outside a match", () => {
    const code = (expected) => expect.objectContaining({ code: expected });
    const [waiting] = clientsOf(new Simulation(tally, { players: [NEAR] }));
    expect(() => waiting.command("early")).toThrow(code("not_allowed"));
    // Only under a generous rate limit can commands reach the room fast enough for it to refuse them.
    const simulation = startMatch([NEAR, NEAR], { room: { settings: { messagesPerSecond: 2000 } } });
    const [client] = clientsOf(simulation);
    const errors = heard(client, "error");
    expect(() => client.command("x".repeat(1024))).toThrow(code("too_large"));
    for (let count = 0; count < 64; count++) client.command("x".repeat(1000));
    expect(() => client.command("one more")).toThrow(code("rate_limited"));
    simulation.run(1000);
    expect(errors.length + client.state.happened.length).toBe(64);
    expect([errors[0].code, client.status]).toEqual(["rate_limited", "playing"]);
  });
});

test("a state that has come to hold one object twice is joined and sought like any other", async () => {
  const game = tallyGame({
    dropIn: true,
    step(state, inputs, ctx) {
      if (ctx.frame === 10) state.alias = state.x;
      tallyStep(state, inputs, ctx);
    },
  });
  const simulation = startMatch([NEAR, NEAR], { game, verifyEvery: 60 });
  simulation.run(35_000);
  const { count, taps } = counting();
  const { client } = simulation.join({ ...NEAR, taps });
  simulation.run(3000);
  expect([count.began[0] > 2000, client.status, client.state.alias === client.state.x]).toEqual([
    true,
    "playing",
    true,
  ]);
  expectAgreement(simulation, 2200);
  const replay = await openReplay(
    game,
    simulation.room.ask((room) => room.replay()),
  );
  replay.seek(2000);
  replay.seek(1500);
  expect([replay.frame, replay.desyncFrame]).toEqual([1500, undefined]);
});

test.each([
  ["fill", 0, 1],
  ["wait", 0, 3],
  ["wait", 60, "auto"],
])(
  "with late: %s, a window of %i and a delay of %s, the heir to a seat plays though nobody else is there",
  (late, maxRollback, delay) => {
    const player = { ...NEAR, late, maxRollback, delay };
    const game = tallyGame({ dropIn: true, tickRate: 10, seats: { min: 1, max: 4 } });
    const simulation = startMatch([player, player], { game });
    const [leaver, vanisher] = clientsOf(simulation);
    vanisher.close();
    simulation.run(8000);
    leaver.leave();
    simulation.run(1000);
    const { client } = simulation.join(player);
    simulation.run(60_000);
    expect(client.state.happened).toContainEqual(expect.objectContaining({ joined: 0 }));
    expectAgreement(simulation, 300);
  },
);

test("a seat whose inputs resume far past its lane holds nobody up", () => {
  const strict = { ...NEAR, late: "wait" };
  const { simulation, raw } = matchWithRaw([strict, strict]);
  raw.send({ type: "seek", frame: 300 }, { type: "input", values: [1] });
  simulation.run(4000);
  expectAgreement(simulation, 200);
});
