import { h } from "../site/dom.ts";
import { type Card, RANKS, rankOf, SUITS, suitOf } from "./cards.ts";

// The selector after each symbol asks for the plain glyph, which a phone would otherwise draw as an emoji.
const SYMBOLS = ["♠", "♥", "♣", "♦"].map((symbol) => `${symbol}\uFE0E`);
const SPOKEN: Record<string, string> = { A: "ace", J: "jack", Q: "queen", K: "king" };

export function nameCard(card: Card): string {
  const rank = RANKS[rankOf(card)];
  return `${SPOKEN[rank] ?? rank} of ${SUITS[suitOf(card)]}`;
}

export const pip = (suit: number) => h("i", { className: "pip", "data-suit": SUITS[suit] }, SYMBOLS[suit]);

export function face(card: Card): HTMLElement {
  const suit = suitOf(card);
  const corner = h("span", "corner", RANKS[rankOf(card)], pip(suit));
  const props = { className: "card", role: "img", "aria-label": nameCard(card), "data-suit": SUITS[suit] };
  return h("span", props, corner, pip(suit));
}

export const back = () => h("span", "card back");

/** Moves a card that is already in its new place there from where it was. */
export function glide(card: Element, from: DOMRect, delay = 0): Promise<unknown> {
  if (matchMedia("(prefers-reduced-motion: reduce)").matches) return Promise.resolve();
  const to = card.getBoundingClientRect();
  const [x, y] = [from.x + (from.width - to.width) / 2 - to.x, from.y + (from.height - to.height) / 2 - to.y];
  const start = { translate: `${x}px ${y}px`, scale: Math.min(1, from.height / to.height), offset: 0 };
  return card.animate([start], { duration: 320, delay, easing: "cubic-bezier(.2,.7,.2,1)", fill: "backwards" })
    .finished;
}
