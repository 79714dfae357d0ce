import { RollroomError } from "../errors.ts";
import { refuse } from "./check.ts";
import { type Classes, NO_CLASSES } from "./classes.ts";
import { constant, constants } from "./constant.ts";
import { ARRAY, hashedFormOf, INSTANCE, isCode, isObject, isTyped, kindOf, TYPED } from "./containers.ts";
import { bytesOfOpaque, type OpaqueType } from "./opaque.ts";
import { pathOf, walk } from "./walk.ts";

// The steps that a hash is made of. Replays store hashes, so no change here may alter a result.
const SEED_NUMBER = 101;
const SEED_STRING = 102;
const SEED_OTHER = 103;
const SEED_FUNCTION = 104;
export const SEED_REFERENCE = 105;
export const SEED_OPAQUE = 106;
/** Every NaN is hashed as this word, which is a NaN both as a float and as the high half of a double. */
const NAN_WORD = 0x7ff80000;
const FLOAT32 = TYPED;
const FLOAT64 = TYPED + 1;

const float = /* @__PURE__ */ new DataView(/* @__PURE__ */ new ArrayBuffer(8));

/** One-to-one in each argument, so a change to a single word always changes the result. */
export function mix(hash: number, word: number): number {
  const spread = Math.imul(hash ^ Math.imul(word, 0x2c1b3c6d), 0x9e3779b1);
  return Math.imul(spread ^ (spread >>> 15), 0x85ebca6b);
}

function mixBits(hash: number, value: number): number {
  if (Number.isNaN(value)) return mix(mix(hash, NAN_WORD), 0);
  float.setFloat64(0, value);
  return mix(mix(hash, float.getInt32(0)), float.getInt32(4));
}

export function mixText(hash: number, text: string): number {
  let result = mix(hash, text.length);
  for (let index = 0; index < text.length; index++) result = mix(result, text.charCodeAt(index));
  return result;
}

function mixTypedArray(hash: number, { buffer, byteOffset, byteLength }: ArrayBufferView, kind: number): number {
  return mixBytes(mix(hash, byteLength), new DataView(buffer, byteOffset, byteLength), kind);
}

/** Hashes a typed array's bytes four at a time. A NaN is replaced, because engines give it different bits. */
export function mixBytes(hash: number, view: DataView, kind: number): number {
  const { byteLength } = view;
  let result = hash;
  let at = 0;
  if (kind === FLOAT64) {
    for (; at < byteLength; at += 8) result = mixBits(result, view.getFloat64(at, true));
  }
  for (; at + 4 <= byteLength; at += 4) {
    const isNaN32 = kind === FLOAT32 && Number.isNaN(view.getFloat32(at, true));
    result = mix(result, isNaN32 ? NAN_WORD : view.getInt32(at, true));
  }
  for (; at < byteLength; at++) result = mix(result, view.getUint8(at));
  return result;
}

export const mixNumber = (hash: number, value: number): number => mixBits(hash ^ SEED_NUMBER, value);

export function mixNumbers(hash: number, values: number[], from: number, to: number): number {
  let result = hash;
  for (let at = from; at < to; at++) result = mixNumber(result, values[at]);
  return result;
}

/** What a container's hash starts from. It ignores the parent, so that the hash of a constant can be cached. */
export const seedOf = (kind: number, className: string | undefined): number =>
  className === undefined ? mix(1, kind) : mixText(mix(1, kind), className);

const hashOpaque = ({ name }: OpaqueType, bytes: Uint8Array): number =>
  mixTypedArray(seedOf(SEED_OPAQUE, name), bytes, SEED_OPAQUE);

/** The hash of one container. `hashState` accepts a digest in place of a container that is hashed already. */
export class Digest {
  hash: number;
  /** True while the container is being hashed, and afterwards if a cycle can be reached from it. */
  cyclic = false;

  constructor(hash: number) {
    this.hash = hash;
  }
}

/** The digests of constants. Class names are hashed, so each list of classes has its own cache. */
const constantDigests = /* @__PURE__ */ new WeakMap<Classes, WeakMap<object, Digest>>();

/**
 * A uint32 that is the same on every engine. The order of keys counts, except in an instance. -0 differs from 0, and
 * all NaNs are equal. It sees neither sharing nor an array's named properties, so a game's state is hashed from its save.
 */
export function hashState(value: unknown, classes = NO_CLASSES): number {
  return mixValue(0, value, classes, value) >>> 0;
}

/** Mixes any value into a hash. If the value is refused, the error's path starts from `root`. */
export function mixValue(hash: number, value: unknown, classes: Classes, root: unknown): number {
  if (typeof value === "number") return mixNumber(hash, value);
  if (isObject(value)) return mix(hash, digestOf(value, classes, root).hash);
  if (isCode(value)) return mixText(hash ^ SEED_FUNCTION, classes.nameOf(value) ?? refuse(root, classes));
  return typeof value === "string" ? mixText(hash ^ SEED_STRING, value) : mixText(hash ^ SEED_OTHER, `${value}`);
}

/**
 * A child from which a cycle can be reached is hashed as a fixed marker, without its contents. That makes a container's
 * hash independent of where the walk began, so the hash of a constant can be cached.
 */
function digestOf(top: object, classes: Classes, root: unknown): Digest {
  const kept = constantDigests.get(classes) ?? new WeakMap<object, Digest>();
  const known = kept.get(top);
  if (known) return known;
  constantDigests.set(classes, kept);
  const met = new Map<object, Digest>();
  const stack: { container: object; kind: number; items: unknown[]; at: number; digest: Digest; cyclic: boolean }[] =
    [];

  const find = (container: object) =>
    container instanceof Digest ? container : (kept.get(container) ?? met.get(container));
  const open = (container: object) => {
    const type = classes.opaqueTypeOf(container);
    if (type) return void met.set(container, new Digest(hashOpaque(type, bytesOfOpaque(type, container))));
    const isBytes = ArrayBuffer.isView(container) && isTyped(kindOf(container));
    const { kind, items } = isBytes ? { kind: kindOf(container), items: [] } : hashedFormOf(container, false);
    const name =
      kind === INSTANCE ? (classes.nameOf(Object.getPrototypeOf(container)) ?? refuse(root, classes)) : undefined;
    const digest = new Digest(seedOf(kind, name));
    digest.cyclic = true;
    if (isBytes) digest.hash = mixTypedArray(digest.hash, container, kind);
    met.set(container, digest);
    stack.push({ container, kind, items, at: 0, digest, cyclic: false });
  };

  if (!find(top)) open(top);
  while (stack.length > 0) {
    const frame = stack[stack.length - 1];
    const { container, kind, items, at, digest } = frame;
    const item = items[at];
    if (at === items.length) {
      stack.pop();
      digest.cyclic = frame.cyclic;
      if (constants.has(container)) kept.set(container, digest);
      continue;
    }
    if (kind < ARRAY && at % 2 === 0) digest.hash = mixText(digest.hash, item as string);
    else if (!isObject(item)) digest.hash = mixValue(digest.hash, item, classes, root);
    else {
      const part = find(item);
      if (!part) {
        // The same item is looked at again once it has been hashed.
        open(item);
        continue;
      }
      frame.cyclic ||= part.cyclic;
      digest.hash = mix(digest.hash, part.cyclic ? SEED_REFERENCE : part.hash);
    }
    frame.at++;
  }
  return find(top) as Digest;
}

/** What `hashState` gives for a `Uint8Array` of this length, from its pieces, so that it need never be whole in memory. */
export function hashPieces(length: number, pieces: Iterable<Uint8Array>): number {
  let hash = mix(seedOf(kindOf(new Uint8Array()), undefined), length);
  let word = 0;
  let filled = 0;
  for (const piece of pieces) {
    for (let index = 0; index < piece.length; index++) {
      word |= piece[index] << (8 * filled);
      if (++filled < 4) continue;
      hash = mix(hash, word);
      word = filled = 0;
    }
  }
  for (let index = 0; index < filled; index++) hash = mix(hash, (word >>> (8 * index)) & 255);
  return mix(0, hash) >>> 0;
}

/** Makes a game's content a constant, and returns its hash. */
export function sealContent(content: unknown, classes: Classes): number {
  let hash = 0;
  try {
    for (const place of walk(content)) {
      if (Object.prototype.toString.call(place.value) !== "[object Module]") continue;
      const problem = "is a module, which each bundler builds its own way. Give one of its exports, such as default.";
      throw new RollroomError("bad_state", `${pathOf(place)} ${problem}`);
    }
    // Each part is hashed in turn, since a constant's own hash does not see into a cycle.
    for (const { value } of walk(constant(content), undefined, false)) hash = mixValue(hash, value, classes, content);
  } catch (cause) {
    if (!(cause instanceof RollroomError)) throw cause;
    throw new RollroomError(cause.code, cause.message.replace(/^state/, "content"));
  }
  return hash >>> 0;
}
