import type { PredictionStats } from "./predictor.ts";

/** How good a connection feels, going by its round trip and jitter. */
export type Grade = "unknown" | "excellent" | "good" | "fair" | "poor";

/** Milliseconds spent in an update, averaged over about a second. */
export interface TickTime {
  /** In the game's `step`, rollbacks included. */
  step: number;
  /** Saving the state. */
  save: number;
  /** Going back to a save. */
  restore: number;
  /** Hashing the state, to detect a desync. */
  hash: number;
}

/** The direct path to one other player. */
export interface DirectStats {
  /** "disbelieved" is for a player who told this client one input and the room another. */
  state: "off" | "connecting" | "open" | "disbelieved";
  /** Why the last connection failed, until another opens. */
  problem?: string;
  /** Packets sent. */
  sent: number;
  /** Well-formed packets received. */
  received: number;
  /** Malformed packets received. */
  rejected: number;
  /** Inputs that came this way before they came through the room. */
  earlyFrames: number;
}

/** A report of a client's figures as they were when it was read. Counts run from the start of the connection. */
export interface Stats {
  /** The round trip to the room, in milliseconds. */
  rtt: number;
  /** How much the round trip varies, in milliseconds. */
  jitter: number;
  /** The round trip and jitter, in a word. */
  grade: Grade;
  /** Frames ahead of the other seats, as the room last measured it. Negative when behind. */
  frameAdvantage: number;
  /** The input delay in force, in frames. */
  delay: number;
  /** The prediction window in force, in frames. 0 is lockstep. */
  maxRollback: number;
  /** Frames of remote input that are being guessed right now. */
  predictionDepth: number;
  /** How many rollbacks there have been. */
  rollbacks: number;
  /** Frames between the wrong guess and the present, in the latest rollback. */
  rollbackDepth: number;
  /** The deepest rollback, in frames. */
  maxRollbackDepth: number;
  /** The average rollback, in frames. */
  meanRollbackDepth: number;
  /** Steps run again, including those between the nearest save and the wrong guess. */
  resimulatedFrames: number;
  /** Milliseconds lost waiting for other players' inputs. */
  pausedMs: number;
  /** Frames of this match on which the room played for this client. */
  filledFrames: number;
  /** Pings that came back much later than usual, as when a packet is lost. */
  stalls: number;
  /** Sockets that are open beside the first, to hide stalls. */
  extraSockets: number;
  /** Stalls of the first socket, in either direction, that the extra ones made up for. */
  hiddenStalls: number;
  /** Messages sent to the room. */
  messagesSent: number;
  /** Messages received from the room. */
  messagesReceived: number;
  /** The size of the messages sent. */
  bytesSent: number;
  /** The size of the messages received. */
  bytesReceived: number;
  /** Where an update's time goes. */
  time: TickTime;
  /** By seat, where a predictor reports it. */
  prediction: (PredictionStats | undefined)[];
  /** By remote seat, with the `direct` option. */
  direct: (DirectStats | undefined)[];
}

/** What engines count. It outlives any one engine, since a repair or a rematch starts another. */
export type EngineStats = ReturnType<typeof newEngineStats>;

export const newEngineStats = () => ({
  rollbacks: 0,
  rollbackDepth: 0,
  maxRollbackDepth: 0,
  meanRollbackDepth: 0,
  resimulatedFrames: 0,
  time: { step: 0, save: 0, restore: 0, hash: 0 },
});

/** Makes a report from the figures that the parts have. It shares no object with the engine, and the rest are zero. */
export function reportStats(...figures: Partial<Stats>[]): Stats {
  const report: Stats = {
    rtt: 0,
    jitter: 0,
    grade: "unknown",
    frameAdvantage: 0,
    delay: 0,
    maxRollback: 0,
    predictionDepth: 0,
    pausedMs: 0,
    filledFrames: 0,
    stalls: 0,
    extraSockets: 0,
    hiddenStalls: 0,
    messagesSent: 0,
    messagesReceived: 0,
    bytesSent: 0,
    bytesReceived: 0,
    prediction: [],
    direct: [],
    ...newEngineStats(),
  };
  // A page may read this on every frame, and spreading one object after another is far slower.
  Object.assign(report, ...figures);
  report.time = { ...report.time };
  return report;
}

export function gradeLink(rtt: number | undefined, jitter = 0): Grade {
  if (rtt === undefined) return "unknown";
  const felt = rtt + 2 * jitter;
  return felt <= 60 ? "excellent" : felt <= 120 ? "good" : felt <= 220 ? "fair" : "poor";
}
