import type { Client, ClientSnapshot, Types } from "rollroom";
import { button, fill, h, setText } from "../site/dom.ts";
import { shareLink } from "../site/share-link.ts";
import { onAbort, watch } from "../site/slot.ts";
import { COLOURS, createBoard } from "./board.ts";
import type { four } from "./rules.ts";
import { describe, formatClock } from "./words.ts";

type Four = Types<typeof four>;

/** The board, and beside it all that there is to know and do. */
export function table(client: Client<Four>, signal: AbortSignal): HTMLElement {
  const { seat } = client;
  const refusal = h("p", { className: "refusal", role: "alert" });
  const board = createBoard((column) => {
    setText(refusal, "");
    client.play({ column }).catch((error) => setText(refusal, error.message));
  });
  const headline = h("h1", { "aria-live": "polite" });
  const detail = h("p", "muted");
  const players = h("ul", "players");
  const clock = h("time", { role: "timer" });
  const resign = button("Resign", () => confirm("Give this game up?") && client.command("resign"));
  const rematch = button("Rematch", () => client.rematch(), "primary");

  function tick(): void {
    const deadline = client.getSnapshot().turn?.deadline;
    setText(clock, deadline === undefined ? "" : formatClock(deadline - performance.now()));
  }
  const ticking = setInterval(tick, 250);
  onAbort(signal, () => clearInterval(ticking));

  function player({ seats, turn }: ClientSnapshot<Four>, index: number): HTMLElement {
    const view = seats.find((taken) => taken.seat === index);
    const note = !view ? "free seat" : view.local ? "you" : view.online ? "online" : "offline";
    const moving = !!turn?.active.includes(index);
    const content = [
      h("i", { className: "disc", "data-seat": index }),
      h("b", {}, COLOURS[index]),
      h("span", "muted", note),
    ];
    return h("li", { "data-seat": index, "aria-current": moving }, ...content, moving && clock);
  }

  const side = h("div", "stack", players, shareLink(client.room), rematch, resign, refusal);
  const element = h("div", "table playing", h("div", "stack headline", headline, detail), board.element, side);

  watch(client, signal, (snapshot) => {
    const { status, state, turn, pendingMove, seats } = snapshot;
    const myMove = turn?.active.includes(seat);
    const [title, text] = describe(snapshot, seat);
    board.update({ state, mover: myMove ? seat : undefined, pending: pendingMove?.column });
    setText(headline, title);
    setText(detail, text);
    document.title = `${title} · Four in a row`;
    fill(players, player(snapshot, 0), player(snapshot, 1));
    resign.hidden = seat < 0 || status !== "playing";
    rematch.hidden = !seats.some(({ local, ready }) => local && !ready) || status === "reconnecting";
    element.classList.toggle("inviting", !state);
    tick();
  });
  return element;
}
