import { namesOn } from "./typed-names.ts";

// Kinds of container. Hashes and encoded states hold these numbers, so they never change.
// The kinds below ARRAY are those whose contents are named fields.
export const INSTANCE = -1;
export const RECORD = 0;
export const BARE_RECORD = 1;
export const ARRAY = 2;
export const MAP = 3;
export const SET = 4;
/** The first of the typed arrays, which follow in the order of `TYPED_ARRAYS`. */
export const TYPED = 5;
export const DATE = 18;
/** An array with holes or named properties. Its items are "length", the length, and then each key with its value. */
export const KEYED_ARRAY = 19;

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

export const isTyped = (kind: number): boolean => kind >= TYPED && kind < TYPED + TYPED_ARRAYS.length;

/** The constructor of each kind. */
const BUILT_IN: unknown[] = /* @__PURE__ */ [Object, undefined, Array, Map, Set].concat(TYPED_ARRAYS as never);

const DATE_SOURCE = /* @__PURE__ */ String(Date);

/** V8 makes an object a slow hash table if many keys are added by assignment. `defineProperty` avoids that. */
const MAX_ASSIGNED_KEYS = 12;
/** An object with more keys than this serves as a dictionary. */
export const MAX_RECORD_KEYS = 128;

export type Fields = Record<string, unknown>;
/** The type used for every typed array, since the code here never looks at an element. */
export type TypedArray = Uint8Array;

export const isObject = (value: unknown): value is object => typeof value === "object" && value !== null;

// biome-ignore lint/suspicious/noPrototypeBuiltins: V8 makes this form free in a for...in, but not Object.hasOwn
export const hasOwnKey = (record: object, key: string): boolean => Object.prototype.hasOwnProperty.call(record, key);

/** Whether a record has no fields, or an array neither elements nor named properties. */
export function isEmpty(container: object): boolean {
  for (const key in container) if (hasOwnKey(container, key)) return false;
  return true;
}

export const isCode = (value: unknown): boolean => typeof value === "function" || typeof value === "symbol";

/** The source of the constructor that this prototype belongs to, or "" if it has none. */
export const sourceOf = (prototype: object): string =>
  // A generator's prototype has a `constructor` that is no function.
  typeof prototype.constructor === "function" && prototype.constructor.prototype === prototype
    ? Function.prototype.toString.call(prototype.constructor)
    : "";

/** The kind whose prototype this is. Constructors are compared as text, because each realm has its own. */
export const builtInKind = (prototype: object): number =>
  sourceOf(prototype) === DATE_SOURCE ? DATE : BUILT_IN.findIndex((type) => type && `${type}` === sourceOf(prototype));

const kinds = /* @__PURE__ */ new WeakMap<object, number>();

/** A copy of an array's elements, or undefined if it has holes or named properties. */
export function plainValuesOf(array: unknown[]): unknown[] | undefined {
  const { length } = array;
  const values = Object.values(array);
  if (values.length !== length) return undefined;
  // There could be as many holes as names. A hole reads as undefined, and names are listed last.
  const mayHaveHoles = Array.prototype.includes.call(array, undefined);
  return !mayHaveHoles || Object.keys(array)[length - 1] === `${length - 1}` ? values : undefined;
}

export function kindOf(container: object): number {
  const kind = kindByPrototype(container);
  return kind === ARRAY && !plainValuesOf(container as unknown[]) ? KEYED_ARRAY : kind;
}

function kindByPrototype(container: object): number {
  const prototype = Object.getPrototypeOf(container);
  if (prototype === Object.prototype) return RECORD;
  if (prototype === Array.prototype) return ARRAY;
  if (prototype === null) return BARE_RECORD;
  let kind = kinds.get(prototype);
  if (kind === undefined) {
    // A subclass of a typed array, such as Node's Buffer, counts as that typed array.
    const typed = TYPED_ARRAYS.findIndex((type) => container instanceof type);
    kind = typed < 0 ? builtInKind(prototype) : TYPED + typed;
    kinds.set(prototype, kind);
  }
  return kind;
}

/** Whether the items of this kind alternate between a property's name and its value. */
export const hasFields = (kind: number): boolean => kind < ARRAY || kind === KEYED_ARRAY || isTyped(kind);

/** Whether they alternate between a key of any sort and its value. */
export const isKeyed = (kind: number): boolean => hasFields(kind) || kind === MAP;

export const bytesOf = (array: object): Uint8Array => {
  const { buffer, byteOffset, byteLength } = array as TypedArray;
  return new Uint8Array(buffer, byteOffset, byteLength);
};

/** A typed array of this kind, with a copy of these bytes. */
export const typedArrayOf = (kind: number, bytes: Uint8Array): TypedArray =>
  new TYPED_ARRAYS[kind - TYPED](new Uint8Array(bytes).buffer) as TypedArray;

/** A container's contents, in order, as one flat list. Those of a typed array are only its named properties. */
export function itemsOf(container: object, kind: number): unknown[] {
  // A copy, because V8 boxes an array's numbers for good if hot code indexes both it and arrays of objects.
  if (kind === ARRAY) return (container as unknown[]).slice();
  if (kind === SET) return [...(container as Set<unknown>)];
  if (kind === DATE) return [(container as Date).getTime()];
  const items: unknown[] = kind === KEYED_ARRAY ? ["length", (container as unknown[]).length] : [];
  if (kind === MAP) for (const [key, value] of container as Map<unknown, unknown>) items.push(key, value);
  else {
    const fields = fieldsOf(container, kind);
    // Inside a `for...in`, V8 knows where each value is. Otherwise it may search all the keys for each.
    for (const key in fields) if (hasOwnKey(fields, key)) items.push(key, fields[key]);
  }
  return items;
}

/** The container itself, or a record of a typed array's named properties. */
const fieldsOf = (container: object, kind: number): Fields =>
  isTyped(kind)
    ? Object.fromEntries(namesOn(container as TypedArray).map((name) => [name, (container as Fields)[name]]))
    : (container as Fields);

/**
 * The contents that hashes and diffs compare. Compilers disagree on the order in which a class's fields are made, and
 * on whether one with no value is made at all. So an instance's fields are sorted, and `undefined` ones are left out.
 */
export function comparedItemsOf(container: object, kind: number): unknown[] {
  if (kind !== INSTANCE) return itemsOf(container, kind);
  return Object.keys(container)
    .sort()
    .flatMap((key) => ((container as Fields)[key] === undefined ? [] : [key, (container as Fields)[key]]));
}

/** What is hashed of any container but a typed array. Without `names`, an array's named properties are left out. */
export function hashedFormOf(container: object, names: boolean): { kind: number; items: unknown[] } {
  const kind = kindOf(container);
  if (kind !== KEYED_ARRAY || names) return { kind, items: comparedItemsOf(container, kind) };
  const { length } = container as unknown[];
  const elements = Object.entries(container).filter(([key]) => isIndex(key));
  if (elements.length === length) return { kind: ARRAY, items: elements.map(([, value]) => value) };
  return { kind, items: ["length", length, ...elements.flat()] };
}

export const isIndex = (key: string): boolean => `${Number(key) >>> 0}` === key && key !== `${2 ** 32 - 1}`;

/** An empty container of any kind but a typed array. No class's constructor is run. */
export function create(kind: number, prototype: object | null): object {
  if (kind === INSTANCE || kind === BARE_RECORD) return Object.create(prototype);
  if (kind === DATE) return new Date(0);
  return kind === RECORD ? {} : kind === MAP ? new Map() : kind === SET ? new Set() : [];
}

/** The inverse of `itemsOf`: gives a container these contents in place of its own. */
export function fill(container: object, kind: number, items: unknown[]): void {
  if (kind === ARRAY) {
    const array = container as unknown[];
    array.length = 0;
    for (const name of Object.keys(array)) Reflect.deleteProperty(array, name);
    for (const item of items) array.push(item);
  } else if (kind === KEYED_ARRAY) {
    fillKeyedArray(container as unknown[], items);
  } else if (kind === DATE) {
    (container as Date).setTime(items[0] as number);
  } else if (kind === MAP) fillMap(container as Map<unknown, unknown>, items);
  else if (kind === SET) fillSet(container as Set<unknown>, items);
  else fillFields(container as Fields, items, fieldsOf(container, kind));
}

/** Clearing makes a new table, so it is done only if the old keys are not a prefix of the new ones. */
function fillMap(map: Map<unknown, unknown>, items: unknown[]): void {
  let kept = 0;
  for (const key of map.keys())
    if (kept < items.length && key === items[kept]) kept += 2;
    else break;
  if (kept < 2 * map.size) map.clear();
  for (let at = 0; at < items.length; at += 2) map.set(items[at], items[at + 1]);
}

function fillSet(set: Set<unknown>, items: unknown[]): void {
  let kept = 0;
  for (const item of set)
    if (kept < items.length && item === items[kept]) kept++;
    else break;
  if (kept < set.size) set.clear();
  for (let at = set.size; at < items.length; at++) set.add(items[at]);
}

function fillKeyedArray(array: unknown[], items: unknown[]): void {
  const length = items[1] as number;
  // Setting a greater length would reserve memory for all of it.
  if (array.length < length) {
    array[length - 1] = undefined;
    delete array[length - 1];
  } else if (array.length > length) array.length = length;
  fillFields(array as unknown as Fields, items.slice(2));
}

/** `fields` are those that the record has now. */
function fillFields(record: Fields, items: unknown[], fields = record): void {
  const isTable = items.length > 2 * MAX_RECORD_KEYS || Array.isArray(record);
  const unwanted: string[] = [];
  let kept = 0;
  for (const key in fields) {
    if (!hasOwnKey(fields, key)) break;
    // Engines keep a small record fast only if keys are deleted from its end.
    if (key !== items[kept] || (!isTable && unwanted.length > 0)) unwanted.push(key);
    else {
      if (!Object.is(fields[key], items[kept + 1])) record[key] = items[kept + 1];
      kept += 2;
    }
  }
  for (const key of unwanted.reverse()) delete record[key];
  for (let at = kept; at < items.length; at += 2) {
    const [key, value] = [items[at] as string, items[at + 1]];
    // Assigning to an inherited key, such as `__proto__`, could run a setter.
    if ((isTable || at < 2 * MAX_ASSIGNED_KEYS) && !(key in record)) record[key] = value;
    else Object.defineProperty(record, key, { value, writable: true, enumerable: true, configurable: true });
  }
}
