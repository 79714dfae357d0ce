import { refuse } from "./check.ts";
import { constants } from "./constant.ts";
import {
  ARRAY,
  type Fields,
  isHole,
  itemsOf,
  kindOf,
  MAX_WRAPPED_DEPTH,
  TYPED,
  type TypedArray,
  UNSUPPORTED,
} from "./containers.ts";

// Replays store these hashes: no change here may alter a result.
const SEED_NUMBER = 101;
const SEED_STRING = 102;
const SEED_OTHER = 103;
/** Is a NaN as a float, and as the high half of a double. */
const NAN_WORD = 0x7ff80000;

const float = /* @__PURE__ */ new DataView(/* @__PURE__ */ new ArrayBuffer(8));

/** One-to-one in each argument, so a change to a single word always changes the result. */
function mix(hash: number, word: number): number {
  const spread = Math.imul(hash ^ Math.imul(word, 0x2c1b3c6d), 0x9e3779b1);
  return Math.imul(spread ^ (spread >>> 15), 0x85ebca6b);
}

function mixNumber(hash: number, value: number): number {
  if (Number.isNaN(value)) return mix(mix(hash, NAN_WORD), 0);
  float.setFloat64(0, value);
  return mix(mix(hash, float.getInt32(0)), float.getInt32(4));
}

function mixText(hash: number, text: string): number {
  let result = mix(hash, text.length);
  for (let index = 0; index < text.length; index++) result = mix(result, text.charCodeAt(index));
  return result;
}

/** Word by word, except that engines give NaN different bits. */
function mixTypedArray(hash: number, array: TypedArray): number {
  const { buffer, byteOffset, byteLength } = array;
  const view = new DataView(buffer, byteOffset, byteLength);
  const isFloat32 = array instanceof Float32Array;
  let result = mix(hash, byteLength);
  let at = 0;
  if (array instanceof Float64Array)
    for (; at < byteLength; at += 8) result = mixNumber(result, view.getFloat64(at, true));
  for (; at + 4 <= byteLength; at += 4) {
    result = mix(result, isFloat32 && Number.isNaN(view.getFloat32(at, true)) ? NAN_WORD : view.getInt32(at, true));
  }
  for (; at < byteLength; at++) result = mix(result, view.getUint8(at));
  return result;
}

/** A uint32 that is the same on every engine. Order counts, -0 is not 0, and all NaNs are one. */
export function hashState(state: unknown): number {
  const mixValue = (hash: number, value: unknown, depth: number): number => {
    if (typeof value === "number") return mixNumber(hash ^ SEED_NUMBER, value);
    if (typeof value === "string") return mixText(hash ^ SEED_STRING, value);
    if (value == null || typeof value === "boolean" || typeof value === "bigint") {
      return mixText(hash ^ SEED_OTHER, `${value}`);
    }
    // A container is hashed apart from its parent, so that a constant's hash can be kept.
    const own = constants.get(value) ?? hashContainer(value, depth + 1);
    if (constants.has(value)) constants.set(value, own);
    return mix(hash, own);
  };

  const hashContainer = (container: object, depth: number): number => {
    const kind = kindOf(container);
    if (kind === UNSUPPORTED || depth > MAX_WRAPPED_DEPTH) refuse(state);
    let hash = mix(1, kind);
    if (kind < ARRAY) {
      for (const key in container) hash = mixValue(mixText(hash, key), (container as Fields)[key], depth);
    } else if (kind < TYPED) {
      const items = itemsOf(container, kind);
      for (let index = 0; index < items.length; index++) {
        if (isHole(items, index)) refuse(state);
        hash = mixValue(hash, items[index], depth);
      }
    } else hash = mixTypedArray(hash, container as TypedArray);
    return hash;
  };

  return mixValue(0, state, 0) >>> 0;
}
