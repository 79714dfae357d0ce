import { RollroomError } from "../../core/errors.ts";
import { decodeState, encodeState } from "../../core/state/index.ts";
import { type SkipZeros, zeroSearchOf } from "./zero-search.ts";

const PAGE_BYTES = 65_536;
/** Memory is saved in blocks of this size, and a block of zeros is left out. */
const BLOCK_BYTES = 4096;

type Range = [from: number, to: number];

/** A save is the length of this in four bytes, this encoded, and then the bytes of each used range. Replays store it. */
type Header = [memoryBytes: number, used: Range[], changedGlobals: [name: string, value: unknown][]];

export interface Save {
  header: Header;
  data: Uint8Array;
}

export function readSave(bytes: Uint8Array): Save {
  const end = 4 + new DataView(bytes.buffer, bytes.byteOffset).getUint32(0, true);
  return { header: decodeState(bytes.subarray(4, end)) as Header, data: bytes.subarray(end) };
}

/** One `WebAssembly.Instance`, with the memory and the globals that it exports or imports. */
export class Machine {
  readonly exports: WebAssembly.Exports;
  readonly memory: WebAssembly.Memory;
  readonly #globals = new Map<string, { global: WebAssembly.Global; first: unknown }>();
  readonly #skipZeros: SkipZeros;

  constructor(module: WebAssembly.Module, imports: WebAssembly.Imports) {
    this.exports = new WebAssembly.Instance(module, imports).exports;
    const imported = WebAssembly.Module.imports(module).map(
      ({ module, name }) => [`${module}.${name}`, imports[module][name]] as const,
    );
    const parts = [...imported, ...Object.entries(this.exports)];
    const memories = new Set(parts.map(([, part]) => part).filter((part) => part instanceof WebAssembly.Memory));
    if (memories.size !== 1) {
      const problem = `This module imports or exports ${memories.size} memories, and wasmClass needs one.`;
      throw new RollroomError("bad_game", `${problem} Build it with its memory exported.`);
    }
    [this.memory] = memories;
    this.#skipZeros = zeroSearchOf(this.memory);
    for (const [name, global] of parts) {
      if (global instanceof WebAssembly.Global) this.#globals.set(name, { global, first: global.value });
    }
  }

  /** Memory cannot shrink, and a module can tell its size. */
  canLoad({ header: [memoryBytes] }: Save): boolean {
    return this.memory.buffer.byteLength <= memoryBytes;
  }

  save(spare: Uint8Array | undefined): Uint8Array {
    const memory = new Uint8Array(this.memory.buffer);
    const used = this.#usedBetween(0, memory.length);
    // A stack pointer is back where it began between calls, so builds that export it and builds that do not agree.
    const changed = [...this.#globals].filter(([, { global, first }]) => !Object.is(global.value, first));
    const header = encodeState([memory.length, used, changed.map(([name, { global }]) => [name, global.value])]);
    const length = used.reduce((sum, [from, to]) => sum + to - from, 4 + header.length);
    const isRoomy = spare !== undefined && spare.buffer.byteLength >= length;
    const bytes = new Uint8Array(isRoomy ? spare.buffer : new ArrayBuffer(length + BLOCK_BYTES), 0, length);
    new DataView(bytes.buffer).setUint32(0, header.length, true);
    bytes.set(header, 4);
    let at = 4 + header.length;
    for (const [from, to] of used) {
      bytes.set(memory.subarray(from, to), at);
      at += to - from;
    }
    return bytes;
  }

  load({ header: [memoryBytes, used, changed], data }: Save): void {
    const missing = memoryBytes - this.memory.buffer.byteLength;
    if (missing > 0) this.memory.grow(missing / PAGE_BYTES);
    const memory = new Uint8Array(this.memory.buffer);
    // Zeros are written only over what is not zero, so that the system never has to provide the rest.
    const clear = (gapFrom: number, gapTo: number) => {
      for (const [from, to] of this.#usedBetween(gapFrom, gapTo)) memory.fill(0, from, to);
    };
    let [at, loadedTo] = [0, 0];
    for (const [from, to] of used) {
      clear(loadedTo, from);
      memory.set(data.subarray(at, at + to - from), from);
      at += to - from;
      loadedTo = to;
    }
    clear(loadedTo, memory.length);

    const values = new Map(changed);
    for (const [name, { global, first }] of this.#globals) {
      const value = values.has(name) ? values.get(name) : first;
      if (!Object.is(global.value, value)) global.value = value;
      values.delete(name);
    }
    if (values.size === 0) return;
    const cure = "Import the .wasm file in the same way everywhere: rollroom/vite exports a module's hidden globals.";
    throw new RollroomError(
      "bad_state",
      `The saved module has the globals ${[...values.keys()]}. This one lacks them. ${cure}`,
    );
  }

  /** The longest runs of blocks that are not all zeros. */
  #usedBetween(start: number, end: number): Range[] {
    const ranges: Range[] = [];
    for (let at = this.#skipZeros(start, end); at < end; at = this.#skipZeros(at, end)) {
      const from = at - (at % BLOCK_BYTES);
      const last = ranges.at(-1);
      at = from + BLOCK_BYTES;
      if (last?.[1] === from) last[1] = at;
      else ranges.push([from, at]);
    }
    return ranges;
  }
}
