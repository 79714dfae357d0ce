// How saves and restores handle an array's elements, and find on the way whether it has named properties.
//
// Listing an array's keys or values takes as long as copying dozens of elements, but `for...in` over an empty array costs
// next to nothing. So the elements are taken out for that moment. Numbers have functions of their own, because V8 boxes
// them for good if hot code meets both their arrays and arrays of objects. For `Math.max`, see `Pool.toOriginal`.
import type { Pool } from "./pool.ts";

/** False for an array from another realm, or one with a name that hides a method. */
export const hasArrayMethods = (array: unknown[]): boolean =>
  array.pop === Array.prototype.pop && array.push === Array.prototype.push && array.at === Array.prototype.at;

export function hasKeys(array: unknown[]): boolean {
  for (const key in array) if (Object.hasOwn(array, key)) return true;
  return false;
}

/** Copies an array that has no holes to its twin. False if it has a name, or an element that is not a number. */
export function copyNumbers(array: unknown[], last: number, twin: number[]): boolean {
  const { length } = array;
  while (twin.length < length) twin.push(0);
  let left = length;
  try {
    // Behind a read-only proxy, `pop` would delete the element before it threw. This throws first.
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
    undoFailedPop(array, length, last);
  }
  const isPlain = left === 0 && !hasKeys(array);
  for (; left < length; left++) array.push(Math.max(twin[left]));
  return isPlain;
}

/** The same for elements of any sort, which it returns. */
export function copyValues(array: unknown[], last: unknown): unknown[] | undefined {
  const { length } = array;
  const values = new Array(length);
  let left = length;
  try {
    array.push();
    for (; left > 0; left--) values[left - 1] = array.pop();
  } catch {
    undoFailedPop(array, length, last);
  }
  const isPlain = left === 0 && !hasKeys(array);
  for (; left < length; left++) array.push(values[left]);
  return isPlain ? values : undefined;
}

/** `defineProperty` can fix an element or the length. With the length fixed, `pop` deletes an element and then throws. */
export function undoFailedPop(array: unknown[], length: number, last: unknown): void {
  if (length > 0 && array.length === length && !Object.hasOwn(array, length - 1)) array[length - 1] = last;
}

/** Gives an array its twin's elements. It returns false if the array has a name, and throws if it is locked. */
export function putNumbers(array: unknown[], twin: number[]): boolean {
  if (array.length > twin.length) array.length = twin.length;
  array.push();
  while (array.length > 0) array.pop();
  if (hasKeys(array)) return false;
  for (let at = 0; at < twin.length; at++) array.push(Math.max(twin[at]));
  return true;
}

/** The same for elements of any sort. */
export function putValues(array: unknown[], twin: unknown[], pool: Pool): boolean {
  if (array.length > twin.length) array.length = twin.length;
  array.push();
  while (array.length > 0) array.pop();
  if (hasKeys(array)) return false;
  for (let at = 0; at < twin.length; at++) array.push(pool.toOriginal(twin[at]));
  return true;
}
