import type { Classes } from "./classes.ts";
import { hasFields, isObject } from "./containers.ts";
import { hashState, mix, mixText } from "./hash.ts";
import { type Place, walk } from "./walk.ts";

/** The parts of one constant, each with a number that stands for its path. */
interface Index {
  ids: Map<object, number>;
  parts: Map<number, object>;
}

const indexes = /* @__PURE__ */ new WeakMap<object, Index>();

function indexOf(root: object): Index {
  const known = indexes.get(root);
  if (known) return known;
  const index: Index = { ids: new Map(), parts: new Map() };
  for (const place of walk(root)) {
    if (place.first || !isObject(place.value)) continue;
    let id = place.parent ? stepFrom(index.ids.get(place.parent.value as object) as number, place) >>> 0 : 0;
    while (index.parts.has(id)) id++;
    index.ids.set(place.value, id);
    index.parts.set(id, place.value);
  }
  indexes.set(root, index);
  return index;
}

/** A field goes by its name, so that it keeps its number when a new version adds another before it. */
function stepFrom(id: number, { parent, index = 0 }: Place): number {
  const { kind, items } = parent as Required<Place>;
  return hasFields(kind) ? mixText(~id, items[index - 1] as string) : mix(~id, index);
}

/** Where a constant is, and the hash of what it holds. */
export type Address = [name: string, id: number, hash: number];

/**
 * The constants that every reader of a match has: those that its game names, its content and its options. A state that
 * is decoded refers to the reader's own, so that `===` means the same for a late joiner.
 */
export class NamedConstants {
  readonly #roots = new Map<string, object>();
  readonly #classes: Classes;

  constructor(classes: Classes, ofMatch: object = {}) {
    this.#classes = classes;
    for (const [name, root] of Object.entries({ ...classes.constants, ...ofMatch })) {
      if (isObject(root)) this.#roots.set(name, root);
    }
  }

  addressOf(part: object): Address | undefined {
    for (const [name, root] of this.#roots) {
      const id = indexOf(root).ids.get(part);
      if (id !== undefined) return [name, id, hashState(part, this.#classes)];
    }
    return undefined;
  }

  /** Undefined if this reader has no such constant, or one that holds something else, as after a new version. */
  at([name, id, hash]: Address): object | undefined {
    const root = this.#roots.get(name);
    const part = root && indexOf(root).parts.get(id);
    try {
      return part && hashState(part, this.#classes) === hash ? part : undefined;
    } catch {
      // It holds what no state may, so it is not what was encoded.
      return undefined;
    }
  }
}
