import type { MatchPlayer } from "../../core/log/match.ts";
import type { Client, ClientSnapshot, SeatView } from "../client.ts";
import type { Confirmation } from "./confirmation.ts";
import { button, h, setRows, setText } from "./dom.ts";
import type { Translate } from "./texts.ts";

const GRADES = ["poor", "fair", "good", "excellent"];
/** Each seat's hue is the golden angle on from the last, so that neighbours differ however many there are. */
const HUE_STEP = 137.5;
/** More bots than this share one row. */
const MAX_BOT_ROWS = 3;

/** The name in a player's data, if there is one. A peer can send anything, so it may not be a string. */
export function givenName(player: unknown): string {
  const name = (player as { name?: unknown })?.name;
  return typeof name === "string" ? name.trim() : "";
}

export function nameOf(t: Translate, { seats }: { seats: readonly MatchPlayer[] }, seat: number): string {
  const view = seats.find((taken) => taken.seat === seat);
  // The bot that played on for someone who left has their data, but it was not they who won or lost.
  return (!(view?.bot && view.left) && givenName(view?.player)) || t(view?.bot ? "bot" : "seat", seat + 1);
}

export function avatar(seat: number, label = `${seat + 1}`): HTMLElement {
  const element = h("span", { className: "avatar", ariaHidden: "true" }, label);
  element.style.background = `var(--rollroom-seat-${seat}, oklch(.78 .14 ${25 + seat * HUE_STEP}))`;
  return element;
}

/** Who is in the room, how each of them is doing, and what the host can do to them. */
export function seatList(t: Translate, client: Client, max: number, confirm: Confirmation) {
  const heading = h("h3");
  const list = h("ul", "seats");
  const action = (label: string, ariaLabel: string, act: () => void) =>
    Object.assign(button(label, act, "small"), { ariaLabel });

  function askToKick(seat: number, name: string): void {
    const isThere = () => {
      const { seats, isHost } = client.getSnapshot();
      return isHost && seats.some((view) => view.seat === seat && !view.bot) && nameOf(t, { seats }, seat) === name;
    };
    confirm.ask(t("confirmKick", name), t("remove"), () => client.kick(seat), isThere);
  }

  function row(snapshot: ClientSnapshot, view: SeatView): HTMLElement {
    const { seat, local, online, away, ready, grade, host, bot } = view;
    const between = snapshot.status !== "playing";
    const state = !online ? t("offline") : away ? t("away") : between && t(ready ? "ready" : "notReady");
    const bars = online && !bot && grade !== "unknown" && h("i", { className: "grade", role: "img", title: t(grade) });
    if (bars) bars.style.setProperty("--bars", `${25 * (GRADES.indexOf(grade) + 1)}%`);
    const name = nameOf(t, snapshot, seat);
    const notes = [bot && givenName(view.player) && t("bot", seat + 1), local && t("you"), host && t("host"), state]
      .filter(Boolean)
      .join(" · ");
    const caption = h("small", between && ready && online ? "ready" : "", notes);
    const words = h("div", "grow", h("b", { dir: "auto" }, name), caption);
    const actions = [
      !bot && online && action(t("makeHost"), t("setHost", name), () => client.setHost(seat)),
      action(t("remove"), t("kick", name), () => (bot ? client.kick(seat) : askToKick(seat, name))),
    ];
    const controls = snapshot.isHost && !local && h("span", "actions", ...actions);
    return h("li", online && !away ? "" : "offline", avatar(seat), words, bars, controls);
  }

  function rowOfBots({ isHost }: ClientSnapshot, bots: SeatView[]): HTMLElement {
    const { seat } = bots[bots.length - 1];
    const remove = isHost && action(t("remove"), t("kick", t("bot", seat + 1)), () => client.kick(seat));
    return h("li", "", avatar(seat, "⚙"), h("div", "grow", h("b", "", t("bots", bots.length))), remove);
  }

  return {
    element: h("section", "", heading, list),
    rowCount: () => list.children.length,
    update(snapshot: ClientSnapshot): void {
      setText(heading, `${t("players")} ${snapshot.seats.length}/${max}`);
      const bots = snapshot.seats.filter(({ bot }) => bot);
      const isCrowd = bots.length > MAX_BOT_ROWS;
      const rows = snapshot.seats.filter(({ bot }) => !bot || !isCrowd).map((view) => row(snapshot, view));
      setRows(list, isCrowd ? [...rows, rowOfBots(snapshot, bots)] : rows);
    },
  };
}
