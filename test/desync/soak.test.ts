import { expect, test } from "vitest";
import { simulate, soak } from "../../devtools/index.ts";
import { digitsGame, tallyGame, tallyStep } from "../support/games.ts";

const move = (_state, _seat, random) => random.int(0, 12);

test.each([
  ["a tick game", tallyGame(), { matches: 40 }],
  ["a tick game that ends", tallyGame(), { matches: 20, seed: 100, options: { endAt: 120 } }],
  ["a tick game that ends long before `frames`", tallyGame(), { matches: 8, frames: 3000, options: { endAt: 60 } }],
  ["a turn game", digitsGame(), { matches: 20, move }],
  ["simultaneous turns on a clock", digitsGame({ together: true, turnSeconds: 2 }), { matches: 20, move }],
])("%s comes through a small soak", async (_, game, options) => {
  const { matches, faults, rollbacks, failures } = await soak(game, options);
  expect([matches, failures]).toEqual([options.matches, []]);
  expect(faults).toBeGreaterThan(matches / 2);
  expect(rollbacks > 0).toBe(!options.move);
});

test("a late arrival whom dropIn refuses is no failure", async () => {
  const game = tallyGame({ tickRate: 20, dropIn: () => false });
  const { lateArrivals, failures } = await soak(game, { matches: 8, frames: 60 });
  expect([lateArrivals > 1, failures]).toEqual([true, []]);
});

test("a soak has second devices in it, and hostile payloads that the rules throw on", async () => {
  const step = (state, inputs, ctx) => {
    tallyStep(state, inputs, ctx);
    for (const { data } of ctx.commands) state.mix += data.order.length;
  };
  const { secondDevices, hostilePlayers, hiddenStalls, failures } = await soak(tallyGame({ tickRate: 20, step }), {
    matches: 20,
    frames: 60,
  });
  expect([secondDevices > 0, hostilePlayers > 0, hiddenStalls > 0, failures]).toEqual([true, true, true, []]);
});

test("a hostile page's moves reach the rules, and the match outlives those that they throw on", async () => {
  const thrownOn = new Set();
  const game = digitsGame({
    legal: undefined,
    step(state, moves) {
      for (const played of moves.filter((one) => one !== undefined && one !== 1)) {
        thrownOn.add(JSON.stringify(played));
        throw new Error("That is no digit.");
      }
      state.turns.push(moves);
    },
  });
  const players = [{ move: () => 1 }, { move: () => 1 }];
  const report = await simulate(game, {
    frames: 40,
    players,
    faults: [{ type: "hostile", player: 0, at: 100, ms: 0 }],
  });
  expect([thrownOn.size, report.agreed, report.end]).toEqual([7, true, undefined]);
});

test("a soak has large rooms and relays in it", async () => {
  const game = tallyGame({ tickRate: 20, dropIn: true, seats: { min: 40, max: 64 } });
  const { relayedMatches, failures } = await soak(game, { matches: 1, seed: 15, frames: 40 });
  expect([relayedMatches, failures]).toEqual([1, []]);
});

test("a match depends on its seed alone", async () => {
  const rollbacks = async (seed, matches) => (await soak(tallyGame(), { seed, matches })).rollbacks;
  expect(await rollbacks(1, 3)).toBe((await rollbacks(3, 1)) + (await rollbacks(1, 2)));
});

function throwsWhenAway(state, inputs, ctx) {
  if (ctx.seats.includes("away")) throw new Error("nobody is ever away");
  tallyStep(state, inputs, ctx);
}

let steps = 0;

test.each([
  ["desync", tallyGame({ step: (state) => Object.assign(state, { mix: steps++ }) }), { matches: 1 }],
  ["error", tallyGame({ step: throwsWhenAway }), { matches: 10 }],
  ["hang", digitsGame({ active: () => [] }), { matches: 1, move }],
])("a planted %s fails it", async (kind, game, options) => {
  expect((await soak(game, options)).failures[0]).toMatchObject({ kind });
});
