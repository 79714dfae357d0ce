import { create, fill, isObject, isTyped, itemsOf, kindOf } from "./containers.ts";
import type { NameSearch } from "./typed-names.ts";
import type { Unmarked } from "./unmarked.ts";

/** One class of container, and for an object with fields, exactly these keys in this order, with code to copy it. */
export interface Shape {
  readonly kind: number;
  readonly prototype: object | null;
  /** Empty for a collection, and for an object with so many keys that it is saved like one. */
  readonly keys: readonly string[];
  /** Makes an empty twin, where a plain `create` would give a slower one. */
  readonly Twin?: new () => object;
  /** Returns the container's twin, and adds it to the pool if it is new there. Undefined if it has another shape. */
  claim(pool: Pool, container: object): object | undefined;
  /**
   * Claims the items of an array in the pool `holder`, starting at `from`, for as long as they have this shape. It puts
   * their twins in the array's, and returns the index at which it stopped.
   */
  claimRun?(pool: Pool, items: unknown[], from: number, twin: unknown[], holder: Pool): number;
  /** Finishes the twins from `pool.finished` on. That claims the containers to which they refer. */
  finish(pool: Pool): void;
  /** Runs at the end of a save, even one that fails. It takes out the marks that `compile` describes. */
  release?(pool: Pool): void;
  /** Writes every twin back into its original. It throws if one has been frozen since, or cannot be changed back. */
  restore(pool: Pool): void;
}

/** What a pool needs of the save that it belongs to. */
export interface Owner {
  /** The pools that are in use, and those of them that have twins to finish. */
  readonly pools: Pool[];
  readonly unfinished: Pool[];
  readonly unmarked: Unmarked;
  readonly nameSearch: NameSearch;
  readonly isSearch: boolean;
  size: number;
  /** Throws `bad_state` for a function or a symbol that the game does not list. */
  checked(primitive: unknown): unknown;
  refuse(): never;
  /** Claims a container that does not have the shape which was guessed at this site of the pool. */
  claim(container: object, pool: Pool, site: number): object;
}

/** A keyed array has holes or named properties. */
export type ArrayForm = "empty" | "numbers" | "values" | "keyed";

const MIN_RENEWED = 64;

/** What can be done to an object for good, from the least to the most. */
const LOCKS = [(container: object) => container, Object.preventExtensions, Object.freeze];

const FROZEN = 2;

const lockOf = (container: object) => (Object.isExtensible(container) ? 0 : Object.isFrozen(container) ? FROZEN : 1);

/** A save's containers of one shape. Each has a twin with its saved contents, which refers to other twins. */
export class Pool {
  readonly owner: Owner;
  readonly shape: Shape;
  /** The first `count` are in use. The twins beyond them wait for a later save. */
  originals: object[] = [];
  readonly twins: object[] = [];
  count = 0;
  finished = 0;
  /** How many originals the last capture left, for as long as this one has met only those, in order. See `compile`. */
  expected = 0;
  /** The originals of the objects to which the twins refer, in the order of the twins and their items. */
  links: object[] = [];
  linkAt = 0;
  /** Whether `claim` has left anything for `finish` to do. */
  hasLinks = false;
  /** For each site, which is a key or a whole collection, the pool to which it last referred. */
  readonly guesses: Pool[] = [];
  /** The pools that were right when this one was guessed and wrong, the latest first. */
  readonly alternatives: Pool[] = [];
  /** Set once a constant has come where this shape was expected. From then on, each container is looked up first. */
  expectsConstants = false;
  /** Of a pool of arrays, what each twin holds. */
  readonly forms: ArrayForm[] = [];
  /** Of a pool of maps, sets or dictionaries, each twin's items, which take long to list again. */
  readonly items: unknown[][] = [];
  /** For each original that was locked when it was saved, an index into LOCKS. */
  readonly #locks: (number | undefined)[] = [];
  /** Whether the last capture met a locked original. A write that is refused takes far longer than asking first. */
  expectsLocks = false;

  constructor(owner: Owner, shape: Shape) {
    this.owner = owner;
    this.shape = shape;
  }

  /** Makes ready for the next capture. */
  reset(): void {
    // Where objects come and go, so do these lists: the collector tracks each new object that is put in an old one.
    if (this.expected === 0 && this.count >= MIN_RENEWED) {
      this.originals = this.originals.slice(0, this.count);
      this.links = this.links.slice();
    }
    // An object that is expected is not asked whether it is locked.
    this.expectsLocks = this.#locks.length > 0;
    this.expected = this.expectsLocks ? 0 : this.count;
    this.count = this.finished = this.linkAt = 0;
    if (this.expectsLocks) this.#locks.length = 0;
  }

  /** Lets go of all that it holds. */
  clear(): void {
    this.expected = 0;
    for (const list of [this.originals, this.twins, this.links, this.forms, this.items]) list.length = 0;
  }

  /** Adds a container, and returns a twin that has its keys. */
  add(container: object): object {
    const index = this.count++;
    if (index === 0) this.owner.pools.push(this);
    if (index === this.finished) this.owner.unfinished.push(this);
    this.originals[index] = container;
    return index < this.twins.length ? this.twins[index] : this.#addTwin(container);
  }

  /** The same for a container that has no mark to show whether it is new. A constant is its own twin. */
  addUnmarked(container: object): object {
    const entry = this.owner.unmarked.entryOf(container);
    if (entry.isConstant) this.expectsConstants = true;
    else if (entry.twin === container) {
      const lock = lockOf(container);
      if (lock > 0) this.#locks[this.count] = lock;
      entry.twin = this.add(container);
    }
    return entry.twin;
  }

  /** What a twin holds in place of this value. */
  toTwin(value: unknown, site: number): unknown {
    if (!isObject(value)) return this.owner.checked(value);
    this.links[this.linkAt++] = value;
    const guess = this.guesses[site];
    return guess?.shape.claim(guess, value) ?? this.owner.claim(value, this, site);
  }

  /**
   * The reverse, to be called in the same order. A whole number that V8 holds as a float would turn the field that it
   * is written to into a boxed one, for good, and slow the game's own step. `Math.max` makes it an integer again.
   */
  toOriginal(value: unknown): unknown {
    if (typeof value === "number") return Math.max(value);
    return isObject(value) ? this.links[this.linkAt++] : value;
  }

  /** The slow way to save a container, which works whatever it holds. It returns the twin's items. */
  saveItems(index: number, kind: number): unknown[] {
    const items = itemsOf(this.originals[index], kind);
    for (let at = 0; at < items.length; at++) items[at] = this.toTwin(items[at], index);
    fill(this.twins[index], kind, items);
    this.owner.size += items.length;
    return items;
  }

  /** The slow way to restore a container, which works whatever keys it has now. */
  refill(index: number): void {
    const kind = kindOf(this.twins[index]);
    fill(this.originals[index], kind, this.#savedItems(index, kind));
  }

  /** Whether an original was closed to new keys when it was saved. */
  wasLocked(index: number): boolean {
    return this.#lockAt(index) > 0;
  }

  wasFrozen(index: number): boolean {
    return this.#lockAt(index) === FROZEN;
  }

  requireUnlocked(index: number): void {
    if (this.#wasLockedSince(index)) throw new TypeError("It was frozen after it was saved.");
  }

  /**
   * Nothing can thaw an object. So this puts a new one in the place of each original that cannot be restored, and enters
   * it in `successors`.
   */
  replaceLocked(successors: Map<unknown, unknown>): void {
    this.linkAt = 0;
    for (let index = 0; index < this.count; index++) {
      const original = this.originals[index];
      const kind = kindOf(this.twins[index]);
      const items = this.#savedItems(index, kind);
      if (isTyped(kind) || (!this.#wasLockedSince(index) && tryFilling(original, kind, items))) continue;
      const successor = create(kind, this.shape.prototype);
      fill(successor, kind, items);
      this.originals[index] = successor;
      successors.set(original, successor);
    }
  }

  /** Locks the successors as their originals were. It comes last, because they may refer to each other. */
  lockAsSaved(): void {
    for (let index = 0; index < this.#locks.length; index++) LOCKS[this.#lockAt(index)](this.originals[index]);
  }

  #lockAt(index: number): number {
    return index < this.#locks.length ? (this.#locks[index] ?? 0) : 0;
  }

  #wasLockedSince(index: number): boolean {
    return !this.wasFrozen(index) && lockOf(this.originals[index]) > this.#lockAt(index);
  }

  #savedItems(index: number, kind: number): unknown[] {
    const items = this.items[index]?.slice() ?? itemsOf(this.twins[index], kind);
    for (let at = 0; at < items.length; at++) items[at] = this.toOriginal(items[at]);
    return items;
  }

  #addTwin(container: object): object {
    const { kind, prototype, keys, Twin } = this.shape;
    const twin = Twin ? new Twin() : create(kind, prototype);
    if (keys.length > 0) fill(twin, kind, itemsOf(container, kind));
    this.twins.push(twin);
    return twin;
  }
}

function tryFilling(container: object, kind: number, items: unknown[]): boolean {
  const own = kindOf(container) === kind && itemsOf(container, kind);
  try {
    const isSame = own && own.length === items.length && own.every((item, at) => Object.is(item, items[at]));
    if (!isSame) fill(container, kind, items);
    return true;
  } catch {
    return false;
  }
}
