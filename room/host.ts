import type { LatePolicy } from "../core/game/definition.ts";
import type { Game } from "../core/game/game.ts";
import type { MatchEnd, MatchPlayer } from "../core/log/match.ts";
import type { Compression } from "../core/wire/compression.ts";
import type { WireData } from "../core/wire/messages.ts";
import type { RelayPlace } from "./audience/messages.ts";
import type { Advert, AdvertTarget } from "./matchmaking/advert.ts";
import type { RoomSettings } from "./settings.ts";
import type { SeatTelemetry } from "./status.ts";

/** All that a room's logic needs from the world. The Durable Object, the simulator and offline play provide it. */
export interface RoomHost {
  settings: RoomSettings;
  storage: RoomStorage;
  /** Games to referee, as `wakeGames` gives them. */
  games: readonly Game[];
  /** Names of the games that may be played. Any, if absent. */
  allowGames?: readonly string[];
  /** A whole number below 2^48 that no client can predict. */
  entropy(): number;
  /** The notices for which the server has a hook. These are stored, and repeated until their `onDelivered` is called. */
  hooks?: readonly HookNotice["type"][];
  /** Calls `deliver`, now or before a later wake, with what is to be sent of a chat message. It need not call it. */
  filterChat?(message: ChatMessage, deliver: (data: unknown) => void): void;
  /** Calls `done` before a later wake. Without this, the referee's snapshots are sent as they are. */
  compress?: Compression["compress"];
  /** Posts what the room says of its free seats, or withdraws it. The post may be lost. */
  advertise?(board: AdvertTarget, advert: Advert | undefined): void;
  /** Called after the writes that the notice reports. */
  notify(notice: RoomNotice): void;
  /** Asks for a call of `wake` at once. The room uses it between events, when storage has answered or content has loaded. */
  requestWake(): void;
}

/** The time of the event that the room is handling, in milliseconds since 1970. */
export interface Clock {
  readonly now: number;
}

export interface RoomStorage {
  get(key: string): Uint8Array | undefined;
  /**
   * Stores all of the rows or none, and calls `done` with the error if storage refuses them.
   * With `holdSends`, the platform holds back every later send until the rows are durable, so `done` is due as soon as
   * storage has accepted them. Otherwise it is due when they are durable.
   */
  put(rows: ReadonlyMap<string, Uint8Array>, holdSends: boolean, done: (refusal?: unknown) => void): void;
  delete(key: string): void;
  clear(): void;
}

/** Who has opened a socket. All of it comes from the server's own code, so the room trusts it. */
export interface Visitor {
  /** These two are what `authorize` returned. */
  user?: string;
  profile?: unknown;
  /** The hashes of the users whom `authorize` said that this one avoids. */
  avoidedUsers?: number[];
  /** Whether `authorize` was told that this one comes without a seat. Its hello must say the same. */
  seatless?: boolean;
  /** Set if quick match made this room. */
  matched?: {
    /** How many seats it has sent here. The room waits a moment for them all. */
    seats: number;
    options?: unknown;
    late?: LatePolicy;
    bots?: number;
    /** The region whose quick match may fill the room's free seats. */
    backfill?: string;
    /** The first seat that is meant for this visitor, so that a party sits side by side. Only one whom it sent has this. */
    order?: number;
  };
}

/** What a socket keeps for its room through hibernation. */
export interface Attachment {
  /** A socket that spoke another protocol is told to reconnect, and then to reload. */
  protocol: number;
  user?: string;
  /** Absent for a spectator. */
  member?: number;
  relay?: RelayPlace;
}

/** A desync report is a replay that also holds the two states that differed. */
export type MatchFileKind = "replay" | "desync";

/** Who is asking for a file: whoever can reach the room's routes, or the server's own code. */
export type Reader = "anyone" | "server";

export interface RoomSocket {
  /** May throw once the socket is closed. */
  send(data: WireData): void;
  close(code: number, reason: string): void;
  attach(attachment: Attachment): void;
}

export interface SeatedUser<Player = unknown> extends MatchPlayer<Player> {
  /** These two are what `authorize` returned for this player. */
  user?: string;
  profile?: unknown;
  /** When they left, in milliseconds since 1970. */
  leftAt?: number;
}

/** Who brought the players together. No page can claim the last two. */
export type MadeBy = "players" | "quickMatch" | "server";

interface AboutMatch {
  game: { name: string; version: number };
  /** Counts the matches of a room from 1. */
  match: number;
}

export interface JoinNotice extends Pick<AboutMatch, "game"> {
  /** What `authorize` returned. */
  user: string;
  /** Who made the room. */
  madeBy: MadeBy;
  /** Whether a match is running. */
  playing: boolean;
  /** In milliseconds since 1970. */
  joinedAt: number;
}

export interface MatchStartNotice<Options = unknown, Player = unknown> extends AboutMatch {
  /** Who made the room. In quick match's room it is "players" if anyone who began the match came by a link. */
  madeBy: MadeBy;
  /** In milliseconds since 1970. It is unknown for a match that an earlier release of Rollroom began. */
  startedAt?: number;
  /** The match's options, as they were given. */
  options: Partial<Options> | undefined;
  /** Who has each seat. */
  players: SeatedUser<Player>[];
}

export interface MatchEndNotice<Result = unknown, Player = unknown, Options = unknown>
  extends MatchStartNotice<Options, Player>,
    Omit<MatchEnd<Result>, "players"> {
  /** Everyone who held a seat. */
  players: SeatedUser<Player>[];
  /** The message of the error behind a "game_error". */
  error?: string;
  /** The first error that the game threw on a player's page, even if the others played on. It is that page's word. */
  crash?: string;
  /** How many desyncs there were to repair. */
  desyncs: number;
  /** From the start to the end. It is unknown if `startedAt` is. */
  durationMs?: number;
  /** By seat. */
  telemetry: SeatTelemetry[];
}

export interface TurnNotice<Player = unknown> extends AboutMatch {
  /** The people who are to move. */
  players: SeatedUser<Player>[];
  /** When their time runs out, in milliseconds since 1970. */
  deadline?: number;
}

export interface ChatMessage<Data = unknown> extends Pick<AboutMatch, "game"> {
  /** The sender's first seat, or -1 for a spectator. */
  seat: number;
  /** What `authorize` returned for the sender. */
  user?: string;
  data: Data;
  /** The seats that it is for, unless it is for everyone. */
  to?: number[];
}

export type HookNotice =
  | { type: "join"; notice: JoinNotice }
  | { type: "matchStart"; notice: MatchStartNotice }
  | { type: "matchEnd"; notice: MatchEndNotice }
  | { type: "turn"; notice: TurnNotice };

export type RoomNotice =
  | (HookNotice & { id: string; onDelivered?(): void })
  /** The game threw, storage refused a write, or the room has a bug. It is for the server's log, not for clients. */
  | { type: "error"; error: unknown };

/** When the room must next be woken. */
export interface Deadlines {
  /** For work that is due soon and needs the room's memory. A pending timer keeps the room awake. */
  timer: number;
  /** For work that must be done even after hibernation or a restart. */
  alarm: number;
}

/** A deadline that never comes. */
export const NEVER = Number.POSITIVE_INFINITY;
