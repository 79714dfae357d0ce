import {
  ARRAY,
  comparedItemsOf,
  DATE,
  hashedFormOf,
  isCode,
  isIndex,
  isObject,
  isTyped,
  KEYED_ARRAY,
  kindOf,
  MAP,
  SET,
} from "./containers.ts";

/** A place in a state that holds an object, a function or a symbol. */
export interface Place {
  value: unknown;
  /** The container that holds it, and its index among that container's items. The root has neither. */
  parent?: Place;
  index?: number;
  /** Where the same object was met first, if that was not here. */
  first?: Place;
  /** Whoever is given the place sets this to keep the walk out of it. */
  isClosed?: boolean;
  /** Set once the walk has gone into it. */
  items?: unknown[];
  kind?: number;
}

const MAX_PATH_STEPS = 24;

/**
 * Every place of a state, nearest to the root first. It goes into each object once, after yielding it.
 * This is the slow walk, for checks and messages: saves and hashes have their own. Without `names`, it
 * passes over the named properties of arrays and typed arrays.
 */
export function* walk(root: unknown, skips?: (container: object) => unknown, names = true): Generator<Place> {
  const firsts = new Map<unknown, Place>();
  const queue: Place[] = [{ value: root }];
  for (const place of queue) {
    const { value } = place;
    if (isObject(value) && skips?.(value)) continue;
    place.first = firsts.get(value);
    yield place;
    if (place.first || place.isClosed || !isObject(value)) continue;
    firsts.set(value, place);
    const kind = kindOf(value);
    const all = { kind, items: isTyped(kind) && !names ? [] : comparedItemsOf(value, kind) };
    const { items } = Object.assign(place, kind === KEYED_ARRAY ? hashedFormOf(value, names) : all);
    items.forEach((item, index) => {
      if (isObject(item) || isCode(item)) queue.push({ value: item, parent: place, index });
    });
  }
}

/** Such as `state.players[1].x`. The middle of a very long path is left out. */
export function pathOf(place: Place): string {
  const steps: string[] = [];
  for (let at = place; at.parent; at = at.parent) {
    steps.push(pathStep(at.parent.kind as number, at.parent.items as unknown[], at.index as number));
  }
  if (steps.length > MAX_PATH_STEPS) steps.splice(MAX_PATH_STEPS / 2, steps.length - MAX_PATH_STEPS, "…");
  return `state${steps.reverse().join("")}`;
}

function pathStep(kind: number, items: unknown[], index: number): string {
  if (kind === ARRAY) return `[${index}]`;
  if (kind === DATE) return ".getTime()";
  if (kind === SET) return `.values()[${index}]`;
  const key = items[index & ~1];
  if (kind === KEYED_ARRAY && isIndex(key as string)) return `[${key}]`;
  if (kind !== MAP) return /^[a-z_$][\w$]*$/i.test(key as string) ? `.${key}` : `[${JSON.stringify(key)}]`;
  if (index % 2 === 0) return `.keys()[${index / 2}]`;
  if (isObject(key) || isCode(key)) return `.values()[${index >> 1}]`;
  return `.get(${typeof key === "string" ? JSON.stringify(key) : String(key)})`;
}
