import { arrayShape } from "./arrays.ts";
import { constants } from "./constant.ts";
import {
  ARRAY,
  bytesOf,
  fill,
  isEmpty,
  isTyped,
  KEYED_ARRAY,
  MAX_RECORD_KEYS,
  type TypedArray,
  typedArrayOf,
} from "./containers.ts";
import type { Shape } from "./pool.ts";
import { knowsNames } from "./typed-names.ts";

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
      for (let index = pool.finished; index < pool.count; index++) pool.items[index] = pool.saveItems(index, kind);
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
        if (!pool.owner.isSearch) copyElements(original, pool.twins[index]);
        pool.owner.size += Math.ceil(original.byteLength / BYTES_PER_VALUE);
        pool.owner.nameSearch.visit(original, pool.count);
        if (knowsNames()) pool.saveItems(index, kind);
      }
    },
    restore(pool) {
      for (let index = 0; index < pool.count; index++) {
        copyElements(pool.twins[index], pool.originals[index]);
        pool.owner.nameSearch.visit(pool.originals[index] as TypedArray, pool.count);
        if (knowsNames()) pool.refill(index);
      }
    },
  };
}
