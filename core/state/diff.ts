import { ARRAY, isKeyed, isObject, itemsOf, kindOf, MAP, MAX_WRAPPED_DEPTH, pathStep, TYPED } from "./containers.ts";

export interface StateDifference {
  /** Such as `state.players[1].x`. One that ends in `(keys)` compares the two lists of keys. */
  path: string;
  a: unknown;
  b: unknown;
}

/** The first `limit` places where two states differ, in all the ways that their hashes notice. */
export function diffStates(a: unknown, b: unknown, limit = 20): StateDifference[] {
  const found: StateDifference[] = [];
  const report = (path: string, a: unknown, b: unknown) => {
    if (found.length < limit) found.push({ path, a, b });
  };

  const compare = (a: unknown, b: unknown, path: string, depth: number) => {
    if (Object.is(a, b) || found.length >= limit) return;
    const kind = kindOf(a);
    if (kind < 0 || kind !== kindOf(b) || depth >= MAX_WRAPPED_DEPTH) return report(path, a, b);
    const [left, right] = [a, b].map((side) => itemsOf(side as object, kind >= TYPED ? ARRAY : kind));
    const byKey = isKeyed(kind) && ![left, right].some((items) => keysIn(items).some(isObject));
    if (byKey) return compareByKey(kind, left, right, path, depth);

    const perEntry = kind === MAP ? 2 : 1;
    const count = kind === ARRAY || kind >= TYPED ? "length" : "size";
    if (left.length !== right.length) report(`${path}.${count}`, left.length / perEntry, right.length / perEntry);
    for (let index = 0; index < Math.min(left.length, right.length); index++) {
      if (Object.is(left[index], right[index])) continue;
      compare(left[index], right[index], path + pathStep(kind >= TYPED ? ARRAY : kind, left, index), depth + 1);
    }
  };

  const compareByKey = (kind: number, left: unknown[], right: unknown[], path: string, depth: number): void => {
    const [keysA, keysB] = [left, right].map(keysIn);
    const [inA, inB] = [left, right].map((items) => new Map(keysIn(items).map((key, at) => [key, items[2 * at + 1]])));
    let explained = false;
    for (const key of new Set([...keysA, ...keysB])) {
      const [a, b] = [inA.get(key), inB.get(key)];
      if (Object.is(a, b)) continue;
      explained ||= inA.has(key) !== inB.has(key);
      compare(a, b, path + pathStep(kind, [key], 1), depth + 1);
    }
    const sameKeys = keysA.length === keysB.length && keysA.every((key, at) => Object.is(key, keysB[at]));
    if (!sameKeys && !explained) report(`${path} (keys)`, keysA, keysB);
  };

  compare(a, b, "state", 0);
  return found;
}

const keysIn = (items: unknown[]) => items.filter((_, index) => index % 2 === 0);
