import type { ClientSnapshot, RollroomError, Types } from "rollroom";
import { givenName, holderOf } from "../site/given-name.ts";
import { COLOURS } from "./board.ts";
import { CLOCKS, type four } from "./rules.ts";

type Four = Types<typeof four>;
type Snapshot = ClientSnapshot<Four>;

/** The name that the lobby asked for, or else the seat's colour. */
export function nameOf(snapshot: Snapshot, seat: number): string {
  const view = holderOf(snapshot, seat);
  return view?.bot ? "The bot" : givenName(view?.player) || COLOURS[seat];
}

/** A headline for the board, and a line to go under it. */
export function describeTurn(snapshot: Snapshot, seat: number): [string, string] {
  const { state, end, seats } = snapshot;
  if (!state || end) return [end ? "Game over" : "Four in a row", ""];
  const penalty = state.seconds ? "loses" : "has a disc dropped for them";
  if (state.toMove === seat) return ["Your move", `Whoever runs out of time ${penalty}.`];
  const title = `${nameOf(snapshot, state.toMove)} to move`;
  if (seat < 0) return [title, "Both seats are taken, so you are watching."];
  const absent = seats.some((view) => view.seat === state.toMove && !view.online);
  if (absent && state.seconds) return [title, "They are offline. If their time runs out, you win."];
  return [title, state.seconds === CLOCKS.quick ? "" : "Wait here, or come back later."];
}

/** What leaving the page could cost this player, if anything. On the slow clock, waiting for a move costs nothing. */
export function describeRunningClock({ turn, end, seats, options }: Snapshot, seat: number): string | undefined {
  const isQuick = options?.seconds === CLOCKS.quick;
  if (seat < 0) return undefined;
  if (end) {
    const hasAsked = seats.some(({ local, ready }) => local && ready);
    return isQuick && hasAsked
      ? "Your rematch may start while you are away, and you would lose it on time."
      : undefined;
  }
  if (turn?.deadline === undefined) return undefined;
  if (turn.active.includes(seat)) {
    return `It is your move, with ${formatTimeLeft(turn.deadline - performance.now())}. If it runs out, you lose.`;
  }
  return isQuick ? `This game's clock keeps running: you have ${CLOCKS.quick} seconds for your next move.` : undefined;
}

/** Why a click on the board dropped no disc. */
export function describeRefusal(error: RollroomError, { end, state }: Snapshot, seat: number): string {
  if (seat < 0) return "You are watching, so you cannot move.";
  if (end) return "This game is over.";
  return error.code === "out_of_turn" && state?.toMove !== seat ? "It is not your move." : error.message;
}

export function describeResult({ winner, reason }: Four["result"], snapshot: Snapshot): string {
  if (winner === null) return "A draw";
  const isMine = snapshot.seats.some(({ seat, local }) => local && seat === winner);
  const verdict = isMine ? "You win!" : `${nameOf(snapshot, winner)} wins.`;
  const loser = snapshot.seats.some(({ local }) => local) && !isMine ? "You" : nameOf(snapshot, 1 - winner);
  return reason === "line" ? verdict : `${loser} ${reason === "time" ? "ran out of time" : reason}. ${verdict}`;
}

export function formatClock(milliseconds: number): string {
  const seconds = Math.max(0, Math.floor(milliseconds / 1000));
  const parts = [...(seconds >= 3600 ? [seconds / 3600] : []), (seconds / 60) % 60, seconds % 60];
  return parts.map((part) => String(Math.floor(part)).padStart(2, "0")).join(":");
}

export function formatTimeLeft(milliseconds: number): string {
  const minutes = Math.floor(milliseconds / 60_000);
  return minutes < 1
    ? "under a minute left"
    : `${minutes < 60 ? `${minutes} min` : `${Math.floor(minutes / 60)} h`} left`;
}

export const formatChange = (points: number): string => (points < 0 ? `−${-points}` : `+${points}`);
