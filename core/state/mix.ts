import { TYPED, TYPED_ARRAYS, type TypedArray } from "./containers.ts";

// The steps that a hash is made of. Replays store hashes, so no change here may alter a result.
const SEED_NUMBER = 101;
const SEED_STRING = 102;
const SEED_OTHER = 103;
export const SEED_FUNCTION = 104;
export const SEED_REFERENCE = 105;
/** Is a NaN as a float, and as the high half of a double. */
const NAN_WORD = 0x7ff80000;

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

/** Word by word, except that engines give NaN different bits. */
export function mixTypedArray(hash: number, array: TypedArray, kind: number): number {
  const { buffer, byteOffset, byteLength } = array;
  const view = new DataView(buffer, byteOffset, byteLength);
  const isFloat32 = TYPED_ARRAYS[kind - TYPED] === Float32Array;
  let result = mix(hash, byteLength);
  let at = 0;
  if (TYPED_ARRAYS[kind - TYPED] === Float64Array) {
    for (; at < byteLength; at += 8) result = mixBits(result, view.getFloat64(at, true));
  }
  for (; at + 4 <= byteLength; at += 4) {
    result = mix(result, isFloat32 && Number.isNaN(view.getFloat32(at, true)) ? NAN_WORD : view.getInt32(at, true));
  }
  for (; at < byteLength; at++) result = mix(result, view.getUint8(at));
  return result;
}

export const mixNumber = (hash: number, value: number): number => mixBits(hash ^ SEED_NUMBER, value);

export function mixPrimitive(hash: number, value: unknown): number {
  if (typeof value === "number") return mixNumber(hash, value);
  return typeof value === "string" ? mixText(hash ^ SEED_STRING, value) : mixText(hash ^ SEED_OTHER, `${value}`);
}

/** What a container's hash starts from. Each is hashed apart from its parent, so that a constant's hash can be kept. */
export function seedOf(kind: number, className: string | undefined): number {
  return className === undefined ? mix(1, kind) : mixText(mix(1, kind), className);
}
