import type { PredictionStats } from "./predictor.ts";

export type Grade = "unknown" | "excellent" | "good" | "fair" | "poor";

/** Milliseconds spent in an update, averaged over about a second. */
export interface TickTime {
  step: number;
  save: number;
  restore: number;
  hash: number;
}

/** The direct path to one other player. */
export interface DirectStats {
  /** "disbelieved" is for a player who told this client one input and the room another. */
  state: "off" | "connecting" | "open" | "disbelieved";
  /** Why the last connection failed, until another opens. */
  problem?: string;
  /** Packets. A rejected one was malformed. */
  sent: number;
  received: number;
  rejected: number;
  /** Inputs that came this way before they came through the room. */
  earlyFrames: number;
}

/** Times are in milliseconds. Counts run from the start of the connection. */
export interface Stats {
  /** Round trip to the room. */
  rtt: number;
  jitter: number;
  grade: Grade;
  /** Frames ahead of the other seats, as the room last measured it. Negative when behind. */
  frameAdvantage: number;
  delay: number;
  maxRollback: number;
  /** Frames of remote input that are being guessed right now. */
  predictionDepth: number;
  rollbacks: number;
  /** Frames between the wrong guess and the present: in the latest rollback, the deepest, and on average. */
  rollbackDepth: number;
  maxRollbackDepth: number;
  meanRollbackDepth: number;
  /** Steps run again, including those between the nearest save and the wrong guess. */
  resimulatedFrames: number;
  pausedMs: number;
  /** Frames of this match on which the room played for this client. */
  filledFrames: number;
  messagesSent: number;
  messagesReceived: number;
  bytesSent: number;
  bytesReceived: number;
  time: TickTime;
  /** By seat, where a predictor reports it. */
  prediction: (PredictionStats | undefined)[];
  /** By remote seat, with the `direct` option. */
  direct: (DirectStats | undefined)[];
}

export function gradeLink(rtt: number | undefined, jitter = 0): Grade {
  if (rtt === undefined) return "unknown";
  const felt = rtt + 2 * jitter;
  return felt <= 60 ? "excellent" : felt <= 120 ? "good" : felt <= 220 ? "fair" : "poor";
}

export function newStats(): Stats {
  return {
    rtt: 0,
    jitter: 0,
    grade: "unknown",
    frameAdvantage: 0,
    delay: 0,
    maxRollback: 0,
    predictionDepth: 0,
    rollbacks: 0,
    rollbackDepth: 0,
    maxRollbackDepth: 0,
    meanRollbackDepth: 0,
    resimulatedFrames: 0,
    pausedMs: 0,
    filledFrames: 0,
    messagesSent: 0,
    messagesReceived: 0,
    bytesSent: 0,
    bytesReceived: 0,
    time: { step: 0, save: 0, restore: 0, hash: 0 },
    prediction: [],
    direct: [],
  };
}
