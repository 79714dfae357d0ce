import { INSTANCE, isObject, isTyped, itemsOf, kindOf } from "./containers.ts";
import { savedValues } from "./opaque.ts";

/** Every container inside a constant. */
export const constants = /* @__PURE__ */ new WeakSet<object>();
/** Whether any constant has fields that are not frozen. */
export let hasUnfrozenConstants = false;

/**
 * Marks data that never changes, such as a level or a table of moves, and freezes the plain data in it.
 * A state may refer to it, or to any part of it, any number of times, and a save keeps only the reference.
 */
export function constant<T>(value: T): T {
  const pending: [value: unknown, freezes: boolean][] = [[value, true]];
  for (const [next, mayFreeze] of pending) {
    if (!isObject(next) || constants.has(next)) continue;
    constants.add(next);
    const kind = kindOf(next);
    if (isTyped(kind) || savedValues.has(next)) continue;
    // An instance may be a library's, such as a texture that is kept beside the data, and must go on working.
    const freezes = mayFreeze && kind !== INSTANCE;
    if (freezes) Object.freeze(next);
    else hasUnfrozenConstants = true;
    for (const item of itemsOf(next, kind)) if (isObject(item)) pending.push([item, freezes]);
  }
  return value;
}
