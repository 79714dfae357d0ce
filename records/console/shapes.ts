import type { ListedPlayer, Page } from "../shapes.ts";

// What the console's page is sent.

export interface ShownMatch {
  id: string;
  room: string;
  number: number;
  game: string;
  version: number;
  startedAt: number;
  /** Absent while it runs, and if its room went without a word. */
  reason?: string;
  isRunning: boolean;
  players: (ListedPlayer & { user?: string })[];
  fault?: { kind: "crash" | "desync"; cause: string; hasReport: boolean };
  /** As its room says now. */
  live?: { online: number; spectators: number };
}

export interface Now extends Page<ShownMatch> {
  matches: number;
  people: number;
  /** Set if there are too many to count them all. */
  isCapped: boolean;
}

/** Sums over the matches that ended in one hour. */
export interface StatsRow {
  hour: number;
  game: string;
  version: number;
  counts: Record<string, number>;
}

export interface ShownUser {
  bannedAt?: number;
  ratings: { game: string; name: string | null; points: number; played: number }[];
}

export interface Ban {
  user: string;
  since: number;
}

export interface ShownLeaderboard {
  game: string;
  players: { user: string; name: string | null; points: number; played: number }[];
}
