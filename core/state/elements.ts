// How saves and restores handle an array's elements, and find on the way whether it has named properties.
//
// Listing an array's keys or values takes as long as copying dozens of elements, but `for...in` over an empty array costs
// next to nothing. So the elements are taken out for that moment. Numbers have functions of their own, because V8 boxes
// them for good if hot code meets both their arrays and arrays of objects. For `Math.max`, see `Pool.toOriginal`.
//
// The `push()` of nothing is for a read-only proxy. It throws at once, where `pop` would delete an element first.
import { isEmpty } from "./containers.ts";
import type { Pool } from "./pool.ts";

/** False for an array from another realm, or one with a name that hides a method. */
export const hasArrayMethods = (array: unknown[]): boolean =>
  array.pop === Array.prototype.pop && array.push === Array.prototype.push && array.at === Array.prototype.at;

/**
 * Copies an array that has no holes, and ends with `last`, to its twin. False if it has a name, or an element that is not
 * a number.
 */
export function copyNumbers(array: unknown[], last: number, twin: number[]): boolean {
  const { length } = array;
  while (twin.length < length) twin.push(0);
  // If a page has frozen the twin, this throws while the array is still whole.
  twin[length - 1] = last;
  let left = length;
  try {
    array.push();
    while (left > 0) {
      const value = array.pop();
      if (typeof value !== "number") {
        array.push(value);
        break;
      }
      twin[--left] = value;
    }
  } catch {
    if (left === length) fillLastHole(array, last);
  }
  const isPlain = left === 0 && isEmpty(array);
  for (; left < length; left++) array.push(Math.max(twin[left]));
  return isPlain;
}

/** The elements of an array that has no holes, and ends with `last`. Undefined if it has a name. */
export function copyValues(array: unknown[], last: unknown): unknown[] | undefined {
  const { length } = array;
  const values = new Array(length);
  let left = length;
  try {
    array.push();
    for (; left > 0; left--) values[left - 1] = array.pop();
  } catch {
    if (left === length) fillLastHole(array, last);
  }
  const isPlain = left === 0 && isEmpty(array);
  for (; left < length; left++) array.push(values[left]);
  return isPlain ? values : undefined;
}

/** `pop` throws if `defineProperty` has fixed an element or the length. In the second case it has left a hole. */
export function fillLastHole(array: unknown[], value: unknown): void {
  const last = array.length - 1;
  if (last >= 0 && !Object.hasOwn(array, last)) array[last] = value;
}

/** Empties an array, and gives it its twin's numbers. False if it has a name. If it is locked, this throws part-way. */
export function putNumbers(array: unknown[], twin: number[]): boolean {
  if (array.length > twin.length) array.length = twin.length;
  array.push();
  for (let left = array.length; left > 0; left--) array.pop();
  if (!isEmpty(array)) return false;
  for (let at = 0; at < twin.length; at++) array.push(Math.max(twin[at]));
  return true;
}

/** As `putNumbers`, for elements of any sort. Code that met every kind of array would lose its quick `pop`. */
export function putValues(array: unknown[], twin: unknown[], pool: Pool): boolean {
  if (array.length > twin.length) array.length = twin.length;
  array.push();
  for (let left = array.length; left > 0; left--) array.pop();
  if (!isEmpty(array)) return false;
  for (let at = 0; at < twin.length; at++) array.push(pool.toOriginal(twin[at]));
  return true;
}
