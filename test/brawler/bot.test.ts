import { expect, test } from "vitest";
import { createBot } from "../../demo/brawler/bot.ts";
import { FIGHTER_IDS, noInput, STAGE_IDS } from "../../demo/brawler/rules/index.ts";
import { Arena, faceOff } from "./arena.ts";

function play(bots, setup) {
  const arena = new Arena(setup);
  while (!arena.result) arena.step(bots.map((bot) => bot(arena.state)));
  return arena;
}

test.each(STAGE_IDS)("four bots fight to a knockout on the %s, with every move and defence", (stage) => {
  const bots = [0, 1, 2, 3].map((seat) => createBot(seat, 1));
  const arena = play(bots, { players: [{}, {}, {}, {}], options: { stage, seconds: 600 } });
  expect(arena.result.reason).toBe("knockout");
  expect(new Set(arena.seen("swing").map(({ move }) => move)).size).toBe(7);
  expect(arena.seen("blocked").length).toBeGreaterThan(5);
  expect(arena.seen("dodge").length).toBeGreaterThan(5);
  expect(arena.seen("knockout").filter(({ by }) => by === null).length).toBeLessThan(2);
});

test.each(FIGHTER_IDS)("a %s bot beats a player who stands still, and loses no stock", (fighter) => {
  const { result } = play([createBot(0, 2)], { players: [{ fighter }, {}] });
  expect(result).toMatchObject({ winner: 0, reason: "knockout", standings: [{ stocks: 3 }, {}] });
});

test.each(FIGHTER_IDS)("a %s bot gets back from far out and from below", (fighter) => {
  for (const [x, y] of [
    [-740, -100],
    [520, 180],
  ]) {
    const arena = faceOff(200, { players: [{ fighter }, {}] });
    const me = Object.assign(arena.fighters[0], { x, y, grounded: false, coyote: 0 });
    const bot = createBot(0, 1);
    while (!me.grounded && me.action !== "out") arena.step([bot(arena.state)]);
    expect(me.stocks).toBe(3);
  }
});

test("a skilled bot beats a clumsy one", () => {
  const winners = [1, 2, 3, 4, 5].map((seed) => play([createBot(0, seed, 0.1), createBot(1, seed, 1)]).result.winner);
  expect(winners).toEqual([1, 1, 1, 1, 1]);
});

test("a seed decides a bot's whole match", () => {
  const match = (seed) => play([createBot(0, seed), createBot(1, seed)], { options: { seconds: 20 } }).effects;
  expect(match(1)).toEqual(match(1));
  expect(match(1)).not.toEqual(match(2));
});

test("a bot plays the same when a fast display asks it several times a tick", () => {
  const match = (calls) => {
    const bot = createBot(0, 1);
    const asked = (state) => Array.from({ length: calls }, () => bot(state)).at(-1);
    return play([asked, createBot(1, 1)], { options: { seconds: 20 } }).effects;
  };
  expect(match(3)).toEqual(match(1));
});

test("a bot with no match or no fighter does nothing", () => {
  expect(createBot(0, 1)(undefined)).toEqual(noInput());
  expect(createBot(3, 1)(faceOff(200).state)).toEqual(noInput());
});
