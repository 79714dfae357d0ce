import type { MatchEnd, MatchPlayer } from "../../core/log/match.ts";
import type { Client, ClientSnapshot } from "../client.ts";
import { remembered } from "../link/remembered.ts";
import { h, setRows, setText } from "./dom.ts";
import type { ScreenOptions } from "./options.ts";
import { avatar, nameOf } from "./seat-list.ts";
import type { Translate } from "./texts.ts";

/** A longer table shows these, and the player's own row. */
const LEADERS = 5;

/** The wins of each seat, in the matches that the same people have played in a row. */
interface Series {
  match: number;
  lineUp: string;
  played: number;
  wins: Record<number, number>;
}

/** The seat in the result's `winner`, if it has one. */
export function winnerOf({ result }: MatchEnd): number | undefined {
  const winner = (result as { winner?: unknown })?.winner;
  return typeof winner === "number" && winner >= 0 ? winner : undefined;
}

/** A match that this tab has missed starts the count again, so that it is never wrong. */
function countInSeries(room: string, match: number, players: MatchPlayer[], winner: number | undefined): Series {
  const name = `series:${room}`;
  const lineUp = JSON.stringify(players.map((one) => [one.seat, one.bot, (one.player as { name?: unknown })?.name]));
  const last: Series | null = JSON.parse(remembered("sessionStorage", name) ?? "null");
  const isSame = last?.lineUp === lineUp;
  if (isSame && last.match === match) return last;
  const { played = 0, wins = {} } = isSame && last.match === match - 1 ? last : ({} as Partial<Series>);
  if (winner !== undefined) wins[winner] = (wins[winner] ?? 0) + 1;
  const series = { match, lineUp, played: played + 1, wins };
  remembered("sessionStorage", name, JSON.stringify(series));
  return series;
}

/** The table of a finished match, best first, and under it the score of the series. */
export function standings(t: Translate, client: Client, options: ScreenOptions) {
  const list = h("ol", { ariaLabel: t("standings") });
  const seriesLine = h("p", "series");

  function update(snapshot: ClientSnapshot): void {
    const { end, match = 0 } = snapshot;
    if (end?.reason !== "finished") {
      setRows(list, []);
      setText(seriesLine, "");
      return;
    }
    const winner = winnerOf(end);
    const given = options.scores?.(end.result, snapshot) ?? (end.result as { scores?: unknown })?.scores;
    const scores: unknown[] = Array.isArray(given) ? given : [];
    const scoreOf = (seat: number) => (typeof scores[seat] === "number" ? scores[seat] : undefined);
    const players = [...new Map(end.players.map((player) => [player.seat, player])).values()];
    const name = (seat: number) => nameOf(t, { seats: players }, seat);
    /** Above 0 if `b` did better. The winner is first whatever the scores, since a game may break its own ties. */
    const compare = (a: MatchPlayer, b: MatchPlayer) =>
      +(b.seat === winner) - +(a.seat === winner) || (scoreOf(b.seat) ?? 0) - (scoreOf(a.seat) ?? 0);
    const ranked = winner === undefined && scores.length === 0 ? [] : players.toSorted(compare);
    const rows = ranked.flatMap((player, index) => {
      const { seat, left } = player;
      const isMine = !left && client.localSeats.includes(seat);
      if (index >= LEADERS && !isMine) return [];
      const place = 1 + ranked.findIndex((other) => compare(other, player) === 0);
      const cells = [h("b", { className: "grow", dir: "auto" }, name(seat)), h("b", "", `${scoreOf(seat) ?? ""}`)];
      return h("li", isMine ? "mine" : "", h("b", "place", `${place}`), avatar(seat, ""), ...cells);
    });
    setRows(list, rows);
    // Two players with no scores add nothing to the headline.
    list.className = players.length === 2 && scores.length === 0 ? "plain" : "";

    const { played, wins } = countInSeries(client.room, match, players, winner);
    const leaders = players.filter(({ seat }) => wins[seat] || players.length === 2);
    const tally = leaders.map(({ seat }) => `\u2068${name(seat)}\u2069 ${wins[seat] ?? 0}`).join(" – ");
    setText(seriesLine, played > 1 && Object.keys(wins).length > 0 ? t("series", tally) : "");
  }

  return { element: h("section", "standings", list, seriesLine), update };
}
