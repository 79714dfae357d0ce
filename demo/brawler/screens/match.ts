import { askAgainOnNewOptions } from "rollroom/ui";
import { h } from "../../site/dom.ts";
import { problem } from "../../site/notice.ts";
import { createSlot, onAbort, type Screen, watch } from "../../site/slot.ts";
import type { BrawlerClient } from "../client.ts";
import { playOffline } from "../navigation.ts";
import { fight } from "./fight.ts";
import { lobby } from "./lobby.ts";
import type { Mode } from "./mode.ts";

/** Follows a client from lobby to fight and back, for as long as it is open. */
export function match(client: BrawlerClient, mode: Mode, signal: AbortSignal): HTMLElement {
  // For the curious: try `client.stats` in the console.
  Object.assign(window, { client });
  const element = h("div");
  const show = createSlot(element, signal);
  let askedAgain = false;
  const inLobby: Screen = (signal) => lobby(client, mode, () => askedAgain, signal);
  const inFight: Screen = (signal) => fight(client, mode, () => show(inLobby), signal);

  // A guest who asked for a rematch from the results cannot see the options there.
  const stopAsking = askAgainOnNewOptions(client, () => {
    askedAgain = true;
    show(inLobby);
  });
  watch(client, signal, ({ status, error }) => {
    if (status === "playing") askedAgain = false;
    if (error) show(() => problem(error, playOffline));
    else if (status === "lobby") show(inLobby);
    // After the end, the visitor chooses between the results and the lobby. A lost connection changes neither.
    else if (status === "loading" || status === "playing" || !element.firstChild) show(inFight);
  });
  onAbort(signal, stopAsking, () => client.leave());
  return element;
}
