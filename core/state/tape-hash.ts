import { Digest, mixValue } from "./hash.ts";
import { mix, mixNumber, mixText, mixTypedArray, SEED_REFERENCE, seedOf } from "./mix.ts";
import { type Entry, NO_LINK, type Recording } from "./recording.ts";

/** Hashing this many bytes of a typed array takes about as long as one field with its key. */
const BYTES_PER_VALUE = 24;

/**
 * Hashes a recorded state, a slice at a time if need be, from the last container back to the root.
 *
 * A tree gets the hash that `hashState` gives it. Where sharing counts, an object is hashed into the container through
 * which it was first reached, and each other reference to it is hashed as its place in the queue.
 */
export class TapeHash {
  readonly #recording: Recording;
  readonly #hashes: Int32Array;
  /** For a state whose shared objects are hashed by value: its entries, each before all that it refers to. */
  readonly #order: number[] | undefined;
  /** How much work there is in all, in values. */
  readonly size: number;
  #left: number;

  constructor(recording: Recording, hashesSharing: boolean) {
    this.#recording = recording;
    this.#hashes = new Int32Array(recording.entryCount);
    this.#order = recording.isGraph && !hashesSharing ? parentsFirst(recording) : undefined;
    this.#left = recording.entryCount;
    this.size = recording.slotCount + recording.byteCount / BYTES_PER_VALUE;
  }

  /** What stands for the state in `hashState`. This does whatever work is left. */
  get digest(): unknown {
    this.advance(Infinity);
    return this.#hashes.length > 0 ? new Digest(this.#hashes[0]) : this.#recording.root;
  }

  /** Hashes about this many values, but only whole containers. Returns true when none are left. */
  advance(values: number): boolean {
    for (let done = 0; this.#left > 0 && done < values; ) {
      const index = this.#order ? this.#order[--this.#left] : --this.#left;
      const entry = this.#recording.entries[index];
      const { kind, className, backup } = entry;
      const seed = seedOf(kind, className);
      this.#hashes[index] = backup ? mixTypedArray(seed, backup, kind) : this.#mixSlots(seed, entry);
      done += backup ? backup.byteLength / BYTES_PER_VALUE : entry.count;
    }
    return this.#left === 0;
  }

  #mixSlots(seed: number, { shape, className, start, count }: Entry): number {
    const { numbers, links, others, entries, classes, root } = this.#recording;
    let hash = seed;
    for (let at = start; at < start + count; at++) {
      const number = numbers[at];
      if (className !== undefined && Number.isNaN(number) && others[at] === undefined) continue;
      if (shape) hash = mixText(hash, shape.fields[at - start]);
      const link = links[at];
      if (!Number.isNaN(number)) hash = mixNumber(hash, number);
      else if (link === NO_LINK) hash = mixValue(hash, others[at], classes, root);
      else if (this.#order || entries[link].slot === at) hash = mix(hash, this.#hashes[link]);
      else hash = mix(hash ^ SEED_REFERENCE, link);
    }
    return hash;
  }
}

/** Kahn's topological sort. Undefined if the state has a cycle. */
function parentsFirst(recording: Recording): number[] | undefined {
  const parents = new Int32Array(recording.entryCount);
  for (let at = 0; at < recording.slotCount; at++) {
    const link = recording.linkAt(at);
    if (link !== NO_LINK) parents[link]++;
  }
  const order = parents[0] === 0 ? [0] : [];
  for (const index of order) {
    const { start, count } = recording.entries[index];
    for (let at = start; at < start + count; at++) {
      const link = recording.linkAt(at);
      if (link !== NO_LINK && --parents[link] === 0) order.push(link);
    }
  }
  return order.length === recording.entryCount ? order : undefined;
}
