/** Kinds of container. Hashes and encoded states hold these numbers, so they never change. */
export const RECORD = 0;
export const BARE_RECORD = 1;
export const ARRAY = 2;
export const MAP = 3;
export const SET = 4;
/** The first of the typed arrays, which follow in the order of `TYPED_ARRAYS`. */
export const TYPED = 5;
export const UNSUPPORTED = -1;

export const TYPED_ARRAYS = [
  Float32Array,
  Float64Array,
  Int8Array,
  Uint8Array,
  Uint8ClampedArray,
  Int16Array,
  Uint16Array,
  Int32Array,
  Uint32Array,
  BigInt64Array,
  BigUint64Array,
];

/** Far below any engine's stack, and the way that a recursive walk notices a cycle. */
export const MAX_DEPTH = 200;
/** Leaves room for what is wrapped round a state when it is hashed or sent. */
export const MAX_WRAPPED_DEPTH = 208;

/** V8 turns an object that is assigned many more keys into a slow hash table, but not one on which they are defined. */
const MAX_ASSIGNED_KEYS = 12;

export type Fields = Record<string, unknown>;
/** Stands for all of them: they differ only in what an element is. */
export type TypedArray = Uint8Array;

export const isObject = (value: unknown): value is object => typeof value === "object" && value !== null;

export const isCode = (value: unknown): boolean => typeof value === "function" || typeof value === "symbol";

export function kindOf(value: unknown): number {
  if (!isObject(value)) return UNSUPPORTED;
  const prototype = Object.getPrototypeOf(value);
  if (prototype === Object.prototype) return RECORD;
  if (prototype === Array.prototype) return ARRAY;
  if (prototype === Map.prototype) return MAP;
  if (prototype === Set.prototype) return SET;
  if (prototype === null) return BARE_RECORD;
  for (let index = 0; index < TYPED_ARRAYS.length; index++) {
    if (value instanceof TYPED_ARRAYS[index]) return TYPED + index;
  }
  return UNSUPPORTED;
}

/** Whether the items of this kind alternate between a key and its value. */
export const isKeyed = (kind: number): boolean => kind < ARRAY || kind === MAP;

export const bytesOf = (array: object): Uint8Array => {
  const { buffer, byteOffset, byteLength } = array as TypedArray;
  return new Uint8Array(buffer, byteOffset, byteLength);
};

/** The contents of anything but a typed array, in order, as one flat list. */
export function itemsOf(container: object, kind: number): unknown[] {
  // A copy, because V8 boxes an array's numbers for good if hot code indexes both it and arrays of objects.
  if (kind === ARRAY) return (container as unknown[]).slice();
  if (kind === SET) return [...(container as Set<unknown>)];
  const items: unknown[] = [];
  if (kind === MAP) for (const [key, value] of container as Map<unknown, unknown>) items.push(key, value);
  else for (const key in container) items.push(key, (container as Fields)[key]);
  return items;
}

/**
 * The inverse of `itemsOf`; a typed array's items are its bytes.
 * A plain object, Map or Set can be rebuilt in place by passing it as `into`.
 */
export function build(kind: number, items: ArrayLike<unknown>, into?: object): object {
  if (kind >= TYPED) return new TYPED_ARRAYS[kind - TYPED](new Uint8Array(items as Uint8Array).buffer);
  if (kind === ARRAY) return items;
  if (kind > ARRAY) {
    const collection = (into ?? (kind === MAP ? new Map() : new Set())) as Map<unknown, unknown> & Set<unknown>;
    collection.clear();
    for (let index = 0; index < items.length; ) {
      if (kind === MAP) collection.set(items[index++], items[index++]);
      else collection.add(items[index++]);
    }
    return collection;
  }
  const record: Fields = into ?? (kind === RECORD ? {} : Object.create(null));
  // Engines keep an object fast only if keys are deleted from its end, so the keys that are in place stay.
  const keys = Object.keys(record);
  let kept = 0;
  while (kept < keys.length && keys[kept] === items[2 * kept]) kept++;
  while (keys.length > kept) delete record[keys.pop() as string];
  for (let index = 0; index < items.length; index += 2) {
    const key = items[index] as string;
    const value = items[index + 1];
    if (key !== "__proto__" && (into || index < 2 * MAX_ASSIGNED_KEYS)) record[key] = value;
    else Object.defineProperty(record, key, { value, writable: true, enumerable: true, configurable: true });
  }
  return record;
}

export const isHole = (items: unknown[], index: number): boolean => items[index] === undefined && !(index in items);

/** The part of a path that leads from a container to one of its items. */
export function pathStep(kind: number, items: unknown[], index: number): string {
  if (kind === ARRAY) return `[${index}]`;
  if (kind === SET) return `.values()[${index}]`;
  const key = items[index & ~1];
  if (kind !== MAP) return /^[a-z_$][\w$]*$/i.test(key as string) ? `.${key}` : `[${JSON.stringify(key)}]`;
  if (index % 2 === 0) return `.keys()[${index / 2}]`;
  if (isObject(key)) return `.values()[${index >> 1}]`;
  return `.get(${typeof key === "string" ? JSON.stringify(key) : String(key)})`;
}
