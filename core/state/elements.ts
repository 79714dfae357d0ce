// How a save reads an array, and finds that it has no holes or named properties.
//
// Listing an array's keys or values takes as long as copying dozens of elements, but `for...in` over an empty array costs
// next to nothing. So the elements are taken out for that moment, and put back. They are never read by index, because V8
// boxes an array's numbers for good if hot code indexes both it and arrays of objects.
import { plainValuesOf } from "./containers.ts";

/** Past this length, listing the values is quicker than taking them out, unless they are floats. */
const SHORT = 16;

let numbers = /* @__PURE__ */ new Float64Array(SHORT);

/**
 * The elements, or undefined if the array has holes or named properties. If all are numbers they may come at the start
 * of a `Float64Array`, which is good until the next call.
 */
export function elementsOf(array: unknown[], isExtensible: boolean): unknown[] | Float64Array | undefined {
  const { length } = array;
  if (length === 0) return hasKeys(array) ? undefined : numbers;
  const hasOwnMethods = array.pop !== Array.prototype.pop || array.push !== Array.prototype.push;
  // A hole reads as undefined, and would be filled when it was put back.
  if (!isExtensible || hasOwnMethods || Array.prototype.includes.call(array, undefined)) return plainValuesOf(array);
  if (numbers.length < length) numbers = new Float64Array(length);
  let last: unknown;
  try {
    // Behind a read-only proxy, `pop` could delete the element before it threw. This throws first.
    array.push();
    last = array.pop();
  } catch {
    // An element that `defineProperty` made cannot be taken out.
    return plainValuesOf(array);
  }
  if (typeof last === "number" && (length <= SHORT || !Number.isInteger(last))) return takeNumbers(array, last);
  if (length <= SHORT) return takeValues(array, last);
  array.push(last);
  const values = plainValuesOf(array);
  return values && (asNumbers(values) ?? values);
}

function hasKeys(array: unknown[]): boolean {
  for (const key in array) if (Object.hasOwn(array, key)) return true;
  return false;
}

/** `last` has been taken out already. */
function takeValues(array: unknown[], last: unknown): unknown[] | undefined {
  const length = array.length + 1;
  const values = new Array(length);
  let left = length - 1;
  values[left] = last;
  try {
    for (; left > 0; left--) values[left - 1] = array.pop();
  } catch {
    // The rest stay in, as in `elementsOf`.
  }
  const hasNames = left === 0 && hasKeys(array);
  for (let index = left; index < length; index++) array.push(values[index]);
  if (left > 0) return plainValuesOf(array);
  return hasNames ? undefined : values;
}

/** The same, in code of its own so that the numbers stay unboxed. For `Math.max`, see `Pool.toOriginal`. */
function takeNumbers(array: unknown[], last: number): unknown[] | Float64Array | undefined {
  const length = array.length + 1;
  const taken = numbers;
  let left = length - 1;
  taken[left] = last;
  try {
    while (left > 0) {
      const value = array.pop();
      if (typeof value !== "number") {
        array.push(value);
        break;
      }
      taken[--left] = value;
    }
  } catch {
    // The rest stay in.
  }
  const hasNames = left === 0 && hasKeys(array);
  for (let index = left; index < length; index++) array.push(Math.max(taken[index]));
  if (left > 0) return plainValuesOf(array);
  return hasNames ? undefined : taken;
}

function asNumbers(values: unknown[]): Float64Array | undefined {
  const into = numbers;
  for (let index = 0; index < values.length; index++) {
    const value = values[index];
    if (typeof value !== "number") return undefined;
    into[index] = value;
  }
  return into;
}
