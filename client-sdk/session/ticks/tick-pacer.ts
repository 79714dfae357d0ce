import type { TickClock } from "../../tick-clock.ts";
import type { Pacer } from "../log/pacer.ts";

/** Effects from further back than this, in a client that is catching up, are stale. */
const STALE_MS = 250;
/** At a low tick rate, even an ordinary tick spans more than that. */
const MIN_FRESH_FRAMES = 2;

/** A pacer that follows a clock. */
export interface TickPacer extends Pacer {
  readonly clock: TickClock;
  /** The seats that a paused game has been waiting for. */
  readonly waitingFor?: readonly number[];
}

/** How many frames behind the present an effect may be, and still fire. */
export const freshFramesOf = (clock: TickClock): number => Math.max(MIN_FRESH_FRAMES, STALE_MS / clock.frameMs);
