import { refuse } from "./check.ts";
import { ARRAY, build, bytesOf, isObject, MAP, TYPED, type TypedArray } from "./containers.ts";
import { asStored, type Entry, Recording } from "./recording.ts";
import { shapeOf } from "./shape.ts";

/** A bulk copy moves about this many bytes in the time that one field takes. */
const BYTES_PER_VALUE = 32;

type Collection = Map<unknown, unknown>;

/**
 * Reusable storage for one save of a state. Restoring writes each value back into the very object that it came from,
 * so identity and sharing survive a rollback, and an object that the state points to only now is never overwritten.
 */
export class StateTape {
  readonly #recording = new Recording();
  #bytes = 0;

  /** Roughly how many values the last `record` copied. */
  get size(): number {
    return this.#recording.slotCount + Math.ceil(this.#bytes / BYTES_PER_VALUE);
  }

  record(state: unknown): void {
    const recording = this.#recording;
    this.#bytes = 0;
    recording.begin(state);
    for (let index = 0; index < recording.entryCount; ) {
      const entry = recording.entries[index];
      if (entry.kind < ARRAY) {
        const next = entry.shape?.save(recording, index) ?? index;
        if (next === index) entry.shape = shapeOf(entry.container);
        index = next;
        continue;
      }
      if (entry.kind === ARRAY) saveArray(recording, entry);
      else if (entry.kind < TYPED) saveCollection(recording, entry);
      else this.#bytes += saveTypedArray(entry);
      index++;
    }
  }

  /** Puts the recorded state back, and returns its root. */
  restore(): unknown {
    const recording = this.#recording;
    try {
      for (let index = 0; index < recording.entryCount; ) {
        const entry = recording.entries[index];
        const { container, kind, shape, backup } = entry;
        const next = shape?.load(recording, index) ?? index;
        if (next > index) {
          index = next;
          continue;
        }
        if (backup) (container as TypedArray).set(backup);
        else if (kind === ARRAY) loadArray(recording, entry);
        else if (shape || !loadCollection(recording, entry)) build(kind, savedItems(recording, entry), container);
        index++;
      }
      return recording.root;
    } catch {
      // An object was changed and then frozen, so it cannot be put back.
      return this.copy();
    }
  }

  /** The recorded state as a new tree, which shares only constants with the live one. */
  copy(): unknown {
    const recording = this.#recording;
    const copies = new Map<object, object>();
    const copyOf = (value: unknown) => (isObject(value) && copies.get(value)) || value;
    // Backwards, because a container's contents are queued after it.
    for (let index = recording.entryCount; index-- > 0; ) {
      const entry = recording.entries[index];
      const { container, kind, backup } = entry;
      if (copies.has(container)) continue;
      copies.set(container, build(kind, backup ? bytesOf(backup) : savedItems(recording, entry).map(copyOf)));
    }
    return copyOf(recording.root);
  }
}

// Arrays are read with `at`, and numbers are written by a statement of their own, for the reason given in `itemsOf`.
function saveArray(recording: Recording, entry: Entry): void {
  const array = entry.container as unknown[];
  const start = recording.reserve(entry, array.length);
  for (let index = recording.setUnmoved(start, array); index < array.length; index++) {
    const value = array.at(index);
    if (value === undefined && !Object.hasOwn(array, index)) refuse(recording.root);
    recording.set(start + index, value);
  }
}

function loadArray(recording: Recording, { container, start, count }: Entry): void {
  const { numbers, others } = recording;
  const array = container as unknown[];
  if (array.length > count) array.length = count;
  for (let index = recording.countUnmoved(start, array); index < count; index++) {
    const number = numbers[start + index];
    if (Number.isNaN(number)) {
      const value = others[start + index];
      const same = value === undefined && !Object.hasOwn(array, index) ? false : Object.is(array.at(index), value);
      if (!same) array[index] = value;
    } else if (!Object.is(array.at(index), number)) array[index] = asStored(number);
  }
}

function saveCollection(recording: Recording, entry: Entry): void {
  const collection = entry.container as Collection;
  const stride = entry.kind === MAP ? 2 : 1;
  const start = recording.reserve(entry, stride * collection.size);
  let at = start;
  for (const key of collection.keys()) {
    recording.set(at++, key);
    if (stride === 2) recording.set(at++, collection.get(key));
  }
}

/** False if the keys have changed, and the Map or Set must be rebuilt. */
function loadCollection(recording: Recording, { container, kind, start, count }: Entry): boolean {
  const collection = container as Collection;
  if (collection.size * (kind === MAP ? 2 : 1) !== count) return false;
  let at = start;
  for (const key of collection.keys()) {
    if (key !== recording.get(at++)) return false;
    if (kind === MAP) collection.set(key, recording.get(at++));
  }
  return true;
}

/** Returns the count of bytes. */
function saveTypedArray(entry: Entry): number {
  const array = entry.container as TypedArray;
  if (entry.backup?.length === array.length) entry.backup.set(array);
  else entry.backup = build(entry.kind, bytesOf(array)) as TypedArray;
  return array.byteLength;
}

function savedItems(recording: Recording, { shape, start, count }: Entry): unknown[] {
  const items: unknown[] = [];
  for (let index = 0; index < count; index++) {
    if (shape) items.push(shape.keys[index]);
    items.push(recording.get(start + index));
  }
  return items;
}
