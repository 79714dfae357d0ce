import type { Classes } from "./classes.ts";
import { Holder, type OpaqueType, SavedValue, savedValues } from "./opaque.ts";
import { StateSave } from "./save.ts";
import { walk } from "./walk.ts";

/** The live instances of one state's opaque values. It sees that each is disposed of, once. */
export class Instances {
  readonly #classes: Classes;
  #holders = new Map<unknown, Holder>();
  #finder: StateSave | undefined;
  #isClosed = false;

  constructor(classes: Classes) {
    this.#classes = classes;
  }

  holderOf(instance: unknown, type: OpaqueType): Holder {
    const holder =
      this.#holders.get(instance) ?? new Holder(type, savedValues.has(instance as object) ? undefined : instance);
    this.#holders.set(instance, holder);
    return holder;
  }

  /** Takes note of the instances that steps have made, before the state is changed again. */
  find(state: unknown): readonly SavedValue[] {
    if (!this.#classes.disposes || state === undefined || this.#isClosed) return [];
    this.#finder ??= new StateSave(this.#classes, { instances: this, isLazy: true, isSearch: true });
    try {
      this.#finder.capture(state);
    } catch {
      // A step that threw may have left anything in the state. What was found before that still counts.
    }
    return this.#finder.opaques;
  }

  /** Frees every instance but those of these values. `previous` may yet show one that has `left` the state. */
  keepOnly(values: readonly SavedValue[], left = false): void {
    if (values.length + this.#holders.size === 0) return;
    const known = this.#holders;
    this.#holders = new Map(values.map(({ holder }) => [holder?.instance, holder as Holder]));
    for (const holder of known.values()) {
      if (this.#holders.has(holder.instance)) continue;
      if (left && holder.instance !== undefined) holder.lastBytes = holder.type.hooks.save(holder.instance);
      holder.free();
    }
  }

  /** Makes a decoded state the live one in place of `old`, with an instance for each of its stand-ins. */
  open(decoded: unknown, old?: unknown): unknown {
    const { root, hasOpaque } = this.#classes;
    if (!hasOpaque) return decoded;
    this.find(old);
    this.#isClosed = false;
    const state = root ? new SavedValue(root, decoded as Uint8Array).standIn : decoded;
    const save = new StateSave(this.#classes, { instances: this }).capture(state);
    const opened = save.restore();
    this.keepOnly(save.opaques);
    return opened;
  }

  close(state: unknown): void {
    this.find(state);
    this.keepOnly([]);
    this.#isClosed = true;
  }
}

/** Frees the instances that the stand-ins in a copy of a state have loaded. */
export function releaseCopy(copy: unknown, { hasOpaque, root }: Classes): void {
  if (!hasOpaque || root) return;
  for (const place of walk(copy)) {
    const saved = savedValues.get(place.value as object);
    place.isClosed = saved !== undefined;
    saved?.release();
  }
}
