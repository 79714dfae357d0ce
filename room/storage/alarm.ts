import { NEVER } from "../host.ts";

export interface AlarmHost {
  /** Stores the alarm, and calls `onRefused` if storage does not take it. */
  set(time: number, onRefused: () => void): void;
  /** Wakes the room from a timer. */
  wakeAfter(ms: number): void;
}

const FIRST_RETRY_MS = 1000;
/** A timer keeps the room awake and billed. After about 17 minutes of them, the retry is left to the next event. */
const MAX_RETRIES = 10;

/**
 * The stored alarm, for a room's host. Setting it is billed as a row, and deadlines move later with most messages, so
 * it is only ever moved earlier. One that fires too soon finds nothing due, and is set again.
 */
export class Alarm {
  readonly #host: AlarmHost;
  #setFor: number;
  #refusals = 0;
  #retryAt = 0;

  constructor(host: AlarmHost, setFor = NEVER) {
    this.#host = host;
    this.#setFor = setFor;
  }

  /** The alarm has fired, or was deleted with the rest of the storage. */
  forget(): void {
    this.#setFor = NEVER;
    this.#refusals = 0;
  }

  wakeBy(deadline: number, now: number): void {
    const time = Math.ceil(deadline);
    const before = this.#setFor;
    if (time >= before) return;
    this.#setFor = time;
    this.#host.set(time, () => {
      this.#setFor = Math.max(this.#setFor, before);
      if (now < this.#retryAt || this.#refusals >= MAX_RETRIES) return;
      const delay = FIRST_RETRY_MS * 2 ** this.#refusals++;
      this.#retryAt = now + delay / 2;
      this.#host.wakeAfter(delay);
    });
  }
}
