import { fill, h } from "../site/dom.ts";
import type { Card } from "./cards.ts";
import { face, glide, nameCard } from "./faces.ts";

const DEAL_GAP_MS = 70;

/** The player's own cards. Each keeps its button, so that it keeps the focus and can slide along. */
export function createHand(onPick: (card: Card) => void) {
  const element = h("div", { className: "hand", role: "group", "aria-label": "Your hand" });
  const buttons = new Map<Card, HTMLButtonElement>();
  /** Where each card was before the last change. */
  let places = new Map<Card, DOMRect>();

  function rearrange(hand: readonly Card[], stock: DOMRect): void {
    const focused = document.activeElement as HTMLElement | null;
    places = new Map([...buttons].map(([card, button]) => [card, button.getBoundingClientRect()]));
    const held = hand.map((card) => {
      const props = { type: "button" as const, "aria-label": nameCard(card), onclick: () => onPick(card) };
      return [card, buttons.get(card) ?? h("button", props, face(card))] as const;
    });
    buttons.clear();
    for (const [card, button] of held) buttons.set(card, button);
    fill(element, ...buttons.values());
    if (focused?.parentElement === element) focused.focus();
    let dealt = 0;
    for (const [card, button] of buttons)
      glide(button, places.get(card) ?? stock, places.has(card) ? 0 : DEAL_GAP_MS * dealt++);
  }

  return {
    element,
    placeOf: (card: Card) => places.get(card),
    /** `playable` is undefined out of turn. */
    update(hand: readonly Card[], playable: readonly Card[] | undefined, stock: DOMRect): void {
      if (hand.join() !== [...buttons.keys()].join()) rearrange(hand, stock);
      for (const [card, button] of buttons) {
        button.ariaDisabled = `${!playable?.includes(card)}`;
        button.className = playable ? (playable.includes(card) ? "fits" : "misfit") : "";
      }
    },
  };
}
