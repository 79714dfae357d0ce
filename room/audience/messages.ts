import type { SayMessage } from "../../core/wire/messages.ts";

// What a relay and its room say to each other, beyond what a spectator and a room do. Only the server's own code can
// open such a socket, so neither end validates these.

/** Asks for what a late arrival needs: the segment of the log that holds `frame`, or a snapshot from `frame` on. */
export interface Fetch {
  type: "fetch";
  match: number;
  of: "segment" | "snapshot";
  frame: number;
}

export type FromRelay =
  | Fetch
  | { type: "audience"; spectators: number }
  /** `speaker` is the relay's number for one of its spectators. */
  | { type: "said"; speaker: number; user?: string; message: SayMessage };

/** Answers a fetch. `size` bytes follow in `snapshot` records, and there is no size if there is nothing to be had. */
export interface Supply extends Omit<Fetch, "type"> {
  type: "supply";
  size?: number;
  hash?: number;
}

export type ToRelay =
  | Supply
  /** The user ids that the host has kicked. */
  | { type: "banned"; users: readonly string[] }
  /** A message for one of its spectators alone. */
  | { type: "private"; speaker: number; text: string };

/** A relay, as its room knows it. */
export interface RelayPlace {
  /** From 1. */
  index: number;
  spectators: number;
}

/** Spectators by place: 0 is the room itself, and any other number is a relay's index. */
export type Census = Record<number, number>;
