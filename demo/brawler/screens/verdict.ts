import { h } from "../../site/dom.ts";
import { distinctName } from "../client.ts";
import { livingDamage, type Result, type Standing, type State } from "../rules/index.ts";
import { portrait } from "./widgets.ts";

const HOW: Record<Result["reason"], string> = {
  knockout: "By knockout",
  time: "On time: most lives, then least damage",
  forfeit: "By forfeit",
};

/** Who won and how, for a fight or its replay. `state` is the last one. */
export function verdict(result: Result | undefined, state: State | undefined, you?: number): HTMLElement[] {
  if (!result) return [h("h1", { tabIndex: -1 }, "The match was called off")];
  const { winner, reason, standings } = result;
  const headline =
    winner === null ? "A draw" : winner === you ? "You win!" : `${distinctName(standings[0], standings)} wins`;

  function row(standing: Standing): HTMLElement {
    const { seat, place, fighter, stocks, knockouts } = standing;
    const last = state?.fighters.find((other) => other.seat === seat);
    const left =
      stocks === 0
        ? "out"
        : `${stocks} ${stocks === 1 ? "life" : "lives"} · ${last ? livingDamage(last) : standing.damage}%`;
    const cells = [
      h("b", "place", String(place)),
      portrait(fighter, seat, 44),
      h("b", "name", distinctName(standing, standings)),
    ];
    return h("li", { "data-seat": seat }, ...cells, h("span", "muted", `${knockouts} K.O. · ${left}`));
  }
  return [
    h("header", {}, h("h1", { tabIndex: -1 }, headline), h("p", "muted", HOW[reason])),
    h("ol", "standings", ...standings.map(row)),
  ];
}
