import { type Clock, NEVER } from "../host.ts";

const QUIET_MS = 250;

/** Spaces out broadcasts of which only the latest matters. Each costs a send for every peer. */
export class Throttle {
  readonly #clock: Clock;
  #held: (() => void) | undefined;
  #quietUntil = 0;

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  get timer(): number {
    return this.#held ? this.#quietUntil : NEVER;
  }

  /** Replaces any broadcast that is being held. One that is `urgent` goes now, in order with the other messages. */
  offer(broadcast: () => void, urgent: boolean): void {
    this.#held = broadcast;
    if (urgent) this.#quietUntil = 0;
    this.advance();
  }

  advance(): void {
    const broadcast = this.#held;
    if (!broadcast || this.#clock.now < this.#quietUntil) return;
    this.#held = undefined;
    this.#quietUntil = this.#clock.now + QUIET_MS;
    broadcast();
  }
}
