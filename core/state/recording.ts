import { inspect, refuse } from "./check.ts";
import { constants } from "./constant.ts";
import { isCode, isObject, kindOf, type TypedArray, UNSUPPORTED } from "./containers.ts";
import type { Shape } from "./shape.ts";

/** One container of the state, and the slots that hold its contents. */
export interface Entry {
  container: object;
  kind: number;
  start: number;
  count: number;
  /** Only of a plain object. Until it is saved, a guess: the shape of whatever had this entry last. */
  shape: Shape | undefined;
  /** Only of a typed array. */
  backup: TypedArray | undefined;
}

/**
 * The same number. But one that is read from a Float64Array is a float to V8 even when it is whole, and writing it to a
 * field of integers would box that field in every such object for good, and slow the game's own step. `Math.max`
 * gives back an integer where it can, and is free once compiled.
 */
export const asStored = (number: number): number => Math.max(number);

/** Arrays of numbers must not get as far as being indexed, for the reason given in `itemsOf`. */
const startsWithObject = (array: unknown[]): boolean => isObject(array.at(0));

/**
 * The storage of a tape: a queue of the state's containers, breadth first so that like objects are neighbours,
 * and a row of slots for their contents. Numbers lie unboxed in `numbers`; NaN there means that the value,
 * which may be NaN itself, is at the same place in `others`.
 */
export class Recording {
  root: unknown;
  readonly entries: Entry[] = [];
  entryCount = 0;
  numbers = new Float64Array(0);
  readonly others: unknown[] = [];
  slotCount = 0;
  #nextCycleCheck = 16;

  begin(root: unknown): void {
    this.root = root;
    this.entryCount = this.slotCount = 0;
    this.#enqueue(root);
  }

  /** Gives the entry `count` fresh slots, and returns the first. */
  reserve(entry: Entry, count: number): number {
    entry.start = this.slotCount;
    entry.count = count;
    this.slotCount += count;
    if (this.slotCount > this.numbers.length) this.#grow();
    return entry.start;
  }

  set(at: number, value: unknown): void {
    if (typeof value === "number" && !Number.isNaN(value)) this.numbers[at] = value;
    else this.setOther(at, value);
  }

  setOther(at: number, value: unknown): void {
    this.numbers[at] = NaN;
    this.others[at] = value;
    this.#enqueue(value);
  }

  /** How many of the array's first items are the very containers that the slots from `start` on hold. */
  countUnmoved(start: number, array: unknown[]): number {
    const { numbers, others } = this;
    if (!startsWithObject(array)) return 0;
    let count = 0;
    for (; count < array.length; count++) {
      const item = array[count];
      if (!isObject(item) || !Number.isNaN(numbers[start + count]) || item !== others[start + count]) break;
    }
    return count;
  }

  /** Does what `set` would for those that also have the same entries as last time, and returns how many they are. */
  setUnmoved(start: number, array: unknown[]): number {
    const { entries, entryCount, numbers, others } = this;
    if (!startsWithObject(array)) return 0;
    const most = Math.min(array.length, entries.length - entryCount);
    let count = 0;
    for (; count < most; count++) {
      const { container } = entries[entryCount + count];
      if (container !== array[count] || container !== others[start + count]) break;
      numbers[start + count] = NaN;
    }
    this.entryCount += count;
    return count;
  }

  get(at: number): unknown {
    const number = this.numbers[at];
    return Number.isNaN(number) ? this.others[at] : asStored(number);
  }

  #enqueue(value: unknown): void {
    if (!isObject(value)) {
      if (isCode(value)) refuse(this.root);
    } else if (this.entries[this.entryCount]?.container === value || this.#admit(value)) this.entryCount++;
  }

  /** For a container that is not where it was last time. False for a constant, which needs no entry. */
  #admit(container: object): boolean {
    if (constants.has(container)) return false;
    const kind = kindOf(container);
    if (kind === UNSUPPORTED) refuse(this.root);
    if (this.entryCount >= this.#nextCycleCheck) this.#checkForCycle();
    const entry = this.entries[this.entryCount];
    if (entry?.kind === kind) entry.container = container;
    else this.entries[this.entryCount] = { container, kind, start: 0, count: 0, shape: undefined, backup: undefined };
    return true;
  }

  /** A cycle makes the queue grow for ever, and repeat itself, so it is enough to look each time that it doubles. */
  #checkForCycle(): void {
    const queued = this.entries.slice(0, this.entryCount).map((entry) => entry.container);
    if (new Set(queued).size < queued.length) inspect(this.root, true);
    this.#nextCycleCheck *= 2;
  }

  #grow(): void {
    const larger = new Float64Array(2 * this.slotCount);
    larger.set(this.numbers);
    this.numbers = larger;
    while (this.others.length < larger.length) this.others.push(undefined);
  }
}
