import { createInvitation } from "rollroom/ui";
import { button, h, setText } from "../../site/dom.ts";
import { watch } from "../../site/slot.ts";
import { type BrawlerClient, isReady, namesOf, type Snapshot } from "../client.ts";
import { addressOf, go } from "../navigation.ts";
import { fighterPicker } from "./fighter-picker.ts";
import { matchOptions } from "./match-options.ts";
import type { Mode } from "./mode.ts";
import { seatCards } from "./seat-cards.ts";
import { hasTouch, readyButton } from "./widgets.ts";

const TITLES = { online: "Lobby", watch: "Watching", bot: "Against bots", couch: "Couch play" };

export function lobby(client: BrawlerClient, mode: Mode, askedAgain: () => boolean, signal: AbortSignal): HTMLElement {
  const online = !mode.offline;
  const note = h("p", { className: "muted", role: "status" });
  const ready = readyButton(client, online ? "Ready" : "Fight", signal);

  watch(client, signal, (snapshot) => {
    setText(note, whatNext(snapshot, mode, askedAgain()));
    ready.disabled = !online && snapshot.seats.length < 2;
  });

  const takeSeat = h("a", { className: "button primary", href: addressOf({ room: client.room }) }, "Take a seat");
  const pickers = client.localSeats.map((_, index) => fighterPicker(client, mode, index));
  const invitation = !!mode.link && createInvitation({ room: client.room, link: mode.link });
  return h(
    "div",
    "lobby stack",
    h("header", {}, h("h1", {}, TITLES[mode.kind]), invitation),
    seatCards(client, mode, signal),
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

function whatNext(snapshot: Snapshot, { kind, offline }: Mode, askedAgain: boolean): string {
  const { status, seats } = snapshot;
  if (kind === "couch" && hasTouch())
    return "Player 1 can use the screen. Player 2 needs a keyboard or a second gamepad.";
  if (offline) return seats.length < 2 ? "Add a bot to fight." : "";
  if (status === "reconnecting") return "Connection lost. Reconnecting…";
  if (askedAgain && !isReady(snapshot)) return "The host changed the match. Still ready?";
  if (seats.length < 2) return "Send the link to a friend, or add a bot.";
  const absent = seats.filter(({ online }) => !online);
  if (absent.length > 0) return `Waiting for ${namesOf(absent, snapshot)} to come back.`;
  return "The fight starts when everyone is ready.";
}
