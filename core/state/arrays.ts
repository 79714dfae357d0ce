import { ARRAY, fill, isEmpty, itemsOf, KEYED_ARRAY, plainValuesOf } from "./containers.ts";
import { copyNumbers, copyValues, fillLastHole, hasArrayMethods, putNumbers, putValues } from "./elements.ts";
import type { ArrayForm, Pool, Shape } from "./pool.ts";

/** Past this length, listing an array's values is quicker than taking them out, unless they are numbers. */
const SHORT = 16;

export function arrayShape(prototype: object | null): Shape {
  return {
    kind: ARRAY,
    prototype,
    keys: [],
    claim: (pool, container) =>
      Object.getPrototypeOf(container) === prototype ? pool.addUnmarked(container) : undefined,
    finish(pool) {
      for (let index = pool.finished; index < pool.count; index++) pool.forms[index] = saveArray(pool, index);
    },
    restore(pool) {
      for (let index = 0; index < pool.count; index++) if (!replaceElements(pool, index)) restoreChanges(pool, index);
    },
  };
}

function saveArray(pool: Pool, index: number): ArrayForm {
  const original = pool.originals[index] as unknown[];
  const twin = pool.twins[index] as unknown[];
  const { length } = original;
  if (pool.forms[index] === "keyed") fill(twin, ARRAY, []);
  else if (twin.length > length) twin.length = length;
  if (length === 0 && isEmpty(original)) return "empty";

  let values: unknown[] | undefined;
  // Only an ordinary array can be emptied and filled again. A hole, which reads as undefined, would not come back.
  if (!pool.wasLocked(index) && hasArrayMethods(original) && !Array.prototype.includes.call(original, undefined)) {
    const last = original.at(-1);
    if (typeof last === "number" && copyNumbers(original, last, twin as number[])) {
      pool.owner.size += length;
      return "numbers";
    }
    if (length <= SHORT) values = copyValues(original, last);
  }
  values ??= plainValuesOf(original);
  if (values) saveValues(values, twin, pool, index);
  else pool.saveItems(index, KEYED_ARRAY);
  return values ? "values" : "keyed";
}

function saveValues(values: unknown[], twin: unknown[], pool: Pool, site: number): void {
  pool.owner.size += values.length;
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

/** The quick way to restore an ordinary array. After false, the array may hold anything. */
function replaceElements(pool: Pool, index: number): boolean {
  const original = pool.originals[index] as unknown[];
  const form = pool.forms[index];
  if (form === "keyed" || pool.wasLocked(index)) return false;
  if (form === "empty") return original.length === 0 && isEmpty(original) && Object.isExtensible(original);
  if (!hasArrayMethods(original)) return false;
  const { linkAt } = pool;
  const twin = pool.twins[index] as unknown[];
  try {
    return form === "numbers" ? putNumbers(original, twin as number[]) : putValues(original, twin, pool);
  } catch {
    // `restoreChanges` can write over an element, but a hole would make it set the length.
    fillLastHole(original, undefined);
    pool.linkAt = linkAt;
    return false;
  }
}

/** Only what has changed is written, since the array may have been frozen when it was saved. */
function restoreChanges(pool: Pool, index: number): void {
  pool.requireUnlocked(index);
  const original = pool.originals[index] as unknown[];
  // A frozen array cannot have gained a name, though an object in it may have been replaced.
  const elements = pool.wasFrozen(index) ? original : plainValuesOf(original);
  if (!elements || pool.forms[index] === "keyed") {
    pool.refill(index);
    return;
  }
  const saved = itemsOf(pool.twins[index], ARRAY);
  if (original.length > saved.length) original.length = saved.length;
  for (let at = 0; at < saved.length; at++) {
    const value = pool.toOriginal(saved[at]);
    if (at >= elements.length || !Object.is(elements[at], value)) original[at] = value;
  }
}
