import { describe, expect, onTestFinished, test } from "vitest";
import { onWarning } from "../../core/errors.ts";
import { Simulation } from "../../devtools/simulator/simulation.ts";
import { tallyGame } from "../support/games.ts";
import { clientsOf, expectAgreement, matchWithRaw, NEAR, startMatch, statusOf } from "../support/netcode.ts";
import { cardGame, errorOf, IDLE, play } from "../turns/support.ts";

/** A listed room's match, with the number of seats that the room offers in each advert from its start on. */
function startListed(game, player, room) {
  const simulation = new Simulation(game, { players: [], room });
  const offers = [];
  simulation.room.host.advertise = (_board, advert) => offers.push(advert?.openSeats ?? 0);
  for (const listed of [true, false]) {
    simulation.join({ ...player, listed });
    simulation.run(2500);
  }
  expect(statusOf(simulation).phase).toBe("playing");
  offers.length = 0;
  return { simulation, offers };
}

function tryToJoin(simulation, conditions = NEAR) {
  const { client } = simulation.join(conditions);
  simulation.run(1000);
  return errorOf(client)?.code ?? client.seat;
}

describe.each([false, true])("a tick game's dropIn function, with a referee: %s", (referee) => {
  /** The first command closes seat 2, the second closes all, and the third opens them again. */
  const game = tallyGame({ dropIn: ({ happened }, seat) => [true, seat !== 2, false][happened.length] ?? true });

  test("decides which seats are offered, and who is let in", () => {
    const { simulation, offers } = startListed(game, NEAR, { referee });
    const [host] = clientsOf(simulation);
    for (const expected of [[1], [1, 0]]) {
      host.command("next");
      simulation.run(1000);
      expect(offers).toEqual(expected);
    }
    expect(tryToJoin(simulation)).toBe("match_started");

    simulation.crashRoom(100);
    simulation.run(5000);
    expect([tryToJoin(simulation), offers.at(-1)]).toEqual(["match_started", 0]);

    host.command("next");
    simulation.run(1000);
    expect([offers.at(-1), tryToJoin(simulation)]).toEqual([2, 2]);
    expectAgreement(simulation, 300);
  });

  test.each([
    ["has hibernated", (simulation) => simulation.players.map(({ device }) => device.cut(25_000)), 20_000],
    ["has just restarted", (simulation) => simulation.crashRoom(100), 110],
  ])("keeps a match closed in a room that %s", (_, forget, ms) => {
    const simulation = startMatch([NEAR, NEAR], { game, room: { referee } });
    for (const data of ["one", "two"]) simulation.players[0].client.command(data);
    simulation.run(7000);
    forget(simulation);
    simulation.run(ms);
    if (ms > 1000) expect(simulation.room.usage.hibernations).toBeGreaterThan(0);
    expect(tryToJoin(simulation)).toBe("match_started");
  });

  test("is not overruled by one player, nor by one whose tab has gone", () => {
    const { simulation, raw } = matchWithRaw([NEAR], { game, room: { referee } });
    raw.tell({ type: "closedSeats", seats: [2, 3] });
    // It counts as present only while it sends inputs.
    raw.send({ type: "input", values: [0] }, { type: "hold", frames: 120 });
    simulation.run(400);
    expect(tryToJoin(simulation)).toBe(2);

    const closing = startMatch([NEAR, NEAR], { game, room: { referee } });
    closing.players[1].device.cut(20_000);
    for (const data of ["one", "two"]) closing.players[0].client.command(data);
    closing.run(3000);
    expect(tryToJoin(closing)).toBe("match_started");
  });

  test("closes the match if it throws, and the match goes on", () => {
    const warnings = [];
    onTestFinished(onWarning(({ message }) => warnings.push(message)));
    const faulty = tallyGame({ dropIn: (state) => state.missing.field });
    const simulation = startMatch([NEAR, NEAR], { game: faulty, room: { referee } });
    simulation.run(1000);
    expect([tryToJoin(simulation), warnings[0]]).toEqual(["match_started", expect.stringContaining("dropIn threw")]);
    expectAgreement(simulation, 100);
  });
});

test("a referee keeps a newcomer out before the first frame is played", () => {
  const game = tallyGame({ dropIn: () => false });
  const simulation = new Simulation(game, { players: [NEAR, NEAR], room: { referee: true } });
  simulation.runUntil(() => statusOf(simulation).phase === "playing", 20_000);
  expect(statusOf(simulation).match.confirmedFrame).toBe(0);
  expect(tryToJoin(simulation)).toBe("match_started");
});

test("a turn game's offer follows its dropIn function from move to move", async () => {
  const game = cardGame({ seats: { min: 2, max: 4 }, dropIn: ({ played }, seat) => played.length === 1 && seat === 3 });
  const { simulation, offers } = startListed(game, IDLE);
  for (const client of clientsOf(simulation)) await play(simulation, client, 0);
  expect(offers).toEqual([1, 0]);
});
