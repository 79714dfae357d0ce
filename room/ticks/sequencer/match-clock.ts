import { SLOWEST_CLOCK } from "../../../core/limits.ts";
import { clamp } from "../../../core/numbers.ts";
import type { Clock } from "../../host.ts";
import type { Sender } from "./input-queue.ts";
import type { Reading } from "./pacing.ts";

const FASTEST_CLOCK = 1.1;
const WINDOW_MS = 1000;
/** A seat's speed is the median over this many windows, so that one jump of either clock does not count. */
const WINDOWS = 3;
/** A smaller error in the rate is noise, and does no harm. */
const DEAD_ZONE = 0.02;

/** How far a seat's clock had run, in milliseconds, at a time on the room's clock. */
interface Stamp {
  at: number;
  run: number;
}

interface Witness {
  /** The least delayed stamp of this window, and of the one before. */
  best?: Stamp;
  previous?: Stamp;
  speeds: number[];
  /** Against the room's clock, if it is known for the last window. */
  speed?: number;
}

/**
 * The room's clock, corrected to the rate of the seats' clocks. A deployed object's clock stands still while code
 * runs, and against such a clock every seat seems to be speeding and none to be slow.
 *
 * The rate changes only when the two fastest seats both say that it is wrong. So one fast seat cannot raise it, and slow
 * seats cannot lower it.
 */
export class MatchClock implements Clock {
  readonly #room: Clock;
  readonly #msPerFrame: number;
  readonly #witnesses = new Map<Sender, Witness>();
  #rate = 1;
  #windowAt: number;
  /** How far this clock was ahead of the room's as the window opened. */
  #gained = 0;
  /** When two seats last measured the rate. */
  #measuredAt: number;
  #correctedAt = Number.NEGATIVE_INFINITY;

  constructor(room: Clock, tickRate: number) {
    this.#room = room;
    this.#msPerFrame = 1000 / tickRate;
    this.#windowAt = this.#measuredAt = room.now;
  }

  get now(): number {
    return this.#room.now + this.#gained + (this.#room.now - this.#windowAt) * (this.#rate - 1);
  }

  stamp(sender: Sender, { position, shift, paused, absent }: Reading): void {
    const witness = this.#witnesses.get(sender) ?? { speeds: [] };
    const stamp = { at: this.#room.now, run: (position + shift) * this.#msPerFrame };
    const earliness = ({ at, run }: Stamp) => run - at * this.#rate;
    this.#witnesses.set(sender, witness);
    // A seat that waits or catches up is not running by its clock.
    if (paused || absent) witness.best = witness.previous = undefined;
    else if (!witness.best || earliness(stamp) > earliness(witness.best)) witness.best = stamp;
  }

  forget(sender: Sender): void {
    this.#witnesses.delete(sender);
  }

  /** Whether this seat's clock has run steadily of late. One that keeps pausing says nothing of how fast time goes. */
  isSteady(sender: Sender): boolean {
    // What was stamped just before a correction is on the wrong clock, and would make an honest leader seem fast.
    if (Math.abs(this.#room.now - this.#correctedAt) <= WINDOW_MS) return false;
    return this.#witnesses.get(sender)?.speed !== undefined;
  }

  advance(): void {
    const { now } = this.#room;
    if (Math.abs(now - this.#windowAt) < WINDOW_MS) return;
    this.#gained = this.now - now;
    this.#windowAt = now;
    for (const witness of this.#witnesses.values()) closeWindow(witness);
    const [fastest, second] = [...this.#witnesses.values()].flatMap(({ speed }) => speed ?? []).sort((a, b) => b - a);
    if (second === undefined) return;
    const rate = clamp(clamp(this.#rate, second, fastest), 1 / FASTEST_CLOCK, 1 / SLOWEST_CLOCK);
    // A clock that turns out slow may have been so for as long as nobody measured it. Making good too much harms no seat.
    const wrongFor = Math.max((WINDOWS + 1) * WINDOW_MS, rate > this.#rate ? now - this.#measuredAt : 0);
    this.#measuredAt = now;
    if (Math.abs(rate - this.#rate) < DEAD_ZONE) return;
    this.#gained += (rate - this.#rate) * wrongFor;
    this.#rate = rate;
    this.#correctedAt = now;
  }
}

function closeWindow(witness: Witness): void {
  const { best, previous, speeds } = witness;
  const isTooClose = best && previous && Math.abs(best.at - previous.at) < WINDOW_MS / 2;
  witness.best = undefined;
  if (!isTooClose) {
    if (best && previous) speeds.push((best.run - previous.run) / (best.at - previous.at));
    witness.previous = best;
  }
  if (speeds.length > WINDOWS) speeds.shift();
  witness.speed = best && speeds.length === WINDOWS ? speeds.toSorted((a, b) => a - b)[WINDOWS >> 1] : undefined;
}
