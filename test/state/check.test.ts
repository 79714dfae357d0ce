import fc from "fast-check";
import { expect, test } from "vitest";
import { checkState, constant, encodeState, hashState, mirrorState } from "../../core/state/index.ts";
import { errorOf, stateMaker } from "./arbitrary.ts";

class Vector {}
class Bag extends Map {}
const shared = { hp: 1 };
const buffer = new ArrayBuffer(8);
const cycle = { next: {} };
cycle.next.back = cycle;
const nested = (depth) => Array.from({ length: depth }).reduce((inner) => [inner], 0);

const refusal = (message) => ({ code: "bad_state", message: expect.stringContaining(message) });

const NEVER_COPIED = [
  ["state.players[1].onHit is a function. Store a name", { players: [{}, { onHit() {} }] }],
  ['state["a b"].get("k") is an instance of Vector', { "a b": new Map([["k", new Vector()]]) }],
  ["state.bag is an instance of Bag", { bag: new Bag() }],
  ["state.raw is an instance of ArrayBuffer", { raw: buffer }],
  ["state.tags.values()[1] is a symbol", { tags: new Set([1, Symbol()]) }],
  ["state.next.back refers back to state, making a cycle", cycle],
  ["state.level.load is a function", { level: constant({ load() {} }) }],
  ["state.grid[0] is a hole", { grid: new Array(3) }],
  ["is nested too deeply", nested(5000)],
];

test.each([
  ...NEVER_COPIED,
  ["state.b[0] is the same object as state.a", { a: shared, b: [shared] }],
  ["state.b is the same buffer as state.a", { a: new Uint8Array(buffer), b: new Int32Array(buffer) }],
  ["state.speed is a getter", Object.defineProperty({}, "speed", { get: () => 1, enumerable: true })],
  ["state.hidden is a property that copies lose", Object.defineProperty({}, "hidden", { value: 1 })],
  ["state.Symbol(id) is a property that copies lose", { [Symbol("id")]: 1 }],
  ["state.list.-1 is a property that copies lose", { list: Object.assign([], { "-1": 1 }) }],
  ["state.map.x is a property that copies lose", { map: Object.assign(new Map(), { x: 1 }) }],
  ["state.bytes is an instance of Buffer", { bytes: Buffer.alloc(1) }],
])("the check says: %s", (message, state) => {
  expect(errorOf(() => checkState(state))).toMatchObject(refusal(message));
});

test.each(NEVER_COPIED)("hashing and encoding say: %s", (message, state) => {
  expect(errorOf(() => hashState(state))).toMatchObject(refusal(message));
  expect(errorOf(() => encodeState(state))).toMatchObject(refusal(message));
});

test("mirroring a cycle is refused", () => {
  expect(errorOf(() => mirrorState(cycle, undefined))).toMatchObject(refusal("making a cycle"));
});

test("every tree of plain data passes", () => {
  fc.assert(
    fc.property(stateMaker, (make) => errorOf(() => checkState(make())) === undefined),
    { seed: 3 },
  );
});

test("a constant is frozen throughout, and it and its parts may be shared", () => {
  const level = constant({ rooms: new Map([[1, { doors: [2] }]]), heights: new Uint8Array(4) });
  const room = level.rooms.get(1);
  expect(() => room.doors.push(3)).toThrow(TypeError);
  expect(errorOf(() => checkState({ level, again: level, room, heights: level.heights }))).toBeUndefined();
  expect([constant(3), constant(null), constant(undefined)]).toEqual([3, null, undefined]);
});
