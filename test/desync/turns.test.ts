import { expect, test } from "vitest";
import { digitsGame } from "../support/games.ts";
import { clientsOf, NEAR, startMatch, statusOf } from "../support/netcode.ts";
import { altered } from "./faults.ts";

const HOUR = 3_600_000;

/** Two players take turns by post: each visit is a new page, and the room sleeps in between. */
function playByPost({ referee, turns, visitOf }) {
  const simulation = startMatch([{ ...NEAR, options: { turns } }, NEAR], { game: digitsGame(), room: { referee } });
  const tokens = clientsOf(simulation).map((client) => client.token);
  for (const client of clientsOf(simulation)) client.close();
  const alarms = [];
  const states = [];
  for (let visit = 0; visit <= turns; visit++) {
    simulation.run(HOUR);
    const { client } = simulation.join({
      ...NEAR,
      token: tokens[visit % 2],
      move: () => visit % 10,
      ...visitOf(visit),
    });
    client.on("desync", (desync) => alarms.push({ visit, ...desync }));
    simulation.run(2000);
    states[visit % 2] = client.state;
    client.close();
  }
  expect(simulation.room.usage.hibernations).toBeGreaterThan(turns);
  return { alarms, states, match: statusOf(simulation).match };
}

const spoil = (world) => world.state.turns[0].roll++;

test.each([false, true])("players who are never online together raise no false alarm (referee: %s)", (referee) => {
  const { alarms, states, match } = playByPost({ referee, turns: 6, visitOf: () => ({}) });
  expect([alarms, match.end?.reason]).toEqual([[], "finished"]);
  expect(states[0]).toEqual(states[1]);
});

test.each([
  [false, { visit: 3, frame: 3, seats: [] }],
  [true, { visit: 2, frame: 3, seats: [0] }],
])("their desync is caught, and the match goes on (referee: %s)", (referee, alarm) => {
  const visitOf = (visit) => (visit === 2 ? altered(3, spoil) : {});
  const { alarms, states, match } = playByPost({ referee, turns: 6, visitOf });
  expect([alarms, match.desyncFrame, match.end?.reason]).toEqual([[alarm], 3, "finished"]);
  expect(states[0]).toEqual(states[1]);
});

test("one of them who differs on every visit ends the match with that reason", () => {
  const visitOf = (visit) => (visit % 2 ? {} : altered(visit + 1, spoil));
  expect(playByPost({ referee: false, turns: 12, visitOf }).match.end?.reason).toBe("desync");
});

test("a turn without a referee costs six rows, since each vote shares its write with a report of the turn", () => {
  const simulation = startMatch([{ latency: 25 }, { latency: 40 }], { game: digitsGame() });
  simulation.run(15_000);
  const { storage } = simulation.room;
  const before = storage.rowsWritten;
  for (let turn = 0; turn < 10; turn++) {
    simulation.players[turn % 2].client.play(1);
    simulation.run(15_000);
  }
  expect([simulation.players[0].client.frame, storage.rowsWritten - before]).toEqual([10, 60]);
});
