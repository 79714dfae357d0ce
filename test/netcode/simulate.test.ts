import { expect, test } from "vitest";
import { openReplay } from "../../client-sdk/index.ts";
import { simulate } from "../../devtools/index.ts";
import { tally, tallyGame } from "../support/games.ts";
import { NEAR } from "../support/netcode.ts";

const MATCH = { frames: 300, players: [NEAR, NEAR] };

test.each([
  ["latancy", { players: [NEAR, { latancy: 200 }] }],
  ["refree", { room: { refree: true } }],
  ["hidden", { faults: [{ type: "hidden", player: 0, at: 0, ms: 100 }] }],
])("the misspelling %s is refused by name", async (name, options) => {
  const refusal = { code: "bad_option", message: expect.stringContaining(name) };
  await expect(simulate(tally, { ...MATCH, ...options })).rejects.toMatchObject(refusal);
});

test("a game that throws is a coded error in a simulation, and in a replay that is opened or sought", async () => {
  const cause = new Error("boom");
  const fail = () => {
    throw cause;
  };
  const { replay } = await simulate(tally, MATCH);
  const failure = { code: "game_error", cause };
  await expect(simulate(tallyGame({ init: fail }), MATCH)).rejects.toMatchObject(failure);
  await expect(openReplay(tallyGame({ init: fail }), replay)).rejects.toMatchObject(failure);
  const opened = await openReplay(tallyGame({ step: fail }), replay);
  expect(() => opened.seek(5)).toThrow(expect.objectContaining(failure));
});

test.each([
  ["game_error", () => JSON.parse("{")],
  ["bad_state", (state) => Object.assign(state, { seen: new WeakSet() })],
])("a match in which one player closes with %s has not agreed", async (code, spoil) => {
  const taps = [{ stepped: (world) => world.frame === 100 && spoil(world.state) }];
  const report = await simulate(tally, { frames: 300, players: [NEAR, { ...NEAR, taps }] });
  expect(report).toMatchObject({ completed: true, agreed: false, problem: expect.stringContaining(code) });
});

test("a state that is a view of the bytes that it was loaded from rolls back truly", async () => {
  const game = tallyGame({
    init: () => new Int32Array(1),
    step: (sum, inputs) => sum.fill(sum[0] * 3 + inputs[0].move + inputs[1].move + 5),
    snapshot: { save: (sum) => new Uint8Array(sum.slice().buffer), load: (bytes) => new Int32Array(bytes.buffer) },
  });
  const far = { latency: 60, delay: 0 };
  const { agreed, players } = await simulate(game, { frames: 1200, players: [far, far] });
  expect(players[0].stats.rollbacks).toBeGreaterThan(30);
  expect([agreed, players[0].desyncs]).toEqual([true, 0]);
});
