import { RollroomError } from "../errors.ts";
import type { MatchHeader } from "../log/match.ts";
import { isCode, isIndex, isObject, isTyped, itemsOf, KEYED_ARRAY, kindOf } from "../state/containers.ts";
import { walk } from "../state/walk.ts";

/** For each world whose saves leave something out, the error that it would have caused. */
export const passedOver = /* @__PURE__ */ new WeakMap<object, RollroomError>();

/**
 * Runs `save`, which saves or encodes the world's state. 0.1 did not save an array's named properties, so in its matches
 * they may hold what no save accepts, such as a function. Saves then pass over them, as they did in 0.1.
 */
export function passingOverOldNames<T>(world: { header: MatchHeader; state: unknown }, save: () => T): T {
  try {
    return save();
  } catch (error) {
    if (world.header.savesNames || !(error instanceof RollroomError) || error.code !== "bad_state") throw error;
    hideNames(world.state);
    passedOver.set(world, error);
    return save();
  }
}

/** The rules can still read and write a property that is not enumerable, and no save sees it. */
function hideNames(state: unknown): void {
  for (const { value: array, first } of walk(state, undefined, false)) {
    if (first || !isObject(array)) continue;
    const kind = kindOf(array);
    const items = kind === KEYED_ARRAY || isTyped(kind) ? itemsOf(array, kind) : [];
    for (let at = 0; at < items.length; at += 2) {
      const [key, value] = [items[at] as string, items[at + 1]];
      if (!isIndex(key) && (isObject(value) || isCode(value)))
        Reflect.defineProperty(array, key, { enumerable: false });
    }
  }
}
