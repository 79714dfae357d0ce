import type { Client, ClientSnapshot, Types } from "rollroom";
import { button, fill, h, setText } from "../site/dom.ts";
import { createBoard } from "./board.ts";
import type { four } from "./rules.ts";
import { describeTurn, formatClock, nameOf } from "./words.ts";

type Four = Types<typeof four>;

/** The board, and beside it the players and their clock. The lobby shows all that is not this game's own. */
export function table(client: Client<Four>): HTMLElement {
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

  function tick(): void {
    const deadline = client.getSnapshot().turn?.deadline;
    setText(clock, deadline === undefined ? "" : formatClock(deadline - performance.now()));
  }
  setInterval(tick, 250);

  function player(snapshot: ClientSnapshot<Four>, index: number): HTMLElement {
    const { seats, turn } = snapshot;
    const view = seats.find((taken) => taken.seat === index);
    const note = !view ? "free seat" : view.local ? "you" : view.online ? "online" : "offline";
    const moving = !!turn?.active.includes(index);
    const content = [
      h("i", { className: "disc", "data-seat": index }),
      h("b", {}, nameOf(snapshot, index)),
      h("span", "muted", note),
    ];
    return h("li", { "data-seat": index, "aria-current": moving }, ...content, moving && clock);
  }

  const side = h("div", "stack", players, resign, refusal);
  const element = h("div", "table", h("div", "stack headline", headline, detail), board.element, side);

  function update(): void {
    const snapshot = client.getSnapshot();
    const { status, state, turn, pendingMove } = snapshot;
    const myMove = turn?.active.includes(seat);
    const [title, text] = describeTurn(snapshot, seat);
    board.update({ state, mover: myMove ? seat : undefined, pending: pendingMove?.column });
    setText(headline, title);
    setText(detail, text);
    document.title = `${title} · Four in a row`;
    fill(players, player(snapshot, 0), player(snapshot, 1));
    resign.hidden = seat < 0 || status !== "playing";
    tick();
  }
  client.subscribe(update);
  update();
  return element;
}
