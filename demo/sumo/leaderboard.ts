import type { Client } from "rollroom";
import { fill, h } from "../site/dom.ts";
import type { Sumo } from "./rules.ts";
import { nameOf } from "./words.ts";

const LEADERS = 3;
const FINAL_LEADERS = 5;

/** The best scores, and this player's own place. Equal scores share a place. Until the match is over, it leaves out those with no points. */
export function createLeaderboard(client: Client<Sumo>) {
  const element = h("table", { className: "leaders", "aria-label": "Scores" });
  let shown = "";

  function update(scores: readonly number[], isOver: boolean): void {
    const ranked = [...scores.keys()]
      .filter((seat) => isOver || scores[seat] > 0)
      .sort((a, b) => scores[b] - scores[a]);
    const placeOf = (seat: number) => 1 + scores.filter((score) => score > scores[seat]).length;
    const rows = ranked
      .filter((seat, rank) => rank < (isOver ? FINAL_LEADERS : LEADERS) || seat === client.seat)
      .map((seat) => ({ seat, cells: [`${placeOf(seat)}.`, nameOf(client, seat), `${scores[seat]}`] }));
    const key = JSON.stringify(rows);
    if (key === shown) return;
    shown = key;
    fill(
      element,
      ...rows.map(({ seat, cells }) =>
        h("tr", seat === client.seat ? "you" : "", ...cells.map((cell) => h("td", {}, cell))),
      ),
    );
  }

  return { element, update };
}
