import type { ClientSnapshot, Types } from "rollroom";
import { COLOURS } from "./board.ts";
import type { four } from "./rules.ts";

type Four = Types<typeof four>;
type Snapshot = ClientSnapshot<Four>;

/** The name that the lobby asked for, or else the seat's colour. */
export function nameOf({ seats }: Snapshot, seat: number): string {
  const name = seats.find((taken) => taken.seat === seat)?.player?.name;
  return (typeof name === "string" && name) || COLOURS[seat];
}

/** A headline for the board, and a line to go under it. */
export function describeTurn(snapshot: Snapshot, seat: number): [string, string] {
  const { state, end } = snapshot;
  if (!state || end) return [end ? "Game over" : "Four in a row", ""];
  if (state.toMove === seat) return ["Your move", "If your time runs out, a disc is dropped for you."];
  return [`${nameOf(snapshot, state.toMove)} to move`, seat < 0 ? "" : "Wait here, or come back later."];
}

export function describeResult({ winner, reason }: Four["result"], snapshot: Snapshot): string {
  if (winner === null) return "A draw";
  const isMine = snapshot.seats.some(({ seat, local }) => local && seat === winner);
  const verdict = isMine ? "You win!" : `${nameOf(snapshot, winner)} wins.`;
  return reason === "line" ? verdict : `${nameOf(snapshot, 1 - winner)} ${reason}. ${verdict}`;
}

export function formatClock(milliseconds: number): string {
  const seconds = Math.max(0, Math.floor(milliseconds / 1000));
  const parts = [seconds / 3600, (seconds / 60) % 60, seconds % 60];
  return parts.map((part) => String(Math.floor(part)).padStart(2, "0")).join(":");
}
