import { STALL_MS } from "../../../core/wire/copies.ts";
import type { RoundTrip } from "../round-trip.ts";

/** One stall may be a busy moment of the room's. Two within this long are a lossy link. */
const STALLS_WITHIN_MS = 20_000;
/** Extra sockets have this long to hide a first stall, and are then kept for this long after each. */
const TRIAL_MS = 10_000;
const KEEP_MS = 20_000;
/** Some stalls hold up every socket alike. After each trial that hides none, the next waits twice as long. */
const FIRST_REST_MS = 15_000;
const LONGEST_REST_MS = 300_000;
/** How long a gap between the page's updates is remembered. */
const GAP_MEMORY_MS = 1000;

/** Decides when extra sockets are worth having: from when pings stall, for as long as the sockets hide stalls. */
export class StallWatch {
  stalls = 0;
  hiddenStalls = 0;
  #wantedUntil = Number.NEGATIVE_INFINITY;
  #restUntil = Number.NEGATIVE_INFINITY;
  #restMs = FIRST_REST_MS;
  #stalledAt = Number.NEGATIVE_INFINITY;
  #isStalled = false;
  #updatedAt = Number.NEGATIVE_INFINITY;
  #longestGap = { ms: 0, at: 0 };

  /** A hidden page wants none, since it has no inputs to send and nothing to draw. */
  wantsExtras(now: number): boolean {
    return now < this.#wantedUntil && now - this.#updatedAt < KEEP_MS / 4;
  }

  noteUpdate(now: number): void {
    const ms = now - this.#updatedAt;
    if (ms >= this.#longestGap.ms || now - this.#longestGap.at > GAP_MEMORY_MS) this.#longestGap = { ms, at: now };
    this.#updatedAt = now;
  }

  noteRoundTrip(ms: number, { mean, jitter }: RoundTrip, now: number): void {
    // A page that is busy reads its pongs late, which says nothing of the link.
    const busyMs = Math.max(this.#longestGap.ms, now - this.#updatedAt);
    const wasStalled = this.#isStalled;
    this.#isStalled = ms - busyMs > mean + 3 * jitter + STALL_MS;
    if (!this.#isStalled || wasStalled) return;
    this.stalls++;
    if (now - this.#stalledAt < STALLS_WITHIN_MS && now >= this.#restUntil) {
      this.#wantedUntil = now + TRIAL_MS;
      this.#restUntil = this.#wantedUntil + this.#restMs;
      this.#restMs = Math.min(2 * this.#restMs, LONGEST_REST_MS);
    }
    this.#stalledAt = now;
  }

  noteHiddenStall(now: number): void {
    this.hiddenStalls++;
    this.#wantedUntil = this.#restUntil = now + KEEP_MS;
    this.#restMs = FIRST_REST_MS;
  }
}
