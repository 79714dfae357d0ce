import { constants } from "./constant.ts";
import {
  ARRAY,
  bytesOf,
  elementsOf,
  fill,
  isTyped,
  itemsOf,
  KEYED_ARRAY,
  MAX_RECORD_KEYS,
  type TypedArray,
  typedArrayOf,
} from "./containers.ts";
import type { Pool, Shape } from "./pool.ts";
import { knowsNames, searchIfCheap } from "./typed-names.ts";

/** A bulk copy moves about this many bytes in the time that one field takes. */
export const BYTES_PER_VALUE = 32;

/** An object with no keys, or one that serves as a dictionary, is saved as a collection. */
export const isRecordSized = (keyCount: number): boolean => keyCount > 0 && keyCount <= MAX_RECORD_KEYS;

/** For any container whose keys are not fixed. Its twins are written over in place, as far as they can be. */
export function collectionShape(kind: number, prototype: object | null, keyCount: number): Shape {
  if (isTyped(kind)) return typedShape(kind, prototype);
  if (kind === ARRAY || kind === KEYED_ARRAY) return arrayShape(prototype);
  if (kind < ARRAY && keyCount === 0) return emptyShape(kind, prototype);
  return {
    kind,
    prototype,
    keys: [],
    claim(pool, container) {
      if (Object.getPrototypeOf(container) !== prototype) return undefined;
      if (kind > ARRAY) return pool.addUnmarked(container);
      const known = pool.owner.unmarked.twinOf(container);
      return known ?? (Object.keys(container).length > MAX_RECORD_KEYS ? pool.addUnmarked(container) : undefined);
    },
    finish(pool) {
      for (let index = pool.finished; index < pool.count; index++) saveItems(pool, index, kind);
    },
    restore(pool) {
      for (let index = 0; index < pool.count; index++) {
        pool.requireUnlocked(index);
        pool.refill(index);
      }
    },
  };
}

function emptyShape(kind: number, prototype: object | null): Shape {
  return {
    kind,
    prototype,
    keys: [],
    claim: (pool, container) =>
      Object.getPrototypeOf(container) === prototype && isEmpty(container) ? pool.addUnmarked(container) : undefined,
    finish(pool) {
      // A page may have written to the copy that it was given.
      for (let index = pool.finished; index < pool.count; index++) {
        if (!isEmpty(pool.twins[index])) fill(pool.twins[index], kind, []);
      }
    },
    restore(pool) {
      for (let index = 0; index < pool.count; index++) {
        pool.requireUnlocked(index);
        if (!isEmpty(pool.originals[index])) pool.refill(index);
      }
    },
  };
}

const isEmpty = (record: object) => Object.keys(record).length === 0;

/** The slow way to save a container, which works whatever it holds. */
function saveItems(pool: Pool, index: number, kind: number): void {
  const items = itemsOf(pool.originals[index], kind);
  for (let at = 0; at < items.length; at++) items[at] = pool.toTwin(items[at], index);
  fill(pool.twins[index], kind, items);
  pool.owner.size += items.length;
}

/** A named property may hide the array's own `set`. */
const copyElements = (from: object, to: object) => Uint8Array.prototype.set.call(to, from as TypedArray);

function typedShape(kind: number, prototype: object | null): Shape {
  return {
    kind,
    prototype,
    keys: [],
    claim(pool, container) {
      if (Object.getPrototypeOf(container) !== prototype) return undefined;
      const array = container as TypedArray;
      const hasRoom = (pool.twins[pool.count] as TypedArray)?.length === array.length;
      if (!hasRoom && !pool.owner.unmarked.twinOf(array) && !constants.has(array)) {
        pool.twins[pool.count] = typedArrayOf(kind, bytesOf(array));
      }
      return pool.addUnmarked(array);
    },
    finish(pool) {
      for (let index = pool.finished; index < pool.count; index++) {
        const original = pool.originals[index] as TypedArray;
        copyElements(original, pool.twins[index]);
        pool.owner.size += Math.ceil(original.byteLength / BYTES_PER_VALUE);
        searchIfCheap(original, pool.count);
        if (knowsNames()) saveItems(pool, index, kind);
      }
    },
    restore(pool) {
      for (let index = 0; index < pool.count; index++) {
        copyElements(pool.twins[index], pool.originals[index]);
        searchIfCheap(pool.originals[index] as TypedArray, pool.count);
        if (knowsNames()) pool.refill(index);
      }
    },
  };
}

/**
 * An array is read through a copy, because V8 boxes an array's numbers for good if hot code indexes both it and arrays
 * of objects. For that reason too, numbers are written by a statement of their own.
 */
function arrayShape(prototype: object | null): Shape {
  return {
    kind: ARRAY,
    prototype,
    keys: [],
    claim: (pool, container) =>
      Object.getPrototypeOf(container) === prototype ? pool.addUnmarked(container) : undefined,
    finish(pool) {
      const { originals, twins, keyedTwins } = pool;
      for (let index = pool.finished; index < pool.count; index++) {
        const twin = twins[index] as unknown[];
        const values = elementsOf(originals[index] as unknown[], pool.owner.isLazy);
        if (values) {
          if (keyedTwins.size > 0 && keyedTwins.delete(twin)) fill(twin, ARRAY, []);
          saveArray(values, twin, pool, index);
        } else {
          keyedTwins.add(twin);
          saveItems(pool, index, KEYED_ARRAY);
        }
      }
    },
    restore(pool) {
      const { originals, twins, keyedTwins } = pool;
      for (let index = 0; index < pool.count; index++) {
        pool.requireUnlocked(index);
        const original = originals[index] as unknown[];
        const twin = twins[index] as unknown[];
        const values = elementsOf(original);
        if (!values || (keyedTwins.size > 0 && keyedTwins.has(twin))) pool.refill(index);
        else restoreArray(twin, original, values, pool);
      }
    },
  };
}

function saveArray(values: unknown[], twin: unknown[], pool: Pool, site: number): void {
  if (twin.length > values.length) twin.length = values.length;
  pool.owner.size += values.length;
  for (let index = 0; index < values.length; index++) {
    const value = values[index];
    if (typeof value === "number") {
      twin[index] = value;
      continue;
    }
    const guess = pool.guesses[site];
    const end = guess?.shape.claimRun?.(guess, values, index, twin, pool) ?? index;
    if (end > index) index = end - 1;
    else twin[index] = pool.toTwin(value, site);
  }
}

/** `values` are those that the original has now. */
function restoreArray(twin: unknown[], original: unknown[], values: unknown[], pool: Pool): void {
  if (original.length > twin.length) original.length = twin.length;
  for (let index = 0; index < twin.length; index++) {
    const value = pool.toOriginal(twin.at(index));
    if (typeof value === "number") {
      if (index >= values.length || !Object.is(values[index], value)) original[index] = value;
    } else if (index >= values.length || values[index] !== value) original[index] = value;
  }
}
