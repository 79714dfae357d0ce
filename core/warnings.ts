import type { RollroomError } from "./errors.ts";

/** Enough for an author to work on, and too few for a peer that sends nonsense to fill a server's log. */
const MAX_LOGGED = 20;

const logged = new Set<string>();
const listeners = new Set<(warning: RollroomError) => void>();

/**
 * Reports a mistake in the author's code that a match can survive. It goes to the tools that are listening, or else
 * to the console, where each message appears once.
 */
export function warn(warning: RollroomError): void {
  for (const listener of listeners) listener(warning);
  if (listeners.size > 0 || logged.has(warning.message) || logged.size >= MAX_LOGGED) return;
  logged.add(warning.message);
  console.warn(`Rollroom (${warning.code}): ${warning.message}`, ...(warning.cause ? [warning.cause] : []));
}

/** Sends warnings to `listener` in place of the console. Returns a function that undoes that. */
export function onWarning(listener: (warning: RollroomError) => void): () => void {
  listeners.add(listener);
  return () => void listeners.delete(listener);
}
