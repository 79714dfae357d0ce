import { button, h, setText } from "../../site/dom.ts";
import type { BrawlerClient } from "../client.ts";
import { CONTROL_HELP } from "../controls.ts";
import type { Mode } from "./mode.ts";
import { hasTouch, modal } from "./widgets.ts";

const GOAL = "Damage makes a fighter fly further. Knock the others off the screen until they have no lives left.";

/** Every control. Unless another person is in the room, the fight waits while it is open. */
export function helpDialog(client: BrawlerClient, { kind, offline }: Mode) {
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
  const title = h("h2");
  const content = h(
    "div",
    "stack",
    // The dialog opens scrolled to its button, so that goes at the top.
    h("header", "row", title, back),
    h("p", "muted", GOAL),
    h("table", {}, h("tr", {}, ...titles.map((title) => h("th", { scope: "col" }, title))), ...rows),
  );
  const element = modal("help", content);
  const mayPauseOnline = () =>
    kind === "online" && client.status === "playing" && client.getSnapshot().seats.every((one) => one.local || one.bot);
  let wasPaused = false;
  element.onclose = () => (offline ? offline.resume() : mayPauseOnline() && client.command("resume"));

  function open(): void {
    if (mayPauseOnline()) client.command("pause");
    offline?.pause();
    element.showModal();
  }

  /** Follows a pause in the rules, which outlasts a reload, and ends by itself when someone comes or it runs out. */
  function update(): void {
    const isPaused = kind === "online" && !!client.state?.comings?.pause;
    if (isPaused && !wasPaused) element.showModal();
    if ((wasPaused && !isPaused) || client.status === "ended") element.close();
    wasPaused = isPaused;
    setText(title, offline || isPaused ? "Paused" : "Controls");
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
  return { element, open, openWhenWanted, update };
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
