import { BURST_SECONDS, MIN_MESSAGES_PER_SECOND, messageCost } from "../../core/limits.ts";
import type { WireData } from "../../core/wire/messages.ts";

/**
 * The share of the room's burst allowance that each kind of message may use. The room can see twice that share at
 * once (see below), and the rest is left for inputs and for one long message. The urgent share is the larger, so
 * that a flood of commands never holds up a result or a repair.
 */
const SHARES = { urgent: 0.36, ordinary: 0.25 };
/** The two ends' clocks differ, so the client counts on a little less than the room's rate. */
const RATE_MARGIN = 0.95;

export type Priority = keyof typeof SHARES;

/**
 * Mirrors the room's rate limit, a leaky bucket, for one socket. A stalled connection delivers together what was sent
 * apart, so the bucket alone is not enough: what has been sent since the last answered ping is limited too.
 */
export class SendBudget {
  #perSecond = MIN_MESSAGES_PER_SECOND;
  #level = 0;
  #levelAt = 0;
  /** The cost of the messages that are not known to have arrived. */
  #inFlight = 0;
  /** The ping whose answer will show that this much of that cost has arrived. */
  #ping: { id: number; cost: number } | undefined;

  /** Whether to ping now, so that the answer is back before any message has to wait for it. */
  get needsPing(): boolean {
    return !this.#ping && this.#inFlight > this.#allowance("ordinary") / 2;
  }

  setLimit(perSecond = MIN_MESSAGES_PER_SECOND): void {
    this.#perSecond = perSecond;
  }

  /** Milliseconds until such a message may go: 0 for now, and infinity for after the next pong. */
  waitFor(priority: Priority, now: number): number {
    const allowance = this.#allowance(priority);
    if (this.#inFlight > allowance) return Number.POSITIVE_INFINITY;
    return Math.ceil(Math.max(0, this.#drain(now) - allowance) / this.#perMs);
  }

  charge(data: WireData, now: number): void {
    const cost = messageCost(data);
    this.#level = this.#drain(now) + cost;
    this.#inFlight += cost;
  }

  pinged(id: number): void {
    this.#ping ??= { id, cost: this.#inFlight };
  }

  ponged(id: number): void {
    if (this.#ping?.id !== id) return;
    this.#inFlight -= this.#ping.cost;
    this.#ping = undefined;
  }

  get #perMs(): number {
    return (this.#perSecond * RATE_MARGIN) / 1000;
  }

  #allowance(priority: Priority): number {
    return SHARES[priority] * BURST_SECONDS * this.#perSecond;
  }

  #drain(now: number): number {
    this.#level = Math.max(0, this.#level - Math.max(0, now - this.#levelAt) * this.#perMs);
    this.#levelAt = now;
    return this.#level;
  }
}
