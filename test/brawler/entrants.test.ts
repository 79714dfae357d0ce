import { readFileSync } from "node:fs";
import { openReplay } from "rollroom";
import { simulate } from "rollroom/devtools";
import { expect, test } from "vitest";
import { brawler } from "../../demo/brawler/rules/index.ts";
import { brawlerVersion1 } from "../../demo/brawler/rules/version-1.ts";
import { Arena, faceOff } from "./arena.ts";

const lineUp = ({ fighters }) => fighters.map(({ seat, name, stocks }) => `${seat} ${name} ${stocks}`);

test("a replay that the first release recorded plays to its end with the same hashes", async () => {
  const replay = await openReplay(brawlerVersion1, readFileSync(new URL("version-1.rollroom", import.meta.url)));
  replay.seek(replay.length);
  expect([replay.length, replay.desyncFrame]).toEqual([5567, undefined]);
  expect(replay.state.result).toEqual(replay.end.result);
});

test("a newcomer has as few lives as anyone still fighting, and is safe at first", () => {
  const arena = faceOff(200, { players: [{ name: "A" }, null, { name: "C" }, { name: "D" }] });
  arena.fighters[0].stocks = 2;
  arena.step([], [{ type: "leave", seat: 3 }]);
  arena.step([], [{ type: "join", seat: 1, player: { name: "B" } }]);
  expect(lineUp(arena)).toEqual(["0 A 2", "1 B 2", "2 C 3", "3 D 0"]);
  expect(arena.fighters[1].invulnerable).toBeGreaterThan(60);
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
