import * as v from "valibot";
import { describe, expect, test } from "vitest";
import { openReplay } from "../../client-sdk/index.ts";
import { range } from "../../core/numbers.ts";
import { simulate, syncTest, testTable } from "../../devtools/index.ts";
import { Simulation } from "../../devtools/simulator/simulation.ts";
import { botTally, digitsGame, tally, tallyGame, tallyStep } from "../support/games.ts";
import { clientsOf, expectAgreement, heard, NEAR, rawClient, startMatch, statusOf } from "../support/netcode.ts";

const PAGE = { ...NEAR, displayRate: 10 };
const WAITING = { ...PAGE, ready: false };
const turns = digitsGame({ seats: { min: 2, max: 2 } });
const slow = tallyGame({ tickRate: 10 });

const codeOf = (client) => client.getSnapshot().error?.code;
const codes = (errors) => errors.map(({ code }) => code);
const hosts = (...clients) => clients.map((client) => client.getSnapshot().isHost);
const readiness = (simulation) => statusOf(simulation).members.map(({ ready }) => ready);
const noticesOf = ({ room }, type) => room.notices.filter((call) => call.type === type).map(({ notice }) => notice);

/** An empty room. `join` brings someone in, and lets half a second pass. */
function table(game, room = {}) {
  const simulation = new Simulation(game, { players: [], room });
  const join = (conditions) => {
    const { client } = simulation.join({ ...PAGE, ...conditions });
    simulation.run(500);
    return client;
  };
  return { simulation, join };
}

describe("a room that quick match made", () => {
  const matched = { seats: 2, options: { turns: 2 } };

  test("has no host, and takes nothing from the page that comes first", () => {
    const { simulation, join } = table(turns);
    const first = join({ matched: { ...matched, order: 1 }, options: { turns: 1 }, move: () => 1 });
    const second = join({ matched: { ...matched, order: 0 }, move: () => 1 });
    expect([first.seat, second.seat, ...hosts(first, second)]).toEqual([1, 0, false, false]);
    const altered = rawClient(simulation, { token: first.token, returning: true });
    altered.tell({ type: "kick", seat: 0, member: 2 });
    simulation.run(200);
    expect([altered.last("refused").problem.code, codeOf(second)]).toEqual(["not_allowed", undefined]);
    join({ token: first.token, move: () => 1 });
    simulation.run(2000);
    expect(noticesOf(simulation, "matchEnd")).toMatchObject([{ madeBy: "quickMatch", result: { turns: 2 } }]);
  });

  test("cannot be forged, by waiting at its code or by bringing a friend", () => {
    const ambush = table(turns);
    ambush.join({});
    expect(codeOf(ambush.join({ matched }))).toBe("room_full");

    const { simulation, join } = table(turns);
    join({ matched: { ...matched, order: 0 }, move: () => 1 });
    join({ matched, move: () => 1 });
    simulation.run(3000);
    expect(noticesOf(simulation, "matchEnd")).toMatchObject([{ madeBy: "players" }]);
  });

  test("starts a rematch without someone idle, and makes up the number with a bot", () => {
    const { simulation, join } = table(botTally({ tickRate: 10, seats: { min: 4, max: 4 } }));
    const [keen, idle] = [0, 1].map((order) => join({ matched: { seats: 2, bots: 2, order, options: { endAt: 9 } } }));
    simulation.run(3000);
    keen.rematch();
    simulation.run(14_000);
    expect([keen.match, idle.status]).toEqual([1, "ended"]);
    simulation.run(2000);
    expect([keen.match, codeOf(idle), statusOf(simulation).bots.length]).toEqual([2, "seat_expired", 3]);
  });
});

describe("a host", () => {
  test("cannot win by removing the other side, be it a person or a bot", () => {
    for (const others of [[PAGE], []]) {
      const simulation = startMatch([{ ...PAGE, bots: 1 - others.length }, ...others], { game: botTally() });
      const [host] = clientsOf(simulation);
      const errors = heard(host, "error");
      host.kick(1);
      simulation.run(500);
      expect([codes(errors), host.getSnapshot().seats.length]).toEqual([["not_allowed"], 2]);
    }
  });

  test("who is offline cannot be removed by whoever acts for them, and has the role again on return", () => {
    const { simulation, join } = table(digitsGame());
    const [creator, guest, third] = [join(WAITING), join(WAITING), join({})];
    creator.close();
    simulation.run(11_000);
    const errors = heard(guest, "error");
    guest.kick(0);
    guest.start();
    guest.setHost(2);
    simulation.run(500);
    expect([codes(errors), hosts(guest, third)]).toEqual([
      ["not_allowed", "not_allowed"],
      [false, true],
    ]);
    expect(hosts(join({ token: creator.token }), guest, third)).toEqual([true, false, false]);
  });

  test("who changes the options takes back the others' Ready, even one that is still on its way", () => {
    const { simulation, join } = table(digitsGame());
    const [creator, guest, third] = [join({}), join(WAITING), join(WAITING)];
    simulation.players[0].device.cut(20_000);
    simulation.run(11_000);
    simulation.players[2].conditions.latency = 300;
    third.setReady(true);
    guest.setOptions({ clock: 2 });
    guest.setReady(true);
    simulation.run(12_000);
    expect([creator.status, readiness(simulation)]).toEqual(["lobby", [false, true, false]]);
    creator.setReady(true);
    creator.setOptions({ clock: 2 });
    simulation.run(500);
    expect(readiness(simulation)).toEqual([true, true, false]);
  });
});

test.each([
  [30, 2],
  [90, 1],
])("a rematch whose asker has been offline for %i s of the lobby's 60 gives match %i", (seconds, match) => {
  const { simulation, join } = table(digitsGame({ lobbySeconds: 60 }));
  const [asker, other] = [0, 1].map(() => join({ options: { turns: 1 }, move: () => 1 }));
  simulation.run(1000);
  asker.rematch();
  simulation.run(200);
  asker.close();
  simulation.run(1000 * seconds);
  other.rematch();
  simulation.run(1000);
  expect(other.match).toBe(match);
});

describe.each([
  ["a restart", (simulation) => simulation.after(28, () => simulation.crashRoom(1000))],
  ["a restart that comes just after the write", (simulation) => simulation.after(45, () => simulation.crashRoom())],
  ["a dead link", (simulation) => simulation.players[0].device.cut(1000, { silently: true })],
  ["a link that is known to be down", (simulation) => [simulation.players[0].device.cut(1000), simulation.run(10)]],
])("a call that meets %s", (_, breakIt) => {
  test("applies once", () => {
    const { simulation, join } = table(botTally());
    const [host, guest] = [join(WAITING), join(WAITING)];
    const errors = heard(host, "error");
    breakIt(simulation);
    host.kick(1);
    host.addBot();
    host.lock();
    simulation.run(6000);
    const { locked, seats } = host.getSnapshot();
    expect([codeOf(guest), locked, seats.length, errors]).toEqual(["kicked", true, 2, []]);
    expect(simulation.players[0].device.socketsOpened).toBeGreaterThan(1);
  });

  test("gives up the seat", async () => {
    const { simulation, join } = table(tally);
    const [leaver, other] = [join(WAITING), join(WAITING)];
    breakIt(simulation);
    const left = leaver.leave();
    expect(leaver.status).toBe("closed");
    simulation.run(6000);
    expect([await left, other.getSnapshot().seats.length]).toEqual([true, 1]);
  });
});

test("a leave that cannot reach the room says so, and stops trying", async () => {
  const { simulation, join } = table(tally);
  const leaver = join(WAITING);
  const { device } = simulation.players[0];
  device.cut(60_000);
  const left = leaver.leave();
  simulation.run(16_000);
  const opened = device.socketsOpened;
  simulation.run(60_000);
  expect([await left, device.socketsOpened]).toEqual([false, opened]);
});

describe("a user", () => {
  test("has one seat, which follows them to another device and is not taken back by the first", () => {
    const simulation = startMatch([PAGE, { ...PAGE, user: "ann" }], { game: slow });
    const [, laptop] = simulation.players;
    laptop.device.cut(3000, { silently: true });
    const { client: phone } = simulation.join({ ...PAGE, user: "ann" });
    simulation.run(8000);
    expect([phone.seat, phone.status, codeOf(laptop.client)]).toEqual([1, "playing", "replaced"]);
    const { client: reloaded } = simulation.join({ ...PAGE, user: "ann", token: laptop.client.token });
    simulation.run(2000);
    expect([reloaded.seat, codeOf(phone), statusOf(simulation).members.length]).toEqual([1, "replaced", 2]);
    expectAgreement(simulation, 80);
  });

  test("keeps the seat from another user who has the token, and from a second device that gives up", () => {
    const { simulation, join } = table(tally);
    const ann = join({ ...WAITING, user: "ann" });
    expect(codeOf(join({ user: "bob", token: ann.token }))).toBe("bad_token");
    const { session } = simulation.join({ ...WAITING, user: "ann" });
    const attempt = new AbortController();
    const seated = session.whenSeated(attempt.signal);
    simulation.runUntil(() => session.link.stage === "greeting", 1000);
    attempt.abort();
    simulation.run(500);
    expect([codeOf(ann), statusOf(simulation).members.length]).toEqual(["replaced", 1]);
    return expect(seated).rejects.toMatchObject({ code: "aborted" });
  });

  test.each([
    ["players", undefined, "ann"],
    ["quick match", { seats: 2, order: 0 }, undefined],
  ])("who shows the token of a seat with no user gains it only among friends (%s)", (_, matched, owner) => {
    const { simulation, join } = table(turns);
    const { token } = join({ matched });
    const other = join({ matched: matched && { ...matched, order: 1 } });
    const signedIn = join({ token, user: "ann" });
    expect(signedIn.status).toBe("playing");
    for (const client of [other, signedIn]) client.leave();
    simulation.run(500);
    expect(noticesOf(simulation, "matchEnd")[0].players[0].user).toBe(owner);
  });

  test("may run a shared screen and play too", () => {
    const { join } = table(tally);
    const [screen, phone] = [join({ user: "ann", spectate: true, host: true }), join({ user: "ann" })];
    expect([screen.status, ...hosts(screen), phone.seat]).toEqual(["lobby", true, 0]);
  });

  test("who is kicked stops watching too", () => {
    const { simulation, join } = table(tally);
    const [host, , watcher] = [join(WAITING), join({ user: "eve" }), join({ user: "eve", spectate: true })];
    host.kick(1);
    simulation.run(200);
    expect(codeOf(watcher)).toBe("kicked");
  });
});

describe("a profile", () => {
  const noting = (state, ctx) => Object.assign(state, { ranks: range(3).map((seat) => ctx.profiles[seat]?.rank ?? 0) });
  const ticks = tallyGame({ tickRate: 10, dropIn: true, step: (state, _, ctx) => void noting(state, ctx) });
  const moves = digitsGame({ dropIn: true, step: (state, _, ctx) => void noting(state, ctx) });

  test.each([
    ["tick", ticks],
    ["turn", moves],
  ])("reaches the rules of a %s game and its replay, and no page can claim one", async (_, game) => {
    const { simulation, join } = table(game);
    const first = join({ user: "ann", profile: { rank: 7 }, ready: false });
    rawClient(simulation, { profile: { rank: 99 }, player: { rank: 99 } });
    first.setReady(true);
    simulation.run(2000);
    const late = join({ user: "cy", profile: { rank: 3 } });
    simulation.run(2000);
    expect(late.state.ranks).toEqual([7, 0, 3]);
    late.leave();
    simulation.run(2000);
    const replay = await openReplay(
      game,
      simulation.room.ask((room) => room.replay()),
    );
    replay.seek(replay.length);
    expect([first.state.ranks, replay.state.ranks, replay.desyncFrame]).toEqual([[7, 0, 0], [7, 0, 0], undefined]);
  });

  test("can be given in the tools", async () => {
    const profiles = [{ rank: 1 }, { rank: 2 }];
    const unit = await testTable(moves, { profiles });
    unit.play(0, 1);
    const report = await simulate(ticks, { frames: 5, players: profiles.map((profile) => ({ profile })) });
    let seen;
    const input = (_frame, _seat, state) => {
      seen = state.ranks;
      return {};
    };
    await syncTest(ticks, { frames: 5, profiles, input });
    expect([unit.state.ranks, report.players[0].state.ranks, seen]).toEqual(Array(3).fill([1, 2, 0]));
  });
});

describe("a result", () => {
  test("names everyone who held a seat and how they left, with user ids only for the hook", () => {
    const game = tallyGame({ tickRate: 10, dropIn: true, seats: { min: 1, max: 4 } });
    const named = (name) => ({ ...PAGE, user: `id-${name}`, player: name, options: { endAt: 99 } });
    const room = { settings: { awaySeconds: 3 } };
    const simulation = startMatch(["Uma", "Val", "Kim", "Lou"].map(named), { game, room });
    const [uma, val, , lou] = clientsOf(simulation);
    val.leave();
    uma.kick(2);
    lou.close();
    simulation.run(500);
    simulation.join(named("Wes"));
    simulation.run(11_000);
    const players = [
      { seat: 0, player: "Uma" },
      { seat: 1, player: "Val", left: "quit" },
      { seat: 1, player: "Wes", droppedIn: true },
      { seat: 2, player: "Kim", left: "kicked" },
      { seat: 3, player: "Lou", left: "expired" },
    ];
    const [notice] = noticesOf(simulation, "matchEnd");
    const leftAt = ({ left }) => left && expect.any(Number);
    expect(notice.players).toEqual(
      players.map((entry) => ({ ...entry, leftAt: leftAt(entry), user: `id-${entry.player}` })),
    );
    expect(notice).toMatchObject({ madeBy: "players", options: { endAt: 99 }, desyncs: 0, error: undefined });
    expect([Math.round(notice.durationMs / 2000), notice.telemetry[3].filledFrames > 0]).toEqual([5, true]);
    uma.leave();
    simulation.join(named("Xan"));
    simulation.crashRoom();
    const { client: watcher } = simulation.join({ ...PAGE, spectate: true });
    simulation.run(5000);
    expect([watcher.getSnapshot().end.players, statusOf(simulation).match.end.players]).toEqual([players, players]);
  });

  test("stays small, however many pass through a seat", () => {
    const simulation = startMatch([PAGE, PAGE], { game: digitsGame({ dropIn: true }) });
    for (const count of range(40)) rawClient(simulation, { player: `${count}`.padEnd(4000) }).tell({ type: "leave" });
    clientsOf(simulation)[0].command("resign");
    simulation.run(500);
    const { players } = statusOf(simulation).match.end;
    expect([players.length < 22, players[0], players[1]]).toEqual([true, { seat: 0 }, { seat: 1 }]);
  });

  test("gives the hook the error behind a game_error, and the page none of it", () => {
    const game = digitsGame({
      init() {
        throw new Error("The deck is empty.");
      },
    });
    const simulation = new Simulation(game, { players: [PAGE, PAGE] });
    simulation.run(2000);
    expect(noticesOf(simulation, "matchEnd")).toMatchObject([{ reason: "game_error", error: "The deck is empty." }]);
    expect(JSON.stringify([statusOf(simulation), clientsOf(simulation)[0].getSnapshot().end])).not.toContain("deck");
  });

  test("is heard by a spectator with its own match's number and state, though the rematch is at once", () => {
    const eager = { ...NEAR, options: { endAt: 59 } };
    const simulation = startMatch([eager, eager, { ...NEAR, spectate: true }]);
    const [first, second, watcher] = clientsOf(simulation);
    const ends = [];
    for (const player of [first, second]) player.on("end", () => player.match < 3 && player.rematch());
    watcher.on("end", ({ result }) => ends.push([watcher.match, watcher.state.mix === result.mix]));
    simulation.run(7000);
    expect(ends).toEqual([1, 2, 3].map((match) => [match, true]));
  });
});

test("a server that has the game refuses options, player data and chat that fail its schemas", () => {
  const named = v.object({ name: v.optional(v.string()) });
  const game = botTally({ options: named, player: named, message: named });
  const { simulation } = table(game, { referee: true });
  const bad = { name: 5 };
  for (const hello of [{ options: bad }, { player: bad }, { bots: [bad] }]) {
    expect([rawClient(simulation, hello).refusal(), statusOf(simulation)]).toEqual(["bad_payload", undefined]);
  }
  const host = rawClient(simulation, { ready: false });
  for (const type of ["options", "player", "addBot", "say"]) host.tell({ type, index: 0, data: bad, player: bad });
  simulation.run(200);
  const said = host.messages.flatMap(({ type, problem }) => problem?.code ?? (type === "message" ? type : []));
  expect(said).toEqual(Array(4).fill("bad_payload"));
});

describe("the rows that one client can cause", () => {
  function flood(simulation, send, count, everyMs) {
    const before = simulation.room.storage.rowsWritten;
    for (const index of range(count)) {
      send(index);
      simulation.run(everyMs);
    }
    simulation.run(3000);
    return simulation.room.storage.rowsWritten - before;
  }

  test("are one for the same data again and again, and few for new data, whose last value stands", () => {
    const { simulation, join } = table(tally);
    const [client, other] = [join(WAITING), join(WAITING)];
    expect(flood(simulation, () => client.setPlayer("Ann"), 600, 100)).toBe(1);
    expect(flood(simulation, (index) => client.setPlayer(index), 600, 100)).toBeLessThanOrEqual(60 + 32);
    expect([other.players[0], client.status]).toEqual([599, "lobby"]);
    other.setReady(true);
    simulation.run(100);
    expect(readiness(simulation)).toEqual([false, true]);
  });

  test("do not start over with hibernation or a new seat", () => {
    const { simulation, join } = table(tally);
    join(WAITING);
    const burst = () => {
      const raw = rawClient(simulation, { ready: false });
      const rows = flood(simulation, (data) => raw.tell({ type: "player", index: 0, data }), 60, 1);
      raw.tell({ type: "leave" });
      simulation.run(11_000);
      return rows;
    };
    expect([burst(), burst() < 15, simulation.room.usage.hibernations]).toEqual([60, true, 2]);
  });

  test("are bounded for commands, which all arrive", () => {
    const simulation = startMatch([NEAR, PAGE], { verifyEvery: 0 });
    const [client] = clientsOf(simulation);
    const rows = flood(simulation, (index) => client.command(index), 1000, 20);
    expect(client.state.happened.map(({ data }) => data)).toEqual(range(1000));
    expect(rows).toBeLessThan(1100);
  });

  test("stay small when refusals quote large data", () => {
    const { simulation } = table(tallyGame({ player: v.number() }), { referee: true });
    const raw = rawClient(simulation, { ready: false });
    flood(
      simulation,
      (index) => raw.tell({ type: "player", id: index + 1, index: 0, data: "x".repeat(4000) }),
      70,
      600,
    );
    flood(simulation, () => raw.tell({ type: "ready", ready: true }), 1, 0);
    expect(raw.last("done")).toMatchObject({ id: 70, problem: { code: "bad_payload" } });
    expect(simulation.room.storage.contents.get("room").length).toBeLessThan(15_000);
  });

  test("stay small when onTurn keeps failing", () => {
    const simulation = new Simulation(turns, { players: [], verifyEvery: 0 });
    simulation.room.host.hooks = ["turn"];
    const [{ client }] = [0, 1].map(() => simulation.join({ move: () => 1 }));
    const sizeAt = (frame) => {
      simulation.runUntil(() => client.frame >= frame, 60_000);
      return simulation.room.storage.contents.get("room").length;
    };
    const early = sizeAt(20);
    expect(sizeAt(200)).toBeLessThan(1.1 * early);
  });
});

describe("a room that could stick", () => {
  test("starts while a visitor a second comes and goes, though loading takes longer", async () => {
    const simulation = new Simulation(tallyGame({ tickRate: 10, seats: { min: 8, max: 12 } }), { players: [] });
    const load = () => new Promise((resolve) => simulation.after(1500, resolve));
    const [{ client }] = range(8).map(() => simulation.join({ ...PAGE, load }));
    for (let second = 0; second < 6; second++) {
      await simulation.run(500);
      const visitor = rawClient(simulation, { ready: false });
      for (let step = 0; step < 9; step++) await simulation.run(50);
      visitor.tell({ type: "leave" });
    }
    expect(client.status).toBe("playing");
  });

  test("gets its bot back when the person who took its seat leaves between matches", () => {
    const game = botTally({ tickRate: 10, dropIn: true, seats: { min: 3, max: 3 }, step: tallyStep });
    const { simulation, join } = table(game);
    const host = join({ bots: ["Bolt", "Nut"], options: { endAt: 29 } });
    simulation.run(500);
    const guest = join({});
    simulation.run(4000);
    expect([guest.status, statusOf(simulation).bots.length]).toEqual(["ended", 1]);
    guest.leave();
    host.rematch();
    simulation.run(1500);
    expect([host.match, host.players.slice(1, 3)]).toEqual([2, ["Bolt", "Nut"]]);
  });
});
