import { refuse } from "./check.ts";
import { type Classes, NO_CLASSES } from "./classes.ts";
import { BYTES_PER_VALUE } from "./collections.ts";
import { constants, hasUnfrozenConstants } from "./constant.ts";
import { INSTANCE, isCode, isObject } from "./containers.ts";
import { Holder, type OpaqueType, SavedValue } from "./opaque.ts";
import { type Owner, Pool, type Shape } from "./pool.ts";
import { shapeOf } from "./shape.ts";
import { NameSearch } from "./typed-names.ts";
import { Unmarked } from "./unmarked.ts";

const MAX_ALTERNATIVES = 6;

interface SaveOptions {
  /** Those of the live state, which all its saves share. */
  instances?: { holderOf(instance: unknown, type: OpaqueType): Holder };
  /**
   * For a copy that is only looked at. An opaque value is saved only once its stand-in has been read, and until then
   * that shows the live value.
   */
  isLazy?: boolean;
  /** For a save that only finds the opaque values, and so need not copy a typed array's elements. */
  isSearch?: boolean;
  /** For a turn game, which saves so seldom that it can search every typed array for named properties each time. */
  isRare?: boolean;
}

/**
 * One save of a state: a whole copy of it, in objects that the next save writes over. Restoring writes each value back
 * into the very object that it came from, so identity and sharing survive a rollback, and an object that entered the
 * state after the save is never overwritten.
 *
 * Objects are pooled by shape, and take whichever twin is next. So a new object costs no more to save than an old one.
 */
export class StateSave implements Owner {
  readonly classes: Classes;
  /**
   * The copy, with a stand-in for each opaque value. It shares only constants and functions with the state, and must not
   * be changed before a `restore`.
   */
  copy: unknown;
  /** Roughly how many values it holds. */
  size = 0;
  pools: Pool[] = [];
  unfinished: Pool[] = [];
  readonly unmarked = new Unmarked();
  readonly nameSearch: NameSearch;
  readonly isSearch: boolean;
  /** A constant that is not frozen would take a mark, so once there is one, every new object is looked up. */
  expectsConstants = false;
  /** Whether the last `restore` had to put new objects in the place of frozen ones. */
  hasReplaced = false;
  readonly opaques: SavedValue[] = [];
  #opaqueCount = 0;
  #state: unknown;
  readonly #isLazy: boolean;
  readonly #instances: SaveOptions["instances"];
  readonly #poolsByShape = new WeakMap<Shape, Pool>();
  /** It holds nothing, and only refers to the root. */
  readonly #top = new Pool(this, shapeOf([]));

  constructor(classes = NO_CLASSES, options: SaveOptions = {}) {
    this.classes = classes;
    this.nameSearch = new NameSearch(options.isRare ?? false);
    this.isSearch = options.isSearch ?? false;
    this.#isLazy = options.isLazy ?? false;
    this.#instances = options.instances;
  }

  /** The copy as the game's own code is given it. With `snapshot` hooks that is a loaded state, which may be anything. */
  get readable(): unknown {
    return this.classes.root ? this.opaques[0].instance : this.copy;
  }

  capture(state: unknown): this {
    const lastPools = this.pools;
    for (const pool of lastPools) pool.reset();
    this.pools = [];
    this.#state = state;
    this.size = this.#top.linkAt = this.#opaqueCount = 0;
    this.expectsConstants = hasUnfrozenConstants;
    try {
      const { root } = this.classes;
      this.copy = root ? this.#saveOpaque(state, root) : this.#top.toTwin(state, 0);
      for (const pool of this.unfinished) {
        pool.shape.finish(pool);
        pool.finished = pool.count;
      }
    } finally {
      this.unfinished = [];
      for (const pool of this.pools) {
        this.size += pool.count * pool.shape.keys.length;
        pool.shape.release?.(pool);
      }
      this.unmarked.finish();
      this.nameSearch.endCapture();
      while (this.opaques.length > this.#opaqueCount) this.opaques.pop()?.release();
    }
    for (const pool of lastPools) if (pool.count === 0) pool.clear();
    return this;
  }

  /** Puts the saved state back, and returns its root. */
  restore(): unknown {
    if (this.opaques.length > 0) this.#loadOpaques();
    this.hasReplaced = false;
    try {
      this.#restorePools();
    } catch {
      this.#replaceLocked();
    }
    return this.#state;
  }

  /** Frees the instances that the copy's stand-ins have loaded. */
  release(): void {
    for (const saved of this.opaques) saved.release();
  }

  checked(primitive: unknown): unknown {
    return isCode(primitive) && this.classes.nameOf(primitive) === undefined ? this.refuse() : primitive;
  }

  refuse(): never {
    return refuse(this.#state, this.classes);
  }

  claim(container: object, { guesses, alternatives: first }: Pool, site: number): object {
    if (constants.has(container)) {
      if (guesses[site]) guesses[site].expectsConstants = true;
      return container;
    }
    const type = this.classes.opaqueTypeOf(container);
    if (type) return this.unmarked.twinOf(container) ?? this.#saveOpaque(container, type);
    const alternatives = guesses[site]?.alternatives ?? first;
    for (const pool of alternatives) {
      const twin = pool.shape.claim(pool, container);
      if (!twin) continue;
      guesses[site] = pool;
      return twin;
    }
    const shape = shapeOf(container);
    if (shape.kind === INSTANCE && this.classes.nameOf(shape.prototype) === undefined) this.refuse();
    const pool = this.#poolsByShape.get(shape) ?? new Pool(this, shape);
    this.#poolsByShape.set(shape, pool);
    if (alternatives.unshift(pool) > MAX_ALTERNATIVES) alternatives.pop();
    guesses[site] = pool;
    return shape.claim(pool, container) ?? this.refuse();
  }

  #saveOpaque(value: unknown, type: OpaqueType): object {
    const index = this.#opaqueCount++;
    if (this.opaques[index]?.type !== type) {
      this.opaques[index]?.release();
      this.opaques[index] = new SavedValue(type);
    }
    const saved = this.opaques[index];
    saved.capture(
      value,
      this.#instances?.holderOf(value, type) ?? new Holder(type, value),
      !this.#isLazy || saved.wasRead,
    );
    this.size += (saved.bytes?.length ?? 0) / BYTES_PER_VALUE;
    if (isObject(value)) this.unmarked.entryOf(value).twin = saved.standIn;
    return saved.standIn;
  }

  #restorePools(): void {
    for (const pool of this.pools) {
      pool.linkAt = 0;
      pool.shape.restore(pool);
    }
  }

  /** A frozen object that refers to a replaced one must be replaced in its turn, so this goes round until none is. */
  #replaceLocked(): void {
    const successors = new Map<unknown, unknown>();
    do {
      successors.clear();
      for (const pool of this.pools) pool.replaceLocked(successors);
      this.#relink(successors);
    } while (successors.size > 0);
    this.#restorePools();
    for (const pool of this.pools) pool.lockAsSaved();
    this.hasReplaced = true;
  }

  #loadOpaques(): void {
    const successors = new Map<unknown, unknown>();
    for (const saved of this.opaques) {
      const instance = saved.bytes ? saved.holder?.load(saved.bytes) : saved.original;
      if (instance !== saved.original) successors.set(saved.original, instance);
      saved.original = instance;
    }
    this.#relink(successors);
  }

  /** Makes what is restored refer to these objects, in place of those that were saved. */
  #relink(successors: Map<unknown, unknown>): void {
    if (successors.size === 0) return;
    this.#state = successors.has(this.#state) ? successors.get(this.#state) : this.#state;
    for (const { links } of this.pools) {
      for (let at = 0; at < links.length; at++) links[at] = (successors.get(links[at]) as object) ?? links[at];
    }
  }
}
