import { MAX_DELAY } from "../core/limits.ts";
import { clamp } from "../core/numbers.ts";

/** Delay that players do not notice, and that spares them the shortest rollbacks. */
const COMFORTABLE_MS = 50;
/** The others' prediction windows allow for a leg this long. A longer one is its owner's to carry. */
const SHARED_LEG_MS = 100;

export interface Latency {
  rtt: number;
  jitter: number;
}

/** The least delay with which this link's inputs reach the room in time. */
export function delayToKeepUp(rtt: number, frameMs: number): number {
  return clamp(Math.ceil((rtt / 2 - SHARED_LEG_MS) / frameMs), 0, MAX_DELAY);
}

export function chooseDelay(own: Latency, others: Partial<Latency>[], maxRollback: number, frameMs: number): number {
  const leg = ({ rtt = 0, jitter = 0 }: Partial<Latency>) => rtt / 2 + jitter;
  // In lockstep a client waits for its own input to come back, too.
  const farthest = Math.max(maxRollback === 0 ? leg(own) : 0, ...others.map(leg));
  const journey = leg(own) + farthest;
  const comfortable = others.length > 0 ? Math.round(Math.min(journey / 2, COMFORTABLE_MS) / frameMs) : 0;
  const withoutPauses = Math.ceil(journey / frameMs) + 1 - maxRollback;
  return Math.min(MAX_DELAY, Math.max(comfortable, withoutPauses, delayToKeepUp(own.rtt, frameMs)));
}
