import * as v from "valibot";
import { RollroomError } from "../core/errors.ts";
import { MIN_MESSAGES_PER_SECOND } from "../core/limits.ts";

const DAY = 24 * 3600;

export const between = (min: number, max: number, fallback: number) =>
  v.optional(v.pipe(v.number(), v.minValue(min), v.maxValue(max)), fallback);
const whole = (min: number, max: number, fallback: number) =>
  v.optional(v.pipe(v.number(), v.integer(), v.minValue(min), v.maxValue(max)), fallback);

const schema = v.strictObject({
  /** Whether the leading seat is told to slow down. */
  pacing: v.optional(v.boolean(), true),
  /** A lead of fewer frames than this is noise. */
  deadZoneFrames: between(0.1, 10, 0.35),
  /** Nobody is slowed down for a seat that runs below this share of full speed. */
  slowestPace: between(0.5, 1, 0.97),
  /** A seat that runs above this share of full speed for `fastSeconds` is removed. */
  fastestPace: between(1.01, 10, 1.05),
  fastSeconds: whole(2, 120, 10),
  /** Inputs further than this ahead of the slowest seat are held back. */
  maxLeadMs: between(500, 10_000, 1200),

  /** How long a seat may be silent, or how far behind, before it is late. */
  deadlineMs: between(150, 1500, 350),
  /** How long `late: "wait"` waits. */
  waitSeconds: between(1, 3600, 30),
  /** How long a seat in a tick game is kept for a player who is away or offline. */
  awaySeconds: between(1, DAY, 300),
  /** From the last client having loaded to frame 0. */
  countdownMs: between(0, 10_000, 500),
  /** After this the match starts without those who are still loading. */
  loadSeconds: between(1, 600, 30),
  /** How long a restarted room waits for its seats to bring their inputs back. */
  recoveryMs: between(100, 30_000, 2000),

  /** Frames between hashes in a tick game. 0 means once a second. */
  hashEvery: whole(0, 7200, 0),
  /** Repairs allowed within a minute of play. */
  maxRepairs: whole(0, 100, 3),

  /** Seconds of a tick game's log in one stored row. */
  segmentSeconds: whole(1, 10, 6),
  /** Matches whose replays a room keeps. */
  keptMatches: whole(1, 1000, 10),
  /** An idle room is deleted after this. For a turn game it counts from the end of the turn's clock. */
  idleSeconds: between(1, 365 * DAY, DAY),
  turnIdleSeconds: between(1, 365 * DAY, 30 * DAY),

  maxSpectators: whole(0, 1000, 100),
  maxMatchSeconds: between(1, DAY, 4 * 3600),
  maxTurns: whole(1, 100_000, 10_000),
  /** From one seat, in one match of a turn game. */
  maxCommands: whole(0, 100_000, 10_000),
  /** From one member, in one segment of the log. At the most, a full room's commands still fit one stored value. */
  maxCommandBytes: whole(2048, 48_000, 48_000),
  /** Of one match's log. The most leaves room for the rest of a file that `openReplay` accepts. */
  maxMatchBytes: whole(1 << 16, 56 << 20, 56 << 20),
  /** Of the referee's state, encoded. It keeps a few copies, in an isolate that other rooms share. */
  maxStateBytes: whole(1 << 10, 64 << 20, 16 << 20),
  maxSnapshotBytes: whole(0, 32 << 20, 4 << 20),
  /** For one connection. Text counts as one more message for every 32 characters. */
  messagesPerSecond: between(MIN_MESSAGES_PER_SECOND, 10_000, 240),
});

export type RoomSettings = v.InferOutput<typeof schema>;

export function resolveSettings(given: Partial<RoomSettings> = {}): RoomSettings {
  const result = v.safeParse(schema, given);
  if (result.success) return result.output;
  const [issue] = result.issues;
  throw new RollroomError("bad_option", `The setting ${v.getDotPath(issue)} is unknown or invalid: ${issue.message}`);
}
