/** Stable names for what went wrong. `docs/reference/errors.md` gives the cause of each. */
export type ErrorCode =
  // The author's code
  | "bad_game"
  | "bad_option"
  | "bad_input"
  | "bad_payload"
  | "bad_state"
  | "game_error"
  | "setup_failed"
  | "nondeterministic"
  // Getting a seat
  | "bad_room"
  | "room_not_found"
  | "room_full"
  | "match_started"
  | "game_mismatch"
  | "protocol_mismatch"
  | "game_not_allowed"
  | "origin_not_allowed"
  | "unauthorized"
  | "bad_token"
  | "unreachable"
  | "overloaded"
  | "over_quota"
  | "aborted"
  | "no_match"
  | "needs_referee"
  // Losing it
  | "seat_expired"
  | "replaced"
  | "kicked"
  | "room_expired"
  | "too_fast"
  | "too_slow"
  | "desync"
  | "closed"
  // Requests
  | "not_allowed"
  | "out_of_turn"
  | "illegal_move"
  | "too_large"
  | "rate_limited"
  | "bad_message"
  | "bad_frame"
  // Files and the server
  | "bad_replay"
  | "bad_model"
  | "unknown_format"
  | "internal";

/** Which side a deploy has left behind. */
export type Outdated = "page" | "room" | "server";

/**
 * Every error that Rollroom throws or reports. Its `code` is for programs, and its message names the cause and the
 * cure.
 */
export class RollroomError extends Error {
  /** Always "RollroomError". */
  override readonly name = "RollroomError";
  /** What went wrong, for a program to act on. */
  readonly code: ErrorCode;
  /** Set if a deploy is the cause. A page that is outdated has only to reload, and keeps its seat. */
  declare readonly outdated?: Outdated;

  /** Makes an error with this code. */
  constructor(code: ErrorCode, message: string, options?: ErrorOptions & { outdated?: Outdated }) {
    super(message, options);
    this.code = code;
    if (options?.outdated) this.outdated = options.outdated;
  }
}

export function requireInteger(code: ErrorCode, name: string, value: number, min: number, max: number): number {
  if (Number.isInteger(value) && value >= min && value <= max) return value;
  throw new RollroomError(code, `${name} must be a whole number from ${min} to ${max}, not ${String(value)}.`);
}

export function requireOneOf<T>(code: ErrorCode, name: string, value: T, allowed: readonly T[]): T {
  if (allowed.includes(value)) return value;
  throw new RollroomError(code, `${name} must be ${allowed.join(" or ")}, not ${String(value)}.`);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** For what the author's own code threw. */
export function gameError(what: string, cause: unknown): RollroomError {
  return new RollroomError("game_error", `${what}: ${messageOf(cause)}`, { cause });
}

/** Runs work that calls the game, so that whatever it throws has a code. */
export function runningGame<T>(work: () => T): T {
  try {
    return work();
  } catch (cause) {
    throw cause instanceof RollroomError ? cause : gameError("The game threw", cause);
  }
}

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
