import type { ClientSnapshot } from "../client.ts";
import type { ScreenOptions } from "./options.ts";
import { nameOf } from "./seat-list.ts";
import { winnerOf } from "./standings.ts";
import type { Translate } from "./texts.ts";

const MAX_NAMED = 3;
const SOON_MS = 60_000;

/** How the match ended, or nothing if none has. */
export function describeEnd(t: Translate, snapshot: ClientSnapshot, { describeResult }: ScreenOptions) {
  const { end, seats } = snapshot;
  if (end?.reason !== "finished") return end && t(end.reason);
  if (describeResult) return describeResult(end.result, snapshot);
  const winner = winnerOf(end);
  if (winner === undefined) return t((end.result as { winner?: unknown })?.winner === null ? "draw" : "finished");
  const isMine = seats.some(({ seat, local }) => local && seat === winner);
  const played = end.players.findLast(({ seat }) => seat === winner);
  return isMine ? t("youWin") : t("wins", nameOf(t, { seats: played ? [played] : [] }, winner));
}

/** What is holding things up, or nothing. */
export function describeWait(t: Translate, snapshot: ClientSnapshot, minSeats: number): string {
  const { status, seats, waitingFor, startDeadline = Number.POSITIVE_INFINITY } = snapshot;
  const phrase = startDeadline - performance.now() < SOON_MS ? "startsWithout" : "waitingFor";
  const waitFor = (late: readonly number[]) => {
    const names = late.length > MAX_NAMED ? t("others", late.length) : late.map((seat) => nameOf(t, snapshot, seat));
    return late.length > 0 ? t(phrase, [names].flat().join(", ")) : "";
  };
  if (status === "reconnecting" || status === "loading") return t(status);
  if (status === "playing") return waitFor(waitingFor);
  if (seats.length < minSeats) return t("needPlayers", minSeats - seats.length);
  if (!seats.some(({ local, ready }) => local && !ready)) {
    return waitFor(seats.filter(({ ready, online }) => !ready || !online).map(({ seat }) => seat));
  }
  if (status === "lobby") return t("needReady");
  const keen = seats.find(({ ready, bot }) => ready && !bot);
  return keen ? t("wantsRematch", nameOf(t, snapshot, keen.seat)) : t("needRematch");
}
