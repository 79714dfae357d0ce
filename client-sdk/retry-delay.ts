const FIRST_MS = 200;
const GROWTH = 1.2;
const LONGEST_MS = 30_000;

/** A socket that has served for this long was no failure, so the delays start over. */
export const STABLE_MS = 5000;

/**
 * How long to wait after this many failures in a row, given a random number from 0 to 1. Each wait is about a fifth of
 * the outage so far: short at first, since a restarted room waits only 2 s, and rare in the end, since each is billed.
 * They are random so that a server's clients do not all return at once.
 */
export const retryDelay = (failures: number, random: number): number =>
  Math.min(LONGEST_MS, FIRST_MS * GROWTH ** failures) * (0.75 + random / 2);
