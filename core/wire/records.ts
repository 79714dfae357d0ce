import type { LogEvent } from "../log/match.ts";
import { range } from "../numbers.ts";
import { blob, codec, flag, frames, jsonOf, type RecordOf, uint, uints } from "./codec.ts";

/** The log, as it is sent, stored and put in replays. Reading any of these twice is harmless. */
const LOG = {
  /** `runs` alternates a number of frames with the packed input that they hold. */
  inputs: { seat: uint, from: uint, runs: uints },
  /** All of a frame's events so far. */
  events: { frame: uint, events: jsonOf<readonly LogEvent[]>() },
  /** The watermark: frames below it are final. */
  confirm: { frame: uint },
  /** The agreed hash of the world after this many frames. */
  hash: { frame: uint, hash: uint },
};

const DOWNLINK = {
  ...LOG,
  /** Frames below this would survive a crash of the room. */
  durable: { frame: uint },
  /** Lose time until `shift` frames have been lost since connecting. Less than so far means: hurry. */
  pace: { shift: frames, advantage: frames, filledFrames: uint },
  pong: { id: uint },
  /** The next part of the snapshot that `begin` announced, or of the world that the next `view` shows. */
  snapshot: { bytes: blob },
  /** Asks for the next chunk of the world at a checkpoint. */
  pull: { id: uint, frame: uint, offset: uint },
  /** The same for a world that is only passed on to a late arrival, and so may be compressed. */
  pullSnapshot: { id: uint, frame: uint, offset: uint },
  /** The client's extra sockets have made up for a stall on the way to the room. */
  stallHidden: {},
};

const UPLINK = {
  /** Moves the cursor, the frame that the next input is for, forward. */
  seek: { frame: uint },
  /** One frame of input, for each of the sender's seats. */
  input: { values: uints },
  /** The last input again, for this many frames. */
  hold: { frames: uint },
  /** The sender's clock is `lead` frames behind the cursor, and has lost `shift` frames on the room's advice. */
  position: { lead: frames, shift: frames, paused: flag },
  /** `rtt` is the best recent round trip, in milliseconds. */
  ping: { id: uint, rtt: uint },
  vote: { frame: uint, hash: uint },
  /** How far a client that is not live has read. */
  ack: { frame: uint },
  /** Answers `pull`. A `total` of 0 says that the checkpoint is gone. */
  chunk: { id: uint, total: uint, bytes: blob },
  /** Totals for the room's telemetry. */
  report: { rollbacks: uint, meanDepth: frames, maxDepth: uint, pausedMs: uint },
};

export type LogRecord = RecordOf<typeof LOG>;
export type DownRecord = RecordOf<typeof DOWNLINK>;
export type UpRecord = RecordOf<typeof UPLINK>;

export const isLogRecord = (record: DownRecord): record is LogRecord => record.type in LOG;

export const logCodec = /* @__PURE__ */ codec(LOG);
export const downlink = /* @__PURE__ */ codec(DOWNLINK);
export const uplink = /* @__PURE__ */ codec(UPLINK);

const PART_BYTES = 65_536;

/** An encoded world, as messages that are each short enough to show a slow client that its link is alive. */
export const inParts = (bytes: Uint8Array): Uint8Array[] =>
  range(Math.ceil(bytes.length / PART_BYTES)).map((part) =>
    downlink.encode([{ type: "snapshot", bytes: bytes.subarray(part * PART_BYTES, (part + 1) * PART_BYTES) }]),
  );
