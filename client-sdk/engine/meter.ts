import type { TickTime } from "../stats.ts";

const SMOOTHING = 1 / 60;

/** Splits the time of each update between the kinds of work. */
export class Meter {
  readonly #now: () => number;
  readonly #average: TickTime;
  readonly #current: TickTime = { step: 0, save: 0, restore: 0, hash: 0 };
  #startedAt = 0;
  #lapAt = 0;

  constructor(now: () => number, average: TickTime) {
    this.#now = now;
    this.#average = average;
  }

  /** From the start of this update to its last lap. */
  get elapsed(): number {
    return this.#lapAt - this.#startedAt;
  }

  start(): void {
    this.#startedAt = this.#lapAt = this.#now();
  }

  /** Puts the time since the last lap down to this kind of work. */
  lap(work: keyof TickTime): void {
    const now = this.#now();
    this.#current[work] += now - this.#lapAt;
    this.#lapAt = now;
  }

  finish(): void {
    const average = this.#average;
    const current = this.#current;
    average.step += (current.step - average.step) * SMOOTHING;
    average.save += (current.save - average.save) * SMOOTHING;
    average.restore += (current.restore - average.restore) * SMOOTHING;
    average.hash += (current.hash - average.hash) * SMOOTHING;
    current.step = current.save = current.restore = current.hash = 0;
  }
}
