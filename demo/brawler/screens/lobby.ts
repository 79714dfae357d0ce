import { button, fill, h, setText } from "../../site/dom.ts";
import { shareLink } from "../../site/share-link.ts";
import { watch } from "../../site/slot.ts";
import { type BrawlerClient, entrant, namesOf, type Seat, type Snapshot } from "../client.ts";
import { addressOf, go } from "../navigation.ts";
import { brawler } from "../rules/index.ts";
import { fighterPicker } from "./fighter-picker.ts";
import type { Mode } from "./match.ts";
import { matchOptions } from "./match-options.ts";
import { portrait } from "./widgets.ts";

const TITLES = { online: "Lobby", watch: "Watching", bot: "Against the bot", couch: "Couch play" };

export function lobby(client: BrawlerClient, mode: Mode, signal: AbortSignal): HTMLElement {
  const online = !mode.clock;
  const isReady = () => client.getSnapshot().seats.some(({ local, ready }) => local && ready);
  const cards = h("ul", "seats");
  const note = h("p", { className: "muted", role: "status" });
  const ready = button("", () => client.setReady(!isReady()), "primary");

  watch(client, signal, (snapshot) => {
    const everySeat = Array.from({ length: brawler.identity.seats.max }, (_, index) => index);
    fill(cards, ...everySeat.map((index) => card(snapshot.seats.find(({ seat }) => seat === index))));
    setText(note, online ? whatNext(snapshot) : "");
    setText(ready, !online ? "Fight" : isReady() ? "Not ready" : "Ready");
    ready.classList.toggle("primary", !isReady());
  });

  const takeSeat = h("a", { className: "button primary", href: addressOf({ room: client.room }) }, "Take a seat");
  const pickers = client.localSeats.map((_, index) => fighterPicker(client, mode, index));
  const title = h("div", {}, h("h1", {}, TITLES[mode.kind]), online && roomCode(client.room));
  return h(
    "div",
    "lobby stack",
    h("header", {}, title, online && shareLink(client.room)),
    online && cards,
    h("div", "panels", ...pickers, matchOptions(client, mode, signal)),
    h(
      "footer",
      "row",
      note,
      button("Leave", () => go()),
      mode.kind === "watch" ? takeSeat : ready,
    ),
  );
}

function roomCode(room: string): HTMLElement {
  return h("p", "muted", "Room code ", h("code", {}, room));
}

function card(view: Seat | undefined): HTMLElement {
  if (!view) return h("li", "free muted", "Free seat");
  const { seat, local, ready, online, rtt, grade } = view;
  const { name, fighter } = entrant(view);
  const link = !online ? "offline" : rtt === undefined ? "measuring…" : `${grade}, ${Math.round(rtt)} ms`;
  return h(
    "li",
    { "data-seat": seat, className: ready ? "ready" : "" },
    portrait(fighter, seat, 96),
    h("b", "name", name),
    h("span", { className: "grade", "data-grade": online ? grade : "poor" }, link),
    ready && h("span", "tag state", "Ready"),
    local && h("span", "tag", "You"),
  );
}

function whatNext({ status, seats }: Snapshot): string {
  if (status === "reconnecting") return "Connection lost. Reconnecting…";
  if (seats.length < 2) return "Send the link to a friend, or open it in a second window.";
  const offline = seats.filter(({ online }) => !online);
  if (offline.length > 0) return `Waiting for ${namesOf(offline)} to come back.`;
  return "The fight starts when everyone is ready.";
}
