import { beforeAll, describe, expect, test } from "vitest";
import { openReplay } from "../../client-sdk/index.ts";
import { SimulatedPlayer } from "../../devtools/simulator/player.ts";
import { Simulation } from "../../devtools/simulator/simulation.ts";
import { plainRun } from "../../devtools/simulator/witness.ts";
import { digitsGame, tallyGame } from "../support/games.ts";
import { expectAgreement, heard, statusOf } from "../support/netcode.ts";
import { hasRelease, importRelease, RELEASES } from "../support/release.ts";

const FAR = { latency: 60, jitter: 20, delay: 0 };
const today = { Simulation, SimulatedPlayer, tallyGame, digitsGame };

describe.each(RELEASES)("release %s", (commit) => {
  let released;
  const available = hasRelease(commit);
  beforeAll(async () => {
    if (available) released = await importRelease(commit);
  });

  /** Every hash that these players took for final is what today's code makes of the room's replay. */
  function expectOneHistory(game, simulation, players, every) {
    const truth = plainRun(
      game,
      simulation.room.ask((room) => room.replay()),
      every,
    );
    for (const { witness } of players) {
      const hashes = [...witness.hashes].filter(([frame]) => truth.has(frame));
      expect([hashes.length > 10, witness.fork]).toEqual([true, undefined]);
      expect(hashes).toEqual(hashes.map(([frame]) => [frame, truth.get(frame)]));
    }
  }

  test.skipIf(!available)("old clients play in a room of 16 that gathers their inputs, beside a relay", () => {
    const rules = { seats: { min: 16, max: 16 } };
    const simulation = new Simulation(tallyGame(rules), { players: [], room: { settings: { relayAfter: 0 } } });
    const stage = { ...simulation.stage, verifyEvery: 10 };
    const input = (frame) => ({ move: (frame % 3) - 1 });
    const join = (side, more) =>
      new side.SimulatedPlayer(side.tallyGame(rules), { latency: 20, input, ...more }, stage);
    const players = Array.from({ length: 16 }, (_, seat) => join(seat < 12 ? released : today));
    simulation.run(1500);
    const spectators = [released, today].map((side) => join(side, { spectate: true }));
    const { usage, sent } = simulation.room;
    const before = { in: usage.messages, out: sent.messages };
    simulation.run(2500);

    expect(sent.messages - before.out).toBeLessThan(2 * (usage.messages - before.in));
    expect(simulation.room.ask((room) => room.census())).toEqual({ 0: 1, 1: 1 });
    expect(players.map(({ client }) => client.stats.filledFrames + client.stats.pausedMs)).toEqual(Array(16).fill(0));
    expectOneHistory(tallyGame(rules), simulation, [...players, ...spectators], 10);
  });

  describe.skipIf(!available).each([
    ["today's", false],
    ["today's", true],
    ["the released", false],
  ])("in %s room (referee: %s)", (which, referee) => {
    const server = () => (which === "today's" ? today : released);

    test("old and new clients share a tick match, through a restart and late joins from each other's snapshots", async () => {
      const rules = { dropIn: true };
      const simulation = new (server().Simulation)(server().tallyGame(rules), { players: [], room: { referee } });
      const stage = { ...simulation.stage, verifyEvery: 10 };
      const join = (side, more) => new side.SimulatedPlayer(side.tallyGame(rules), { ...FAR, ...more }, stage);
      const players = [released, today].map((side) => join(side, { options: { endAt: 2999 } }));
      const desyncs = players.map(({ client }) => heard(client, "desync"));
      simulation.run(10_000);
      simulation.room.crash(300);
      simulation.run(25_000);
      players.push(join(released), join(today));
      simulation.run(5000);
      for (const { client } of players) client.command("hello");
      simulation.run(15_000);

      const { epoch, match } = statusOf(simulation);
      expect([epoch, match.end.reason, desyncs]).toEqual([1, "finished", [[], []]]);
      for (const { client } of players) {
        expect([client.getSnapshot().end, client.stats.rollbacks > 0]).toEqual([match.end, true]);
        expect(client.state.happened.filter(({ data }) => data === "hello")).toHaveLength(4);
      }
      expect(players.slice(2).every(({ witness }) => !witness.hashes.has(10))).toBe(true);
      expectOneHistory(tallyGame(rules), simulation, players, 10);
      const file = simulation.room.ask((room) => room.replay());
      expect((await released.openReplay(released.tallyGame(rules), file)).length).toBe(3000);
      expect((await openReplay(tallyGame(rules), file)).length).toBe(3000);
    });

    test("old and new clients share a turn game", () => {
      const rules = { together: true, turnSeconds: 5 };
      const simulation = new (server().Simulation)(server().digitsGame(rules), { players: [], room: { referee } });
      const conditions = { ...FAR, options: { turns: 40 }, move: (_, seat) => seat };
      const players = [released, today].map(
        (side) => new side.SimulatedPlayer(side.digitsGame(rules), conditions, simulation.stage),
      );
      simulation.after(4000, () => simulation.room.crash(300));
      simulation.run(30_000);
      expect(statusOf(simulation).match.end).toMatchObject({ reason: "finished", result: { turns: 40 } });
      expectOneHistory(digitsGame(rules), simulation, players, 1);
    });
  });

  test.skipIf(!available)("its client sits at today's table, and is told only what it understands", () => {
    const simulation = new Simulation(tallyGame(), { players: [{ ready: false }] });
    const old = new released.SimulatedPlayer(released.tallyGame(), { ready: false }, simulation.stage);
    const types = new Set();
    old.device.onTraffic = (direction, data) =>
      direction === "down" && data[0] === "{" && types.add(JSON.parse(data).type);
    const host = simulation.players[0].client;
    simulation.run(200);
    host.say("hello");
    host.setHost(1);
    simulation.run(200);
    old.client.setOptions({ stage: "ice" });
    simulation.run(200);
    expect(host.getSnapshot()).toMatchObject({ isHost: false, options: { stage: "ice" } });
    old.device.cut(11_000);
    simulation.run(12_000);
    host.kick(1);
    simulation.run(200);
    expect([old.client.getSnapshot().error.code, types]).toEqual([
      "unauthorized",
      new Set(["welcome", "room", "refused", "error"]),
    ]);
  });

  test.skipIf(!available)("its room is not sent what it would close the socket for", () => {
    const simulation = new released.Simulation(released.tallyGame(), { players: [] });
    const { client } = new SimulatedPlayer(tallyGame(), {}, simulation.stage);
    const errors = heard(client, "error");
    simulation.run(200);
    client.say("hello");
    simulation.run(200);
    expect([errors[0].code, client.status]).toEqual(["protocol_mismatch", "lobby"]);
  });

  test.skipIf(!available)("its room, which would send the log, is no place for a secret game", () => {
    const simulation = new released.Simulation(released.digitsGame(), { players: [] });
    const { client } = new SimulatedPlayer(digitsGame({ view: () => null }), {}, simulation.stage);
    simulation.run(200);
    expect([client.status, client.getSnapshot().error?.code]).toEqual(["closed", "needs_referee"]);
  });

  test.skipIf(!available).each([
    ["tallyGame", false],
    ["tallyGame", true],
    ["digitsGame", false],
    ["digitsGame", true],
  ])("a long match of %s that it stored goes on (referee: %s)", (name, referee) => {
    const room = { referee, settings: { segmentSeconds: 1 } };
    const player = { latency: 10, move: () => 3 };
    const verifyEvery = 20;
    const old = new released.Simulation(released[name](), { players: [player, player], room, verifyEvery });
    old.run(2000);
    old.players[0].client.command("note");
    old.run(22_000);
    for (const { client } of old.players) client.close();
    old.run(4000);
    const { confirmedFrame } = statusOf(old).match;
    expect(old.room.storage.contents.size).toBeGreaterThan(20);

    const simulation = new Simulation(today[name](), { players: [], room, verifyEvery });
    simulation.run(old.now);
    for (const [key, value] of old.room.storage.contents) simulation.room.storage.commit(key, value);
    const [{ client }] = old.players.map(({ client: { token } }) => simulation.join({ ...player, token }));
    simulation.run(3000);
    client.command("another");
    simulation.run(1000);
    simulation.crashRoom();
    simulation.run(3000);
    expectAgreement(simulation, confirmedFrame + 40);
    expectOneHistory(today[name](), simulation, old.players, verifyEvery);
    if (name === "tallyGame") expect(client.state.happened.map(({ data }) => data)).toEqual(["note", "another"]);
  });
});
