import { ByteReader, ByteWriter } from "../../core/wire/bytes.ts";

// Reads just enough of the binary format: https://webassembly.github.io/spec/core/binary/modules.html
const HEADER_BYTES = 8;
const SECTIONS = { memory: 5, global: 6, export: 7 };
const KINDS = { memory: 2, global: 3 };
/** i32, i64, f32 and f64. */
const NUMBER_TYPES = [0x7f, 0x7e, 0x7d, 0x7c];
/** These and v128, funcref and externref are the types of one byte. */
const SHORT_TYPES = [...NUMBER_TYPES, 0x7b, 0x70, 0x6f];

interface Export {
  kind: keyof typeof KINDS;
  index: number;
}

/**
 * The module, with its memory and each of its mutable globals exported, so that `wasmClass` can save them. Nothing else
 * changes. A module of garbage-collected types is given back as it is.
 */
export function exportHiddenState(bytes: Uint8Array<ArrayBuffer>): Uint8Array<ArrayBuffer> {
  const imports = WebAssembly.Module.imports(new WebAssembly.Module(bytes));
  const reader = new ByteReader(bytes.subarray(HEADER_BYTES));
  const sections: { id: number; body: Uint8Array }[] = [];
  while (reader.remaining > 0) sections.push({ id: reader.byte(), body: reader.bytes() });
  const [memories, globals, exports] = Object.values(SECTIONS).map((id) => sections.find((one) => one.id === id));
  if (!exports) return bytes;

  // Imports come first in each kind's numbering.
  const own = (kind: Export["kind"], index: number) => ({
    kind,
    index: index + imports.filter((entry) => entry.kind === kind).length,
  });
  const state = [
    ...(memories ? [own("memory", 0)] : []),
    ...(globals ? mutableGlobals(new ByteReader(globals.body)) : []).map((index) => own("global", index)),
  ];
  exports.body = withExports(exports.body, state);

  const writer = new ByteWriter();
  writer.raw(bytes.subarray(0, HEADER_BYTES));
  for (const { id, body } of sections) {
    writer.byte(id);
    writer.bytes(body);
  }
  return writer.finish();
}

function mutableGlobals(section: ByteReader): number[] {
  const mutable: number[] = [];
  for (let index = 0, count = section.uint(); index < count; index++) {
    const [type, isMutable] = section.raw(2);
    if (!SHORT_TYPES.includes(type) || !skipExpression(section)) return [];
    if (isMutable && NUMBER_TYPES.includes(type)) mutable.push(index);
  }
  return mutable;
}

/** Passes a global's first value. Returns false at an instruction that it does not know. */
function skipExpression(section: ByteReader): boolean {
  for (let code = section.byte(); code !== 0x0b; code = section.byte()) {
    // global.get, i32.const, i64.const, ref.null and ref.func take one number of any length.
    if ([0x23, 0x41, 0x42, 0xd0, 0xd2].includes(code)) while (section.byte() >= 0x80);
    else if (code === 0x43) section.raw(4);
    else if (code === 0x44) section.raw(8);
    else if (code === 0xfd) section.raw(17);
    // Adding, subtracting and multiplying take none.
    else if (![0x6a, 0x6b, 0x6c, 0x7c, 0x7d, 0x7e].includes(code)) return false;
  }
  return true;
}

function withExports(section: Uint8Array, wanted: Export[]): Uint8Array {
  const reader = new ByteReader(section);
  const entries = Array.from({ length: reader.uint() }, () => ({
    name: reader.bytes(),
    kind: reader.byte(),
    index: reader.uint(),
  }));
  for (const { kind, index } of wanted) {
    if (entries.some((entry) => entry.kind === KINDS[kind] && entry.index === index)) continue;
    entries.push({ name: new TextEncoder().encode(`rollroom.${kind}.${index}`), kind: KINDS[kind], index });
  }
  const writer = new ByteWriter();
  writer.uint(entries.length);
  for (const { name, kind, index } of entries) {
    writer.bytes(name);
    writer.byte(kind);
    writer.uint(index);
  }
  return writer.finish();
}
