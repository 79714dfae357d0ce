import { button, h } from "../../site/dom.ts";
import type { BrawlerClient } from "../client.ts";
import { go, guardBack } from "../navigation.ts";
import type { Mode } from "./mode.ts";
import { modal } from "./widgets.ts";

/** The way out of a fight. While that would forfeit one online, the button and the browser's Back ask first. */
export function leaveButton(client: BrawlerClient, { kind }: Mode, signal: AbortSignal) {
  const answers = [button("Keep fighting", () => dialog.close(), "primary"), button("Forfeit", () => go())];
  const question = [h("h2", {}, "Leave this fight?"), h("p", "muted", "It goes on without you, and you lose.")];
  const dialog: HTMLDialogElement = modal("", h("div", "stack", ...question, h("div", "row", ...answers)));

  function asks(): boolean {
    const { state, status, seat } = client;
    const fighting = !state?.result && state?.fighters.some((fighter) => fighter.seat === seat && fighter.stocks > 0);
    if (kind !== "online" || status === "ended" || !fighting) return false;
    dialog.showModal();
    return true;
  }
  guardBack(asks, signal);
  return { button: button("Leave", () => asks() || go(), "small"), dialog };
}
