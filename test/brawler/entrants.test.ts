import { readFileSync } from "node:fs";
import { openReplay } from "rollroom";
import { simulate } from "rollroom/devtools";
import { expect, test } from "vitest";
import { brawler } from "../../demo/brawler/rules/index.ts";
import { brawlerVersion1, brawlerVersion2 } from "../../demo/brawler/rules/old-versions.ts";
import { Arena, faceOff } from "./arena.ts";

const lineUp = ({ fighters }) => fighters.map(({ seat, name, stocks }) => `${seat} ${name} ${stocks}`);

test.each([
  [1, brawlerVersion1, 5567],
  [2, brawlerVersion2, 902],
])("a replay that version %i recorded plays to its end with the same hashes", async (version, game, length) => {
  const replay = await openReplay(game, readFileSync(new URL(`version-${version}.rollroom`, import.meta.url)));
  replay.seek(replay.length);
  expect([replay.length, replay.desyncFrame]).toEqual([length, undefined]);
  expect(replay.state.result ?? undefined).toEqual(replay.end?.result);
});

const THREE = { players: [{ name: "A" }, null, { name: "C" }, { name: "D" }] };
const join = (seat) => [{ type: "join", seat, player: { name: "B" } }];

test("a newcomer starts level with whoever is last, and is safe at first", () => {
  const arena = faceOff(200, THREE);
  Object.assign(arena.fighters[0], { stocks: 2, damage: 40 });
  arena.fighters[1].damage = 90;
  arena.step([], [{ type: "leave", seat: 3 }]);
  arena.step([], join(1));
  expect(lineUp(arena)).toEqual(["0 A 2", "1 B 2", "2 C 3", "3 D 0"]);
  expect(arena.fighters[1].damage).toBe(40);
  expect(arena.fighters[1].invulnerable).toBeGreaterThan(60);
});

const isOpen = ({ state }) => brawler.rules.dropIn(state, 1);

test.each([3, 2])("leaving with %i lives and coming back costs one, in any seat", (stocks) => {
  for (const seat of [1, 3]) {
    const arena = faceOff(200, THREE);
    arena.fighters[2].stocks = stocks;
    expect(isOpen(arena.step([], [{ type: "leave", seat: 3 }]))).toBe(true);
    expect(arena.step([], join(seat)).fighters.find(({ name }) => name === "B").stocks).toBe(stocks - 1);
  }
});

test.each([1, 0])("someone who leaves with %i lives cannot come back", (stocks) => {
  const arena = faceOff(200, THREE);
  arena.fighters[2].stocks = stocks;
  expect(isOpen(arena.step([], [{ type: "leave", seat: 3 }]))).toBe(false);
});

test.each([1, 2])("the last seconds are closed, and someone who was on the way to seat %i starts last", (seat) => {
  const arena = faceOff(200, { players: [{ name: "A" }, null, {}, { name: "D" }], bots: [2] });
  for (const fighter of arena.fighters) fighter.damage = 50 + fighter.seat;
  expect(isOpen(arena)).toBe(true);
  arena.state.clock = 8 * 60;
  expect(isOpen(arena)).toBe(false);
  arena.step([], join(seat)).until(() => arena.result);
  expect(arena.result.standings.at(-1)).toMatchObject({ name: "B", stocks: 1 });
});

test("a fight that is won is closed", () => {
  const arena = faceOff(200, { players: [{ name: "A" }, {}], bots: [1] });
  arena.fighters[1].stocks = 0;
  expect([isOpen(arena), isOpen(arena.step())]).toEqual([true, false]);
});

test("a pause holds only while one person is alone with bots, and not for ever", () => {
  const arena = faceOff(200, { players: [{ name: "A" }, {}], bots: [1] });
  const pause = [{ type: "command", seat: 0, data: "pause" }];
  const { clock } = arena.state;
  expect(arena.step([], pause).hold(119 * 60).state.clock).toBe(clock);
  expect(arena.hold(120).state.clock).toBeLessThan(clock);
  expect(arena.step([], pause).step([], join(2)).state.comings.pause).toBe(0);
  expect(arena.step([], pause).state.comings.pause).toBe(0);
});

test("someone who takes a beaten bot's seat gets a fighter of their own", () => {
  const arena = faceOff(200, { players: [{ name: "A" }, {}, {}], bots: [1, 2] });
  Object.assign(arena.fighters[1], { stocks: 0, action: "out" });
  arena.step([], [{ type: "join", seat: 1, player: { name: "B" } }]);
  expect(lineUp(arena)).toEqual(["0 A 3", "1 B 3", "2 Luna bot 3"]);
  expect(arena.fighters.map(({ mind }) => !!mind)).toEqual([false, false, true]);
});

test("a hard bot beats an easy one", () => {
  const arena = new Arena({ players: [{ level: "easy" }, { level: "hard" }], bots: [0, 1] });
  while (!arena.result) arena.step();
  expect(arena.result).toMatchObject({ winner: 1, reason: "knockout" });
});

test("bots roll back with the rest, and a late arrival takes one's place", async () => {
  const players = [{ latency: 60, bots: 2 }, { latency: 60 }, { latency: 60, joinAt: 6000 }];
  const report = await simulate(brawler, { frames: 700, players, room: { referee: true } });
  expect(report.agreed).toBe(true);
  expect(report.players[0].stats.rollbacks).toBeGreaterThan(10);
  const replay = await openReplay(brawler, report.replay);
  const bots = (frame) => [replay.seek(frame), replay.state.fighters.filter(({ mind }) => mind).length][1];
  expect([bots(200), bots(700), replay.desyncFrame]).toEqual([2, 1, undefined]);
});
