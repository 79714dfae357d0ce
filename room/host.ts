import type { Game } from "../core/game.ts";
import type { MatchEnd } from "../core/match.ts";
import type { WireData } from "../core/wire/messages.ts";
import type { RoomSettings } from "./settings.ts";

/** All that a room's logic needs from the world. The Durable Object and the simulator each provide it. */
export interface RoomHost {
  settings: RoomSettings;
  storage: RoomStorage;
  /** Games to referee, already set up. */
  games: readonly Game[];
  /** Names of the games that may be played. Any, if absent. */
  allowGames?: readonly string[];
  /** A whole number below 2^48 that no client can predict. */
  entropy(): number;
  /** Called after the writes that the notice reports. */
  notify(notice: RoomNotice): void;
}

export interface RoomStorage {
  get(key: string): Uint8Array | undefined;
  /** Nothing that is sent after this leaves until it is durable. The commits of one event are atomic. */
  commit(key: string, value: Uint8Array): void;
  /** Holds nothing up. */
  write(key: string, value: Uint8Array, onDurable?: () => void): void;
  delete(key: string): void;
  clear(): void;
}

/** What a socket keeps for its room through hibernation. */
export interface Attachment {
  format: number;
  user?: string;
  /** Absent for a spectator. */
  member?: number;
}

export interface RoomSocket {
  /** May throw once the socket is closed. */
  send(data: WireData): void;
  close(code: number, reason: string): void;
  attach(attachment: Attachment): void;
}

export interface SeatedUser {
  seat: number;
  /** What `authorize` returned for this player. */
  user?: string;
  player?: unknown;
}

interface AboutMatch {
  game: { name: string; version: number };
  /** Counts the matches of a room from 1. */
  match: number;
}

export interface MatchEndNotice extends AboutMatch, MatchEnd {
  players: SeatedUser[];
}

export interface TurnNotice extends AboutMatch {
  /** Those who are to move. */
  players: SeatedUser[];
  /** When their time runs out, in milliseconds since 1970. */
  deadline?: number;
}

export type RoomNotice =
  | { type: "matchEnd"; notice: MatchEndNotice }
  | { type: "turn"; notice: TurnNotice }
  /** The referee's game threw, or the room itself did. For the server's log, never for a client. */
  | { type: "error"; error: unknown };

/** When the room must next be woken. */
export interface Deadlines {
  /** Soon, and it needs the room's memory: a timer. */
  timer: number;
  /** It holds through hibernation and restarts: an alarm. */
  alarm: number;
}

/** A deadline that never comes. */
export const NEVER = Number.POSITIVE_INFINITY;
