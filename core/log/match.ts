import type { SeatStatus } from "../game/definition.ts";
import type { GameIdentity } from "../game/identity.ts";

/** With its log, all that a match is. */
export interface MatchHeader {
  game: GameIdentity;
  seed: number;
  /** In a secret game, the 256 bits that its randomness comes from in place of the seed, as eight words. */
  key?: number[];
  options?: unknown;
  /** Who sits where on frame 0. */
  roster: { seat: number; player?: unknown; profile?: unknown; bot?: boolean }[];
  /** The state is hashed on every frame that is a multiple of this. */
  hashEvery: number;
  /** The hash of the game's content, if it has any. */
  content?: number;
  /** Whether two references to one object hash differently from two equal objects. Only matches from 0.1 lack it. */
  hashesSharing?: boolean;
  /** Whether an array's named properties are part of the state. Only matches from 0.1 lack it. */
  savesNames?: boolean;
  /** In a turn game, the hash of the world that `init` made. */
  initialHash?: number;
}

/** What the header of every new match has, and that of a match from 0.1 lacks. */
export const NEW_MATCH = { savesNames: true, hashesSharing: true } as const;

/** Names a turn by the frame on which it began and the seats that move in it. */
export interface TurnKey {
  opened: number;
  seats: number[];
}

export interface TurnEvent extends TurnKey {
  type: "turn";
  /** A seat of the turn that has no move here timed out. */
  moves: { seat: number; data: unknown }[];
}

/** What a frame holds besides inputs. */
export type LogEvent =
  /** A person, or a bot, takes a seat. If it was not empty, they take over its last holder's place in the game. */
  | { type: "join" | "bot"; seat: number; player?: unknown; profile?: unknown }
  | { type: "leave" | "away" | "back"; seat: number }
  | { type: "command"; seat: number; data?: unknown }
  | { type: "entropy"; value: number }
  /** The time since a turn game's last step. Rooms of formats 1 and 2 logged none. */
  | { type: "elapsed"; ms: number }
  | TurnEvent;

export const NO_EVENTS: readonly LogEvent[] = Object.freeze([]);

export const STATUS_AFTER: Partial<Record<LogEvent["type"], SeatStatus>> = {
  join: "playing",
  bot: "playing",
  back: "playing",
  away: "away",
  leave: "empty",
};

/** What `ctx.end` leaves behind. `frame` counts the frames that were played. */
export interface Outcome {
  frame: number;
  result?: unknown;
}

/** Why a match is over. Only a "finished" one has a result. */
export type EndReason = "finished" | "abandoned" | "desync" | "too_long" | "game_error";

/** Someone who held a seat in a match. */
export interface MatchPlayer<Player = unknown> {
  /** The seat. If several held it in turn, they are listed in that order. */
  seat: number;
  /** Their player data. */
  player?: Player;
  /** Set for a bot, and for a player whose place the bot took when they left. */
  bot?: boolean;
  /** Set if they took the seat after the start. */
  droppedIn?: boolean;
  /** Why they gave up the seat before the end, if they did. */
  left?: "quit" | "kicked" | "expired";
}

/** How and on which frame a match ended, with the result that the game gave. */
export interface MatchEnd<Result = unknown, Player = unknown> {
  /** "finished" if the game called `ctx.end`. */
  reason: EndReason;
  /** How many frames were played. */
  frame: number;
  /** What the game gave to `ctx.end`, when the reason is "finished". */
  result?: Result;
  /** Everyone who held a seat, whoever sits there now. */
  players: MatchPlayer<Player>[];
  /** Whether the server ran the game itself. If not, the result is the players' word. */
  refereed: boolean;
  /** What went wrong on the server: a limit or a stuck bot ended the match, or a deploy took its referee away. */
  problem?: { code: "too_large" | "too_slow" | "illegal_move" | "needs_referee"; message: string };
}

/** The seat that stands for a spectator, in a view and in an effect's `to`. */
export const SPECTATOR = -1;

/** Whether an effect with this `to` is for someone with these seats. A spectator has none. */
export const isAddressed = (to: readonly number[] | undefined, seats: readonly number[]): boolean =>
  !to || (seats.length > 0 ? seats : [SPECTATOR]).some((seat) => to.includes(seat));

/** What a match remembers besides the game's state and the random state. Replaced on change, so saves can share it. */
export interface Table {
  readonly seats: readonly SeatStatus[];
  readonly players: readonly unknown[];
  /** The frame on which the current turn began. */
  readonly turnOpened: number;
  /** The seats that belong to bots. Only a game with a `bot` has this field, so the others' hashes do not cover it. */
  readonly bots?: readonly number[];
  /** By seat. It is absent until someone has one, for the same reason. */
  readonly profiles?: readonly unknown[];
  readonly outcome?: Outcome;
}

/** Whether a person is playing this seat, so that its inputs are worth waiting for and guessing. */
export const sendsInputs = ({ seats, bots }: Table, seat: number): boolean =>
  seats[seat] === "playing" && !bots?.includes(seat);

/** The seats that the game's bot plays now: its own, and with `standIn` those of people who are away. */
export function botSeats({ standIn }: GameIdentity, { seats, bots }: Table): number[] {
  return [...seats.keys()].filter((seat) => bots?.includes(seat) || (standIn && seats[seat] === "away"));
}
