import { describe, expect, test } from "vitest";
import { CopySender } from "../../core/wire/copies.ts";
import { uplink } from "../../core/wire/records.ts";
import { percentile } from "../../devtools/load/percentile.ts";
import { crowdGame, crowdOf } from "../support/crowd.ts";
import { digitsGame, tallyGame } from "../support/games.ts";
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

const LOSSY = { ...NEAR, loss: 0.03, delay: 2 };
const extrasOf = (simulation) => clientsOf(simulation).map(({ stats }) => stats.extraSockets);

/** A match in which the first player has its extra sockets. */
function matchWithExtras(conditions = {}, options = {}) {
  const simulation = startMatch([{ ...LOSSY, loss: 0.06, ...conditions }, NEAR], options);
  expect(simulation.runUntil(() => extrasOf(simulation)[0] === 3, 10_000)).toBe(true);
  return { simulation, ...simulation.players[0] };
}

test("at 3% loss they take the deep rollbacks away", () => {
  function play(oneSocket) {
    const depths = [];
    const player = { ...LOSSY, oneSocket, taps: [{ rolledBack: (_, wrong, present) => depths.push(present - wrong) }] };
    const simulation = startMatch([player, player], { verifyEvery: 60 });
    simulation.run(10_000);
    depths.length = 0;
    simulation.run(30_000);
    expectAgreement(simulation, 2000);
    return percentile(depths, 0.99);
  }
  expect(play(true)).toBeGreaterThan(7);
  expect(play(false)).toBeLessThanOrEqual(4);
});

test("in lockstep they take the pauses away", () => {
  function pausedMs(oneSocket) {
    const player = { ...LOSSY, oneSocket, delay: 6, maxRollback: 0 };
    const simulation = startMatch([player, player], { verifyEvery: 60 });
    const [client] = clientsOf(simulation);
    simulation.run(8000);
    const before = client.stats.pausedMs;
    simulation.run(10_000);
    expectAgreement(simulation, 900);
    return client.stats.pausedMs - before;
  }
  const alone = pausedMs(true);
  expect(alone).toBeGreaterThan(200);
  expect(pausedMs(false)).toBeLessThan(alone / 5);
});

test.each([
  ["is clean", {}],
  ["has jitter", { jitter: 40 }],
  ["is clean, on a page that freezes", { freezes: true }],
])("a link that %s has one socket", (_, { freezes, ...conditions }) => {
  const simulation = startMatch([{ ...NEAR, ...conditions }, NEAR], { verifyEvery: 0 });
  const [{ device, client }] = simulation.players;
  for (let second = 0; second < 20; second++) {
    if (freezes) device.freeze(200);
    simulation.run(1030);
  }
  expect([device.extraSocketsOpened, client.stats.messagesSent / 20 < 20]).toEqual([0, true]);
});

test("they go when the loss does, and come back with it", () => {
  const { simulation, conditions, device } = matchWithExtras({}, { verifyEvery: 60 });
  simulation.run(3000);
  conditions.loss = 0;
  simulation.run(21_000);
  expect(extrasOf(simulation)).toEqual([0, 0]);
  conditions.loss = 0.06;
  expect(simulation.runUntil(() => extrasOf(simulation)[0] === 3, 5000)).toBe(true);
  expect([device.socketsOpened, device.extraSocketsOpened]).toEqual([1, 6]);
  expectAgreement(simulation, 1000);
});

test("stalls that hold up every socket alike get fewer and fewer trials", () => {
  const game = tallyGame({ tickRate: 20 });
  const players = [{ ...NEAR, stall: { every: 1100, ms: 200 } }, NEAR].map((player) => ({
    ...player,
    displayRate: 20,
  }));
  const simulation = startMatch(players, { game, verifyEvery: 0 });
  simulation.run(120_000);
  const [{ client, device }] = simulation.players;
  expect([client.stats.stalls > 20, client.stats.hiddenStalls, device.extraSocketsOpened]).toEqual([true, 0, 9]);
});

test("loss on the way up alone keeps them open", () => {
  const { simulation, conditions, client, session } = matchWithExtras({}, { verifyEvery: 0 });
  conditions.loss = 0;
  const { device } = simulation.players[0];
  const send = device.send.bind(device);
  let held: unknown[] | undefined;
  device.send = (data) => (held ? held.push(data) : send(data));
  for (let round = 0; round < 6; round++) {
    held = [];
    simulation.run(300);
    for (const data of held) send(data);
    held = undefined;
    simulation.run(4700);
  }
  expect([client.stats.extraSockets, client.stats.filledFrames, session.link.stage]).toEqual([3, 0, "ready"]);
  expect(device.extraSocketsOpened).toBe(3);
});

test.each([false, true])("losing one is no reconnection (silently: %s)", (silently) => {
  const { simulation, device, client } = matchWithExtras();
  const statuses = new Set();
  client.subscribe(() => statuses.add(client.status));
  simulation.run(2000);
  device.cutSocket(2, { silently });
  simulation.run(7000);
  expect([device.socketsOpened, device.extraSocketsOpened, client.stats.extraSockets]).toEqual([1, 6, 3]);
  expect(statuses.has("reconnecting")).toBe(false);
  expectAgreement(simulation, 500);
});

test("a first socket that dies silently is found out, though the copies still flow", () => {
  const { simulation, device, client } = matchWithExtras();
  simulation.run(1000);
  device.cutSocket(0, { silently: true });
  const { confirmedFrame } = client;
  simulation.run(1000);
  expect(client.confirmedFrame).toBeGreaterThan(confirmedFrame + 40);
  client.command("once");
  simulation.run(6000);
  expect([device.socketsOpened, client.stats.extraSockets]).toEqual([2, 3]);
  expect(client.state.happened.map(({ data }) => data)).toEqual(["once"]);
  expectAgreement(simulation, 400);
});

test("after a restart of the room they come back, and no frame is rewritten", () => {
  const { simulation, client } = matchWithExtras();
  const resets = heard(client, "reset");
  simulation.run(2000);
  simulation.crashRoom(200);
  simulation.run(4000);
  expect([extrasOf(simulation), resets, statusOf(simulation).epoch]).toEqual([[3, 0], [], 1]);
  expectAgreement(simulation, 300);
});

test("they are no spectators, close with the match so that the room sleeps, and are there for the rematch", () => {
  const { simulation, client } = matchWithExtras({ options: { endAt: 700 } });
  simulation.run(500);
  expect(statusOf(simulation).spectators).toBe(0);
  simulation.runUntil(() => client.status === "ended", 20_000);
  expect(simulation.runUntil(() => !simulation.room.awake, 30_000)).toBe(true);
  expect(extrasOf(simulation)).toEqual([0, 0]);
  for (const each of clientsOf(simulation)) each.setReady(true);
  expect(simulation.runUntil(() => extrasOf(simulation)[0] === 3, 8000)).toBe(true);
  simulation.run(2000);
  expectAgreement(simulation, 60);
});

test("a lossy room of 64 stays within its budget, also while a tab is hidden", () => {
  const players = crowdOf(64, { displayRate: 15, loss: 0.1, latency: 20 });
  const simulation = startMatch(players, { game: crowdGame(64, { tickRate: 15 }), verifyEvery: 0 });
  const { usage, sent } = simulation.room;
  simulation.run(3000);
  simulation.players[63].device.hide(4000);
  for (let second = 0; second < 5; second++) {
    const before = [usage.messages, sent.messages];
    simulation.run(1000);
    expect(usage.messages - before[0]).toBeLessThan(1000);
    expect(sent.messages - before[1]).toBeLessThan(2500);
  }
  expect(extrasOf(simulation).filter(Boolean).length).toBeGreaterThan(5);
});

describe("the room", () => {
  function withKey() {
    const { simulation, raw } = matchWithRaw();
    raw.tell({ type: "extraKey" });
    simulation.run(20);
    const open = (key = raw.last("extraKey").key) => {
      const extra = rawClient(simulation, null);
      // What comes on it is copies, which a raw client cannot read.
      const { message } = extra.socket.listener;
      extra.socket.listener.message = (data) => typeof data === "string" && message(data);
      extra.tell({ type: "extra", key });
      simulation.run(15);
      return extra;
    };
    return { simulation, raw, open };
  }

  test("takes three sockets for a key, and none for a wrong or an old one", () => {
    const { simulation, raw, open } = withKey();
    const { key } = raw.last("extraKey");
    const extras = [open(key + 1), open(), open(), open(), open()];
    expect(extras.map((extra) => extra.refusal())).toEqual([
      "not_allowed",
      undefined,
      undefined,
      undefined,
      "not_allowed",
    ]);
    raw.tell({ type: "extraKey" });
    expect([open(key).refusal(), extras.every(({ closed }) => closed), raw.closed]).toEqual([
      "not_allowed",
      true,
      false,
    ]);
    const last = open();
    raw.tell({ type: "leave" });
    simulation.run(20);
    expect([last.refusal(), last.closed]).toEqual([undefined, true]);
  });

  test("takes no socket of another user's", () => {
    const { simulation, conditions, device, client } = matchWithExtras({ user: "uma" });
    conditions.user = "wes";
    device.cutSocket(1);
    simulation.run(100);
    const { hiddenStalls } = client.stats;
    simulation.run(4000);
    expect([device.extraSocketsOpened > 3, client.stats.hiddenStalls, client.status]).toEqual([
      true,
      hiddenStalls,
      "playing",
    ]);
  });

  test.each([
    ["a request", JSON.stringify({ type: "leave" })],
    ["bare records", uplink.encode([{ type: "hold", frames: 1 }])],
  ])("closes an extra socket that sends %s, and keeps the seat", (_, data) => {
    const { simulation, raw, open } = withKey();
    const extra = open();
    extra.socket.send(data);
    simulation.run(20);
    expect([extra.refusal(), raw.closed, statusOf(simulation).members.length]).toEqual(["bad_message", false, 3]);
  });

  test("counts copies against the first socket's rate limit", () => {
    const { simulation, raw, open } = withKey();
    const sender = new CopySender();
    sender.add(open());
    const ping = uplink.encode([{ type: "ping", id: 0, rtt: 0 }]);
    for (let batch = 0; batch < 8; batch++) {
      for (let count = 0; count < 400; count++) sender.note(ping);
      sender.flush((extra, bytes) => extra.socket.send(bytes));
      for (let count = 0; count < 400; count++) raw.socket.send(ping);
    }
    simulation.run(20);
    expect(raw.refusal()).toBe("rate_limited");
  });

  test("gives no key to a spectator, or in a turn game", () => {
    const { simulation } = matchWithRaw();
    const turns = matchWithRaw([{ ...NEAR, move: () => undefined }], { game: digitsGame() });
    const spectator = rawClient(simulation, { localSeats: 0 });
    for (const raw of [spectator, turns.raw]) raw.tell({ type: "extraKey" });
    for (const each of [simulation, turns.simulation]) each.run(20);
    expect([spectator.last("extraKey"), turns.raw.last("extraKey")]).toEqual(Array(2).fill({ type: "extraKey" }));
  });
});
