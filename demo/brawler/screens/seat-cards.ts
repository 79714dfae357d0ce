import { button, h, select } from "../../site/dom.ts";
import { watch } from "../../site/slot.ts";
import { type BrawlerClient, namesOf, type Seat, type Snapshot } from "../client.ts";
import { BOT_LEVELS, brawler, entrant, FIGHTER_IDS, FIGHTERS, type Player } from "../rules/index.ts";
import type { Mode } from "./mode.ts";
import { confirmation, portrait } from "./widgets.ts";

const FIGHTER_CHOICES = FIGHTER_IDS.map((value) => ({ value, label: FIGHTERS[value].name }));
const LEVEL_CHOICES = BOT_LEVELS.map((value) => ({ value, label: value }));

/** A card for each seat. The host adds, changes and removes bots on them. */
export function seatCards(client: BrawlerClient, { offline }: Mode, signal: AbortSignal): HTMLElement {
  const element = h("ul", "seats", ...Array.from({ length: brawler.identity.seats.max }, () => h("li")));
  const shown: string[] = [];

  let asking: { dialog: HTMLDialogElement; seat: number } | undefined;

  function askToRemove({ seat }: Seat, name: string): void {
    const detail = "They lose their seat in this room.";
    const dialog = confirmation(`Remove ${name}?`, detail, ["Cancel", "Remove"], () => client.kick(seat));
    asking = { dialog, seat };
    dialog.onclose = () => dialog.remove();
    element.after(dialog);
    dialog.showModal();
  }

  function card(view: Seat, snapshot: Snapshot): HTMLElement {
    const { seat, local, bot, ready } = view;
    const name = namesOf([view], snapshot);
    const remove = button("Remove", () => (bot ? client.kick(seat) : askToRemove(view, name)), "remove");
    remove.ariaLabel = `Remove ${name}`;
    return h(
      "li",
      { "data-seat": seat, className: ready ? "ready" : "" },
      portrait(entrant(view).fighter, seat, 80),
      h("b", "name", name),
      bot ? snapshot.isHost && botMenus(client, view) : !offline && connection(view),
      local && !offline && h("span", "tag", "You"),
      ready && !bot && h("span", "tag state", "Ready"),
      snapshot.isHost && !local && remove,
    );
  }

  watch(client, signal, (snapshot) => {
    const { seats, isHost } = snapshot;
    // Otherwise the answer could remove whoever takes that seat next.
    if (!isHost || !seats.some(({ seat, bot }) => seat === asking?.seat && !bot)) asking?.dialog.close();
    for (const [seat, old] of [...element.children].entries()) {
      const view = seats.find((taken) => taken.seat === seat);
      // A card that has not changed stays, or each new ping time would close a menu that is open.
      const key = JSON.stringify([view, isHost, view && namesOf([view], snapshot)]);
      if (key === shown[seat]) continue;
      shown[seat] = key;
      const free = () => h("li", "free muted", isHost ? button("Add a bot", () => client.addBot({})) : "Free seat");
      const fresh = view ? card(view, snapshot) : free();
      const focused = old.contains(document.activeElement) && document.activeElement?.ariaLabel;
      old.replaceWith(fresh);
      if (focused !== false) refocus(fresh, focused);
    }
  });
  return element;
}

/** Gives the focus to the control of that name, or else to the card's first. */
function refocus(card: HTMLElement, label: string | null | undefined): void {
  const controls = [...card.querySelectorAll<HTMLElement>("button, select")];
  (controls.find(({ ariaLabel }) => ariaLabel === label) ?? controls[0])?.focus();
}

function connection({ online, rtt, grade }: Seat): HTMLElement {
  const text = !online ? "offline" : rtt === undefined ? "measuring…" : `${grade}, ${Math.round(rtt)} ms`;
  return h("span", { className: "grade", "data-grade": online ? grade : "poor" }, text);
}

function botMenus(client: BrawlerClient, view: Seat): HTMLElement {
  const chosen = { fighter: entrant(view).fighter, level: view.player?.level ?? "normal" };
  // A bot's data cannot be changed, so another bot takes its place.
  function change(data: Partial<Player>): void {
    client.kick(view.seat);
    client.addBot({ ...chosen, ...data });
  }
  const fighter = select(FIGHTER_CHOICES, (fighter) => change({ fighter }));
  const level = select(LEVEL_CHOICES, (level) => change({ level }));
  Object.assign(fighter, { value: chosen.fighter, ariaLabel: "Bot's fighter" });
  Object.assign(level, { value: chosen.level, ariaLabel: "Bot's level" });
  return h("div", "row", fighter, level);
}
