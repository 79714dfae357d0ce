import type { Random } from "../../core/game/random.ts";
import { type Timeline, Timer } from "./timeline.ts";

/** Something that happens for `ms` milliseconds, once in each `every`. */
export interface Periodic {
  every: number;
  ms: number;
}

/** A path, in each direction. Times are in milliseconds. It may be changed while a simulation runs. */
export interface NetworkConditions {
  /** One way. */
  latency?: number;
  /** Each message takes up to this much longer. */
  jitter?: number;
  /** The share of packets that are lost. Each holds up all behind it on its socket, until TCP has sent it again. */
  loss?: number;
  /** Makes the loss come as blackouts of this length, which hit every socket and both directions at once. */
  lossBurstMs?: number;
  /** TCP's timeout, beyond a round trip, for a lost packet that no later one shows to be missing. 200 by default. */
  lossStallMs?: number;
  /** The stream is held, and then arrives in a burst. */
  stall?: Periodic;
  /** Bytes a second. A large message holds up all behind it. */
  bandwidth?: number;
}

/** When the period that `time` falls in is over, or `time` itself if it falls in none. */
export function afterPeriodic(time: number, periodic: Periodic | undefined): number {
  if (!periodic || time < periodic.every) return time;
  const into = time % periodic.every;
  return into < periodic.ms ? time + periodic.ms - into : time;
}

/** What all the sockets between two machines share. */
export class Path {
  readonly timeline: Timeline;
  readonly conditions: NetworkConditions;
  readonly #random: Random;
  #period = { number: -1, isBlackout: false };

  constructor(timeline: Timeline, random: Random, conditions: NetworkConditions) {
    this.timeline = timeline;
    this.conditions = conditions;
    this.#random = random;
  }

  /** Whether a packet that is sent now is lost. */
  loses(): boolean {
    const { loss = 0, lossBurstMs } = this.conditions;
    if (!lossBurstMs) return this.#random.chance(loss);
    const number = Math.floor(this.timeline.now / lossBurstMs);
    if (number !== this.#period.number) this.#period = { number, isBlackout: this.#random.chance(loss) };
    return this.#period.isBlackout;
  }

  arrivalOf(sentAt: number): number {
    const { latency = 0, jitter = 0, stall } = this.conditions;
    return afterPeriodic(sentAt + latency + this.#random.float(0, jitter), stall);
  }
}

interface Packet {
  arrive(): void;
  /** Undefined for as long as every try has been lost. */
  arrivesAt?: number;
}

/** Linux doubles its timeout up to this. */
const LONGEST_TIMEOUT_MS = 120_000;

/**
 * One direction of a TCP connection: it can be slow, but never drops or reorders. As on Linux, a lost packet is sent
 * again once a later one is acknowledged, or else after a timeout that doubles. A message counts as one packet, and
 * there is no congestion window.
 */
export class Pipe {
  readonly #path: Path;
  /** The oldest packet that is lost, and all behind it. */
  readonly #held: Packet[] = [];
  readonly #lost = new Map<Packet, { sentAt: number; resend: Timer }>();
  #lastArrival = 0;
  #freeAt = 0;

  constructor(path: Path) {
    this.#path = path;
  }

  carry(bytes: number, arrive: () => void): void {
    const { timeline, conditions } = this.#path;
    const { bandwidth } = conditions;
    const packet = { arrive };
    this.#freeAt = Math.max(this.#freeAt, timeline.now) + (bandwidth ? (1000 * bytes) / bandwidth : 0);
    this.#held.push(packet);
    this.#transmit(packet, this.#freeAt, 0);
  }

  #transmit(packet: Packet, sentAt: number, timeouts: number): void {
    const { timeline, conditions } = this.#path;
    const { latency = 0, lossStallMs = 200 } = conditions;
    this.#lost.delete(packet);
    if (this.#path.loses()) {
      const timeoutAt = sentAt + Math.min((2 * latency + Math.max(1, lossStallMs)) * 2 ** timeouts, LONGEST_TIMEOUT_MS);
      const resend = new Timer(timeline, () =>
        this.#transmit(packet, timeline.now, timeouts + (timeline.now >= timeoutAt ? 1 : 0)),
      );
      resend.set(timeoutAt);
      this.#lost.set(packet, { sentAt, resend });
      return;
    }
    packet.arrivesAt = this.#path.arrivalOf(sentAt);
    if (this.#lost.size > 0 && !this.#path.loses()) {
      for (const lost of this.#lost.values()) {
        // The sender allows a quarter of a round trip for a packet that was only overtaken.
        const missedAt = Math.max(packet.arrivesAt + latency, lost.sentAt + 2.5 * latency);
        if (missedAt < lost.resend.dueAt) lost.resend.set(missedAt);
      }
    }
    while (this.#held[0]?.arrivesAt !== undefined) {
      const { arrivesAt, arrive } = this.#held.shift() as Required<Packet>;
      this.#lastArrival = Math.max(this.#lastArrival, arrivesAt);
      timeline.at(this.#lastArrival, arrive);
    }
  }
}
