import { button, h, setText } from "../../site/dom.ts";
import { onAbort, watch } from "../../site/slot.ts";
import { type BrawlerClient, namesOf, type Snapshot } from "../client.ts";
import { addressOf, go } from "../navigation.ts";
import { describeOptions } from "./match-options.ts";
import type { Mode } from "./mode.ts";
import { watchFile } from "./replay.ts";
import { veil } from "./veil.ts";
import { verdict } from "./verdict.ts";
import { readyButton } from "./widgets.ts";

export function results(client: BrawlerClient, mode: Mode, toLobby: () => void, signal: AbortSignal): HTMLElement {
  const you = mode.kind === "couch" ? undefined : client.seat;
  const watching = mode.kind === "watch";
  const rematch = readyButton(client, "Rematch", signal);
  const note = h("p", { className: "muted", role: "status" });
  const terms = h("p", { role: "status" });
  const { options: played } = client.getSnapshot();

  watch(client, signal, (snapshot) => {
    const next = snapshot.options && describeOptions(snapshot.options);
    const isChanged = next !== (played && describeOptions(played));
    setText(terms, `${isChanged ? "The host changed the match" : "Next fight"}: ${next}`);
    terms.className = isChanged ? "changed" : "muted";
    rematch.disabled = snapshot.seats.length < 2;
    setText(note, rematchNote(snapshot, watching));
  });

  const actions = watching
    ? [h("a", { className: "button primary", href: addressOf({ room: client.room }) }, "Take a seat")]
    : [rematch, button("Lobby", toLobby)];
  const panel = h(
    "section",
    "panel stack results",
    ...verdict(client.getSnapshot().end?.result, client.state, you),
    h("div", {}, terms, note),
    h(
      "div",
      "row",
      ...actions,
      button("Home", () => go()),
    ),
    h("div", "row links", ...(mode.offline ? fileLinks(mode.offline.replay(), signal) : roomLinks(client))),
  );
  // The heading takes the focus, since a player who is still pressing Space would set a button off.
  queueMicrotask(() => panel.querySelector("h1")?.focus());
  return veil(panel);
}

function roomLinks({ room, match }: BrawlerClient): HTMLElement[] {
  return [
    // In a tab of its own, so that this one keeps the seat.
    h("a", { href: addressOf({ replay: room, match: String(match) }), target: "_blank" }, "Watch the replay"),
    h("a", { href: `/rooms/${encodeURIComponent(room)}/replay?match=${match}`, download: "" }, "Download it"),
  ];
}

function fileLinks(bytes: Uint8Array<ArrayBuffer>, signal: AbortSignal): HTMLElement[] {
  const name = `brawler-${new Date().toISOString().slice(0, 19).replace(/\D/g, "-")}.rollroom`;
  const href = URL.createObjectURL(new Blob([bytes]));
  onAbort(signal, () => URL.revokeObjectURL(href));
  function onclick(event: Event): void {
    event.preventDefault();
    watchFile({ name, bytes });
  }
  return [
    h("a", { href: addressOf({ replay: "" }), onclick }, "Watch the replay"),
    h("a", { href, download: name }, "Download it"),
  ];
}

function rematchNote(snapshot: Snapshot, watching: boolean): string {
  const { seats } = snapshot;
  if (seats.length < 2 && watching) return "Too few players are left for another fight.";
  if (seats.length < 2) return "There is nobody left to fight. Invite someone, or add a bot, in the lobby.";
  const offline = seats.filter(({ online }) => !online);
  if (offline.length > 0) return `Waiting for ${namesOf(offline, snapshot)} to come back.`;
  const keen = seats.filter(({ ready, bot }) => ready && !bot);
  const awaited = seats.filter(({ ready }) => !ready);
  if (keen.some(({ local }) => local)) return `Waiting for ${namesOf(awaited, snapshot)}…`;
  return keen.length > 0 ? `${namesOf(keen, snapshot)} ${keen.length > 1 ? "want" : "wants"} a rematch.` : "";
}
