import type { LatePolicy } from "../core/definition.ts";
import { RollroomError } from "../core/errors.ts";
import type { GameIdentity } from "../core/identity.ts";
import type { Phase, Problem } from "../core/wire/messages.ts";
import type { RoomStorage } from "./host.ts";

/** The version of everything that a room stores, its sockets' attachments included. */
export const STORAGE_FORMAT = 1;

/** The platform stores 2 MB under one key. */
export const MAX_STORED_BYTES = 1_900_000;

/** The holder of a token, with one seat or several. */
export interface Member {
  /** Public, unlike the token. */
  id: number;
  token: string;
  user?: string;
  seats: number[];
  /** For each of `seats`. JSON turns an absent one into null. */
  players: unknown[];
  ready: boolean;
  /** The last round of loading that this member finished. */
  loaded: number;
  /** The last match that it was in. */
  match: number;
  maxRollback: number;
  link?: { rtt: number; jitter: number };
  offlineSince?: number;
  lastCommand: number;
  lastMove: number;
}

export interface RoomRecord {
  format: number;
  /** Counts the times that a running match was rebuilt from storage. */
  epoch: number;
  game: GameIdentity;
  options?: unknown;
  late: LatePolicy;
  phase: Phase;
  round: number;
  /** When the wait for a matchmaker's other players, or for those still loading, is over. */
  waitUntil?: number;
  gather?: number;
  /** The number of the current or last match. */
  match: number;
  activeAt: number;
  nextMember: number;
  members: Member[];
  /** Recently removed members, so that they can be told why. */
  removed: { token: string; problem: Problem }[];
}

export const KEYS = {
  room: "room",
  match: (match: number) => `match:${match}`,
  segment: (match: number, index: number) => `log:${match}:${index}`,
  referee: (match: number) => `referee:${match}`,
  report: (match: number, side: number) => `desync:${match}:${side}`,
};

export function commitJson(storage: RoomStorage, key: string, value: unknown): void {
  storage.commit(key, new TextEncoder().encode(JSON.stringify(value)));
}

export function getJson<T>(storage: RoomStorage, key: string): T | undefined {
  const bytes = storage.get(key);
  return bytes && JSON.parse(new TextDecoder().decode(bytes));
}

export function loadRoomRecord(storage: RoomStorage): RoomRecord | undefined {
  const record = getJson<RoomRecord>(storage, KEYS.room);
  if (!record || record.format === STORAGE_FORMAT) return record;
  throw new RollroomError(
    "unknown_format",
    `This room was stored in format ${record.format}, and this server reads ${STORAGE_FORMAT}. Deploy a newer Rollroom.`,
  );
}
