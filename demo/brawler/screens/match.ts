import { h } from "../../site/dom.ts";
import { problem } from "../../site/notice.ts";
import { createSlot, onAbort, type Screen, watch } from "../../site/slot.ts";
import { type BrawlerClient, isReady } from "../client.ts";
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
  let agreed = JSON.stringify(client.getSnapshot().options);
  const inLobby: Screen = (signal) => lobby(client, mode, () => askedAgain, signal);
  const inFight: Screen = (signal) => fight(client, mode, () => show(inLobby), signal);

  // A guest agreed to the match that they saw, so a change takes them back to the lobby to look at it.
  watch(client, signal, (snapshot) => {
    const { status, options, isHost } = snapshot;
    const changed = agreed !== JSON.stringify(options);
    agreed = JSON.stringify(options);
    if (status === "playing") askedAgain = false;
    else if (changed && isReady(snapshot) && !isHost && status !== "reconnecting") {
      askedAgain = true;
      client.setReady(false);
      show(inLobby);
    }
  });
  watch(client, signal, ({ status, error }) => {
    if (error) show(() => problem(error));
    else if (status === "lobby") show(inLobby);
    // After the end, the visitor chooses between the results and the lobby. A lost connection changes neither.
    else if (status === "loading" || status === "playing" || !element.firstChild) show(inFight);
  });
  onAbort(signal, () => client.leave());
  return element;
}
