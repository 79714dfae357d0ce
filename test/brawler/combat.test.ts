import { expect, test } from "vitest";
import { DODGE } from "../../demo/brawler/rules/actions.ts";
import { FULL_CHARGE, LONGEST_CHARGE, MOVES } from "../../demo/brawler/rules/moves.ts";
import { faceOff } from "./arena.ts";

const launchSpeed = ({ vx, vy }) => Math.hypot(vx, vy);

test.each([
  ["jab", { light: true }, 0],
  ["upper", { light: true, y: -1 }, 0],
  ["spin", { light: true }, -40],
  ["smash", { heavy: true }, 0],
  ["rise", { heavy: true, y: -1 }, 0],
  ["dive", { heavy: true, y: 1 }, -60],
])("%s hits once, when its start-up is over", (move, input, y) => {
  const arena = faceOff(44);
  Object.assign(arena.fighters[0], { y, grounded: y === 0 });
  arena.step([input]);
  expect(arena.until(() => arena.seen("hit").length > 0)).toBe(MOVES[move].startup);
  expect(arena.fighters[0].move).toBe(move);
  expect(arena.hold(60).fighters[1].damage).toBe(MOVES[move].hit.damage);
});

test("a miss leaves the attacker stuck until the recovery is over", () => {
  const arena = faceOff(400).step([{ light: true }]);
  const { startup, active, recovery } = MOVES.jab;
  expect(arena.until(() => arena.fighters[0].action !== "attack", { block: true })).toBe(startup + active + recovery);
});

test("a held button attacks once, and a press late in the recovery is kept", () => {
  expect(faceOff(400).hold(60, { light: true }).seen("swing")).toHaveLength(1);
  const pressAgainAfter = (frames) =>
    faceOff(400).hold(1, { light: true }).hold(frames).hold(1, { light: true }).hold(40).seen("swing");
  expect(pressAgainAfter(13)).toHaveLength(2);
  expect(pressAgainAfter(3)).toHaveLength(1);
});

test("a hit freezes both fighters, and then launches the victim away", () => {
  const arena = faceOff(70).step([{ heavy: true }]);
  arena.until(() => arena.seen("hit").length > 0);
  const places = () => arena.fighters.map(({ x, y }) => [x, y]);
  const frozen = places();
  expect(arena.until(() => arena.fighters[1].hitStop === 0)).toBeGreaterThan(5);
  expect(places()).toEqual(frozen);
  const victim = arena.hold(5, {}, { jump: true }).fighters[1];
  expect(victim.x).toBeGreaterThan(frozen[1][0] + 30);
  expect(victim.action).toBe("stun");
});

test("knockback grows with damage and shrinks with weight", () => {
  const launch = (fighter, damage) => {
    const arena = faceOff(70, { players: [{ fighter: "fox" }, { fighter }] });
    arena.fighters[1].damage = damage;
    return launchSpeed(arena.hold(1, { heavy: true }).hold(20).seen("hit")[0]);
  };
  expect(launch("fox", 100)).toBeGreaterThan(2 * launch("fox", 0));
  expect(launch("golem", 100)).toBeLessThan(launch("fox", 100));
});

test("blows on the same frame trade evenly", () => {
  const [a, b] = faceOff(70).hold(1, { light: true }, { light: true }).hold(40).fighters;
  expect([a.damage, b.damage]).toEqual([6, 6]);
  expect(a.x).toBeCloseTo(-b.x);
});

test("a smash waits while it is held, and hits harder for it", () => {
  const [tapped] = faceOff(70).hold(1, { heavy: true }).hold(20).seen("hit");
  const arena = faceOff(70).hold(FULL_CHARGE + 20, { heavy: true });
  expect(arena.seen("swing")).toEqual([]);
  expect(arena.seen("charged")).toHaveLength(1);
  const [charged] = arena.hold(10).seen("hit");
  expect(charged.damage).toBeGreaterThan(1.5 * tapped.damage);
  expect(launchSpeed(charged)).toBeGreaterThan(1.5 * launchSpeed(tapped));
});

test("a smash cannot be held for ever", () => {
  const arena = faceOff(400).hold(LONGEST_CHARGE + 20, { heavy: true });
  expect(arena.seen("swing")).toMatchObject([{ move: "smash" }]);
});

test("a block costs shield instead of damage", () => {
  const idle = faceOff(70).hold(20, {}, { block: true });
  const arena = faceOff(70).hold(20, { light: true }, { block: true });
  expect(arena.seen("blocked")).toHaveLength(1);
  expect(arena.fighters[1].damage).toBe(0);
  expect(arena.fighters[1].shield).toBeLessThan(idle.fighters[1].shield - 10);
});

test("a shield that is held too long breaks, and leaves its owner open", () => {
  const arena = faceOff(70);
  arena.until(() => arena.seen("shieldBreak").length > 0, {}, { block: true });
  arena.hold(40, {}, { block: true }).hold(10, { light: true }, { block: true });
  expect(arena.fighters[1].damage).toBe(6);
});

test("a dodge is invulnerable at first, can be hit at its end, and cannot be chained", () => {
  const jabAfter = (frames) =>
    faceOff(70).hold(1, {}, { dodge: true }).hold(frames).hold(8, { light: true }).fighters[1].damage;
  expect(jabAfter(0)).toBe(0);
  expect(jabAfter(DODGE.invulnerable - 2)).toBe(6);
  const arena = faceOff(400).hold(DODGE.frames, { dodge: true }).hold(1).hold(10, { dodge: true });
  expect(arena.seen("dodge")).toHaveLength(1);
});

test.each(["fox", "golem", "moth"])("%s's shot hits from afar and is used up", (fighter) => {
  const arena = faceOff(400, { players: [{ fighter }, {}] }).hold(90, { shoot: true });
  expect(arena.seen("hit")).toMatchObject([{ seat: 1, by: 0 }]);
  expect(arena.state.shots).toEqual([]);
});

test("a shot that was blocked survives when the same frames are replayed with a dodge", () => {
  const arena = faceOff(300).step([{ shoot: true }]);
  arena.until(() => arena.state.shots[0]?.x > 70);
  const { id } = arena.state.shots[0];
  const save = arena.save();

  arena.hold(12, {}, { block: true });
  expect(arena.seen("blocked")).toHaveLength(1);
  expect(arena.state.shots).toEqual([]);

  save.restore();
  arena.effects = [];
  arena.hold(12, {}, { dodge: true });
  expect(arena.effects.map(({ type }) => type)).toEqual(["dodge"]);
  expect(arena.state.shots).toMatchObject([{ id }]);
  expect(arena.state.shots[0].x).toBeGreaterThan(arena.fighters[1].x);
  expect(arena.hold(40).seen("fizzle")).toHaveLength(1);
});
