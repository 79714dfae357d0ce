import { h } from "../../site/dom.ts";

/** Longer than the gap between the taps of a player who is mashing a button. */
const QUIET_MS = 500;

/** Lays a panel over the fight. It lies where the touch buttons were, so it takes no taps until the tapping stops. */
export function veil(panel: HTMLElement): HTMLElement {
  const element = h("div", "veil settling", panel);
  const settleSoon = () => setTimeout(() => element.classList.remove("settling"), QUIET_MS);
  let timer = settleSoon();
  element.onpointerdown = () => {
    clearTimeout(timer);
    timer = settleSoon();
  };
  return element;
}
