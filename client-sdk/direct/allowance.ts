// A peer can provoke signals and connections by asking for call after call. The link would queue those signals, and
// the player's own commands would wait behind them, so these figures keep signalling to a small part of its budget.

const BURST_BYTES = 24_000;
const BYTES_PER_SECOND = 600;

/** One peer's share of what a client may send through the room. */
export class Allowance {
  readonly #share: number;
  #spent = 0;
  #spentAt = 0;

  constructor(share: number) {
    this.#share = share;
  }

  /** Spends nothing and returns false, if there is not that much left. */
  spend(bytes: number, now: number): boolean {
    const refund = (Math.max(0, now - this.#spentAt) / 1000) * BYTES_PER_SECOND * this.#share;
    this.#spent = Math.max(0, this.#spent - refund);
    this.#spentAt = now;
    if (this.#spent + bytes > BURST_BYTES * this.#share) return false;
    this.#spent += bytes;
    return true;
  }
}
