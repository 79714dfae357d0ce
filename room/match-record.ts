import type { MatchEnd, MatchHeader, Outcome, TurnKey } from "../core/match.ts";
import type { RoomStorage, SeatedUser } from "./host.ts";
import { getJson, KEYS, type Member } from "./room-record.ts";

/** What an operator can see of one seat. Rollbacks and pauses are as its client reports them. */
export interface SeatTelemetry {
  frameAdvantage: number;
  rollbacks: number;
  meanRollbackDepth: number;
  maxRollbackDepth: number;
  pausedMs: number;
  filledFrames: number;
  desyncs: number;
}

/** A turn that someone believes to be open. Honest clients all believe in the same one. */
export interface OpenTurn extends TurnKey {
  deadline?: number;
  /** The members whose latest report named it. */
  backers: number[];
  /** A frame has been logged since anyone last named it, so it may be over. */
  doubted?: boolean;
}

export interface SealedMove extends TurnKey {
  seat: number;
  data?: unknown;
}

export interface Ballot {
  frame: number;
  openedAt: number;
  /** Hashes by member id. */
  votes: Record<number, number>;
}

/** All that is stored of a match besides its log. */
export interface MatchRecord {
  header: MatchHeader;
  segmentFrames: number;
  refereed: boolean;
  end?: MatchEnd;
  /** Who has had each seat last, so that a result can name those who left. */
  users: SeatedUser[];
  telemetry: SeatTelemetry[];
  /** Recent repairs. One without a member was a tie. */
  repairs: { frame: number; member?: number }[];
  /** The first desync, whose two states are kept. */
  report?: { frame: number; labels: string[] };
  ballots: Ballot[];
  claims: { member: number; outcome: Outcome; at: number }[];
  /** The last frame on which each member voted, by id. */
  lastVotes: Record<number, number>;
  turns: OpenTurn[];
  moves: SealedMove[];
}

export const loadMatchRecord = (storage: RoomStorage, match: number): MatchRecord | undefined =>
  getJson(storage, KEYS.match(match));

export const usersOf = ({ seats, user, players }: Member): SeatedUser[] =>
  seats.map((seat, index) => ({ seat, user, player: players[index] ?? undefined }));

export function newMatchRecord(
  header: MatchHeader,
  segmentFrames: number,
  refereed: boolean,
  users: SeatedUser[],
): MatchRecord {
  const telemetry = Array.from({ length: header.game.seats.max }, () => ({
    frameAdvantage: 0,
    rollbacks: 0,
    meanRollbackDepth: 0,
    maxRollbackDepth: 0,
    pausedMs: 0,
    filledFrames: 0,
    desyncs: 0,
  }));
  return {
    header,
    segmentFrames,
    refereed,
    telemetry,
    users,
    repairs: [],
    ballots: [],
    claims: [],
    lastVotes: {},
    turns: [],
    moves: [],
  };
}
