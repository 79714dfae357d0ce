import { joinByLink, keepSeat, quickMatch } from "rollroom";
import { button } from "../../site/dom.ts";
import { waiting } from "../../site/notice.ts";
import type { Screen } from "../../site/slot.ts";
import type { BrawlerClient } from "../client.ts";
import { soloControls } from "../controls.ts";
import { addressOf, go, showWhenReady } from "../navigation.ts";
import { preferences } from "../preferences.ts";
import { brawler } from "../rules/index.ts";
import { match } from "./match.ts";

/** Without a code, it makes a room. */
export function enterRoom(room?: string, spectate = false): Screen {
  return (signal) => {
    const player = preferences.player.get();
    const seated = joinByLink(brawler, { room, create: !room, spectate, player, ready: false, signal });
    showWhenReady(signal, seated.then(inRoom));
    return waiting(room ? "Joining the room" : "Making a room");
  };
}

export function findMatch(signal: AbortSignal): HTMLElement {
  showWhenReady(signal, meetStrangers(Number.POSITIVE_INFINITY, signal));
  return waiting(
    "Looking for an opponent",
    "The fight starts as soon as someone else looks for one.",
    button("Fight the bot instead", () => go({ play: "bot" }), "primary"),
    button("Cancel", () => go()),
  );
}

export function meetStrangers(timeout: number, signal: AbortSignal): Promise<Screen> {
  return quickMatch(brawler, { player: preferences.player.get(), timeout, signal }).then((client) =>
    inRoom(keepSeat(brawler, client)),
  );
}

function inRoom(client: BrawlerClient): Screen {
  return (signal) => {
    const { room } = client;
    const spectating = client.seat < 0;
    history.replaceState(null, "", addressOf(spectating ? { room, watch: "" } : { room }));
    const controls = (stage: HTMLElement) => (spectating ? [] : [soloControls(stage)]);
    return match(client, { kind: spectating ? "watch" : "online", controls }, signal);
  };
}
