import { type Clock, NEVER } from "../host.ts";
import type { Row, Stored } from "../storage/row.ts";

/** A function whose answer changes all the time costs no more than a row this often. */
const STORE_EVERY_MS = 5000;
const NONE: readonly number[] = [];

const areEqual = (a: readonly number[], b: readonly number[]) =>
  a.length === b.length && a.every((seat) => b.includes(seat));

/**
 * The seats that a tick game's `dropIn` function last refused. They are stored, because a room that has woken or
 * restarted has no answer until its referee has caught up or its players are back.
 */
export class ClosedSeats {
  readonly #clock: Clock;
  readonly #state: Stored<{ closedSeats: readonly number[] | undefined }>;
  #seats: readonly number[];
  #storeAt = 0;

  constructor(row: Row, clock: Clock) {
    this.#clock = clock;
    this.#state = row.claim({ closedSeats: undefined as readonly number[] | undefined });
    this.#seats = this.#state.value.closedSeats ?? NONE;
  }

  /** The list is replaced when it changes, and only then. */
  get seats(): readonly number[] {
    return this.#seats;
  }

  get timer(): number {
    return this.#isStored ? NEVER : this.#storeAt;
  }

  /** `answer` is the authority's, if it has one. */
  advance(answer: readonly number[] | undefined): void {
    if (answer && !areEqual(answer, this.#seats)) this.#seats = answer;
    if (this.#isStored || this.#clock.now < this.#storeAt) return;
    this.#state.set({ closedSeats: this.#seats });
    this.#storeAt = this.#clock.now + STORE_EVERY_MS;
  }

  get #isStored(): boolean {
    return this.#seats === (this.#state.value.closedSeats ?? NONE);
  }
}
