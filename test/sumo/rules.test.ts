import { readFileSync } from "node:fs";
import { openReplay } from "rollroom";
import { simulate, syncTest } from "rollroom/devtools";
import { expect, test } from "vitest";
import { setUp } from "../../core/game/game.ts";
import { World } from "../../core/game/world.ts";
import { think } from "../../demo/sumo/bot.ts";
import { GRACE_FRAMES, ROUNDS, sumo } from "../../demo/sumo/rules.ts";
import { sumoVersion1 } from "../../demo/sumo/version-1.ts";
import { Wrestler } from "../../demo/sumo/wrestler.ts";
import { clientsOf, expectAgreement, heard, NEAR, startMatch } from "../support/netcode.ts";

await setUp(sumo);

const skilled = (frame, { wrestlers, floor }, seat) => think(wrestlers[seat], wrestlers, floor, frame);

test("it is deterministic, with its classes and its own Math", () => syncTest(sumo, { frames: 300 }));

test("a shove sends a rival further than a walk does, and takes the blame", () => {
  const [walked, shoved] = [false, true].map((shove) => {
    const [one, other] = [0, 10].map((x, seat) => Object.assign(new Wrestler(seat, 0, 1), { x, y: 0 }));
    for (let frame = 0; frame < 30; frame++) {
      one.steer({ x: 1, y: 0, shove });
      one.collide(other);
      for (const wrestler of [one, other]) wrestler.move();
    }
    expect(other.pusher).toBe(one);
    return other.x - 10;
  });
  expect(shoved).toBeGreaterThan(2 * walked);
});

test("a match is three rounds, each with one left standing, and the top score wins", async () => {
  const players = [{ ...NEAR, bots: 31, input: skilled }];
  const {
    agreed,
    end,
    players: [{ state }],
  } = await simulate(sumo, { frames: 20_000, players, verifyEvery: 120 });
  expect([agreed, state.round, state.wrestlers.filter(({ fallen }) => !fallen).length]).toEqual([true, 3, 1]);
  expect(state.scores[end.result.winner]).toBe(Math.max(...state.scores));
});

test("a person who takes over a fallen bot gets the place of one that stands", () => {
  const simulation = startMatch([{ ...NEAR, bots: 31, input: skilled }], { game: sumo, verifyEvery: 30 });
  const [host] = clientsOf(simulation);
  const falls = heard(host, "effect");
  const hasFallen = (seat) => falls.some(({ type, data }) => type === "fell" && data.seat === seat);
  // A newcomer takes the first bot's seat.
  const seat = 1;
  expect(simulation.runUntil(() => hasFallen(seat), 40_000)).toBe(true);
  const guest = simulation.join({ ...NEAR, input: skilled }).client;
  expect(simulation.runUntil(() => host.state.people[seat], 3000)).toBe(true);
  expect([guest.seat, host.state.round, host.state.wrestlers[seat]]).toMatchObject([seat, 1, { id: seat, fallen: 0 }]);
  simulation.run(1000);
  expectAgreement(simulation, 200);
});

/** A match of 32 bots, past its countdown. */
function bout() {
  const roster = Array.from({ length: 32 }, (_, seat) => ({ seat, bot: true }));
  const world = new World(sumo, { game: sumo.identity, seed: 1, hashEvery: 60, roster });
  world.state.countdown = 0;
  const left = roster.map(() => sumo.layout.pack({ x: -1 }));
  return { world, state: world.state, step: (events = []) => world.apply(left, events) };
}

test("a newcomer has none of the bot's points or size, is safe at first, and scores only for those they outlast", () => {
  const { state, step } = bout();
  const fallen = () => state.wrestlers.filter(({ fallen }) => fallen).length;
  for (const wrestler of state.wrestlers.slice(10, 20)) wrestler.fallen = 1;
  state.scores[1] = 40;
  Object.assign(state.wrestlers[1], { x: -80, y: 0, radius: 8 });
  step([{ type: "join", seat: 1 }]);
  for (let frame = 1; frame < GRACE_FRAMES; frame++) step();
  expect([state.scores[1], state.wrestlers[1]]).toMatchObject([0, { fallen: 0, radius: 5, pusher: undefined }]);
  const outlasted = fallen() - 10;
  state.wrestlers[1].x = -200;
  step();
  expect(state.scores[1]).toBe(outlasted);
});

test("nobody is let into a last round that has few bots left to take over", () => {
  const { state } = bout();
  const isOpen = (round) => sumo.rules.dropIn({ ...state, round }, 1);
  expect(isOpen(ROUNDS)).toBe(true);
  for (const wrestler of state.wrestlers.slice(3)) wrestler.fallen = 1;
  expect([isOpen(ROUNDS - 1), isOpen(ROUNDS)]).toEqual([true, false]);
});

test("equal best scores have no one winner", () => {
  const { world, state, step } = bout();
  for (const wrestler of state.wrestlers.slice(1)) wrestler.fallen = 1;
  state.round = ROUNDS;
  state.scores[5] = 32;
  while (!world.table.outcome) step();
  expect(world.table.outcome.result).toEqual({ winner: null, scores: state.scores });
});

test("a replay of version 1, with a late arrival, plays with the same hashes", async () => {
  const replay = await openReplay(sumoVersion1, readFileSync(new URL("version-1.rollroom", import.meta.url)));
  replay.seek(replay.length);
  expect([replay.state.round, replay.state.people[1], replay.desyncFrame]).toEqual([2, true, undefined]);
});
