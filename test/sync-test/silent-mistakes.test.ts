import { runInNewContext } from "node:vm";
import { afterEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { connectLocal, defineGame } from "../../client-sdk/index.ts";
import { onWarning } from "../../core/errors.ts";
import { syncTest } from "../../devtools/index.ts";
import { digitsGame } from "../support/games.ts";
import { gameWith } from "./games.ts";

const coded = (code, message) => expect.objectContaining({ code, message: expect.stringMatching(message) });
const counter = (step, init = () => ({ x: 0, list: [] })) =>
  defineGame({ name: "counter", version: 1, seats: { min: 1, max: 1 }, input: {}, init, step });
const digit = (_state, _seat, random) => random.int(0, 9);

afterEach(() => vi.restoreAllMocks());

function hearWarnings() {
  const heard = [];
  onTestFinished(onWarning((warning) => heard.push(warning)));
  return heard;
}

/** Plays offline on a clock of its own, and gives the error that closed the client, if any. */
async function play(game) {
  let time = 0;
  const client = await connectLocal(game, { now: () => time });
  client.on("error", () => {});
  for (; time < 2000 && client.status !== "closed"; time += 20) await client.update();
  const outcome = { error: client.getSnapshot().error, frame: client.frame };
  client.close();
  return outcome;
}

async function seatAll(game) {
  const client = await connectLocal(game, { localSeats: 2 });
  onTestFinished(() => client.close());
  await expect.poll(() => client.status).toBe("playing");
  return client;
}

describe("a step whose changes would be lost", () => {
  const later = async (state) => {
    await null;
    state.x++;
  };
  const throwing = async () => {
    throw new Error("oops");
  };
  test.for([
    ["awaits", later, undefined, coded("bad_game", /step must finish before it returns/)],
    ["calls one that awaits", (state) => later(state), undefined, coded("bad_game", /cannot be async/)],
    ["is async and throws", throwing, undefined, coded("game_error", /oops/)],
    ["is a reducer", (state) => ({ ...state, x: state.x + 1 }), undefined, coded("bad_game", /returned a new state/)],
    ["reduces a list", (list) => list.map((x) => x + 1), () => [0], coded("bad_game", /returned a new state/)],
    ["reduces a number", (x) => x + 1, () => 0, coded("bad_game", /returned a new state/)],
  ])("fails in the sync test and in play if it %s", async ([, step, init, error]) => {
    await expect(syncTest(counter(step, init), { frames: 20 })).rejects.toEqual(error);
    expect((await play(counter(step, init))).error).toEqual(error);
  });

  test.for([
    ["a part of the state", (state) => ({ x: state.x + 1 })],
    ["a new Map", (map) => new Map(map).set("x", 1), () => new Map([["x", 0]])],
    ["a longer list than an empty one", (list) => [...list, 1], () => []],
  ])("is a warning of the sync test if it returns %s", async ([, step, init]) => {
    hearWarnings();
    const { warnings } = await syncTest(counter(step, init), { frames: 20 });
    expect(warnings).toEqual([coded("bad_game", /never changed the state/)]);
  });

  test.for([
    ["is async and awaits nothing", async (state) => void state.x++],
    ["returns what push does", (state) => state.list.push(1)],
    ["returns the state", (state) => Object.assign(state, { x: state.x + 1 })],
    ["returns a part of the state", (state) => (state.list = [state.x++])],
    ["changes the state, and returns a copy", (state) => structuredClone(Object.assign(state, { x: state.x + 1 }))],
    ["returns what map does", (list) => list.map((item) => item.x++), () => [{ x: 0 }]],
  ])("is not one that %s", async ([, step, init]) => {
    expect((await syncTest(counter(step, init), { frames: 20 })).warnings).toEqual([]);
    const { error, frame } = await play(counter(step, init));
    expect([error, frame > 30]).toEqual([undefined, true]);
  });
});

test.for([
  ["init", { init: async () => ({}) }],
  ["active", { active: async () => [0] }],
  ["legal", { legal: async () => true }],
  ["step", { *step() {} }],
  ["init", { *init() {} }],
  ["bot", { *bot() {} }],
  ["snapshot.save", { snapshot: { save: async () => {}, load() {} } }],
])("a game whose %s cannot finish at once is refused as it is defined", ([name, definition]) => {
  expect(() => digitsGame(definition)).toThrow(coded("bad_game", `^${name} must finish`));
});

test.for([
  ["ctx.random", (ctx) => ctx.random.int(0, 1), {}],
  ["the options", (ctx) => ctx.options.wind ?? 0, { options: { wind: 3 } }],
  ["the seats", (ctx) => ctx.seats.filter((seat) => seat !== "empty").length, {}],
])("a variable that init sets from %s fails the sync test", async ([, read, options]) => {
  let wind;
  const game = gameWith({
    init: (ctx) => void (wind = read(ctx)),
    step: (state) => void (state.runners[0].x += wind),
  });
  await expect(syncTest(game, { frames: 300, ...options })).rejects.toEqual(
    coded("nondeterministic", /another match began.*runners\[0\]\.x.*a variable there that init sets/s),
  );
});

test.each(["mayPredict", "dropIn"])("a %s that changes the state fails the sync test", async (rule) => {
  const game = gameWith({ [rule]: (state) => state.runners[0].x++ > 0 });
  await expect(syncTest(game)).rejects.toEqual(coded("nondeterministic", new RegExp(`${rule} must only read`)));
});

test("a mayPredict that returns a promise is a warning of the sync test", async () => {
  vi.spyOn(console, "warn").mockImplementation(() => {});
  const { warnings } = await syncTest(gameWith({ mayPredict: () => Promise.resolve(false) }), { frames: 5 });
  expect(warnings).toEqual([coded("bad_game", /mayPredict must finish before it returns/)]);
});

describe("a throw in legal", () => {
  const fussy = digitsGame({ legal: (_state, _seat, move) => move < 5 || move.suit.length > 0 });

  test("is a warning of the sync test, which passes while there are legal moves", async () => {
    const logged = vi.spyOn(console, "warn").mockImplementation(() => {});
    const { warnings } = await syncTest(fussy, { frames: 30, move: digit });
    expect(warnings).toEqual([coded("game_error", /legal threw.*reading 'length'/)]);
    expect(logged).toHaveBeenCalledExactlyOnceWith(expect.stringContaining("legal threw"), expect.any(TypeError));
  });

  test("fails the sync test if no move gets past it", async () => {
    await expect(syncTest(fussy, { move: () => 7 })).rejects.toEqual(coded("game_error", /legal threw/));
  });

  test("refuses the move in play, and is reported", async () => {
    const heard = hearWarnings();
    const client = await seatAll(fussy);
    await expect(client.play(7)).rejects.toMatchObject({ code: "illegal_move" });
    expect(heard.map(({ cause }) => cause)).toEqual([expect.any(TypeError)]);
    await client.play(1);
  });
});

describe("what JSON would lose", () => {
  const anything = digitsGame({ legal: () => true });

  test.for([
    [{ cards: new Set([1]) }, /move\.cards is a Set/],
    [{ hand: [runInNewContext("new Map()")] }, /move\.hand\[0\] is a Map/],
    [{ bet: Number.NaN }, /move\.bet is NaN/],
    [1 / 0, /move is Infinity/],
    [{ card: Promise.resolve() }, /move\.card is a promise/],
  ])("is refused in a move: %o", async ([move, message]) => {
    const error = coded("bad_payload", message);
    await expect((await seatAll(anything)).play(move)).rejects.toEqual(error);
    await expect(syncTest(anything, { move: () => move })).rejects.toEqual(error);
  });

  test.for([
    [{ line: Uint8Array.of(1, 2) }, /move\.line is a Uint8Array.*no length/],
    [{ why: new RangeError("too far") }, /move\.why is an Error/],
    [{ card: { draw() {} } }, /move\.card\.draw is a function/],
  ])("is a warning where the move may still work: %o", async ([move, message]) => {
    const heard = hearWarnings();
    const client = await seatAll(anything);
    await client.play(move);
    expect([client.state.turns.length, heard]).toEqual([1, [coded("bad_payload", message)]]);
  });

  test("is refused in options, player data and commands", async () => {
    const lossy = { tags: new Set() };
    await expect(connectLocal(anything, { options: lossy })).rejects.toEqual(coded("bad_payload", /options\.tags/));
    await expect(connectLocal(anything, { player: lossy })).rejects.toEqual(coded("bad_payload", /player\.tags/));
    const client = await seatAll(anything);
    expect(() => client.command(lossy)).toThrow(coded("bad_payload", /command\.tags/));
  });

  test("does not include a date, an instance's fields, or a field that is undefined", async () => {
    const client = await seatAll(anything);
    await client.play({
      at: new Date(0),
      place: new (class {
        x = 1;
      })(),
      note: undefined,
    });
    expect(client.state.turns[0].moves[0]).toEqual({ at: "1970-01-01T00:00:00.000Z", place: { x: 1 } });
  });

  test("is only a warning in a result or an effect, which change no state", async () => {
    const game = counter((_state, _inputs, ctx) => {
      ctx.emit("hit", { power: Number.NaN });
      ctx.end({ best: 1 / 0 });
    });
    const heard = hearWarnings();
    const expected = [coded("bad_payload", /effect's data\.power is NaN/), coded("bad_payload", /result\.best/)];
    expect((await play(game)).error).toBeUndefined();
    expect(heard).toEqual(expect.arrayContaining(expected));
    expect((await syncTest(game, { frames: 2 })).warnings).toEqual(expected);
  });
});
