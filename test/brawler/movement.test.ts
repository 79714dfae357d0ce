import { expect, test } from "vitest";
import { FIGHTER_IDS, FIGHTERS, STAGES } from "../../demo/brawler/rules/index.ts";
import { faceOff } from "./arena.ts";

const { edge, platforms } = STAGES.shrine;

function peakOf(arena, frames, input) {
  const heights = Array.from({ length: 60 }, (_, frame) => -arena.step([frame < frames ? input : {}]).fighters[0].y);
  return Math.max(...heights);
}

test("a fighter runs up to speed, faces that way, and stops when let go", () => {
  const arena = faceOff(200).hold(10, { x: -1 });
  expect(arena.fighters[0]).toMatchObject({ vx: -FIGHTERS.fox.runSpeed, facing: -1, grounded: true });
  expect(arena.hold(10).fighters[0].vx).toBe(0);
});

test("a quick tap hops lower than a held jump", () => {
  expect(peakOf(faceOff(200), 1, { jump: true })).toBeLessThan(0.6 * peakOf(faceOff(200), 8, { jump: true }));
});

test.each(FIGHTER_IDS)("%s has its air jumps and no more, and gets them back on landing", (fighter) => {
  const arena = faceOff(200, { players: [{ fighter }, {}] });
  for (let press = 0; press < 5; press++) arena.hold(5, { jump: true }).hold(1);
  expect(arena.seen("jump").map(({ inAir }) => inAir)).toEqual([
    false,
    ...Array(FIGHTERS[fighter].airJumps).fill(true),
  ]);
  arena.until(() => arena.fighters[0].grounded);
  expect(arena.fighters[0].airJumps).toBe(FIGHTERS[fighter].airJumps);
});

test.each(FIGHTER_IDS)("%s jumps up through a platform, stands on it, and drops through it", (fighter) => {
  const arena = faceOff(400, { players: [{ fighter }, {}] }).hold(60, { jump: true });
  expect(arena.fighters[0]).toMatchObject({ y: platforms[0].y, grounded: true });
  expect(arena.hold(40, { y: 1 }).fighters[0]).toMatchObject({ y: 0, grounded: true });
});

test("a jump just after running off the edge does not spend the air jump", () => {
  const arena = faceOff(700);
  arena.until(() => !arena.fighters[0].grounded, { x: -1 });
  arena.hold(2).hold(1, { jump: true });
  expect(arena.seen("jump")).toMatchObject([{ inAir: false }]);
});

test("the island's side is solid, and a fighter just short of the top is helped up", () => {
  const reachFrom = (y) => {
    const arena = faceOff(200);
    Object.assign(arena.fighters[0], { x: -edge - 14, y, vx: 4, grounded: false });
    return arena.hold(8, { x: 1 });
  };
  expect(reachFrom(90).fighters[0].x).toBeLessThan(-edge);
  expect(reachFrom(40).hold(30, { x: 1 }).fighters[0]).toMatchObject({ y: 0, grounded: true });
});

test("the rising attack lifts once for each trip through the air", () => {
  const arena = faceOff(200);
  Object.assign(arena.fighters[0], { x: -600, y: -200, grounded: false });
  arena.hold(20, { y: -1, heavy: true });
  expect(arena.fighters[0].y).toBeLessThan(-350);
  arena.until(() => arena.fighters[0].action === "free");
  arena.hold(10, { y: -1, heavy: true });
  expect(arena.seen("swing")).toMatchObject([{ move: "rise" }]);
});

test("fighters who stand in each other drift apart", () => {
  const [a, b] = faceOff(0).hold(20).fighters;
  expect(b.x - a.x).toBeGreaterThanOrEqual(FIGHTERS.fox.width);
});
