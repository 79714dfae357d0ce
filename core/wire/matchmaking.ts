import type { LatePolicy } from "../definition.ts";
import type { GameIdentity } from "../identity.ts";
import type { Problem } from "./messages.ts";

// A client says one thing to a matchmaker, and hears one answer. Closing the socket cancels.

export interface Seek {
  type: "seek";
  protocol: number;
  game: GameIdentity;
  localSeats: number;
  options?: unknown;
  late?: LatePolicy;
}

export interface Matched {
  type: "matched";
  room: string;
  /** How many seats were sent to that room. */
  gather: number;
}

export type MatchmakerMessage = Matched | { type: "error"; problem: Problem };
