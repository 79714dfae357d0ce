import type { ClientSnapshot, Types } from "rollroom";
import { COLOURS } from "./board.ts";
import type { four } from "./rules.ts";

type Snapshot = ClientSnapshot<Types<typeof four>>;

/** A headline, and a line to go under it. */
export function describe(snapshot: Snapshot, seat: number): [string, string] {
  const { status, state, end, seats } = snapshot;
  if (status === "reconnecting") return ["Reconnecting…", seat < 0 ? "" : "Your seat and your moves are safe."];
  if (end) return describeEnd(snapshot, seat);
  if (!state && seats.length < 2) return ["Invite a friend", "Send them the link. You can close this page meanwhile."];
  if (!state) return ["About to start", "The game begins when both players are ready."];
  if (state.toMove === seat) return ["Your move", "If your time runs out, a disc is dropped for you."];
  return [`${COLOURS[state.toMove]} to move`, seat < 0 ? "You are watching." : "Wait here, or come back later."];
}

function describeEnd({ end, seats }: Snapshot, seat: number): [string, string] {
  const asking = seats.find(({ ready }) => ready);
  const rematch = asking?.local ? "You asked for a rematch." : asking && `${COLOURS[asking.seat]} wants a rematch.`;
  if (!end?.result) return ["Game over", rematch ?? "The game could not be finished."];
  const { winner, reason } = end.result;
  if (winner === null) return ["A draw", rematch ?? "The board is full."];
  const how = reason === "line" ? "Four in a row." : `${COLOURS[1 - winner]} ${reason}.`;
  return [winner === seat ? "You win!" : `${COLOURS[winner]} wins`, rematch ?? how];
}

export function formatClock(milliseconds: number): string {
  const seconds = Math.max(0, Math.floor(milliseconds / 1000));
  const parts = [seconds / 3600, (seconds / 60) % 60, seconds % 60];
  return parts.map((part) => String(Math.floor(part)).padStart(2, "0")).join(":");
}
