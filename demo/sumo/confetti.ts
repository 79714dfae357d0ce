import { h } from "../site/dom.ts";
import { colourOf } from "./sprites.ts";

const PIECES = 60;

/** It falls whenever the page's style shows it. */
export function confetti(): HTMLElement {
  const pieces = Array.from({ length: PIECES }, (_, index) => {
    const piece = h("i");
    Object.assign(piece.style, {
      left: `${100 * Math.random()}%`,
      background: colourOf(index, index % 3 ? "person" : "you"),
      animationDelay: `${2 * Math.random()}s`,
      animationDuration: `${2 + 2 * Math.random()}s`,
    });
    return piece;
  });
  return h("div", { className: "confetti", "aria-hidden": true }, ...pieces);
}
