import { range } from "../../core/numbers.ts";
import { ByteWriter } from "../../core/wire/bytes.ts";

/** A search goes this many bytes at a time, so its bounds are multiples of it. */
export const STRIDE = 256;

/** The start of the first stride from `from` on that is not all zeros, or `to` if there is none before it. */
export type SkipZeros = (from: number, to: number) => number;

/**
 * Nothing tells which parts of a memory were written, so each save looks at all of it. WebAssembly's vectors do that
 * several times faster than JavaScript. This is the module, with the memory as its import:
 *
 *     (func (export "f") (param $from i32) (param $to i32) (result i32)
 *       (block (loop
 *         (br_if 1 (i32.ge_u (local.get $from) (local.get $to)))
 *         (br_if 1 (v128.any_true (v128.or (v128.load (local.get $from)) (v128.load offset=16 (local.get $from)) …)))
 *         (local.set $from (i32.add (local.get $from) (i32.const 256)))
 *         (br 0)))
 *       (local.get $from))
 */
function assemble(): Uint8Array<ArrayBuffer> {
  const load = (offset: number) => [0x20, 0, 0xfd, 0, 4, offset | 0x80, offset >> 7];
  const loads = range(STRIDE / 16).flatMap((index) => [...load(16 * index), ...(index > 0 ? [0xfd, 0x50] : [])]);
  const [stopAtEnd, stopIfUsed, goOn] = [
    [0x20, 0, 0x20, 1, 0x4f, 0x0d, 1],
    [...loads, 0xfd, 0x53, 0x0d, 1],
    [0x20, 0, 0x41, 0x80, 2, 0x6a, 0x21, 0, 0x0c, 0],
  ];
  const code = new ByteWriter();
  code.byte(1);
  code.bytes(Uint8Array.of(0, 2, 0x40, 3, 0x40, ...stopAtEnd, ...stopIfUsed, ...goOn, 0x0b, 0x0b, 0x20, 0, 0x0b));
  const module = new ByteWriter();
  module.raw([0, 0x61, 0x73, 0x6d, 1, 0, 0, 0]);
  module.raw([1, 7, 1, 0x60, 2, 0x7f, 0x7f, 1, 0x7f]); // its type
  module.raw([2, 8, 1, 1, 0x6d, 1, 0x6d, 2, 0, 0]); // the import m.m
  module.raw([3, 2, 1, 0]); // the function
  module.raw([7, 5, 1, 1, 0x66, 0, 0]); // the export f
  module.byte(10);
  module.bytes(code.finish());
  return module.finish();
}

/** A Worker may not compile, but it saves seldom. */
const searchModule = /* @__PURE__ */ (() => {
  try {
    return new WebAssembly.Module(assemble());
  } catch {
    return undefined;
  }
})();

export function zeroSearchOf(memory: WebAssembly.Memory): SkipZeros {
  if (!searchModule || memory.buffer[Symbol.toStringTag] !== "ArrayBuffer") return plainZeroSearchOf(memory);
  const search = new WebAssembly.Instance(searchModule, { m: { m: memory } }).exports.f as SkipZeros;
  return (from, to) => search(from, to) >>> 0;
}

export function plainZeroSearchOf(memory: WebAssembly.Memory): SkipZeros {
  return (from, to) => {
    const words = new Int32Array(memory.buffer, from, (to - from) / 4);
    let at = 0;
    while (at < words.length && (words[at] | words[at + 1] | words[at + 2] | words[at + 3]) === 0) at += 4;
    return from + 4 * at - ((4 * at) % STRIDE);
  };
}
