import { toggleReady } from "rollroom/ui";
import { button, h, setText } from "../../site/dom.ts";
import { watch } from "../../site/slot.ts";
import { type BrawlerClient, isReady } from "../client.ts";
import type { FighterId } from "../rules/index.ts";
import { drawPortrait } from "../view/index.ts";

export function portrait(fighter: FighterId, seat: number, size: number): HTMLCanvasElement {
  const canvas = h("canvas", { className: "portrait", "aria-hidden": true });
  drawPortrait(canvas, fighter, { seat, size });
  return canvas;
}

/** A switch for a stored preference. `apply` is called now, and on each change. */
export function toggle(
  label: string,
  preference: { get(): boolean; set(on: boolean): void },
  apply: (on: boolean) => void,
): HTMLButtonElement {
  function set(on: boolean): void {
    preference.set(on);
    element.ariaPressed = String(on);
    apply(on);
  }
  const element = button(label, () => set(element.ariaPressed !== "true"), "small toggle");
  set(preference.get());
  return element;
}

export const hasTouch = (): boolean => matchMedia("(any-pointer: coarse)").matches;

/** A dialog over a screen. */
export function modal(className: string, content: HTMLElement): HTMLDialogElement {
  // The game listens on the window, and must not take the keys that are pressed in here.
  return h("dialog", { className: `panel ${className}`, onkeydown: (event) => event.stopPropagation() }, content);
}

/** Asks before something that cannot be undone. The safe answer has the focus. */
export function confirmation(question: string, detail: string, [no, yes]: [string, string], act: () => void) {
  function agree(): void {
    dialog.close();
    act();
  }
  const answers = h(
    "div",
    "row",
    button(no, () => dialog.close(), "primary"),
    button(yes, agree),
  );
  const dialog: HTMLDialogElement = modal(
    "",
    h("div", "stack", h("h2", {}, question), h("p", "muted", detail), answers),
  );
  return dialog;
}

/** A button that asks for a match, or takes that back. */
export function readyButton(client: BrawlerClient, label: string, signal: AbortSignal): HTMLButtonElement {
  const element = h("button", { onclick: (click) => toggleReady(client, click) });
  watch(client, signal, (snapshot) => {
    setText(element, isReady(snapshot) ? `Cancel ${label.toLowerCase()}` : label);
    element.classList.toggle("primary", !isReady(snapshot));
  });
  return element;
}
