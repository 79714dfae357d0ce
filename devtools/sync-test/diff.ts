import { constants } from "../../core/state/constant.ts";
import {
  ARRAY,
  comparedItemsOf,
  INSTANCE,
  isKeyed,
  isObject,
  isTyped,
  KEYED_ARRAY,
  kindOf,
  MAP,
  type TypedArray,
} from "../../core/state/containers.ts";
import { savedValues } from "../../core/state/opaque.ts";
import { type Place, pathOf } from "../../core/state/walk.ts";

/** One place where two states differ. */
export interface StateDifference {
  /**
   * Such as `state.players[1].x`. One that ends in `(keys)` compares the two lists of keys. One that ends in
   * `(first seen at)` compares the paths at which each side first has the object, which differ if only one shares it.
   */
  path: string;
  /** What the first state has there. */
  a: unknown;
  /** What the second state has there. */
  b: unknown;
}

/** A place in the first state, with what the second has there. */
interface Pair extends Place {
  other: unknown;
}

const keysIn = (items: unknown[]) => items.filter((_, index) => index % 2 === 0);

const areAlike = (a: object, b: object) =>
  (Array.isArray(a) && Array.isArray(b)) ||
  (kindOf(a) === kindOf(b) && (kindOf(a) !== INSTANCE || Object.getPrototypeOf(a) === Object.getPrototypeOf(b)));

/**
 * The first `limit` places where two states differ, nearest to the root first. Differences in which objects are shared
 * are listed only if no value differs.
 */
export function diffStates(a: unknown, b: unknown, limit = 20): StateDifference[] {
  const found: StateDifference[] = [];
  const sharing: StateDifference[] = [];
  const queue: Pair[] = [{ value: a, other: b }];
  const [firstsA, firstsB] = [new Map<object, Pair>(), new Map<object, Pair>()];
  const report = (pair: Pair, suffix: string, a: unknown, b: unknown) =>
    found.push({ path: pathOf(pair) + suffix, a, b });

  /** False if both objects have been compared before, which is what ends a cycle. */
  const isNew = (pair: Pair, a: object, b: object): boolean => {
    const [firstA = pair, firstB = pair] = [firstsA.get(a), firstsB.get(b)];
    firstsA.set(a, firstA);
    firstsB.set(b, firstB);
    if (firstA !== firstB && sharing.length < limit && !(constants.has(a) && constants.has(b))) {
      sharing.push({ path: `${pathOf(pair)} (first seen at)`, a: pathOf(firstA), b: pathOf(firstB) });
    }
    return firstA === pair || firstB === pair;
  };

  const compareInOrder = (pair: Pair, kind: number, left: unknown[], right: unknown[]) => {
    const perEntry = kind === MAP ? 2 : 1;
    const count = kind === ARRAY ? ".length" : ".size";
    if (left.length !== right.length) report(pair, count, left.length / perEntry, right.length / perEntry);
    pair.items = left;
    for (let index = 0; index < Math.min(left.length, right.length); index++) {
      if (isObject(left[index]) || !Object.is(left[index], right[index])) {
        queue.push({ value: left[index], other: right[index], parent: pair, index });
      }
    }
  };

  const compareElements = (pair: Pair, left: TypedArray, right: TypedArray) => {
    if (left.length !== right.length) report(pair, ".length", left.length, right.length);
    for (let at = 0; at < Math.min(left.length, right.length) && found.length < limit; at++) {
      if (!Object.is(left[at], right[at])) report(pair, `[${at}]`, left[at], right[at]);
    }
  };

  const compareByKey = (pair: Pair, left: unknown[], right: unknown[]) => {
    const [keysA, keysB] = [left, right].map(keysIn);
    const [inA, inB] = [left, right].map((items) => new Map(keysIn(items).map((key, at) => [key, items[2 * at + 1]])));
    let explained = false;
    pair.items = [];
    for (const key of new Set([...keysA, ...keysB])) {
      const [value, other] = [inA.get(key), inB.get(key)];
      explained ||= inA.has(key) !== inB.has(key) && !Object.is(value, other);
      queue.push({ value, other, parent: pair, index: pair.items.push(key, value) - 1 });
    }
    const sameKeys = keysA.length === keysB.length && keysA.every((key, at) => Object.is(key, keysB[at]));
    if (!sameKeys && !explained) report(pair, " (keys)", keysA, keysB);
  };

  for (const pair of queue) {
    const { value, other } = pair;
    if (found.length >= limit) break;
    if (!isObject(value) || !isObject(other) || !areAlike(value, other)) {
      if (!Object.is(value, other)) report(pair, "", value, other);
    } else if (isNew(pair, value, other)) {
      const sides = [value, other].map((side) => savedValues.get(side)?.bytes ?? side);
      const kind = kindOf(sides[1]) === KEYED_ARRAY ? KEYED_ARRAY : kindOf(sides[0]);
      pair.kind = kind;
      if (isTyped(kind)) compareElements(pair, sides[0] as TypedArray, sides[1] as TypedArray);
      const [left, right] = sides.map((side) => comparedItemsOf(side, kind));
      const byKey = isKeyed(kind) && ![left, right].some((items) => keysIn(items).some(isObject));
      if (byKey) compareByKey(pair, left, right);
      else compareInOrder(pair, kind, left, right);
    }
  }
  return found.length > 0 ? found : sharing;
}
