import { button } from "../../site/dom.ts";
import type { BrawlerClient } from "../client.ts";
import { go, guardBack } from "../navigation.ts";
import type { Mode } from "./mode.ts";
import { confirmation } from "./widgets.ts";

/** The way out of a fight. While that would forfeit one online, the button and the browser's Back ask first. */
export function leaveButton(client: BrawlerClient, { kind }: Mode, signal: AbortSignal) {
  const detail = "It goes on without you, and you lose.";
  const dialog = confirmation("Leave this fight?", detail, ["Keep fighting", "Forfeit"], () => go());

  function wouldForfeit(): boolean {
    const { state, status, seat } = client;
    const fighting = !state?.result && state?.fighters.some((fighter) => fighter.seat === seat && fighter.stocks > 0);
    return kind === "online" && status !== "ended" && !!fighting;
  }

  function asks(): boolean {
    if (wouldForfeit()) dialog.showModal();
    return wouldForfeit();
  }
  guardBack(asks, signal);
  return {
    button: button("Leave", () => asks() || go(), "small"),
    dialog,
    /** Withdraws the question once there is nothing left to forfeit. */
    update(): void {
      if (dialog.open && !wouldForfeit()) dialog.close();
    },
  };
}
