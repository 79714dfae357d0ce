import { button, h } from "../../site/dom.ts";
import { CONTROL_HELP } from "../controls.ts";
import type { Mode } from "./match.ts";

const GOAL = "Damage makes a fighter fly further. Knock the others off the screen until they have no lives left.";

/** Every control. Offline, the match waits while it is open. */
export function helpDialog({ kind, clock }: Mode) {
  const couch = kind === "couch";
  const titles = ["", ...(couch ? ["Player 1", "Player 2"] : ["Keyboard"]), "Gamepad"];
  const rows = CONTROL_HELP.map((help) => {
    const keys = [...(couch ? help.couch : [help.solo]), help.pad];
    return h("tr", {}, h("th", { scope: "row" }, help.action), ...keys.map((key) => h("td", {}, key)));
  });
  const back = button("Back to the fight", () => element.close(), "primary");
  const content = h(
    "div",
    "stack",
    // The dialog opens scrolled to its button, so that goes at the top.
    h("header", "row", h("h2", {}, clock ? "Paused" : "Controls"), back),
    h("p", "muted", GOAL),
    h("table", {}, h("tr", {}, ...titles.map((title) => h("th", { scope: "col" }, title))), ...rows),
  );
  const element: HTMLDialogElement = h("dialog", { className: "panel help", onclose: () => clock?.resume() }, content);
  // The game listens on the window, and must not take the keys that are pressed in here.
  element.onkeydown = (event) => event.stopPropagation();

  function open(): void {
    clock?.pause();
    element.showModal();
  }
  return { element, open };
}

/** The main keys, in a line for each player at the keyboard. */
export function keyHints({ kind }: Mode): HTMLElement {
  const line = (keysOf: (help: (typeof CONTROL_HELP)[number]) => string) => {
    const hints = CONTROL_HELP.flatMap((help) =>
      help.hint ? [h("span", {}, h("kbd", {}, keysOf(help)), help.hint)] : [],
    );
    return h("p", {}, ...hints);
  };
  if (kind === "watch") return h("div");
  if (kind === "couch") return h("div", "hints", ...[0, 1].map((index) => line(({ couch }) => couch[index])));
  return h(
    "div",
    "hints",
    line(({ solo }) => solo.split(/,| or /)[0]),
  );
}
