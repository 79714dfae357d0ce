import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { expect, test } from "vitest";
import { range } from "../../core/numbers.ts";
import { tallyGame } from "../support/games.ts";
import { LINK, masher, watch } from "./watch.ts";

const repeat = (_frame, before) => before(1);
const seated = (methods) => ({ forSeat: () => ({ guess: repeat, ...methods }) });
const fail = () => {
  throw new Error("oops");
};

test("a predictor that knows the future causes no rollback", () => {
  const { simulation, playTo } = watch(seated({ guess: masher }), masher);
  expect(playTo(600)).toBe(0);
  expect(watch(undefined, masher).playTo(600)).toBeGreaterThan(100);
  expect(simulation.findDisagreement()).toBeUndefined();
});

test("one that is always wrong changes no confirmed frame", () => {
  const { simulation, playTo } = watch(seated({ guess: () => ({ move: 1 }) }), masher);
  expect(playTo(600)).toBeGreaterThan(100);
  expect(simulation.findDisagreement()).toBeUndefined();
});

test("it is told the seat, each real input once and in order, and each state before the guess", () => {
  const seats = [];
  const learnt = [];
  let observed;
  const guessedAfter = new Set();
  const forSeat = (seat) => {
    seats.push(seat);
    return {
      learn: (frame, input) => learnt.push([frame, input]),
      observe: (frame) => (observed = frame),
      guess: (frame, before) => guessedAfter.add(frame - observed) && before(1),
    };
  };
  const { playTo } = watch({ forSeat }, masher, { player: { name: "red" } });
  expect(playTo(300)).toBeGreaterThan(50);
  expect(seats).toMatchObject([{ seat: 1, player: { name: "red" }, fields: { jump: { kind: "button" } } }]);
  expect(learnt.slice(0, 280)).toEqual(range(280).map((frame) => [frame, { move: 0, ...masher(frame) }]));
  expect([...guessedAfter]).toEqual([0]);
});

test("it does not learn what the room fills in for an absent player", () => {
  const learnt = [];
  const predictor = seated({ learn: (_frame, input) => learnt.push(input.move) });
  const { simulation, client, playTo } = watch(predictor, () => ({ move: 1 }));
  playTo(120);
  simulation.players[1].device.freeze(3000);
  playTo(600);
  expect(client.state.awayFrames[1]).toBeGreaterThan(100);
  expect(learnt.length).toBeGreaterThan(300);
  expect(learnt.filter((move) => move === 0).length).toBeLessThan(10);
});

test("whoever takes a freed seat gets a predictor of their own", () => {
  const learnt = [];
  const forSeat = () => {
    const moves = new Set();
    learnt.push(moves);
    return { guess: repeat, learn: (_frame, { move }) => moves.add(move) };
  };
  const game = tallyGame({ dropIn: true, seats: { min: 1, max: 2 } });
  const { simulation, client, playTo } = watch({ forSeat }, () => ({ move: 1 }), { game });
  playTo(120);
  simulation.players[1].client.leave();
  playTo(240);
  expect(client.stats.prediction).toEqual([undefined, undefined]);
  simulation.join({ ...LINK, input: () => ({ move: -1 }) });
  playTo(480);
  expect([learnt[0].has(1), learnt[0].has(-1)]).toEqual([true, false]);
  expect([learnt.at(-1).has(1), learnt.at(-1).has(-1)]).toEqual([false, true]);
});

test.each([
  ["is no predictor", () => ({}), "game_error", /forSeat failed/],
  ["throws in forSeat", { forSeat: fail }, "game_error", /forSeat failed: oops/],
  ["has no guess", { forSeat: () => ({}) }, "game_error", /must return an object with a guess function/],
  ["throws in guess", seated({ guess: fail }), "game_error", /guess failed: oops/],
  ["throws in learn", seated({ learn: fail }), "game_error", /learn failed: oops/],
  ["throws in observe", seated({ observe: fail }), "game_error", /observe failed: oops/],
  ["guesses nothing", seated({ guess() {} }), "game_error", /must return an input, not undefined/],
  ["guesses a number", seated({ guess: () => 3 }), "game_error", /must return an input, not 3/],
  ["guesses later", seated({ guess: async () => ({}) }), "game_error", /must return an input/],
  ["guesses an unknown field", seated({ guess: () => ({ fly: true }) }), "bad_input", /guess failed.*"fly"/],
  ["guesses NaN", seated({ guess: () => ({ move: Number.NaN }) }), "bad_input", /guess failed: input.move/],
  ["asks for the future", seated({ guess: (_, before) => before(0) }), "bad_option", /argument of before/],
  ["alters the past", seated({ guess: (_, before) => Object.assign(before(1), { move: 1 }) }), "game_error", /guess/],
])("a predictor that %s closes its client with a coded error", (_, predictor, code, message) => {
  const { client, playTo } = watch(predictor, masher);
  playTo(60);
  expect(client.status).toBe("closed");
  expect(client.getSnapshot().error).toMatchObject({ code, message: expect.stringMatching(message) });
});

test("hybrid is bundled only when it is imported", async () => {
  const resolveDir = fileURLToPath(new URL("../../client-sdk", import.meta.url));
  const bundlesHybrid = async (names) => {
    const stdin = { contents: `export { ${names} } from "./index.ts";`, resolveDir };
    const { metafile } = await build({ stdin, bundle: true, format: "esm", write: false, metafile: true });
    return Object.keys(Object.values(metafile.outputs)[0].inputs).some((path) => path.includes("/hybrid/"));
  };
  expect([await bundlesHybrid("connect"), await bundlesHybrid("connect, hybrid")]).toEqual([false, true]);
});
