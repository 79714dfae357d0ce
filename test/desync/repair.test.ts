import { expect, test } from "vitest";
import { openReplay } from "../../client-sdk/index.ts";
import { range } from "../../core/numbers.ts";
import { tally } from "../support/games.ts";
import { clientsOf, expectAgreement, heard, NEAR, startMatch, statusOf } from "../support/netcode.ts";
import { altered, reportOf } from "./faults.ts";

const ROOMS = {
  majority: { others: [NEAR, NEAR], referee: false, blamed: [0], labels: ["seat 0", "seat 1"] },
  referee: { others: [NEAR], referee: true, blamed: [0], labels: ["seat 0", "referee"] },
  tie: { others: [NEAR], referee: false, blamed: [], labels: ["seat 0", "seat 1"] },
};

test.each([false, true])("constant wrong guesses over 300 ms raise no alarm (referee: %s)", (referee) => {
  const far = { latency: 150, input: (frame) => ({ move: (frame % 3) - 1, jump: frame % 2 === 0 }), delay: 0 };
  const simulation = startMatch([far, far], { room: { referee, settings: { hashEvery: 1 } } });
  const alarms = clientsOf(simulation).map((client) => heard(client, "desync"));
  simulation.run(6000);

  expect(alarms).toEqual([[], []]);
  for (const { stats } of clientsOf(simulation)) expect(stats.rollbacks).toBeGreaterThan(250);
  expect(simulation.players[0].session.driver.match.runner.engine.log.hashes.size).toBeGreaterThan(10);
  expectAgreement(simulation, 300);
});

const CASES = Object.keys(ROOMS).flatMap((room) => [
  { room, hashEvery: 1, alterAt: 500, caughtAt: 500 },
  { room, hashEvery: 100, alterAt: 500, caughtAt: 500 },
  { room, hashEvery: 100, alterAt: 501, caughtAt: 600 },
]);

test.each(CASES)(
  "$room: a field altered at $alterAt, hashed every $hashEvery, is caught, kept and repaired",
  async ({ room, hashEvery, alterAt, caughtAt }) => {
    const { others, referee, blamed, labels } = ROOMS[room];
    const simulation = startMatch([altered(alterAt), ...others], { room: { referee, settings: { hashEvery } } });
    const clients = clientsOf(simulation);
    const alarms = clients.map((client) => heard(client, "desync"));
    const resets = clients.map((client) => heard(client, "reset"));
    simulation.run(14_000);

    expect(alarms).toEqual(clients.map(() => [{ frame: caughtAt, seats: blamed }]));
    const { fields, ...report } = reportOf(simulation);
    expect(report).toEqual({ frame: caughtAt, labels });
    expect(fields.map(({ path, a, b }) => [path, a - b])).toEqual([["state.x[0]", 1000]]);
    expect(resets).toEqual(clients.map((_, seat) => (seat === 0 || room === "tie" ? [{ reason: "desync" }] : [])));
    expectAgreement(simulation, 800);

    // The log alone gives every hash, so the repair left nothing in it.
    const replay = await openReplay(
      tally,
      simulation.room.ask((logic) => logic.replay()),
    );
    replay.seek(replay.length);
    expect([replay.desyncFrame, replay.state.happened, replay.state.awayFrames]).toEqual([undefined, [], [0, 0, 0, 0]]);
  },
);

test.each(Object.keys(ROOMS))("%s: everyone hears within two seconds, spectators too", (room) => {
  const { others, referee } = ROOMS[room];
  const players = [altered(61), ...others, { spectate: true }].map((player) => ({ ...player, latency: 100 }));
  const simulation = startMatch(players, { room: { referee } });
  const alarms = clientsOf(simulation).map((client) => heard(client, "desync"));
  simulation.runUntil(() => simulation.players[0].client.frame >= 61, 5000);
  expect(alarms.flat()).toEqual([]);
  simulation.run(2000);
  expect(alarms.map(({ length }) => length)).toEqual(players.map(() => 1));
});

test.each(Object.keys(ROOMS))(
  "%s: a repair survives the room dying, or the link breaking, at any point in it",
  (room) => {
    const { others, referee } = ROOMS[room];
    for (const after of [0, 30, 60, 90, 150, 220]) {
      for (const fail of [(it) => it.crashRoom(200), (it) => it.players[0].device.cut(200)]) {
        const simulation = startMatch([altered(50), ...others], { room: { referee }, verifyEvery: 10 });
        const resets = heard(simulation.players[0].client, "reset");
        simulation.runUntil(() => simulation.players[0].client.confirmedFrame >= 60, 5000);
        simulation.after(after, () => fail(simulation));
        simulation.run(5000);
        expect(resets.length).toBeGreaterThan(0);
        expect(clientsOf(simulation).map(({ status }) => status)).toEqual(simulation.players.map(() => "playing"));
        expectAgreement(simulation, 200);
      }
    }
  },
);

const EVERY_SECOND = range(30).map((second) => 30 + 60 * second);

test("two players who keep differing end the match with that reason", () => {
  const simulation = startMatch([altered(EVERY_SECOND), NEAR]);
  const alarms = heard(simulation.players[1].client, "desync");
  simulation.run(10_000);
  expect(alarms).toHaveLength(4);
  for (const client of clientsOf(simulation)) expect(client.getSnapshot().end).toMatchObject({ reason: "desync" });
});

test.each(["majority", "referee"])("%s: one who keeps differing is removed, and cannot void the match", (room) => {
  const { others, referee } = ROOMS[room];
  const simulation = startMatch([altered(EVERY_SECOND), ...others], { room: { referee } });
  simulation.run(10_000);
  const [faulty, sound] = clientsOf(simulation);
  expect([faulty.getSnapshot().error?.code, sound.status]).toEqual(["desync", "playing"]);
  expect(statusOf(simulation).match.end).toBeUndefined();
});

test("players who all keep differing from the referee end the match with that reason", () => {
  const simulation = startMatch([altered(EVERY_SECOND), altered(EVERY_SECOND)], { room: { referee: true } });
  simulation.run(10_000);
  expect(statusOf(simulation).match.end).toMatchObject({ reason: "desync", refereed: true });
});

test.each([false, true])(
  "a spectator that desyncs is repaired, and the players never know (referee: %s)",
  (referee) => {
    const simulation = startMatch([NEAR, NEAR, { ...altered(100), spectate: true }], { room: { referee } });
    const alarms = clientsOf(simulation).map((client) => heard(client, "desync"));
    const resets = heard(simulation.players[2].client, "reset");
    simulation.run(6000);
    expect(alarms).toEqual([[], [], [{ frame: 120, seats: [] }]]);
    expect(resets).toEqual([{ reason: "desync" }]);
    expect(statusOf(simulation).match.desyncFrame).toBeUndefined();
    expectAgreement(simulation, 280);
  },
);
