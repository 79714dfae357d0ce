import { BYTES_PER_VALUE } from "./collections.ts";
import { ARRAY, type Fields, hashedFormOf, INSTANCE, isObject, isTyped, type TypedArray } from "./containers.ts";
import { Digest, mix, mixBytes, mixNumbers, mixText, mixValue, SEED_OPAQUE, SEED_REFERENCE, seedOf } from "./hash.ts";
import type { ArrayForm, Pool } from "./pool.ts";
import type { StateSave } from "./save.ts";

/** A small state is hashed in one go, since a pause costs as much as several values. */
const VALUES_PER_PAUSE = 200;
/** What it takes to number a container and to follow a reference, where hashing a value takes 1. */
const WORK_PER_CONTAINER = 4;
const WORK_PER_LINK = 2;
/** In place of a container's number, for a constant. */
const NONE = -1;
const NO_ITEMS: readonly unknown[] = [];

/** What a hash takes in. Matches that 0.1 stored were hashed with less. */
export interface HashFormat {
  /** Without it, a shared object hashes like two equal objects, unless the state has a cycle. */
  sharing: boolean;
  /** An array's named properties. */
  names: boolean;
}

/** What the containers of one pool, or one opaque value, have in common. */
interface Group {
  kind: number;
  name: string | undefined;
  /** For a record with fixed keys: those, in the order in which they are hashed. */
  keys: readonly string[];
  hasLinks: boolean;
  /** For arrays, what the save found in them. */
  form?: ArrayForm;
}

/** About the sum of what `hashSave` yields. */
export const hashWorkOf = ({ pools, size }: StateSave): number =>
  pools.reduce((work, { count, linkAt }) => work + WORK_PER_CONTAINER * count + WORK_PER_LINK * linkAt, size);

/**
 * Hashes a save, and yields how much work it has just done, so that the work can be spread. It returns what stands for
 * the state in `hashState`, and must finish before the save is used again.
 *
 * A tree gets the hash that `hashState` gives it. A shared object is hashed into the container that reaches it first,
 * breadth first, and each other reference to it is hashed as its rank in that order.
 */
export function* hashSave(save: StateSave, format: HashFormat = { sharing: true, names: true }): Generator<number> {
  if (save.classes.root) return save.opaques[0].bytes;
  const graph = new Graph(save, format);
  yield* graph.numberTwins();
  if (!graph.numbers.has(save.copy)) return save.copy;
  yield* graph.followLinks();
  return new Digest(yield* graph.hashChildrenFirst());
}

/** A save's containers by number, in flat lists: an object for each would cost more than its hash does. */
class Graph {
  readonly numbers = new Map<unknown, number>();
  readonly #save: StateSave;
  readonly #format: HashFormat;
  readonly #contents: object[] = [];
  readonly #groups: Group[] = [];
  /** The containers in breadth-first order, and each one's place in it, plus one. */
  readonly #queue: number[] = [];
  readonly #ranks: Int32Array;
  /** The target of each reference, by rank of its holder, and whether it is the first to reach that target. */
  readonly #targets: number[] = [];
  readonly #isFirst: boolean[] = [];
  readonly #firstLinks: Int32Array;
  readonly #hashes: Int32Array;
  #linkAt = 0;
  #byValue = false;
  #work = 0;

  constructor(save: StateSave, format: HashFormat) {
    const count = save.pools.reduce((sum, pool) => sum + pool.count, save.opaques.length);
    this.#save = save;
    this.#format = format;
    this.#ranks = new Int32Array(count);
    this.#firstLinks = new Int32Array(count);
    this.#hashes = new Int32Array(count);
  }

  *numberTwins(): Generator<number> {
    for (const pool of this.#save.pools) {
      let group = this.#groupOf(pool, pool.forms[0]);
      for (let index = 0; index < pool.count; index++) {
        if (pool.forms[index] !== group.form) group = this.#groupOf(pool, pool.forms[index]);
        this.#add(pool.twins[index], pool.twins[index], group);
        if (this.#work >= VALUES_PER_PAUSE) yield this.#takeWork();
      }
    }
    for (const { standIn, type, bytes } of this.#save.opaques) {
      this.#add(standIn, bytes as object, {
        kind: SEED_OPAQUE,
        name: type.name,
        keys: [],
        hasLinks: false,
      });
    }
  }

  *followLinks(): Generator<number> {
    this.#reach(this.numbers.get(this.#save.copy) as number);
    for (const number of this.#queue) {
      const group = this.#groups[number];
      const { kind, keys, hasLinks } = group;
      this.#firstLinks[number] = this.#targets.length;
      if (!hasLinks || isTyped(kind)) continue;
      const container = this.#contents[number];
      for (let at = 0; at < keys.length; at++) this.#follow((container as Fields)[keys[at]]);
      const items = keys.length > 0 ? NO_ITEMS : this.#hashedFormOf(container, group).items;
      for (let at = 0; at < items.length; at++) {
        this.#follow(items[at]);
        if (this.#work >= VALUES_PER_PAUSE) yield this.#takeWork();
      }
      if (this.#work >= VALUES_PER_PAUSE) yield this.#takeWork();
    }
  }

  *hashChildrenFirst(): Generator<number, number> {
    const byValue = this.#format.sharing ? undefined : this.#parentsFirst();
    const order = byValue ?? this.#queue;
    this.#byValue = byValue !== undefined;
    for (let place = order.length - 1; place >= 0; place--) {
      const number = order[place];
      const group = this.#groups[number];
      const container = this.#contents[number];
      this.#linkAt = this.#firstLinks[number];
      if (group.keys.length > 0) this.#hashes[number] = this.#hashRecord(container as Fields, group);
      else if (isTyped(group.kind) || group.kind === SEED_OPAQUE) {
        this.#hashes[number] = yield* this.#hashBytes(container as TypedArray, group);
      } else this.#hashes[number] = yield* this.#hashItems(container, group);
      if (this.#work >= VALUES_PER_PAUSE) yield this.#takeWork();
    }
    return this.#hashes[order[0]];
  }

  #takeWork(): number {
    const work = this.#work;
    this.#work = 0;
    return work;
  }

  #groupOf({ shape: { kind, prototype, keys: own }, linkAt }: Pool, form?: ArrayForm): Group {
    // An instance's keys are sorted, for the reason given at `comparedItemsOf`.
    const keys = kind === INSTANCE ? [...own].sort() : own;
    const name = kind === INSTANCE ? this.#save.classes.nameOf(prototype) : undefined;
    return { kind, name, keys, hasLinks: linkAt > 0 && form !== "numbers", form };
  }

  #add(twin: object, contents: object, group: Group): void {
    this.numbers.set(twin, this.#contents.push(contents) - 1);
    this.#groups.push(group);
    this.#work += WORK_PER_CONTAINER;
  }

  #reach(number: number): void {
    this.#ranks[number] = this.#queue.push(number);
  }

  #follow(item: unknown): void {
    if (!isObject(item)) return;
    const target = this.numbers.get(item) ?? NONE;
    const isFirst = target !== NONE && this.#ranks[target] === 0;
    if (isFirst) this.#reach(target);
    this.#targets.push(target);
    this.#isFirst.push(isFirst);
    this.#work += WORK_PER_LINK;
  }

  #hashRecord(twin: Fields, { kind, name, keys }: Group): number {
    let hash = seedOf(kind, name);
    for (let index = 0; index < keys.length; index++) {
      const value = twin[keys[index]];
      if (value !== undefined || kind !== INSTANCE) hash = this.#mixItem(mixText(hash, keys[index]), value);
    }
    this.#work += keys.length;
    return hash;
  }

  /** An array that the save has searched need not be searched again. */
  #hashedFormOf(twin: object, { form }: Group): { kind: number; items: unknown[] } {
    return form && form !== "keyed"
      ? { kind: ARRAY, items: twin as unknown[] }
      : hashedFormOf(twin, this.#format.names);
  }

  *#hashItems(twin: object, group: Group): Generator<number, number> {
    const { kind, items } = this.#hashedFormOf(twin, group);
    let hash = seedOf(kind, group.name);
    for (let from = 0; from < items.length; from += VALUES_PER_PAUSE) {
      const to = Math.min(from + VALUES_PER_PAUSE, items.length);
      if (group.form === "numbers") hash = mixNumbers(hash, items as number[], from, to);
      else hash = this.#mixItems(hash, kind, items, from, to);
      this.#work += to - from;
      if (this.#work >= VALUES_PER_PAUSE) yield this.#takeWork();
    }
    return hash;
  }

  #mixItems(hash: number, kind: number, items: unknown[], from: number, to: number): number {
    let result = hash;
    for (let at = from; at < to; at++) {
      result = kind < ARRAY && at % 2 === 0 ? mixText(result, items[at] as string) : this.#mixItem(result, items[at]);
    }
    return result;
  }

  *#hashBytes({ buffer, byteOffset, byteLength }: TypedArray, { kind, name }: Group): Generator<number, number> {
    const slice = VALUES_PER_PAUSE * BYTES_PER_VALUE;
    let hash = mix(seedOf(kind, name), byteLength);
    for (let from = 0; from < byteLength; from += slice) {
      const length = Math.min(slice, byteLength - from);
      hash = mixBytes(hash, new DataView(buffer, byteOffset + from, length), kind);
      this.#work += Math.ceil(length / BYTES_PER_VALUE);
      if (this.#work >= VALUES_PER_PAUSE) yield this.#takeWork();
    }
    return hash;
  }

  #mixItem(hash: number, item: unknown): number {
    const link = isObject(item) ? this.#linkAt++ : NONE;
    const target = link === NONE ? NONE : this.#targets[link];
    if (target === NONE) return mixValue(hash, item, this.#save.classes, this.#save.copy);
    if (this.#byValue || this.#isFirst[link]) return mix(hash, this.#hashes[target]);
    return mix(hash ^ SEED_REFERENCE, this.#ranks[target] - 1);
  }

  /** Kahn's topological sort. Undefined if the state has a cycle. */
  #parentsFirst(): number[] | undefined {
    const [queue, targets] = [this.#queue, this.#targets];
    const references = new Int32Array(this.#ranks.length);
    for (const target of targets) if (target !== NONE) references[target]++;
    const order = references[queue[0]] === 0 ? [queue[0]] : [];
    for (const number of order) {
      const next = queue.at(this.#ranks[number]);
      const end = next === undefined ? targets.length : this.#firstLinks[next];
      for (const target of targets.slice(this.#firstLinks[number], end)) {
        if (target !== NONE && --references[target] === 0) order.push(target);
      }
    }
    return order.length === queue.length ? order : undefined;
  }
}
