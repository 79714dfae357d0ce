import { refuse } from "./check.ts";
import { constants } from "./constant.ts";
import { ARRAY, build, bytesOf, isCode, isHole, isObject, itemsOf, kindOf, MAX_DEPTH, TYPED } from "./containers.ts";

/** One save of a state. Restoring writes each value back into the very object that it came from. */
export class StateTape {
  size = 0;
  #root: unknown;
  #saved = new Map<unknown, unknown[] | Uint8Array>();

  record(state: unknown): void {
    const visit = (value: unknown, depth: number): void => {
      if (isCode(value)) refuse(state);
      if (!isObject(value) || constants.has(value)) return;
      const kind = kindOf(value);
      if (kind < 0 || depth >= MAX_DEPTH) refuse(state);
      const items = (kind >= TYPED ? bytesOf(value) : itemsOf(value, kind)).slice();
      this.#saved.set(value, items);
      this.size += items.length / (kind >= TYPED ? 32 : kind < ARRAY ? 2 : 1);
      if (!Array.isArray(items)) return;
      for (let index = 0; index < items.length; index++) {
        if (isHole(items, index)) refuse(state);
        visit(items[index], depth + 1);
      }
    };
    this.#saved.clear();
    this.size = 0;
    this.#root = state;
    visit(state, 0);
  }

  restore(): unknown {
    for (const [value, items] of this.#saved) {
      const kind = kindOf(value);
      if (kind >= TYPED) bytesOf(value as object).set(items as Uint8Array);
      else if (Object.isFrozen(value) && kind <= ARRAY) continue;
      else if (kind === ARRAY) Object.assign(value as unknown[], items).length = items.length;
      else build(kind, items, value as object);
    }
    return this.#root;
  }

  copy(): unknown {
    const copies = new Map<unknown, object>();
    const copy = (value: unknown): unknown => {
      const items = this.#saved.get(value);
      if (!items) return value;
      if (!copies.has(value)) copies.set(value, build(kindOf(value), Array.isArray(items) ? items.map(copy) : items));
      return copies.get(value);
    };
    return copy(this.#root);
  }
}
