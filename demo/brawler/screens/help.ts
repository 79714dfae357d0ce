import { button, h } from "../../site/dom.ts";
import { CONTROL_HELP } from "../controls.ts";
import type { Mode } from "./mode.ts";
import { hasTouch, modal } from "./widgets.ts";

const GOAL = "Damage makes a fighter fly further. Knock the others off the screen until they have no lives left.";

/** Every control. Offline, the match waits while it is open. */
export function helpDialog({ kind, offline }: Mode) {
  const couch = kind === "couch";
  const titles = [
    "",
    ...(hasTouch() ? ["Touch"] : []),
    ...(couch ? ["Player 1", "Player 2"] : ["Keyboard"]),
    "Gamepad",
  ];
  const rows = CONTROL_HELP.map((help) => {
    const keys = [...(hasTouch() ? [help.touch] : []), ...(couch ? help.couch : [help.solo]), help.pad];
    return h("tr", {}, h("th", { scope: "row" }, help.action), ...keys.map((key) => h("td", {}, key)));
  });
  const back = button("Back to the fight", () => element.close(), "primary");
  const content = h(
    "div",
    "stack",
    // The dialog opens scrolled to its button, so that goes at the top.
    h("header", "row", h("h2", {}, offline ? "Paused" : "Controls"), back),
    h("p", "muted", GOAL),
    h("table", {}, h("tr", {}, ...titles.map((title) => h("th", { scope: "col" }, title))), ...rows),
  );
  const element = modal("help", content);
  element.onclose = () => offline?.resume();

  function open(): void {
    offline?.pause();
    element.showModal();
  }

  /** Escape opens it. So does hiding the tab, where that saves the player from a beating. */
  function openWhenWanted(signal: AbortSignal): void {
    function onKey(event: KeyboardEvent): void {
      if (event.key !== "Escape" || event.repeat) return;
      // Otherwise the same press would close the dialog again.
      event.preventDefault();
      open();
    }
    window.addEventListener("keydown", onKey, { signal });
    if (offline) document.addEventListener("visibilitychange", () => document.hidden && open(), { signal });
  }
  return { element, open, openWhenWanted };
}

/** The main keys, in a line for each player at the keyboard. */
export function keyHints({ kind }: Mode): HTMLElement {
  const line = (keysOf: (help: (typeof CONTROL_HELP)[number]) => string, owner?: HTMLElement) => {
    const hints = CONTROL_HELP.flatMap((help) =>
      help.hint ? [h("span", {}, h("kbd", {}, keysOf(help)), help.hint)] : [],
    );
    return h("p", {}, owner, ...hints);
  };
  if (kind === "watch") return h("div");
  if (kind === "couch") {
    const owner = (seat: number) => h("b", { "data-seat": seat }, `Player ${seat + 1}`);
    return h("div", "hints", ...[0, 1].map((seat) => line(({ couch }) => couch[seat], owner(seat))));
  }
  return h(
    "div",
    "hints",
    line(({ solo }) => solo.split(/,| or /)[0]),
  );
}
