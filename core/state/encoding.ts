import { RollroomError } from "../errors.ts";
import { ByteReader, ByteWriter } from "../wire/bytes.ts";
import { refuse } from "./check.ts";
import { NO_CLASSES } from "./classes.ts";
import { constant, constants } from "./constant.ts";
import {
  bytesOf,
  create,
  DATE,
  fill,
  hasFields,
  INSTANCE,
  isCode,
  isKeyed,
  isObject,
  isTyped,
  itemsOf,
  KEYED_ARRAY,
  kindOf,
  TYPED,
  TYPED_ARRAYS,
  typedArrayOf,
} from "./containers.ts";
import { NamedConstants } from "./named-constants.ts";
import { bytesOfOpaque, SavedValue } from "./opaque.ts";
import { isTypedName, learnNames, searchForNames } from "./typed-names.ts";

// The layout of an encoded state. Rooms and replays store these bytes, so it can only be added to.
// A value begins with one varint, `argument * TAGS + tag`. The comments say what the argument is.
const LITERAL = 0; // an index into LITERALS, or else ANCESTOR, FUNCTION or NAMED
const INTEGER = 1; // the value, with its sign in the lowest bit
const FLOAT = 2; // none; eight bytes follow
const STRING = 3; // the count of UTF-16 units that follow, which keeps lone surrogates
const BIGINT = 4; // as for a string, of its decimal digits
const SEEN_STRING = 5; // an index into the strings so far
const CONTAINER = 6; // twice the kind, plus one for a constant; a count and the items follow
const SEEN_CONTAINER = 7; // an index into the containers that have been completed
const TAGS = 8;

const LITERALS: unknown[] = [undefined, null, false, true, NaN];
/** A reference to a container that is not complete yet, which makes a cycle. Its depth follows. */
const ANCESTOR = 5;
/** A listed class or function. Its name follows, as a string. */
const FUNCTION = 6;
/** A part of a named constant. Its address follows, and then the part itself, for a reader that does not have it. */
const NAMED = 7;
/** The kind that is written for an instance. Its class's name comes before the count, as a string. */
const INSTANCE_KIND = 16;
/** The same for an opaque value, whose count is of the bytes that it saved. */
const OPAQUE_KIND = 17;
/** Added to the kind of a typed array that has named properties. Their count and items follow its bytes. */
const WITH_NAMES = 32;

const float = /* @__PURE__ */ new Float64Array(1);
const floatBytes = /* @__PURE__ */ bytesOf(float);

/** Keeps everything that a step can observe, including which references lead to one object. */
export function encodeState(
  state: unknown,
  classes = NO_CLASSES,
  named = new NamedConstants(classes),
): Uint8Array<ArrayBuffer> {
  const writer = new ByteWriter();
  const strings = new Map<string, number>();
  /** The index of each container that is fully written, and `~depth` for each that is still on the stack. */
  const containers = new Map<object, number>();
  const stack: { container: object; items: unknown[]; at: number; isNamed: boolean }[] = [];
  let completed = 0;

  const head = (tag: number, argument: number) => writer.uint(argument * TAGS + tag);
  const writeText = (tag: number, text: string) => {
    head(tag, text.length);
    for (let index = 0; index < text.length; index++) writer.uint(text.charCodeAt(index));
  };
  const writeString = (text: string) => {
    if (strings.has(text)) return head(SEEN_STRING, strings.get(text) as number);
    strings.set(text, strings.size);
    writeText(STRING, text);
  };
  const writeName = (listed: unknown) => writeString(classes.nameOf(listed) ?? refuse(state, classes));
  const writeNumber = (value: number) => {
    if (Object.is(value, value | 0)) return head(INTEGER, value < 0 ? -2 * value - 1 : 2 * value);
    head(FLOAT, 0);
    float[0] = value;
    writer.raw(floatBytes);
  };
  const open = (container: object, isNamed: boolean) => {
    const type = classes.opaqueTypeOf(container);
    if (type) {
      head(CONTAINER, 2 * OPAQUE_KIND + Number(constants.has(container)));
      writeString(type.name as string);
      writer.bytes(bytesOfOpaque(type, container));
      containers.set(container, completed++);
      return;
    }
    const kind = kindOf(container);
    if (isTyped(kind)) searchForNames(container as Uint8Array);
    const items = itemsOf(container, kind);
    const hasNames = isTyped(kind) && items.length > 0;
    const written = kind === INSTANCE ? INSTANCE_KIND : hasNames ? kind + WITH_NAMES : kind;
    head(CONTAINER, 2 * written + Number(constants.has(container)));
    if (kind === INSTANCE) writeName(Object.getPrototypeOf(container));
    if (isTyped(kind)) writer.bytes(bytesOf(container));
    if (hasNames || !isTyped(kind)) writer.uint(items.length);
    containers.set(container, ~stack.length);
    stack.push({ container, items, at: 0, isNamed });
  };
  /** Returns whether the container is, or is inside, a named constant. */
  const writeAddress = (container: object) => {
    if (stack.at(-1)?.isNamed) return true;
    const address = constants.has(container) && named.addressOf(container);
    if (!address) return false;
    head(LITERAL, NAMED);
    writeString(address[0]);
    writer.uint(address[1]);
    writer.uint(address[2]);
    return true;
  };
  const write = (value: unknown) => {
    if (typeof value === "number" && !Number.isNaN(value)) writeNumber(value);
    else if (typeof value === "string") writeString(value);
    else if (typeof value === "bigint") writeText(BIGINT, `${value}`);
    else if (isObject(value)) {
      const isNamed = writeAddress(value);
      const seen = containers.get(value);
      if (seen === undefined) open(value, isNamed);
      else if (seen >= 0) head(SEEN_CONTAINER, seen);
      else {
        head(LITERAL, ANCESTOR);
        writer.uint(~seen);
      }
    } else if (isCode(value)) {
      head(LITERAL, FUNCTION);
      writeName(value);
    } else {
      const literal = LITERALS.findIndex((candidate) => Object.is(candidate, value));
      head(LITERAL, literal);
    }
  };

  write(state);
  while (stack.length > 0) {
    const top = stack[stack.length - 1];
    if (top.at === top.items.length) {
      stack.pop();
      containers.set(top.container, completed++);
    } else write(top.items[top.at++]);
  }
  return writer.finish();
}

/** A repeated string takes a few bytes to encode but is hashed in full each time, so repeats are limited. */
const MAX_REPEATED_TEXT = 1 << 25;
/** Strings up to this length are cheap to hash, and do not count towards that limit. */
const SHORT_TEXT = 16;
/** Parsing digits takes more than linear time. */
const MAX_BIGINT_DIGITS = 10_000;

function expect(condition: unknown): asserts condition {
  if (!condition) throw new RollroomError("bad_message", "Malformed data: it is not an encoded state.");
}

const keysIn = (items: unknown[]) => items.filter((_, at) => at % 2 === 0);

/** Whether `itemsOf` could have given these items. */
function fits(kind: number, items: unknown[]): boolean {
  if (kind === DATE) return items.length === 1 && typeof items[0] === "number";
  if (isKeyed(kind) && items.length % 2 === 1) return false;
  const keys = hasFields(kind) ? keysIn(items) : [];
  if (!keys.every((key) => typeof key === "string")) return false;
  if (isTyped(kind)) return keys.every(isTypedName);
  const [, length] = items;
  return (
    kind !== KEYED_ARRAY || (keys.lastIndexOf("length") === 0 && typeof length === "number" && length === length >>> 0)
  );
}

/**
 * Safe on untrusted bytes: it throws only `bad_message`, makes instances only of the listed classes, and runs none of
 * their code: an opaque value comes as a stand-in. What it returns can be saved and hashed in time that is in proportion to the bytes.
 */
export function decodeState(bytes: Uint8Array, classes = NO_CLASSES, named = new NamedConstants(classes)): unknown {
  const reader = new ByteReader(bytes);
  const strings: string[] = [];
  const completed: object[] = [];
  const constantParts: object[] = [];
  const stack: { container: object; kind: number; items: unknown[]; count: number }[] = [];
  let repeatedText = 0;

  const readText = (length: number) => {
    let text = "";
    while (text.length < length) text += String.fromCharCode(reader.uint());
    return text;
  };
  const readString = (tag: number, argument: number) => {
    if (tag === STRING) return strings[strings.push(readText(argument)) - 1];
    expect(tag === SEEN_STRING && argument < strings.length);
    repeatedText += Math.max(0, strings[argument].length - SHORT_TEXT);
    expect(repeatedText < MAX_REPEATED_TEXT + SHORT_TEXT * bytes.length);
    return strings[argument];
  };
  const readName = () => {
    const head = reader.uint();
    return readString(head % TAGS, Math.floor(head / TAGS));
  };
  const readListed = () => {
    const listed = classes.named(readName());
    expect(listed);
    return listed;
  };
  /** Returns the container empty. The loop below fills it. */
  const open = (written: number): object => {
    if (written === OPAQUE_KIND) {
      const type = classes.opaqueTypeNamed(readName());
      expect(type);
      const { standIn } = new SavedValue(type, new Uint8Array(reader.raw(reader.count())));
      completed.push(standIn);
      return standIn;
    }
    const kind = written === INSTANCE_KIND ? INSTANCE : written;
    if (isTyped(kind % WITH_NAMES)) return openTyped(kind % WITH_NAMES, kind >= WITH_NAMES);
    const prototype = kind === INSTANCE ? readListed().prototype : null;
    const count = reader.count();
    expect(kind < TYPED || kind === DATE || kind === KEYED_ARRAY);
    expect(kind !== INSTANCE || classes.nameOf(prototype) !== undefined);
    const container = create(kind, prototype as object);
    stack.push({ container, kind, items: [], count });
    return container;
  };
  const openTyped = (kind: number, hasNames: boolean): object => {
    const contents = reader.bytes();
    expect(contents.length % TYPED_ARRAYS[kind - TYPED].BYTES_PER_ELEMENT === 0);
    const container = typedArrayOf(kind, contents);
    stack.push({ container, kind, items: [], count: hasNames ? reader.count() : 0 });
    return container;
  };
  const read = (): unknown => {
    const head = reader.uint();
    if (head !== NAMED * TAGS + LITERAL) return readPlain(head);
    const own = named.at([readName(), reader.uint(), reader.uint()]);
    const copy = readPlain(reader.uint());
    return own ?? copy;
  };
  const readPlain = (head: number): unknown => {
    const tag = head % TAGS;
    const argument = (head - tag) / TAGS;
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
    if (tag === STRING || tag === SEEN_STRING) return readString(tag, argument);
    if (tag === CONTAINER) {
      const container = open(Math.floor(argument / 2));
      if (argument % 2) constantParts.push(container);
      return container;
    }
    if (tag === LITERAL && argument < LITERALS.length) return LITERALS[argument];
    if (tag === LITERAL && argument === FUNCTION) return readListed();
    const seen = tag === LITERAL ? argument === ANCESTOR && stack[reader.uint()]?.container : completed[argument];
    expect(seen);
    return seen;
  };

  const state = read();
  while (stack.length > 0) {
    const { container, kind, items, count } = stack[stack.length - 1];
    if (items.length === count) {
      stack.pop();
      expect(fits(kind, items));
      fill(container, kind, items);
      if (isTyped(kind)) learnNames(container, keysIn(items) as string[]);
      completed.push(container);
    } else items.push(read());
  }
  expect(reader.remaining === 0);
  // Only now can they be frozen, because a cycle may lead from one to a container that was still open.
  constant(constantParts);
  return state;
}
