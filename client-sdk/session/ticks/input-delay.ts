import { MAX_DELAY } from "../../../core/limits.ts";
import { clamp } from "../../../core/numbers.ts";
import type { Stats } from "../../stats.ts";
import type { Link } from "../link.ts";
import type { Roster } from "../lobby/roster.ts";

/** Delay that players do not notice, and that spares them the shortest rollbacks. */
const COMFORTABLE_MS = 50;
/** The others' prediction windows allow for a one-way trip this long. A slower link makes up the rest with delay. */
const SHARED_LEG_MS = 100;

interface Latency {
  rtt: number;
  jitter: number;
}

/** The least delay with which this link's inputs reach the room in time. */
function delayToKeepUp(rtt: number, frameMs: number): number {
  return clamp(Math.ceil((rtt / 2 - SHARED_LEG_MS) / frameMs), 0, MAX_DELAY);
}

function chooseDelay(
  own: Latency,
  others: Partial<Latency>[],
  waitMs: number,
  maxRollback: number,
  frameMs: number,
): number {
  const leg = ({ rtt = 0, jitter = 0 }: Partial<Latency>) => rtt / 2 + jitter;
  // In lockstep a client waits for its own input to come back, too.
  const farthest = Math.max(maxRollback === 0 ? leg(own) : 0, ...others.map(leg));
  const journey = leg(own) + waitMs + farthest;
  const comfortable = others.length > 0 ? Math.round(Math.min(journey / 2, COMFORTABLE_MS) / frameMs) : 0;
  const withoutPauses = Math.ceil(journey / frameMs) + 1 - maxRollback;
  return Math.min(MAX_DELAY, Math.max(comfortable, withoutPauses, delayToKeepUp(own.rtt, frameMs)));
}

/** Chooses this client's input delay, and keeps the one in force in `stats.delay`. */
export class InputDelay {
  setting: number | "auto";
  readonly #frameMs: number;
  readonly #link: Link;
  readonly #roster: Roster;
  readonly #stats: Stats;
  /** A client that arrives mid-match starts before it has measured its link. */
  #provisional = false;
  /** The room's wait when the delay was chosen. It grows as players drop in. */
  #waitMs = 0;

  constructor(setting: number | "auto", tickRate: number, link: Link, roster: Roster, stats: Stats) {
    this.setting = setting;
    this.#frameMs = 1000 / tickRate;
    this.#link = link;
    this.#roster = roster;
    this.#stats = stats;
  }

  /** The delay that a match would start with now. */
  get starting(): number {
    if (this.setting !== "auto") return this.setting;
    const { room, localSeats } = this.#roster;
    const { mean: rtt, jitter } = this.#link.roundTrip;
    const others = room?.members.filter((member) => member.seats[0] !== localSeats[0]) ?? [];
    return chooseDelay({ rtt, jitter }, others, room?.waitMs ?? 0, this.#stats.maxRollback, this.#frameMs);
  }

  /** How many frames a message takes to reach the room. */
  get oneWayFrames(): number {
    return this.#link.roundTrip.best / 2 / this.#frameMs;
  }

  startMatch(): void {
    this.#stats.delay = this.starting;
    this.#provisional = !this.#link.measured;
    this.#waitMs = this.#roster.room?.waitMs ?? 0;
  }

  /** Corrects a delay that was chosen before the link had been measured, or for a smaller room. */
  review(): void {
    const waitMs = this.#roster.room?.waitMs ?? 0;
    if (!this.#link.measured || (!this.#provisional && waitMs <= this.#waitMs)) return;
    this.#waitMs = waitMs;
    this.#stats.delay = Math.max(this.#stats.delay, this.starting);
    this.#provisional = false;
  }

  /** For a seat whose inputs all arrive too late: only more delay can bring it back. */
  raiseToKeepUp(): void {
    const stats = this.#stats;
    // In lockstep an input is not even read until the room's frames have arrived, so both directions count.
    const trip = this.#link.roundTrip.best * (stats.maxRollback === 0 ? 2 : 1);
    stats.delay = Math.max(stats.delay, delayToKeepUp(trip, this.#frameMs));
  }
}
