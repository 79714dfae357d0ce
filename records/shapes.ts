// What a player's page is sent. None of it has another player's id.

/** Someone who has or had a seat. */
export interface ListedPlayer {
  /** Their seat. */
  seat: number;
  /** The `name` in their player data, if it had one. */
  name?: string;
  /** Set for the player who asked. */
  you?: boolean;
  /** Set for a bot. */
  bot?: boolean;
  /** Why they gave up the seat before the end, if they did. */
  left?: "quit" | "kicked" | "expired";
  /** In a rated match, the points that they won or lost. */
  change?: number;
}

/** A room in which the player has a seat. */
export interface OpenGame {
  /** The room's code. */
  room: string;
  /** What the room is doing. */
  phase: "lobby" | "loading" | "playing" | "ended";
  /** Who sits there now. */
  players: ListedPlayer[];
  /** Whether a turn game waits for this player's move. */
  yourTurn: boolean;
  /** When the turn's time runs out, in milliseconds since 1970. */
  deadline?: number;
}

/** A match that the player was in. Pass it to `fetchReplay` for its replay, while its room keeps that. */
export interface FinishedGame<Result = unknown> {
  /** The room's code. */
  room: string;
  /** The match's number in its room. */
  match: number;
  /** In milliseconds since 1970. */
  endedAt: number;
  /** As in `onMatchEnd`. */
  reason: string;
  /** What the game gave to `ctx.end`. It is absent if it was large, or one of the players has been erased. */
  result?: Result;
  /** Everyone who held a seat, in the order of `end.players`. */
  players: ListedPlayer[];
}

/** A part of a list. */
export interface Page<Item> {
  /** Up to twenty. */
  items: Item[];
  /** Pass it as `after` to get the next page. The last page has none. */
  next?: string;
}

/** A player's line on a leaderboard. */
export interface Standing {
  /** From 1. Below the best hundred, it is counted against a recent census of everyone's points. */
  place: number;
  /** The name that they had in their last rated match. */
  name?: string;
  /** A newcomer has 1,000. */
  points: number;
  /** How many rated matches they have played. */
  played: number;
  /** Set for the player who asked. */
  you?: boolean;
}

/** A game's leaderboard. */
export interface Leaderboard {
  /** The best hundred. */
  top: Standing[];
  /** The player who asked, once they have played a rated match. */
  you?: Standing;
}
