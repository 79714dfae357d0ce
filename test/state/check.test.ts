import fc from "fast-check";
import { expect, test } from "vitest";
import { SeededRandom } from "../../core/game/random.ts";
import {
  Classes,
  checkState,
  constant,
  decodeState,
  encodeState,
  hashState,
  StateSave,
} from "../../core/state/index.ts";
import { digestOf, errorOf, stateMaker } from "./arbitrary.ts";

class Vector {}
class Bag extends Map {}
class Wallet {
  #coins = 0;
  get coins() {
    return this.#coins;
  }
}
class Purse extends Wallet {}
class Safe {
  #code = 0;
  static open(safe) {
    return safe.#code;
  }
}
class Counted {
  static #count = 0;
  static next() {
    // biome-ignore lint/complexity/noThisInStatic: it must not be taken for an instance's field
    return this.#count++;
  }
  serial = 1;
}
const classes = new Classes({ Bag, Purse, Counted, Safe });
const buffer = new ArrayBuffer(8);

const refusal = (message) => ({ code: "bad_state", message: expect.stringContaining(message) });

const NEVER_COPIED = [
  ["state.players[1].onHit is a function. Make it a method, or list it", { players: [{}, { onHit() {} }] }],
  [
    'state["a b"].get("k") is an instance of Vector, which is not listed. Add it to the game\'s classes',
    { "a b": new Map([["k", new Vector()]]) },
  ],
  ["state.bag is an instance of Bag, whose data is hidden in the built-in Map", { bag: new Bag() }],
  ["state.raw is an instance of ArrayBuffer", { raw: buffer }],
  ["state.tags.values()[1] is a symbol", { tags: new Set([1, Symbol()]) }],
  ["state.at is an instance of Day, whose data is hidden", { at: new (class Day extends Date {})(0) }],
  ["state.purse is an instance of Purse, whose #coins is out of a copy's reach. Drop the #", { purse: new Purse() }],
  ["state.safe is an instance of Safe, whose #code is out", { safe: new Safe() }],
  ["state.rng is ctx.random or a stream, which is saved already", { rng: new SeededRandom(1).stream("spawns") }],
  ["state.orc inherits from an object that is no listed class's prototype", { orc: Object.create({ hp: 3 }) }],
  ["state.level.load is a function", { level: constant({ load() {} }) }],
  ["state.script is an instance of a class, which is a generator or an iterator", { script: (function* () {})() }],
  ["which is a generator or an iterator. Keep its progress", { rest: [1].values() }],
  ["state.grid[2] is a function", { grid: Object.assign([], { 2: () => {} }) }],
];

test.each([
  ...NEVER_COPIED,
  ["state.b is the same buffer as state.a", { a: new Uint8Array(buffer), b: new Int32Array(buffer) }],
  ["state.speed is a getter", Object.defineProperty({}, "speed", { get: () => 1, enumerable: true })],
  ["state.hidden is a property that copies lose", Object.defineProperty({}, "hidden", { value: 1 })],
  ["state.Symbol(id) is a property that copies lose", { [Symbol("id")]: 1 }],
  ["state.at.zone is a property that copies lose", { at: Object.assign(new Date(0), { zone: 1 }) }],
  ["state.map.x is a property that copies lose", { map: Object.assign(new Map(), { x: 1 }) }],
  ["state.bytes is an instance of Buffer", { bytes: Buffer.alloc(1) }],
])("the check says: %s", (message, state) => {
  expect(errorOf(() => checkState(state, classes))).toMatchObject(refusal(message));
});

test.each(NEVER_COPIED)("saving, hashing and encoding say: %s", (message, state) => {
  const storage = new StateSave(classes);
  expect(errorOf(() => digestOf(storage.capture(state)))).toMatchObject(refusal(message));
  expect(errorOf(() => hashState(state, classes))).toMatchObject(refusal(message));
  expect(errorOf(() => encodeState(state, classes))).toMatchObject(refusal(message));
});

test("a listed class may have a method that engines have too", () => {
  class Camera {
    takeSnapshot() {}
  }
  expect(errorOf(() => checkState([new Camera()], new Classes({ Camera })))).toBeUndefined();
});

test("an array with a read-only length is refused, unless it is frozen", () => {
  const list = Object.defineProperty([1, 2], "length", { writable: false });
  expect(errorOf(() => checkState({ list }))).toMatchObject(refusal("state.list.length is read-only"));
  expect(errorOf(() => checkState({ list: Object.freeze(list) }))).toBeUndefined();
});

test("a static private member is no obstacle", () => {
  expect(errorOf(() => checkState([new Counted()], classes))).toBeUndefined();
});

test("every obstacle is named at once, each kind once, with a line to paste", () => {
  function Tree() {}
  Tree.prototype = { search() {} };
  const body = () => Object.assign(new (class Body {})(), { at: new Vector(), onHit() {} });
  const first = body();
  const state = {
    bodies: [first, Object.assign(Object.create(Object.getPrototypeOf(first)), first)],
    tree: new Tree(),
  };
  expect(errorOf(() => checkState(state)).message.split("\n  ")).toEqual([
    expect.stringMatching(/^state\.tree inherits from/),
    expect.stringMatching(/^state\.bodies\[0] is an instance of Body/),
    expect.stringMatching(/^state\.bodies\[0]\.at is an instance of Vector/),
    expect.stringMatching(/^state\.bodies\[0]\.onHit is a function/),
    "classes: { Class1: /* an object like state.tree */, Body, Vector },",
  ]);
});

test("a class that is not exported is listed by an instance, even one whose prototype names no constructor", () => {
  function Tree() {}
  Tree.prototype = { search: () => "found" };
  const listed = new Classes({ Tree: new Tree() });
  const copy = decodeState(encodeState(new StateSave(listed).capture(new Tree()).copy, listed), listed);
  expect([copy instanceof Tree, copy.search()]).toEqual([true, "found"]);
  expect(errorOf(() => new Classes({ Tree: {} }))).toMatchObject({ code: "bad_game" });
});

test("an instance inside a constant is not frozen, since it may be a library's", () => {
  const { sprite } = constant({ sprite: Object.assign(new Vector(), { frames: [] }) });
  expect([sprite, sprite.frames].map(Object.isFrozen)).toEqual([false, false]);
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
