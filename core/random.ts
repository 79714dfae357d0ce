import { RollroomError } from "./errors.ts";

/** Seeded randomness that is the same on every client, and is rolled back with the state. */
export interface Random {
  /** From `min` to `max`, both included. */
  int(min: number, max: number): number;
  /** From `min` (0) to below `max` (1). */
  float(min?: number, max?: number): number;
  chance(probability: number): boolean;
  pick<T>(items: readonly T[]): T;
  /** Shuffles in place, and returns the same array. */
  shuffle<T>(items: T[]): T[];
}

const WARM_UP_ROUNDS = 12;

/** The sfc32 generator. Stored replays depend on its every output. */
export class SeededRandom implements Random {
  readonly words = new Int32Array([0x9e3779b9, 0x243f6a88, 0xb7e15162, 1]);

  constructor(seed: number) {
    this.stir(seed);
  }

  stir(entropy: number): void {
    this.words[0] ^= entropy;
    this.words[1] ^= entropy / 2 ** 32;
    for (let round = 0; round < WARM_UP_ROUNDS; round++) this.uint32();
  }

  uint32(): number {
    const { words } = this;
    const result = (words[0] + words[1] + words[3]++) | 0;
    words[0] = words[1] ^ (words[1] >>> 9);
    words[1] = words[2] + (words[2] << 3);
    words[2] = ((words[2] << 21) | (words[2] >>> 11)) + result;
    return result >>> 0;
  }

  float(min = 0, max = 1): number {
    return min + (this.uint32() / 4294967296) * (max - min);
  }

  int(min: number, max: number): number {
    if (!Number.isInteger(min) || !Number.isInteger(max) || max < min) {
      throw new RollroomError("game_error", `random.int needs whole numbers with min <= max, not ${min} and ${max}.`);
    }
    return min + Math.floor(this.float() * (max - min + 1));
  }

  chance(probability: number): boolean {
    return this.float() < probability;
  }

  pick<T>(items: readonly T[]): T {
    if (items.length === 0) throw new RollroomError("game_error", "random.pick needs at least one item.");
    return items[this.int(0, items.length - 1)];
  }

  shuffle<T>(items: T[]): T[] {
    for (let last = items.length - 1; last > 0; last--) {
      const other = this.int(0, last);
      [items[last], items[other]] = [items[other], items[last]];
    }
    return items;
  }
}
