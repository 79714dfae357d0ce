import { itemsOf, kindOf, TYPED, UNSUPPORTED } from "./containers.ts";

/** Every container inside a constant, with its hash once that is known. */
export const constants = /* @__PURE__ */ new WeakMap<object, number | undefined>();

/**
 * Marks data that never changes, such as a level or a table of moves, and deep-freezes it.
 * A state may refer to it, or to any part of it, any number of times, and a save keeps only the reference.
 */
export function constant<T>(value: T): T {
  const pending: unknown[] = [value];
  while (pending.length > 0) {
    const next = pending.pop() as object;
    const kind = kindOf(next);
    if (kind === UNSUPPORTED || constants.has(next)) continue;
    constants.set(next, undefined);
    if (kind < TYPED) for (const item of itemsOf(Object.freeze(next), kind)) pending.push(item);
  }
  return value;
}
