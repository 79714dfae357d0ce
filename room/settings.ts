import * as v from "valibot";
import { RollroomError } from "../core/errors.ts";
import { MAX_STATE_BYTES, MIN_MESSAGES_PER_SECOND } from "../core/limits.ts";

const DAY = 24 * 3600;

export const between = (min: number, max: number, fallback: number) =>
  v.optional(v.pipe(v.number(), v.minValue(min), v.maxValue(max)), fallback);
const whole = (min: number, max: number, fallback: number) =>
  v.optional(v.pipe(v.number(), v.integer(), v.minValue(min), v.maxValue(max)), fallback);

/** What a server may change about its rooms. `docs/reference/settings.md` gives each default and range. */
export type RoomSettings = {
  /** Whether the leading seat is told to slow down. */
  pacing: boolean;
  /** A lead of fewer frames than this is noise. */
  deadZoneFrames: number;
  /** Nobody is slowed down for a seat that runs below this share of full speed. */
  slowestPace: number;
  /** A seat that runs above this share of full speed for `fastSeconds` is removed. */
  fastestPace: number;
  fastSeconds: number;
  /** Inputs further than this ahead of the slowest seat are held back. */
  maxLeadMs: number;

  /** How long a seat may be silent, or how far behind, before it is late. */
  deadlineMs: number;
  /** How long `late: "wait"` waits. */
  waitSeconds: number;
  /** How long a seat in a tick game is kept for a player who is away or offline. */
  awaySeconds: number;
  /** From the last client having loaded to frame 0. */
  countdownMs: number;
  /** After this the match starts without those who are still loading. */
  loadSeconds: number;
  /** How long a restarted room waits for its seats to bring their inputs back. */
  recoveryMs: number;

  /** Frames between hashes in a tick game. 0 means once a second. */
  hashEvery: number;
  /** Repairs allowed within a minute of play. */
  maxRepairs: number;

  /** Seconds of a tick game's log in one stored row. */
  segmentSeconds: number;
  /** Matches whose replays a room keeps. */
  keptMatches: number;
  /** An idle room is deleted after this. For a turn game it counts from the end of the turn's clock. */
  idleSeconds: number;
  turnIdleSeconds: number;

  /** On the room's own sockets. */
  maxSpectators: number;
  /** Spectators in all, with those on relays. If only `maxSpectators` is given, it is this limit too. */
  maxAudience: number;
  /** Spectators that the room serves itself, before the next are sent to relays. */
  relayAfter: number;
  /** Spectators on one relay. */
  relaySize: number;
  maxMatchSeconds: number;
  maxTurns: number;
  /** From one seat, in one match of a turn game. */
  maxCommands: number;
  /** From one member, in one segment of the log. At the most, a full room's commands still fit one stored value. */
  maxCommandBytes: number;
  /** Of one match's log. The most leaves room for the rest of a file that `openReplay` accepts. */
  maxMatchBytes: number;
  /** Of the referee's state, encoded. It keeps a few copies, in an isolate that other rooms share. */
  maxStateBytes: number;
  maxSnapshotBytes: number;
  /** For one connection. Text counts as one more message for every 32 characters. */
  messagesPerSecond: number;
};

const schema = v.strictObject({
  pacing: v.optional(v.boolean(), true),
  deadZoneFrames: between(0.1, 10, 0.35),
  slowestPace: between(0.5, 1, 0.97),
  fastestPace: between(1.01, 10, 1.05),
  fastSeconds: whole(2, 120, 10),
  maxLeadMs: between(500, 10_000, 1200),

  deadlineMs: between(150, 1500, 350),
  waitSeconds: between(1, 3600, 30),
  awaySeconds: between(1, DAY, 300),
  countdownMs: between(0, 10_000, 500),
  loadSeconds: between(1, 600, 30),
  recoveryMs: between(100, 30_000, 2000),

  hashEvery: whole(0, 7200, 0),
  maxRepairs: whole(0, 100, 3),

  segmentSeconds: whole(1, 10, 6),
  keptMatches: whole(1, 1000, 10),
  idleSeconds: between(1, 365 * DAY, DAY),
  turnIdleSeconds: between(1, 365 * DAY, 30 * DAY),

  maxSpectators: whole(0, 1000, 100),
  maxAudience: whole(0, 50_000, 10_000),
  relayAfter: whole(0, 1000, 16),
  relaySize: whole(1, 1000, 500),
  maxMatchSeconds: between(1, DAY, 4 * 3600),
  maxTurns: whole(1, 100_000, 10_000),
  maxCommands: whole(0, 100_000, 10_000),
  maxCommandBytes: whole(2048, 48_000, 48_000),
  maxMatchBytes: whole(1 << 16, 56 << 20, 56 << 20),
  maxStateBytes: whole(1 << 10, MAX_STATE_BYTES, 16 << 20),
  maxSnapshotBytes: whole(0, 32 << 20, 4 << 20),
  messagesPerSecond: between(MIN_MESSAGES_PER_SECOND, 10_000, 240),
} satisfies Record<keyof RoomSettings, unknown>);

export function resolveSettings(given: Partial<RoomSettings> = {}): RoomSettings {
  const result = v.safeParse(schema, { ...given, maxAudience: given.maxAudience ?? given.maxSpectators });
  if (result.success) return result.output;
  const [issue] = result.issues;
  throw new RollroomError("bad_option", `The setting ${v.getDotPath(issue)} is unknown or invalid: ${issue.message}`);
}

export const stateTooLarge = (bytes: number, maxStateBytes: number): string =>
  `The state takes ${bytes} bytes, and the server's maxStateBytes is ${maxStateBytes}. Raise that, or keep less.`;
