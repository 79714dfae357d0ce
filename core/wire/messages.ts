import { type ErrorCode, type Outdated, RollroomError } from "../errors.ts";
import type { LatePolicy } from "../game/definition.ts";
import type { GameIdentity } from "../game/identity.ts";
import type { MatchEnd, MatchHeader, Outcome, TurnKey } from "../log/match.ts";

// Control messages are JSON text, and share one ordered socket with the binary records.

/** A page and a room talk only if they have the same. It rises with every change to these messages or the records. */
export const PROTOCOL = 2;

/** The one refusal of a page that speaks another protocol. It costs nobody a seat. */
export const protocolMismatch = (spoken: number): RollroomError =>
  new RollroomError("protocol_mismatch", `The server speaks protocol ${PROTOCOL}, not ${spoken}. Reload the page.`, {
    outdated: spoken < PROTOCOL ? "page" : "server",
  });

/** The platform answers this text without waking the room. */
export const KEEP_ALIVE = { request: "ping", response: "pong" } as const;
/** How often a client with nothing else to say sends it. */
export const KEEP_ALIVE_MS = 15_000;

/** The close code after an `error`. On any other, a client reconnects. */
export const CLOSE_REFUSED = 4000;
export const CLOSE_RECONNECT = 4001;

export type WireData = string | Uint8Array;
/** Where a room is in its round of matches. */
export type Phase = "lobby" | "loading" | "playing" | "ended";

export interface Hello {
  type: "hello";
  protocol: number;
  game: GameIdentity;
  /** Minted by the client, so that a hello which is sent twice takes one seat. */
  token: string;
  /** The token must already have a seat. */
  returning: boolean;
  create: boolean;
  /** 0 for a spectator. */
  localSeats: number;
  /** Makes a spectator the host. */
  host?: boolean;
  ready: boolean;
  player?: unknown;
  maxRollback?: number;
  /** These four count only from the room's creator. Each of `bots` is one bot's player data. */
  bots?: unknown[];
  options?: unknown;
  late?: LatePolicy;
  /** How many seats were playing before the room was lost, as to an edit of the rules. It waits a moment for them all. */
  gather?: number;
  /** The seat that this client had then. */
  seat?: number;
  /** From the creator: shows the room in the list of open rooms. */
  listed?: boolean;
  /** Asks for the log from `from`, in place of a fresh start. The client has read it up to `confirmed`. */
  resume?: { match: number; from: number; confirmed: number };
  /** How long ago the client lost its last socket. After an outage, a turn's clock gives that time back. */
  offlineMs?: number;
}

export interface MoveMessage {
  type: "move";
  id: number;
  seat: number;
  data?: unknown;
  /** Names the turn that it is for. */
  opened: number;
}

/** What only the host may ask. `member` is who has the seat, and is absent for a bot. */
export type HostMessage =
  | { type: "options"; data?: unknown }
  | { type: "addBot"; player?: unknown }
  | { type: "kick" | "setHost"; seat: number; member?: number }
  | { type: "lock"; locked: boolean }
  | { type: "mute"; muted: boolean }
  | { type: "start" };

/** What a member asks of the room, outside any match. */
export type LobbyRequest =
  | HostMessage
  /** `options` are those that the player agrees to. If they have changed on its way, it does not count. */
  | { type: "ready"; ready: boolean; options?: unknown }
  | { type: "player"; index: number; data?: unknown };

export interface SayMessage {
  type: "say";
  data?: unknown;
  /** The seats that it is for. Without it, everyone hears. */
  to?: number[];
}

export type ClientMessage =
  | Hello
  /** Asks for a key to extra sockets. Each of them then shows it, in place of a hello. */
  | { type: "extraKey" }
  | { type: "extra"; key: number }
  /** With an `id` it applies once, and is answered by `done`. */
  | (LobbyRequest & { id?: number })
  | SayMessage
  | { type: "link"; rtt: number; jitter: number }
  /** `content` is the hash of what the game's `content` gave. */
  | { type: "loaded"; round: number; content?: number }
  /** With `ifNew`, a seat that the user already had from elsewhere is kept. */
  | { type: "leave"; ifNew?: boolean }
  | { type: "signal"; to: number; data?: unknown }
  /** Commands and moves are numbered by their sender, so that a resent one applies once. */
  | { type: "command"; id: number; seat: number; data?: unknown }
  | MoveMessage
  | { type: "outcome"; outcome: Outcome }
  /** This client's hash of `frame` is not the agreed one. */
  | { type: "diverged"; frame: number }
  | { type: "rebuilt" }
  /** The seats that the game's `dropIn` function refuses a newcomer, in this client's state. */
  | { type: "closedSeats"; seats: number[] }
  /** The rules threw on this client while it stepped `frame`. It closes, unless it `survived` without a player's data. */
  | { type: "crashed"; frame: number; message: string; survived?: boolean }
  /** Start this client's match over: from a snapshot if it trusts one, or else from the log alone. */
  | { type: "sync"; snapshot: boolean };

/** One connection's seats, as everyone may see them. */
export interface MemberView {
  id: number;
  seats: number[];
  players: unknown[];
  ready: boolean;
  online: boolean;
  rtt?: number;
  jitter?: number;
}

export interface RoomView {
  phase: Phase;
  /** Counts attempts to start, so that a `loaded` for an older line-up is not believed. */
  round: number;
  options?: unknown;
  late: LatePolicy;
  /** The first is the host, unless the room has none. A shared screen is a member with no seats. */
  members: MemberView[];
  bots?: readonly { seat: number; player?: unknown }[];
  noHost?: boolean;
  locked?: boolean;
  muted?: boolean;
  /** Milliseconds until the match starts without the members that are holding it up. */
  heldMs?: number;
  /** How long a client may sit on an unchanged input, given the tightest prediction window in the room. */
  quietMs: number;
  /** In a large room: the milliseconds that a player must leave between its messages, on average. */
  sendMs?: number;
  /** In a large room: the longest that an input waits, to be sent and then to be passed on. */
  waitMs?: number;
}

/** The arguments of `Array.prototype.splice`. */
export type Splice<T> = [start: number, removed: number, ...added: T[]];

/** The fields of the room's view that have changed, with its two lists as splices. */
export interface RoomChange extends Partial<Omit<RoomView, "members" | "bots">> {
  type: "change";
  members?: Splice<MemberView>;
  bots?: Splice<NonNullable<RoomView["bots"]>[number]>;
}

export interface Welcome {
  type: "welcome";
  epoch: number;
  /** Absent for a spectator. */
  member?: number;
  seats: number[];
  /** The prediction window in which nobody pauses for a late seat. */
  maxRollback: number;
  lastCommand: number;
  lastMove: number;
  lastRequest: number;
  /** The room's rate limit. Without it, a client assumes the lowest that a server may set. */
  messagesPerSecond?: number;
  /** For a client that knew only the game's name and version. */
  game?: GameIdentity;
  /** The match that is about to be sent, if any. */
  match?: number;
  /** In a running tick match: the first frame for which the room wants this client's input. */
  cursor?: { match: number; frame: number };
}

export interface Begin {
  type: "begin";
  match: number;
  header: MatchHeader;
  /** The log follows from this frame. */
  from: number;
  /** The log continues the one that the client has. */
  resumed: boolean;
  /** The world at `from` comes first. There is no hash if the referee made it. */
  snapshot?: { size: number; hash?: number };
  /** Milliseconds until frame 0, at the very start. */
  startsIn?: number;
  /** For a relay: the frames in one segment of the log. */
  segmentFrames?: number;
}

export interface TurnView extends TurnKey {
  /** Seats whose move is in. */
  moved: number[];
  /** The whole length of the turn's clock, and the milliseconds that are left on it. */
  seconds?: number;
  remaining?: number;
}

export interface ViewEffect {
  type: string;
  data?: unknown;
  key?: string | number;
}

/**
 * What one client of a turn game may see after `frame` frames. A game with no `view` has no `views` here. Its whole
 * world comes just before, in `snapshot` records.
 */
export interface ViewMessage {
  type: "view";
  match: number;
  frame: number;
  turn: TurnView;
  away: number[];
  /** By seat, with -1 for a spectator. A view that the client has already is left out. */
  views?: Record<number, unknown>;
  /** Those addressed to this client. It is absent unless the message is for the frame after the client's last. */
  effects?: ViewEffect[];
}

/** A checkpoint at which the clients' states were found to differ. */
export interface Desync {
  /** How many frames had been played. */
  frame: number;
  /** The seats that differ from the majority or the referee. Empty when there is no majority, and all rebuild. */
  seats: number[];
}

export interface Problem {
  code: ErrorCode;
  message: string;
  outdated?: Outdated;
}

/** What a peer is told of an error. */
export const problemOf = ({ code, message, outdated }: Problem): Problem => ({ code, message, outdated });

export type RoomMessage =
  | Welcome
  | Begin
  | ViewMessage
  | { type: "room"; room: RoomView }
  | RoomChange
  /** The client has all of the log that there is. */
  | { type: "live" }
  /** Within a turn, someone has moved or the clock was changed. */
  | { type: "turn"; turn: TurnView }
  /** A command, a move or a lobby request is stored, or else refused. */
  | { type: "done"; of: "command" | "move" | "request"; id: number; problem?: Problem }
  | { type: "desync"; desync: Desync }
  /** It follows the room's new phase and the match's last frame. */
  | { type: "ended"; end: MatchEnd }
  | { type: "signal"; from: number; data?: unknown }
  /** There is no key if the room has no place for extra sockets. */
  | { type: "extraKey"; key?: number }
  /** Chat. The seat is -1 for a spectator. */
  | { type: "message"; seat: number; data?: unknown; to?: number[] }
  /** A request was refused, and the connection goes on. */
  | { type: "refused"; problem: Problem }
  /** The room hangs up after this. */
  | { type: "error"; problem: Problem };
