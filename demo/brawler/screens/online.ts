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

/** Drops into a running fight, or starts one: with a bot, if nobody has come within `botsAfter` milliseconds. */
export function findMatch(botsAfter: number): Screen {
  return (signal) => {
    const seated = quickMatch(brawler, { player: preferences.player.get(), botsAfter, backfill: true, signal });
    showWhenReady(
      signal,
      seated.then((client) => inRoom(keepSeat(brawler, client))),
    );
    return waiting(
      "Looking for an opponent",
      "If nobody comes you fight a bot, and the next visitor joins in.",
      button("Fight offline instead", () => go({ play: "bot" })),
      button("Cancel", () => go()),
    );
  };
}

function inRoom(client: BrawlerClient): Screen {
  return (signal) => {
    const { room } = client;
    const spectating = client.seat < 0;
    history.replaceState(null, "", addressOf(spectating ? { room, watch: "" } : { room }));
    const controls = (stage: HTMLElement) => (spectating ? [] : [soloControls(stage)]);
    // `client.link` would keep the rest of the address that led here, such as "&watch".
    const link = new URL(addressOf({ room }), location.href).href;
    return match(client, { kind: spectating ? "watch" : "online", controls, link }, signal);
  };
}
