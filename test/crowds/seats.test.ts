import { expect, test } from "vitest";
import { openReplay } from "../../client-sdk/index.ts";
import { range } from "../../core/numbers.ts";
import { crowdGame, crowdOf } from "../support/crowd.ts";
import { digitsGame } from "../support/games.ts";
import { clientsOf, expectAgreement, startMatch, statusOf } from "../support/netcode.ts";

test.each([false, true])("64 seats play through a fill and a restart, and replay (referee: %s)", async (referee) => {
  const game = crowdGame(64, { tickRate: 15 });
  const players = crowdOf(64, { options: { endAt: 74 }, displayRate: 15 });
  const simulation = startMatch(players, { game, room: { referee }, verifyEvery: 5 });
  simulation.players[63].device.freeze(1000);
  simulation.run(2000);
  const filled = statusOf(simulation).match.seats.map(({ filledFrames }) => filledFrames > 0);
  expect(filled).toEqual(range(64).map((seat) => seat === 63));
  simulation.crashRoom(200);
  expect(simulation.runUntil(() => clientsOf(simulation).every(({ status }) => status === "ended"), 10_000)).toBe(true);

  const { epoch, match } = statusOf(simulation);
  expect([epoch, match.end.reason, match.end.refereed]).toEqual([1, "finished", referee]);
  expectAgreement(simulation, 75);
  const replay = await openReplay(
    game,
    simulation.room.ask((room) => room.replay()),
  );
  expect(replay.length).toBe(75);
});

test("people take the seats of 63 bots over, in the middle of a match", () => {
  const game = crowdGame(64, { tickRate: 15, dropIn: true, standIn: true, bot: () => ({ x: 1 }) });
  const simulation = startMatch(crowdOf(1, { bots: 63 }), { game, verifyEvery: 5 });
  simulation.run(500);
  for (const conditions of crowdOf(40, { displayRate: 15 })) simulation.join(conditions);
  simulation.run(3000);

  const [first] = clientsOf(simulation);
  expect(first.state.mostBots).toBe(63);
  expect(first.getSnapshot().seats.filter(({ bot }) => bot)).toHaveLength(23);
  expect(clientsOf(simulation).map(({ status }) => status)).toEqual(Array(41).fill("playing"));
  expectAgreement(simulation, 35);
});

test("64 seats move together in a turn game", () => {
  const game = digitsGame({ together: true, seats: { min: 2, max: 64 } });
  const players = crowdOf(64, { options: { turns: 2 }, move: (_state, seat) => seat % 10 });
  const simulation = startMatch(players, { game });
  expect(simulation.runUntil(() => clientsOf(simulation).every(({ status }) => status === "ended"), 5000)).toBe(true);
  expect(clientsOf(simulation)[0].state.turns[1].moves).toEqual(range(64).map((seat) => seat % 10));
  expectAgreement(simulation, 2);
});

test.each([false, true])("a turn of 32 costs each player a few messages, not one a move (referee: %s)", (referee) => {
  const game = digitsGame({ together: true, seats: { min: 2, max: 64 } });
  const players = range(32).map(() => ({ latency: 10, displayRate: 5 }));
  const simulation = startMatch(players, { game, room: { referee } });
  const clients = clientsOf(simulation);
  const [waiting] = clients.splice(-1);
  const sawOwnMove = [];
  let messages = 0;
  simulation.players[31].device.onTraffic = (direction) => direction === "down" && messages++;
  for (const client of clients) {
    client.play(1);
    simulation.runUntil(() => client.pendingMove === undefined, 1000);
    sawOwnMove.push(client.getSnapshot().turn.moved.includes(client.seat));
  }
  simulation.run(500);
  expect(waiting.getSnapshot().turn.moved).toHaveLength(31);
  waiting.play(1);
  simulation.run(1000);

  expect(sawOwnMove).toEqual(Array(31).fill(true));
  expect([waiting.state.turns.length, waiting.getSnapshot().turn.moved]).toEqual([1, []]);
  expect(messages).toBeLessThan(16);
});
