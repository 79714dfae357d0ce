import type { ClientSnapshot } from "rollroom";
import { fill, h } from "../site/dom.ts";
import { givenName, holderOf } from "../site/given-name.ts";
import { pointsIn } from "./cards.ts";
import { back, face } from "./faces.ts";
import type { Eights } from "./rules.ts";

type Snapshot = ClientSnapshot<Eights>;

const MOST_BACKS = 5;

export function nameOf(snapshot: Snapshot, seat: number): string {
  const { bot, player } = holderOf(snapshot, seat) ?? {};
  const local = snapshot.seats.some((taken) => taken.seat === seat && taken.local);
  // A bot that has taken over from a person keeps their data, but must not go by their name.
  return local ? "You" : bot ? `Bot ${seat + 1}` : givenName(player) || `Player ${seat + 1}`;
}

/** Everyone at the table in the order of play, each with a score and the backs of their cards. */
export function createPlayers() {
  const element = h("ol", "players");
  const fanOf = (seat: number) => element.querySelector(`[data-seat="${seat}"] .fan`);

  function player(snapshot: Snapshot, { counts, scores }: Eights["state"], seat: number): HTMLElement {
    const { away, online } = snapshot.seats.find((taken) => taken.seat === seat) ?? {};
    const count = counts[seat];
    const backs = Array.from({ length: Math.min(count, MOST_BACKS) }, back);
    return h(
      "li",
      { "data-seat": seat, "aria-current": !!snapshot.turn?.active.includes(seat) },
      h("b", { dir: "auto" }, nameOf(snapshot, seat)),
      h("span", { className: "fan", role: "img", "aria-label": `${count} cards` }, ...backs, h("em", {}, `${count}`)),
      h("small", {}, `${scores[seat]} pts`, away ? " · bot plays" : online === false && " · offline"),
    );
  }

  let shown = "";
  return {
    element,
    fanOf,
    update(snapshot: Snapshot, view: Eights["state"]): void {
      const items = view.order.map((seat) => player(snapshot, view, seat));
      const markup = items.map(({ outerHTML }) => outerHTML).join();
      // Replacing them for no reason would cut short a card that is on its way to one.
      if (markup !== shown) fill(element, ...items);
      shown = markup;
    },
  };
}

/** The card that ended a round, then the hands that were left, and what each gave the winner. */
export function showdown(snapshot: Snapshot, { showdown, pile }: Eights["state"]): HTMLElement[] {
  if (!showdown) return [];
  const row = (seat: number, cards: readonly number[], worth: string) => {
    const cells = [h("b", { dir: "auto" }, nameOf(snapshot, seat)), h("span", "fan", ...cards.map(face))];
    return h("li", { "data-seat": seat }, ...cells, h("span", {}, worth));
  };
  const left = showdown.hands.flatMap((hand, seat) => (hand.length > 0 ? row(seat, hand, `${pointsIn(hand)}`) : []));
  return [row(showdown.winner, pile.slice(-1), "out"), ...left];
}
