import { describe, expect, test } from "vitest";
import { remoteGame } from "../../client-sdk/index.ts";
import { range } from "../../core/numbers.ts";
import { PROTOCOL } from "../../core/wire/messages.ts";
import { Path } from "../../devtools/simulator/network.ts";
import { SimulatedPlayer } from "../../devtools/simulator/player.ts";
import { Simulation } from "../../devtools/simulator/simulation.ts";
import { socketPair } from "../../devtools/simulator/socket.ts";
import { auctionGame } from "../secrets/games.ts";
import { digitsGame, tallyGame } from "../support/games.ts";
import { clientsOf, expectAgreement, heard, NEAR, startMatch, statusOf } from "../support/netcode.ts";

const WATCH = { ...NEAR, spectate: true };
const RELAYS_ONLY = { relayAfter: 0, relaySize: 3 };
const slow = tallyGame({ tickRate: 10 });
const PLAYER = { ...NEAR, displayRate: 10 };

function start({ settings = {}, room = {}, players = [PLAYER, PLAYER], ...options } = {}) {
  return startMatch(players, { game: slow, room: { ...room, settings: { ...RELAYS_ONLY, ...settings } }, ...options });
}
const watch = (simulation, count = 1, more = {}) => range(count).map(() => simulation.join({ ...WATCH, ...more }));
const censusOf = (simulation) => simulation.room.ask((room) => room.census());
const codeOf = ({ client }) => client.getSnapshot().error?.code;

/** Collects the types of what the room is asked for by relay 1, from now on. */
function fetches(simulation) {
  const { upstream } = simulation.audience.relays.get(1);
  const asked = [];
  const send = upstream.send.bind(upstream);
  upstream.send = (data) => {
    if (typeof data === "string" && data.includes('"fetch"')) asked.push(JSON.parse(data).of);
    send(data);
  };
  return asked;
}

test("past the threshold, spectators are served by relays, which go when they are empty", () => {
  const simulation = start({ settings: { relayAfter: 2 } });
  const spectators = watch(simulation, 7);
  simulation.run(4000);
  expect(censusOf(simulation)).toEqual({ 0: 2, 1: 3, 2: 2 });
  expect(statusOf(simulation).spectators).toBe(7);
  expectAgreement(simulation, 30);

  for (const { client } of spectators) client.leave();
  simulation.run(1000);
  expect(censusOf(simulation)).toEqual({ 0: 0 });
  expect([...simulation.audience.relays.values()].map(({ running }) => running)).toEqual([false, false]);
});

test("spectators on a relay follow the lobby, the match, its end and the rematch, without a stall", () => {
  const players = [NEAR, NEAR].map((player) => ({ ...player, ready: false, options: { endAt: 179 } }));
  const simulation = new Simulation(tallyGame(), { players, room: { settings: RELAYS_ONLY }, verifyEvery: 30 });
  const [spectator] = watch(simulation);
  const [ends, resets] = [heard(spectator.client, "end"), heard(spectator.client, "reset")];
  simulation.run(500);
  for (const round of [1, 2]) {
    const [first, second] = clientsOf(simulation);
    first.setReady(true);
    simulation.run(300);
    expect(spectator.client.getSnapshot().seats.map(({ ready }) => ready)).toEqual([true, false]);
    second.setReady(true);
    simulation.runUntil(() => spectator.client.status === "playing" && spectator.client.frame > 30, 5000);
    const { frame } = spectator.client;
    simulation.run(2000);
    expect(spectator.client.frame - frame).toBeGreaterThanOrEqual(119);
    simulation.run(2000);
    expect(ends[round - 1]).toEqual(statusOf(simulation).match.end);
    expectAgreement(simulation, 180);
  }
  expect([ends.length, resets]).toEqual([2, [{ reason: "rematch" }]]);
});

describe("late arrivals", () => {
  test.each([false, true])("share one snapshot, and the relay's own log (referee: %s)", (referee) => {
    const simulation = start({ room: { referee }, settings: { relaySize: 10 } });
    watch(simulation);
    simulation.run(45_000);
    const asked = fetches(simulation);
    const late = watch(simulation, 3);
    simulation.run(20_000);
    late.push(...watch(simulation, 3));
    simulation.run(2000);
    expect(asked).toEqual(["snapshot"]);
    expect(late.map(({ witness }) => witness.hashes.has(100))).toEqual(Array(6).fill(false));
    expectAgreement(simulation, 640);
  });

  test("read the whole log if there is no snapshot to be had, and the relay fetches each segment once", () => {
    const simulation = start({ settings: { maxSnapshotBytes: 0 } });
    simulation.run(100_000);
    const late = watch(simulation, 3);
    simulation.runUntil(() => simulation.audience.relays.size > 0, 1000);
    const asked = fetches(simulation);
    simulation.run(5000);
    expect(asked.filter((of) => of === "segment")).toHaveLength(15);
    expect(late.every(({ witness }) => witness.hashes.has(1))).toBe(true);
    expectAgreement(simulation, 1000);
  });

  test("see the end of a match that is over, in a room that has slept", () => {
    const simulation = start({ players: [{ ...PLAYER, options: { endAt: 399 } }, PLAYER] });
    simulation.run(60_000);
    expect(simulation.room.awake).toBe(false);
    const [{ client }] = watch(simulation);
    simulation.run(5000);
    expect(client.getSnapshot().end).toEqual(statusOf(simulation).match.end);
    expect(client.state).toEqual(clientsOf(simulation)[0].state);
  });

  test("are not left waiting for a match that the room put away as it slept before the rematch", () => {
    const player = { ...PLAYER, options: { endAt: 60 } };
    const simulation = start({ players: [player, player], settings: { segmentSeconds: 1 } });
    const players = clientsOf(simulation);
    simulation.runUntil(() => players.every(({ status }) => status === "ended"), 30_000);
    const [early] = watch(simulation);
    simulation.run(1000);
    // Its spectator has the match already, so the new relay fetches none of the older frames.
    simulation.audience.crash();
    for (const client of players) client.setReady(true);
    simulation.run(30);
    players[0].setReady(false);
    simulation.run(15_000);
    expect([simulation.room.awake, early.client.status]).toEqual([false, "lobby"]);

    const [late] = watch(simulation);
    simulation.run(2000);
    expect([late.client.status, late.session.driver.match.expected]).toEqual(["lobby", false]);
  });

  test("see as much time left as the others, while an absent player holds up the start", () => {
    const players = [PLAYER, PLAYER, { ...PLAYER, ready: false }];
    const simulation = new Simulation(slow, { players, room: { settings: RELAYS_ONLY } });
    watch(simulation);
    simulation.players[2].client.close();
    simulation.run(8000);
    const [late] = watch(simulation);
    simulation.run(1000);
    const secondsLeft = ({ client, device }) => Math.round((client.getSnapshot().startDeadline - device.now()) / 1000);
    expect([simulation.players[0], late].map(secondsLeft)).toEqual([6, 6]);
  });
});

describe("a spectator on a relay", () => {
  function watching(options) {
    const simulation = start(options);
    const [spectator] = watch(simulation);
    simulation.run(15_000);
    return { simulation, spectator, resets: heard(spectator.client, "reset") };
  }

  test("keeps its socket and its state through a restart of the room", () => {
    const { simulation, spectator, resets } = watching();
    simulation.crashRoom(1000);
    simulation.run(10_000);
    expect([statusOf(simulation).epoch, spectator.device.socketsOpened, resets]).toEqual([1, 1, []]);
    expect(censusOf(simulation)).toEqual({ 0: 0, 1: 1 });
    expectAgreement(simulation, 200);
  });

  test("shows that it is reconnecting in a long outage, through which the relay does not stay up", () => {
    const simulation = start({ game: digitsGame() });
    const [spectator] = watch(simulation);
    simulation.run(1000);
    simulation.crashRoom(30_000);
    simulation.run(15_000);
    expect([spectator.client.status, simulation.audience.relays.get(1).running]).toEqual(["reconnecting", false]);
    simulation.run(30_000);
    clientsOf(simulation)[0].play(4);
    simulation.run(500);
    expect([spectator.client.status, spectator.client.frame]).toEqual(["playing", 1]);
  });

  test("starts over if the room has lost frames that it saw", () => {
    const { simulation, spectator, resets } = watching();
    simulation.players[1].client.close();
    simulation.crashRoom(100);
    simulation.run(10_000);
    expect([spectator.device.socketsOpened, resets]).toEqual([1, [{ reason: "resync" }]]);
    expectAgreement(simulation, 200);
  });

  test("resumes after a restart of the relay, even in an audience that is full", () => {
    const { simulation, spectator, resets } = watching({ settings: { maxAudience: 1 } });
    simulation.audience.crash();
    simulation.run(5000);
    expect([spectator.device.socketsOpened, spectator.client.status, resets]).toEqual([2, "playing", []]);
    expectAgreement(simulation, 180);
  });

  test("is served again when the relay's socket to the room dies silently", () => {
    const { simulation, spectator } = watching();
    const { upstream } = simulation.audience.relays.get(1);
    upstream.severed = upstream.peer.severed = true;
    simulation.run(30_000);
    expect([spectator.device.socketsOpened, censusOf(simulation)]).toEqual([1, { 0: 0, 1: 1 }]);
    expectAgreement(simulation, 430);
  });

  test("is repaired when its state differs", () => {
    const { simulation, spectator, resets } = watching({ verifyEvery: 0 });
    spectator.client.state.presses[3] = 9;
    simulation.run(5000);
    expect([resets, spectator.client.state.presses[3]]).toEqual([[{ reason: "desync" }], 0]);
  });

  test("that stops reading is dropped, and comes back when it is shown", () => {
    const { simulation, spectator } = watching({ settings: { segmentSeconds: 1 } });
    spectator.device.hide(40_000);
    simulation.run(39_000);
    expect(censusOf(simulation)).toEqual({ 0: 0 });
    simulation.run(6000);
    expectAgreement(simulation, 580);
  });

  test("is told when the room expires", () => {
    const { simulation, spectator } = watching({ settings: { idleSeconds: 5 } });
    for (const { client } of simulation.players.slice(0, 2)) client.close();
    simulation.run(10_000);
    expect(codeOf(spectator)).toBe("room_expired");
  });
});

test("a turn game reaches a relay's spectators, with its clock, while the room sleeps between turns", async () => {
  const simulation = start({ game: digitsGame({ turnSeconds: 100 }) });
  const [first, second] = clientsOf(simulation);
  const [early] = watch(simulation);
  simulation.run(1000);
  first.play(4);
  simulation.run(40_000);
  const [late] = watch(simulation);
  simulation.run(20_000);
  expect([simulation.room.awake, Math.round(late.clockLeft / 1000)]).toEqual([false, 40]);
  expect(censusOf(simulation)).toEqual({ 0: 0, 1: 2 });
  second.play(5);
  simulation.run(1000);
  for (const { client } of [early, late]) expect(client.state.turns).toEqual(first.state.turns);
  expectAgreement(simulation, 2);
});

test("a relay sums up a flurry of lobby changes or of moves, and the last of them is never lost", () => {
  const game = digitsGame({ together: true, seats: { min: 2, max: 12 } });
  const players = range(12).map(() => ({ ...PLAYER, ready: false }));
  const simulation = new Simulation(game, { players, room: { settings: RELAYS_ONLY } });
  const allButLast = clientsOf(simulation).slice(0, -1);
  const [{ client, device }] = watch(simulation);
  const messagesFor = (act) => {
    let count = 0;
    simulation.run(1000);
    device.onTraffic = (direction) => direction === "down" && count++;
    for (const player of allButLast) act(player);
    simulation.run(1000);
    return count;
  };
  expect(messagesFor((player) => player.setReady(true))).toBe(2);
  expect(client.getSnapshot().seats.filter(({ ready }) => ready)).toHaveLength(11);
  clientsOf(simulation)[11].setReady(true);
  expect(messagesFor((player) => player.play(1))).toBe(2);
  expect(client.getSnapshot().turn.moved).toEqual(range(11));
});

test("a relay passes on the spectators' view of a secret game, and its effects, through both restarts", () => {
  const game = auctionGame();
  const bidder = { ...NEAR, move: () => undefined, options: { rounds: 3 } };
  const simulation = start({ game, players: [bidder, bidder] });
  const bid = () => {
    for (const { client } of simulation.players.slice(0, 2)) client.play(1);
    simulation.run(1000);
  };
  const [early] = watch(simulation);
  const effects = heard(early.client, "effect");
  simulation.run(500);
  bid();
  const remote = new SimulatedPlayer(remoteGame({ name: "auction", version: 1 }), WATCH, simulation.stage);
  simulation.crashRoom(100);
  simulation.run(4000);
  bid();
  simulation.audience.crash();
  simulation.run(4000);
  bid();

  expect(censusOf(simulation)).toEqual({ 0: 0, 1: 2 });
  for (const { client } of [early, remote]) {
    expect([client.status, client.state]).toEqual(["ended", { round: 3, bids: [], hand: [] }]);
  }
  expect(effects.map(({ type, data }) => `${type} ${data}`)).toEqual(["round 1", "round 2", "round 3"]);
});

test.each([true, false])(
  "with spectatorChat %s, chat reaches whom it should, until the host mutes it",
  (spectatorChat) => {
    const simulation = start({ game: tallyGame({ tickRate: 10, spectatorChat }) });
    const [speaker] = watch(simulation, 2);
    simulation.run(1000);
    const [host] = clientsOf(simulation);
    const messages = clientsOf(simulation).map((client) => heard(client, "message"));
    const errors = heard(speaker.client, "error");
    host.say("hello");
    simulation.run(500);
    speaker.client.say("go on");
    speaker.client.say("psst", { to: [1] });
    simulation.run(500);
    host.muteSpectators();
    simulation.run(500);
    speaker.client.say("boo");
    simulation.run(500);
    const all = ["hello", "go on"];
    expect(messages.map((list) => list.map(({ data }) => data))).toEqual(
      spectatorChat ? [all, [...all, "psst"], [...all, "psst"], all] : [["hello"], ["hello"], all, all],
    );
    expect(errors.map(({ code }) => code)).toEqual(Array(spectatorChat ? 1 : 2).fill("not_allowed"));
    expect(speaker.client.getSnapshot().spectatorsMuted).toBe(true);
  },
);

test("a user who is kicked is thrown off a relay too", () => {
  const simulation = start({ players: [PLAYER, PLAYER, { ...PLAYER, user: "eve" }] });
  const watchers = [...watch(simulation, 1, { user: "eve" }), ...watch(simulation, 1, { user: "dan" })];
  simulation.run(1000);
  clientsOf(simulation)[0].kick(2);
  simulation.run(500);
  expect(watchers.map(codeOf)).toEqual(["kicked", undefined]);
});

describe("a relay refuses", () => {
  test.each([{ maxAudience: 4 }, { maxSpectators: 4 }])("spectators past %o", (limit) => {
    const simulation = start({ settings: { ...limit, relayAfter: 1 } });
    const spectators = watch(simulation, 6);
    simulation.run(4000);
    expect(spectators.map(codeOf).filter(Boolean)).toEqual(["room_full", "room_full"]);
    expect(statusOf(simulation).spectators).toBe(4);
  });

  test("a user who was kicked, and another version of the game", () => {
    const simulation = start({ players: [PLAYER, PLAYER, { ...PLAYER, user: "pest" }] });
    watch(simulation);
    simulation.run(1000);
    clientsOf(simulation)[0].kick(2);
    simulation.run(500);
    const [pest] = watch(simulation, 1, { user: "pest" });
    const stale = new SimulatedPlayer(tallyGame({ tickRate: 10, version: 2 }), WATCH, simulation.stage);
    simulation.run(2000);
    expect([pest, stale].map(codeOf)).toEqual(["kicked", "game_mismatch"]);
  });

  test.each([
    ["not_allowed", { localSeats: 1 }, []],
    ["bad_message", {}, ["{"]],
    ["bad_message", {}, [Uint8Array.of(99)]],
    ["bad_message", {}, ['{"type":"fetch","match":1,"of":"snapshot","frame":0}']],
    ["too_large", {}, ["x".repeat(20_000)]],
    ["rate_limited", {}, Array(3000).fill(Uint8Array.of(6, 0))],
  ])("with %s what no spectator would send, and the others watch on", (code, more, messages) => {
    const simulation = start();
    watch(simulation);
    const [near, far] = socketPair(new Path(simulation.stage.timeline, simulation.stage.random, {}));
    const received = [];
    near.listener = { message: (data) => received.push(data), close() {} };
    simulation.audience.accept(far);
    const hello = { token: "", returning: false, create: false, localSeats: 0, ready: true, ...more };
    near.send(JSON.stringify({ type: "hello", protocol: PROTOCOL, game: slow.identity, ...hello }));
    simulation.run(500);
    for (const data of messages) near.send(data);
    simulation.run(2000);
    expect([JSON.parse(received.at(-1)).problem.code, near.closed]).toEqual([code, true]);
    expectAgreement(simulation, 15);
  });
});

test("a rush of 300 costs the room a few messages for each relay", () => {
  const simulation = start({ settings: { relayAfter: 2, relaySize: 100 }, verifyEvery: 0 });
  const { usage, sent } = simulation.room;
  const during = (action) => {
    const before = usage.messages + sent.messages;
    action();
    simulation.run(2000);
    return usage.messages + sent.messages - before;
  };
  simulation.run(1000);
  const usual = during(() => {});
  expect(during(() => watch(simulation, 300, { displayRate: 5 })) - usual).toBeLessThan(150);
  expect([censusOf(simulation), simulation.audience.censuses]).toEqual([{ 0: 2, 1: 100, 2: 100, 3: 98 }, 1]);
  expect(new Set(clientsOf(simulation).map(({ status }) => status))).toEqual(new Set(["playing"]));
});

test("a rush to a room that does not exist yet is not refused as too many for the room itself", () => {
  const settings = { maxSpectators: 4, maxAudience: 20, relayAfter: 2, relaySize: 10 };
  const simulation = new Simulation(slow, { players: [], room: { settings } });
  const spectators = watch(simulation, 10, { displayRate: 5 });
  simulation.run(4000);
  expect(spectators.map(({ client }) => client.status)).toEqual(Array(10).fill("lobby"));
  expect(censusOf(simulation)).toEqual({ 0: 4, 1: 6 });
});
