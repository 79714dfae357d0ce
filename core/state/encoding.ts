import { ByteReader, ByteWriter } from "../bytes.ts";
import { RollroomError } from "../errors.ts";
import { refuse } from "./check.ts";
import { constant, constants } from "./constant.ts";
import {
  ARRAY,
  build,
  bytesOf,
  isHole,
  isKeyed,
  itemsOf,
  kindOf,
  MAX_WRAPPED_DEPTH,
  TYPED,
  TYPED_ARRAYS,
  UNSUPPORTED,
} from "./containers.ts";

// A value begins with one varint, `argument * TAGS + tag`. The comments say what the argument is.
const LITERAL = 0; // an index into LITERALS
const INTEGER = 1; // the value, with its sign in the lowest bit
const FLOAT = 2; // none; eight bytes follow
const STRING = 3; // the count of UTF-16 units that follow, which keeps lone surrogates
const BIGINT = 4; // as for a string, of its decimal digits
const SEEN_STRING = 5; // an index into the strings so far
const CONTAINER = 6; // twice the kind, plus one for a constant; a count and the items follow
const SEEN_CONTAINER = 7; // an index into the containers completed so far, so it cannot make a cycle
const TAGS = 8;

const LITERALS: unknown[] = [undefined, null, false, true, NaN];

/** A few bytes of shared references can stand for a tree that no walk would finish. */
const MAX_REPEATED_VALUES = 1 << 21;
/** Parsing digits takes more than linear time. */
const MAX_BIGINT_DIGITS = 10_000;

const float = /* @__PURE__ */ new Float64Array(1);
const floatBytes = /* @__PURE__ */ bytesOf(float);

/** Keeps everything that a step can observe, including which references lead to one object. */
export function encodeState(state: unknown): Uint8Array<ArrayBuffer> {
  const writer = new ByteWriter();
  const strings = new Map<unknown, number>();
  const containers = new Map<unknown, number>();

  const head = (tag: number, argument: number) => writer.uint(argument * TAGS + tag);
  const writeText = (tag: number, text: string) => {
    head(tag, text.length);
    for (let index = 0; index < text.length; index++) writer.uint(text.charCodeAt(index));
  };
  const write = (value: unknown, depth: number): void => {
    if (typeof value === "number" && !Number.isNaN(value)) writeNumber(value);
    else if (typeof value === "bigint") writeText(BIGINT, `${value}`);
    else if (strings.has(value)) head(SEEN_STRING, strings.get(value) as number);
    else if (containers.has(value)) head(SEEN_CONTAINER, containers.get(value) as number);
    else if (typeof value === "string") {
      strings.set(value, strings.size);
      writeText(STRING, value);
    } else {
      const literal = LITERALS.findIndex((candidate) => Object.is(candidate, value));
      if (literal >= 0) head(LITERAL, literal);
      else writeContainer(value as object, depth);
    }
  };
  const writeNumber = (value: number) => {
    if (Object.is(value, value | 0)) return head(INTEGER, value < 0 ? -2 * value - 1 : 2 * value);
    head(FLOAT, 0);
    float[0] = value;
    writer.raw(floatBytes);
  };
  const writeContainer = (container: object, depth: number) => {
    const kind = kindOf(container);
    if (kind === UNSUPPORTED || depth >= MAX_WRAPPED_DEPTH) refuse(state);
    head(CONTAINER, 2 * kind + Number(constants.has(container)));
    if (kind >= TYPED) writer.bytes(bytesOf(container));
    else {
      const items = itemsOf(container, kind);
      writer.uint(items.length);
      for (let index = 0; index < items.length; index++) {
        if (isHole(items, index)) refuse(state);
        write(items[index], depth + 1);
      }
    }
    containers.set(container, containers.size);
  };
  write(state, 0);
  return writer.finish();
}

function expect(condition: unknown): asserts condition {
  if (!condition) throw new RollroomError("bad_message", "Malformed data: it is not an encoded state.");
}

/** Safe on untrusted bytes: it throws only `bad_message`, and what it returns can be walked in bounded time. */
export function decodeState(bytes: Uint8Array): unknown {
  const reader = new ByteReader(bytes);
  const strings: string[] = [];
  const containers: { value: object; weight: number; height: number }[] = [];
  // What a walk of all that was read so far would visit, and how deep a walk of the current container would go.
  let weight = 0;
  let deepest = 0;

  const readText = (length: number) => {
    let text = "";
    while (text.length < length) text += String.fromCharCode(reader.uint());
    return text;
  };
  const readItems = (kind: number, depth: number): ArrayLike<unknown> => {
    const count = reader.count();
    if (kind >= TYPED) {
      expect(count % TYPED_ARRAYS[kind - TYPED]?.BYTES_PER_ELEMENT === 0);
      weight += count;
      return reader.raw(count);
    }
    expect(!isKeyed(kind) || count % 2 === 0);
    const items: unknown[] = [];
    while (items.length < count) {
      const item = read(depth);
      expect(kind >= ARRAY || items.length % 2 || typeof item === "string");
      items.push(item);
    }
    return items;
  };
  const read = (depth: number): unknown => {
    const head = reader.uint();
    const tag = head % TAGS;
    const argument = (head - tag) / TAGS;
    expect(++weight < bytes.length + MAX_REPEATED_VALUES);
    if (tag === INTEGER) return argument % 2 ? -(argument + 1) / 2 : argument / 2;
    if (tag === FLOAT) {
      for (let index = 0; index < 8; index++) floatBytes[index] = reader.byte();
      return float[0];
    }
    if (tag === BIGINT) {
      const digits = readText(argument);
      expect(argument <= MAX_BIGINT_DIGITS && /^-?\d+$/.test(digits));
      return BigInt(digits);
    }
    if (tag === STRING) return strings[strings.push(readText(argument)) - 1];
    if (tag === LITERAL || tag === SEEN_STRING) {
      const table = tag === LITERAL ? LITERALS : strings;
      expect(argument < table.length);
      if (tag === SEEN_STRING) weight += strings[argument].length >> 4;
      return table[argument];
    }
    if (tag === SEEN_CONTAINER) {
      const seen = containers[argument];
      expect(seen && depth + seen.height <= MAX_WRAPPED_DEPTH);
      deepest = Math.max(deepest, depth + seen.height);
      if (!constants.has(seen.value)) weight += seen.weight;
      return seen.value;
    }
    expect(depth < MAX_WRAPPED_DEPTH);
    const kind = Math.floor(argument / 2);
    const weightBefore = weight;
    const deepestBefore = deepest;
    deepest = depth + 1;
    const value = build(kind, readItems(kind, depth + 1));
    containers.push({ value, weight: weight - weightBefore, height: deepest - depth });
    deepest = Math.max(deepest, deepestBefore);
    return argument % 2 ? constant(value) : value;
  };
  const state = read(0);
  expect(reader.remaining === 0);
  return state;
}
