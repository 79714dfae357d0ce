import { expect, test, vi } from "vitest";
import { angle, axis, bindControls, button, defineGame, int } from "../../client-sdk/index.ts";

const game = defineGame({
  name: "fields",
  version: 1,
  seats: { min: 1, max: 1 },
  input: {
    fire: button({ hold: true }),
    steer: axis(),
    throttle: int(0, 100, { neutral: 20 }),
    aim: angle(),
    weapon: int(0, 3, { hold: true }),
  },
  init: () => ({}),
  step() {},
});

const BINDINGS = {
  fire: ["f", "g"],
  steer: { minus: "a", plus: "d" },
  throttle: { minus: "s", plus: "w" },
  aim: { left: "j", right: "l", up: "i", down: "k" },
  weapon: { 0: "zero", 2: "two" },
};

const device = (levels, bindings = BINDINGS) => ({
  bindings,
  poll: () => (name) => levels[name] ?? 0,
  dispose: vi.fn(),
});
const read = (...levels) => bindControls(game, ...levels.map((each) => device(each))).read();

test("at rest, buttons and ranges are neutral, and angles and choices are left to hold", () => {
  expect(read({})).toEqual({ fire: false, steer: 0, throttle: 20 });
});

test("each kind of field is driven over its own range", () => {
  const input = read({ g: 1, a: 0.5, w: 1, k: 1, two: 1 });
  expect(input).toEqual({ fire: true, steer: -0.5, throttle: 100, aim: Math.PI / 2, weapon: 2 });
  expect(read({ s: 1, l: 1, zero: 1 })).toMatchObject({ throttle: 0, aim: 0, weapon: 0 });
});

test("opposite directions cancel", () => {
  expect(read({ a: 1, d: 1 }).steer).toBe(0);
});

test("a device at rest does not mask another, and the earlier of two in use is taken", () => {
  expect(read({ a: 1 }, { f: 1, s: 1, d: 1 })).toEqual({ fire: true, steer: -1, throttle: 0 });
});

test.each([
  [{ jump: "x" }, /"jump" is not in the game's input/],
  [{ fire: { minus: "a", plus: "d" } }, /"fire" is a button/],
  [{ steer: "a" }, /"steer" needs \{ minus, plus \}/],
  [{ steer: { minus: "a" } }, /"steer" needs \{ minus, plus \}/],
  [{ aim: { minus: "a", plus: "d" } }, /"aim" needs \{ left/],
])("the binding %j is refused, and its device let go", (bindings, message) => {
  const bad = device({}, bindings);
  const refusal = expect.objectContaining({ code: "bad_option", message: expect.stringMatching(message) });
  expect(() => bindControls(game, bad)).toThrow(refusal);
  expect(bad.dispose).toHaveBeenCalled();
});
