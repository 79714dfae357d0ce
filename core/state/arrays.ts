import { ARRAY, fill, KEYED_ARRAY } from "./containers.ts";
import { elementsOf } from "./elements.ts";
import type { Pool, Shape } from "./pool.ts";

/** Numbers are read and written by statements of their own, which keeps them unboxed. */
export function arrayShape(prototype: object | null): Shape {
  return {
    kind: ARRAY,
    prototype,
    keys: [],
    claim: (pool, container) =>
      Object.getPrototypeOf(container) === prototype ? pool.addUnmarked(container) : undefined,
    finish(pool) {
      for (let index = pool.finished; index < pool.count; index++) saveArray(pool, index);
    },
    restore(pool) {
      for (let index = 0; index < pool.count; index++) restoreArray(pool, index);
    },
  };
}

function saveArray(pool: Pool, index: number): void {
  const original = pool.originals[index] as unknown[];
  const twin = pool.twins[index] as unknown[];
  const elements = elementsOf(original, !pool.wasLocked(index));
  if (!elements) {
    pool.forms[index] = "keyed";
    pool.saveItems(index, KEYED_ARRAY);
    return;
  }
  if (pool.forms[index] === "keyed") fill(twin, ARRAY, []);
  const { length } = original;
  if (twin.length > length) twin.length = length;
  pool.owner.size += length;
  if (Array.isArray(elements)) {
    pool.forms[index] = "values";
    saveValues(elements, twin, pool, index);
  } else {
    pool.forms[index] = "numbers";
    for (let at = 0; at < length; at++) twin[at] = elements[at];
  }
}

function saveValues(values: unknown[], twin: unknown[], pool: Pool, site: number): void {
  for (let at = 0; at < values.length; at++) {
    const value = values[at];
    if (typeof value !== "object" || value === null) {
      if (at >= twin.length || !Object.is(twin[at], value)) twin[at] = pool.owner.checked(value);
      continue;
    }
    const guess = pool.guesses[site];
    const end = guess?.shape.claimRun?.(guess, values, at, twin, pool) ?? at;
    if (end > at) at = end - 1;
    else twin[at] = pool.toTwin(value, site);
  }
}

/** Only what has changed is written, since the array may have been frozen when it was saved. */
function restoreArray(pool: Pool, index: number): void {
  pool.requireUnlocked(index);
  const original = pool.originals[index] as unknown[];
  const twin = pool.twins[index] as unknown[];
  const form = pool.forms[index];
  const elements = elementsOf(original, !pool.wasLocked(index));
  if (!elements || form === "keyed") {
    pool.refill(index);
    return;
  }
  if (original.length > twin.length) original.length = twin.length;
  if (form === "numbers" && !Array.isArray(elements)) restoreNumbers(twin as number[], original, elements);
  // A twin of numbers is read through a copy, or that code would box them.
  else restoreValues(form === "numbers" ? twin.slice() : twin, original, elements, pool);
}

/** `elements` are those that the original has now. */
function restoreNumbers(saved: number[], original: unknown[], elements: Float64Array): void {
  const { length } = original;
  for (let at = 0; at < saved.length; at++) {
    if (at >= length || !Object.is(elements[at], saved[at])) original[at] = Math.max(saved[at]);
  }
}

function restoreValues(saved: unknown[], original: unknown[], elements: ArrayLike<unknown>, pool: Pool): void {
  const { length } = original;
  for (let at = 0; at < saved.length; at++) {
    const value = typeof saved[at] === "object" ? pool.toOriginal(saved[at]) : saved[at];
    if (at < length && Object.is(elements[at], value)) continue;
    if (typeof value === "number") original[at] = Math.max(value);
    else original[at] = value;
  }
}
