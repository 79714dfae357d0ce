const WINDOW = 16;
const MAX_UNANSWERED = 64;

/** Measures the round trip to the room. */
export class RoundTrip {
  /** The least of the recent samples: the path itself, with no queue on it. */
  best = 0;
  mean = 0;
  jitter = 0;
  readonly #samples: number[] = [];
  readonly #sentAt: (number | undefined)[] = [];
  #nextId = 0;

  get count(): number {
    return this.#samples.length;
  }

  /** Returns the id for a ping. */
  start(now: number): number {
    const id = this.#nextId++ % MAX_UNANSWERED;
    this.#sentAt[id] = now;
    return id;
  }

  /** Returns how long that ping took. */
  finish(id: number, now: number): number | undefined {
    const sentAt = this.#sentAt[id];
    if (sentAt === undefined) return undefined;
    this.#sentAt[id] = undefined;
    if (this.#samples.push(Math.max(0, now - sentAt)) > WINDOW) this.#samples.shift();
    // Medians, so that one stall or one busy moment does not set the input delay for a whole match.
    this.best = Math.min(...this.#samples);
    this.mean = median(this.#samples);
    this.jitter = median(this.#samples.map((sample) => Math.abs(sample - this.mean)));
    return this.#samples.at(-1);
  }
}

const median = (values: number[]) => [...values].sort((a, b) => a - b)[(values.length - 1) >> 1];
