import { describe, expect, test } from "vitest";
import { Simulation } from "../../devtools/simulator/simulation.ts";
import { STORAGE_FORMAT } from "../../room/storage/format.ts";
import { tally, tallyGame } from "../support/games.ts";
import {
  clientsOf,
  expectAgreement,
  heard,
  matchWithRaw,
  NEAR,
  rawClient,
  SEEDS,
  startMatch,
  statusOf,
} from "../support/netcode.ts";

test("a socket that dies without a close is given up, and the seat resumed", () => {
  const simulation = startMatch([NEAR, NEAR]);
  const [{ client, device }] = simulation.players;
  const statuses = [];
  client.subscribe(() => statuses.at(-1) !== client.status && statuses.push(client.status));
  device.cut(0, { silently: true });
  simulation.run(5000);
  expect(statuses).toEqual(["reconnecting", "playing"]);
  expect([device.socketsOpened, client.getSnapshot().seats[0].away]).toEqual([2, false]);
  expectAgreement(simulation, 280);
});

test("a reloaded page takes its seat again with the token, and the old page is told and does not retry", () => {
  const simulation = startMatch([NEAR, NEAR]);
  const [old] = simulation.players;
  old.client.command("first");
  simulation.run(2000);
  const { client } = simulation.join({ ...NEAR, token: old.client.token });
  simulation.run(1500);
  client.command("second");
  simulation.run(5000);
  expect([old.client.status, old.client.getSnapshot().error.code, old.device.socketsOpened]).toEqual([
    "closed",
    "replaced",
    1,
  ]);
  expect([client.seat, client.status]).toEqual([0, "playing"]);
  expect(client.state.happened.map(({ data }) => data)).toEqual(["first", "second"]);
  expectAgreement(simulation, 480);
});

test("a page that reloads while the others wait for it starts where the match stands", () => {
  const simulation = startMatch([{ ...NEAR, late: "wait" }, NEAR], { verifyEvery: 10 });
  const [old, other] = clientsOf(simulation);
  simulation.run(20_000);
  old.close();
  simulation.run(2000);
  expect(other.getSnapshot().waitingFor).toEqual([0]);
  simulation.join({ ...NEAR, token: old.token });
  simulation.run(2000);
  expectAgreement(simulation, 1280);
});

test("a page that reloads in lockstep chooses the delay that its link needs", () => {
  const far = { latency: 100 };
  const simulation = startMatch([far, NEAR], { game: tallyGame({ netcode: { maxRollback: 0 } }) });
  const [old, other] = clientsOf(simulation);
  old.close();
  const { client } = simulation.join({ ...far, token: old.token });
  simulation.run(6000);
  const { frame } = other;
  simulation.run(2000);
  expect(client.stats.delay).toBeGreaterThanOrEqual(old.stats.delay);
  expect(other.frame - frame).toBeGreaterThan(115);
});

test("a replaced socket's input and close change nothing", () => {
  const token = "the-same-token-twice";
  const { simulation, raw: first } = matchWithRaw([NEAR, NEAR], { hello: { token } });
  const { listener } = first.far;
  first.send({ type: "input", values: [0] });
  simulation.run(20);
  const second = rawClient(simulation, { token, returning: true });
  // As if both had been on their way when the room hung up.
  listener.message(new Uint8Array([1, 1, 5]));
  listener.close();
  simulation.run(20);
  expect([first.refusal(), second.closed, second.last("welcome").cursor.frame]).toEqual(["replaced", false, 1]);
  expect(statusOf(simulation).members[2].online).toBe(true);
  expect(simulation.players[0].session.driver.match.runner.engine.log.lanes[2].head).toBe(1);
});

test("one vanishes, one closes and one throws on send: one departure each, and the others miss nothing", () => {
  const game = tallyGame({ seats: { min: 2, max: 5 } });
  const { simulation, raw } = matchWithRaw([NEAR, NEAR, NEAR, NEAR], { game, room: { settings: { awaySeconds: 3 } } });
  let throws = 0;
  simulation.room.socketOf(raw.far).send = () => {
    throws++;
    throw new Error("Can't send after close.");
  };
  simulation.players[0].device.cut(1e9, { silently: true });
  simulation.players[1].client.close();
  simulation.run(6000);
  expect(throws).toBe(1);
  for (const { client } of simulation.players.slice(2)) {
    expect(client.state.happened.map(({ left }) => left).sort()).toEqual([0, 1, 4]);
    expect(client.confirmedFrame).toBeGreaterThan(330);
  }
  expect(simulation.findDisagreement()).toBeUndefined();
});

describe("the link is cut at each message of a short match", () => {
  /** Returns how many messages the first player's link carried. */
  function play(cutAt, delivered) {
    const simulation = new Simulation(tally, { players: [] });
    const conditions = {
      latency: 10,
      late: "wait",
      options: { endAt: 45 },
      input: (frame) => ({ jump: frame % 20 >= 10 }),
    };
    const { client, device } = simulation.join(conditions);
    let count = 0;
    let greeted = 0;
    device.onTraffic = (direction, data) => {
      const isHello = direction === "up" && String(data).includes('"hello"');
      if (isHello) greeted = device.socketsOpened;
      expect(greeted).toBe(device.socketsOpened);
      if (++count === cutAt) simulation.after(delivered ? 10.5 : 0, () => device.cut());
    };
    const ends = heard(client, "end");
    const starts = heard(client, "start");
    client.on("start", () => client.command("once"));
    simulation.runUntil(() => client.status !== "connecting", 5000);
    const other = simulation.join({ latency: 10 });
    expect(simulation.runUntil(() => client.status === "ended" && other.client.status === "ended", 10_000)).toBe(true);

    expect([starts.length, ends.length, statusOf(simulation).members.length]).toEqual([1, 1, 2]);
    expect(other.client.state.happened).toMatchObject([{ seat: 0, data: "once" }]);
    expect(other.client.state.presses[0]).toBe(2);
    expectAgreement(simulation, 46);
    return { count, sockets: device.socketsOpened };
  }

  test.each([false, true])("with that message delivered: %s", (delivered) => {
    const { count } = play(0, delivered);
    expect(count).toBeGreaterThan(50);
    let reconnections = 0;
    for (let cutAt = 1; cutAt <= count; cutAt++) reconnections += play(cutAt, delivered).sockets - 1;
    expect(reconnections).toBeGreaterThan(count - 10);
  });
});

describe.each(SEEDS)("the room dies (seed %i)", (seed) => {
  /** A is confirmed past B, and both past what is stored. */
  function crash(room = {}) {
    const simulation = startMatch(
      [
        { latency: 10, delay: 0 },
        { latency: 90, delay: 0 },
      ],
      { seed, room },
    );
    const [a, b] = clientsOf(simulation);
    const resets = [a, b].map((client) => heard(client, "reset"));
    simulation.run(10_000);
    simulation.runUntil(() => a.confirmedFrame > b.confirmedFrame, 1000);
    const confirmed = b.confirmedFrame;
    const seen = new Map(simulation.players[0].witness.hashes);
    simulation.crashRoom(200);
    expect(statusOf(simulation).match.confirmedFrame).toBeLessThan(confirmed - 200);
    return { simulation, a, b, resets, seen };
  }

  test.each([false, true])("and B returns first: no confirmed frame changes (referee: %s)", (referee) => {
    const { simulation, resets, seen } = crash({ referee });
    simulation.players[0].device.cut(1500);
    simulation.run(6000);
    expect(resets).toEqual([[], []]);
    for (const [frame, hash] of seen) expect(simulation.players[1].witness.hashes.get(frame)).toBe(hash);
    expect(statusOf(simulation)).toMatchObject({
      epoch: 1,
      match: { seats: [{ desyncs: 0 }, { desyncs: 0 }, {}, {}] },
    });
    expectAgreement(simulation, 800);
  });

  test("and A never returns: B is told that its past changed, and plays on", () => {
    const { simulation, a, b, resets } = crash();
    a.close();
    simulation.run(8000);
    expect(resets[1]).toEqual([{ reason: "resync" }]);
    expect([b.status, b.getSnapshot().seats[0].away]).toEqual(["playing", true]);
    expectAgreement(simulation, 850);
  });

  test("and A returns too late: both are told, and agree", () => {
    const { simulation, resets } = crash();
    simulation.players[0].device.cut(5000);
    simulation.run(10_000);
    expect(resets).toEqual([[{ reason: "resync" }], [{ reason: "resync" }]]);
    expectAgreement(simulation, 950);
  });

  test("while a seat is away and a command is fresh: the room's own decisions stand", () => {
    const simulation = startMatch([NEAR, NEAR, NEAR], { seed });
    const [a, b] = clientsOf(simulation);
    const resets = [a, b].map((client) => heard(client, "reset"));
    simulation.run(1000);
    simulation.players[2].device.freeze(9000);
    simulation.run(1500);
    a.command("build");
    simulation.run(1500);
    const { happened } = structuredClone(b.state);
    simulation.crashRoom(100);
    simulation.run(10_000);
    expect([resets, happened.length, b.state.happened]).toEqual([[[], []], 1, happened]);
    expectAgreement(simulation, 750);
  });
});

test("storing the log never holds an input up", () => {
  const simulation = startMatch([NEAR, NEAR], { room: { storageDelay: 200 } });
  simulation.run(500);
  const { gateOpensAt, rowsWritten } = simulation.room.storage;
  simulation.run(60_000);
  expect(simulation.room.storage.rowsWritten - rowsWritten).toBe(10);
  expect(simulation.room.storage.gateOpensAt).toBe(gateOpensAt);
});

test("a result is durable before anyone hears of it", () => {
  const simulation = startMatch([{ latency: 0, options: { endAt: 100 } }, { latency: 0 }], {
    room: { storageDelay: 50 },
  });
  const [client] = clientsOf(simulation);
  let announced;
  client.on("end", (end) => {
    announced = end;
    simulation.crashRoom();
  });
  simulation.run(5000);
  expect(statusOf(simulation).match.end).toEqual(announced);
  expectAgreement(simulation, 101);
});

test("a result that one player has claimed still stands after a crash that neither page outlives", () => {
  const options = { endAt: 100 };
  const simulation = startMatch([{ ...NEAR, options }, { latency: 100 }]);
  const old = clientsOf(simulation);
  simulation.runUntil(() => old[0].confirmedFrame > 100, 5000);
  const { mix } = old[0].state;
  simulation.run(50);
  expect(statusOf(simulation).phase).toBe("playing");
  simulation.crashRoom();
  for (const client of old) client.close();
  for (const { token } of old) simulation.join({ ...NEAR, token });
  simulation.run(10_000);
  expect(statusOf(simulation).match.end).toMatchObject({ reason: "finished", result: { mix } });
});

test("a room stored by a newer version is refused, and left as it is", () => {
  const simulation = new Simulation(tally, { players: [NEAR] });
  const newer = new TextEncoder().encode(JSON.stringify({ format: STORAGE_FORMAT + 1 }));
  simulation.run(2000);
  simulation.room.storage.commit("room", newer);
  simulation.run(100);
  simulation.crashRoom();
  expect(() => statusOf(simulation)).toThrow(expect.objectContaining({ code: "unknown_format" }));
  expect([...simulation.room.storage.contents]).toEqual([["room", newer]]);
});
