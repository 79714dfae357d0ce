import { button, h, setText } from "../../site/dom.ts";
import { watch } from "../../site/slot.ts";
import { type BrawlerClient, namesOf, type Snapshot } from "../client.ts";
import { addressOf, go } from "../navigation.ts";
import type { Result, Standing } from "../rules/index.ts";
import type { Mode } from "./match.ts";
import { veil } from "./veil.ts";
import { portrait } from "./widgets.ts";

const HOW: Record<Result["reason"], string> = { knockout: "By knockout", time: "On time", forfeit: "By forfeit" };

export function results(client: BrawlerClient, mode: Mode, toLobby: () => void, signal: AbortSignal): HTMLElement {
  const { room } = client;
  const result = client.getSnapshot().end?.result;
  const you = mode.kind === "couch" ? undefined : client.seat;
  const watching = mode.kind === "watch";
  const rematch = button("Rematch", () => client.rematch(), "primary");
  const note = h("p", { className: "muted", role: "status" });

  watch(client, signal, (snapshot) => {
    rematch.disabled = snapshot.seats.length < 2 || snapshot.seats.some(({ local, ready }) => local && ready);
    setText(note, rematchNote(snapshot, watching));
  });

  const actions = watching
    ? [h("a", { className: "button primary", href: addressOf({ room }) }, "Take a seat")]
    : [rematch, button("Lobby", toLobby)];
  const replayLinks = [
    // In a tab of its own, so that this one keeps the seat.
    h("a", { href: addressOf({ replay: room }), target: "_blank" }, "Watch the replay"),
    h("a", { href: `/rooms/${encodeURIComponent(room)}/replay`, download: "" }, "Download it"),
  ];
  const panel = h(
    "section",
    "panel stack results",
    h("header", {}, h("h1", {}, headline(result, you)), h("p", "muted", result ? HOW[result.reason] : "")),
    h("ol", "standings", ...(result?.standings.map(standing) ?? [])),
    note,
    h(
      "div",
      "row",
      ...actions,
      button("Home", () => go()),
    ),
    !mode.clock && h("div", "row links", ...replayLinks),
  );
  return veil(panel);
}

function headline(result: Result | undefined, you: number | undefined): string {
  if (!result) return "The match was called off";
  if (result.winner === null) return "A draw";
  return result.winner === you ? "You win!" : `${result.standings[0].name} wins`;
}

function standing({ seat, place, name, fighter, stocks, knockouts }: Standing): HTMLElement {
  const score = `${knockouts} K.O. · ${stocks} ${stocks === 1 ? "life" : "lives"}`;
  const cells = [h("b", "place", String(place)), portrait(fighter, seat, 44), h("b", "name", name)];
  return h("li", { "data-seat": seat }, ...cells, h("span", "muted", score));
}

function rematchNote({ seats }: Snapshot, watching: boolean): string {
  if (seats.length < 2 && watching) return "Too few players are left for another fight.";
  if (seats.length < 2) return "There is nobody left to fight. Invite someone from the lobby.";
  const offline = seats.filter(({ online }) => !online);
  if (offline.length > 0) return `Waiting for ${namesOf(offline)} to come back.`;
  const ready = seats.filter(({ ready }) => ready);
  if (ready.some(({ local }) => local)) return `Waiting for ${namesOf(seats.filter(({ ready }) => !ready))}…`;
  return ready.length > 0 ? `${namesOf(ready)} ${ready.length > 1 ? "want" : "wants"} a rematch.` : "";
}
