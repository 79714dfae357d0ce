import type { MatchEnd } from "../core/log/match.ts";
import type { MemberView, Phase } from "../core/wire/messages.ts";

/** What an operator can see of one seat. Rollbacks and pauses are as its client reports them. */
export interface SeatTelemetry {
  frameAdvantage: number;
  rollbacks: number;
  meanRollbackDepth: number;
  maxRollbackDepth: number;
  pausedMs: number;
  filledFrames: number;
  desyncs: number;
  /** The round trip to the room, in milliseconds. It is absent until the client's first report. */
  rtt?: number;
}

/** What anyone who knows a room's code may read of it. */
export interface RoomStatus {
  game: { name: string; version: number; seats: { min: number; max: number } };
  phase: Phase;
  /** Set once the server has closed it. */
  closed?: boolean;
  /** In milliseconds since 1970. It tells this room from an earlier one that had its code. */
  createdAt: number;
  epoch: number;
  /** Each has its `user` only in what `server.room` gives. */
  members: (MemberView & { user?: string })[];
  /** Absent if there are none. */
  bots?: readonly { seat: number; player?: unknown }[];
  spectators: number;
  match?: {
    number: number;
    confirmedFrame: number;
    refereed: boolean;
    end?: MatchEnd;
    /** The frame of the desync whose report is kept. */
    desyncFrame?: number;
    seats: SeatTelemetry[];
    /** A turn game's seats that are to move, and when their time runs out. Only `server.room` gives it. */
    turn?: { seats: number[]; deadline?: number };
  };
}
