import fc from "fast-check";
import { expect, test } from "vitest";
import { defineGame, int } from "../../client-sdk/index.ts";
import { wasmClass } from "../../client-sdk/wasm/index.ts";
import { plainZeroSearchOf, STRIDE, zeroSearchOf } from "../../client-sdk/wasm/zero-search.ts";
import { Classes, decodeState, encodeState, hashState, StateSave } from "../../core/state/index.ts";
import { simulate, syncTest } from "../../devtools/index.ts";
import { exportHiddenState } from "../../devtools/wasm/hidden-state.ts";
import { assemble, cartBytes } from "./assemble.ts";

const compile = (text) => new WebAssembly.Module(exportHiddenState(assemble(text)));

function cartGame(bytes) {
  const Cart = wasmClass(new WebAssembly.Module(bytes), { env: { scored() {} } });
  return defineGame({
    name: "cart",
    version: 1,
    seats: { min: 2, max: 2 },
    input: { move: int(-1, 1) },
    classes: { Cart },
    init: () => ({ cart: new Cart() }),
    step({ cart }, inputs) {
      for (const [seat, { move }] of inputs.entries()) cart.exports.move(seat, move);
      cart.exports.update();
    },
  });
}

test("a module with hidden globals and a growing memory passes the sync test, and plays with a referee", async () => {
  const game = cartGame(exportHiddenState(cartBytes()));
  expect(await syncTest(game, { frames: 80, rollback: 4 })).toMatchObject({ warnings: [] });
  const players = [0, 1].map(() => ({ latency: 60, delay: 0, input: (frame) => ({ move: ((frame >> 3) % 3) - 1 }) }));
  const report = await simulate(game, { frames: 120, players, room: { referee: true } });
  expect(report).toMatchObject({ agreed: true, serverErrors: [] });
  const [{ stats, state, frame }] = report.players;
  expect(stats.rollbacks).toBeGreaterThan(5);
  expect(state.cart.exports.frame.value).toBe(frame);
  expect(state.cart.memory.buffer.byteLength).toBeGreaterThan(65_536);
});

test("imported without our tools, its hidden global is found, and a save that has it is refused by name", async () => {
  const [bare, whole] = [cartGame(cartBytes()), cartGame(exportHiddenState(cartBytes()))];
  await expect(syncTest(bare, { frames: 80 })).rejects.toMatchObject({ code: "nondeterministic" });
  const { cart } = whole.rules.init();
  cart.exports.move(0, 1);
  const decoded = decodeState(encodeState(cart, whole.classes), bare.classes);
  expect(() => decoded.exports).toThrow("rollroom.global.1");
});

test("any writes and growth are undone by a restore, and kept by an encoding", () => {
  const Blank = wasmClass(compile('(module (memory 2) (data (i32.const 9000) "first") (func (export "f")))'));
  const classes = new Classes({ Blank });
  const edits = fc.array(fc.record({ at: fc.nat(), value: fc.nat(2), grow: fc.nat(5) }), { maxLength: 6 });
  const edit = ({ memory }, list) => {
    for (const { at, value, grow } of list) {
      if (grow === 0) memory.grow(1);
      new Uint8Array(memory.buffer)[at % memory.buffer.byteLength] = value;
      if (grow === 1) new Uint8Array(memory.buffer).fill(0, 9000, 9005);
    }
  };
  const contents = ({ memory }) => Buffer.from(memory.buffer.slice(0));
  const property = fc.property(edits, edits, (before, after) => {
    const state = { blank: new Blank() };
    edit(state.blank, before);
    const [expected, hash, encoded] = [contents(state.blank), hashState(state, classes), encodeState(state, classes)];
    const save = new StateSave(classes).capture(state);
    edit(state.blank, after);
    expect(hashState(state, classes) === hash).toBe(contents(state.blank).equals(expected));
    for (const copy of [save.restore(), decodeState(encoded, classes)])
      expect(contents(copy.blank).equals(expected)).toBe(true);
  });
  fc.assert(property, { seed: 1, numRuns: 40 });
});

test("a save holds the memory in use, and not the memory reserved", () => {
  const Large = wasmClass(compile('(module (memory 256) (data (i32.const 16000000) "far") (func (export "f")))'));
  expect(encodeState(new Large(), new Classes({ Large })).length).toBeLessThan(4200);
});

test("the search with vectors and the one for a Worker find every byte", () => {
  const memory = new WebAssembly.Memory({ initial: 1 });
  const bytes = new Uint8Array(memory.buffer);
  for (const search of [zeroSearchOf(memory), plainZeroSearchOf(memory)]) {
    for (let at = 0; at < 2 * STRIDE; at++) {
      bytes[at] = 0x80;
      expect([search(0, 1024), search(512, 1024)]).toEqual([at - (at % STRIDE), 1024]);
      bytes[at] = 0;
    }
  }
});

test("hidden globals of each type of number are exported once, after those that are imported", () => {
  const module = compile(`(module
    (import "env" "base" (global i32))
    (global (mut i32) (global.get 0)) (global f32 (f32.const 1)) (global (mut f32) (f32.const 11))
    (global (mut f64) (f64.const -0.5)) (global (export "shown") (mut i64) (i64.const -9000000000000000000))
    (global (mut v128) (v128.const i32x4 11 11 11 11)) (global (mut funcref) (ref.null func))
    (global (mut i64) (i64.const 11)))`);
  const names = WebAssembly.Module.exports(module).map(({ name }) => name);
  expect(names).toEqual(["shown", ...[1, 3, 4, 8].map((index) => `rollroom.global.${index}`)]);
});

test("each instance of a module that imports its memory has its own, which its imports can read", () => {
  const module = compile(`(module
    (import "env" "memory" (memory 1)) (import "env" "peek" (func $peek (result i32)))
    (func (export "bump") (result i32) (i32.store (i32.const 0) (i32.add (call $peek) (i32.const 1))) (call $peek)))`);
  const importsFor = (cart) => ({
    env: { memory: new WebAssembly.Memory({ initial: 1 }), peek: () => new Int32Array(cart.memory.buffer)[0] },
  });
  const Cart = wasmClass(module, importsFor);
  const [one, other] = [new Cart(), new Cart()];
  expect([one, one, other].map(({ exports }) => exports.bump())).toEqual([1, 2, 1]);
  expect(() => wasmClass(module, importsFor())).toThrow("must not share");
  expect(() => wasmClass("/cart.wasm")).toThrow("takes a WebAssembly.Module");
  expect(() => new (wasmClass(compile("(module)")))()).toThrow("0 memories");
});
