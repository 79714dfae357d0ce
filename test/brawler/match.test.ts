import { expect, test } from "vitest";
import { brawler } from "../../demo/brawler/rules/index.ts";
import { syncTest } from "../../devtools/index.ts";
import { Arena, faceOff } from "./arena.ts";

const placesOf = ({ standings }) => standings.map(({ seat, place }) => [seat, place]);

function finish(arena, ...inputs) {
  arena.until(() => arena.result, ...inputs);
  return arena.result;
}

test("nobody moves, and the clock stands, until the countdown is over", () => {
  const arena = new Arena();
  const { x } = arena.fighters[0];
  arena.until(() => arena.state.phase === "fight", { x: 1 });
  expect(arena.seen("count").map(({ count }) => count)).toEqual([3, 2, 1, 0]);
  expect([arena.fighters[0].x, arena.state.clock]).toEqual([x, 180 * 60]);
});

test("empty seats have no fighter, and absent or invalid player data gets defaults", () => {
  const arena = new Arena({ players: [{ name: " Red ", fighter: "moth" }, undefined, null, { fighter: "dragon" }] });
  expect(arena.fighters).toMatchObject([
    { seat: 0, name: "Red", kind: "moth", stocks: 3 },
    { seat: 1, name: "Cairn", kind: "golem" },
    { seat: 3, name: "Kit", kind: "fox" },
  ]);
});

test("options allow an hour and 99 stocks, and are refused by name beyond that", () => {
  const { state } = new Arena({ options: { stage: "bridge", stocks: 99, seconds: 3600 } });
  expect(state).toMatchObject({ stage: "bridge", clock: 216_000, fighters: [{ stocks: 99 }, { stocks: 99 }] });
  for (const options of [{ stocks: 0 }, { stocks: 1.5 }, { seconds: 3601 }, { stage: "moon" }]) {
    expect(() => new Arena({ options })).toThrow(`options.${Object.keys(options)[0]}`);
  }
});

test("a knockout waits for confirmation, costs a stock, is credited, and is followed by a safe respawn", () => {
  const arena = faceOff(70);
  arena.fighters[1].damage = 200;
  arena.step([{ heavy: true }]).until(() => arena.fighters[1].action === "out");
  expect(arena.seen("knockout")).toMatchObject([{ seat: 1, by: 0, stocksLeft: 2, confirmed: true }]);
  arena.until(() => arena.seen("respawn").length > 0);
  expect(arena.fighters).toMatchObject([{ knockouts: 1 }, { stocks: 2, damage: 0, action: "free" }]);
  expect(arena.fighters[1].invulnerable).toBeGreaterThan(60);
});

test("the last fighter standing wins, even if they fall while the knockout plays", () => {
  const arena = faceOff(700, { options: { stocks: 1 } });
  arena.until(() => arena.state.phase === "over", { x: -1 });
  Object.assign(arena.fighters[1], { x: 700, y: 400, grounded: false });
  expect(finish(arena)).toMatchObject({ winner: 1, reason: "knockout" });
  expect(arena.seen("knockout")).toMatchObject([{ seat: 0, by: null }]);
  expect(arena.seen("finish")).toMatchObject([{ winner: 1, confirmed: true }]);
});

test("last stocks lost on the same frame are a draw", () => {
  const result = finish(faceOff(700, { options: { stocks: 1 } }), { x: -1 }, { x: 1 });
  expect(result).toMatchObject({ winner: null, reason: "knockout", standings: [{ place: 1 }, { place: 1 }] });
});

test("at time, stocks decide and then damage", () => {
  const arena = faceOff(100, { players: [{}, {}, {}], options: { seconds: 1 } });
  Object.assign(arena.fighters[0], { stocks: 2 });
  Object.assign(arena.fighters[1], { damage: 50 });
  Object.assign(arena.fighters[2], { damage: 20 });
  expect(finish(arena)).toMatchObject({ winner: 2, reason: "time" });
  expect(placesOf(arena.result)).toEqual([
    [2, 1],
    [1, 2],
    [0, 3],
  ]);
});

test("a player who is away is marked, and their respawn waits for them, but not for ever", () => {
  const knockedOutWhileAway = () => {
    const arena = faceOff(200).step([], [{ type: "away", seat: 0 }]);
    Object.assign(arena.fighters[0], { x: -2000 });
    expect(arena.hold(300).fighters[0]).toMatchObject({ away: true, action: "out", stocks: 2 });
    return arena;
  };
  const back = knockedOutWhileAway().step([], [{ type: "back", seat: 0 }]);
  expect(back.fighters[0]).toMatchObject({ away: false, action: "free" });
  expect(knockedOutWhileAway().hold(310).fighters[0]).toMatchObject({ away: true, action: "free" });
});

test("the fight goes on when one of three leaves, and is forfeit when another does", () => {
  const arena = faceOff(200, { players: [{}, { name: "Gone" }, {}] });
  arena.step([], [{ type: "leave", seat: 1 }]).hold(200);
  expect(arena.state).toMatchObject({ phase: "fight", fighters: [{}, { action: "out", stocks: 0 }, {}] });
  expect(finish(arena.step([], [{ type: "leave", seat: 0 }]))).toMatchObject({
    winner: 2,
    reason: "forfeit",
    standings: [{ seat: 2 }, { seat: 0 }, { seat: 1, name: "Gone" }],
  });
});

test("leaving during the countdown is a forfeit", () => {
  expect(finish(new Arena().step([], [{ type: "leave", seat: 0 }]))).toMatchObject({ winner: 1, reason: "forfeit" });
});

test("the rules pass the sync test through a whole match", async () => {
  const { matches } = await syncTest(brawler, { frames: 1500, options: { stocks: 2, seconds: 15 } });
  expect(matches[0].ended).toBe(true);
});
