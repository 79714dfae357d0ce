import type { Client, ClientSnapshot, Types } from "rollroom";
import { button, fill, h, setText } from "../site/dom.ts";
import { aftermath } from "./aftermath.ts";
import { createBoard } from "./board.ts";
import type { four } from "./rules.ts";
import { describeRefusal, describeRunningClock, describeTurn, formatClock, nameOf } from "./words.ts";

type Four = Types<typeof four>;

/** A move that the room has not stored after this long is shown as unsent. */
const UNSENT_MS = 1000;

/** The board, and beside it the players and their clock. The lobby shows all that is not this game's own. */
export function table(client: Client<Four>): HTMLElement {
  const { seat } = client;
  let playedAt = 0;
  let before = client.getSnapshot();
  const refusal = h("p", { className: "refusal", role: "alert" });
  const board = createBoard((column) => {
    setText(refusal, "");
    if (client.pendingMove) return;
    playedAt = performance.now();
    client.play({ column }).catch((error) => setText(refusal, describeRefusal(error, client.getSnapshot(), seat)));
  });
  const headline = h("h1", { "aria-live": "polite" });
  const detail = h("p", "muted");
  const players = h("ul", "players");
  const clock = h("time", { role: "timer" });
  const resign = button("Resign", () => confirm("Give this game up?") && client.command("resign"));

  /** Shows what changes with time alone. */
  function tick(): void {
    const snapshot = client.getSnapshot();
    const { turn, pendingMove, status } = snapshot;
    const unsent = !!pendingMove && (status === "reconnecting" || performance.now() - playedAt > UNSENT_MS);
    const [title, text] = unsent
      ? ["Not sent yet", "Keep this page open, or your move is lost."]
      : describeTurn(snapshot, seat);
    element.classList.toggle("unsent", unsent);
    setText(headline, title);
    setText(detail, text);
    document.title = `${title} · Four in a row`;
    setText(clock, turn?.deadline === undefined ? "" : formatClock(turn.deadline - performance.now()));
  }
  setInterval(tick, 250);
  addEventListener("beforeunload", (event) => client.pendingMove && event.preventDefault());

  function player(snapshot: ClientSnapshot<Four>, index: number): HTMLElement {
    const { seats, turn } = snapshot;
    const view = seats.find((taken) => taken.seat === index);
    const note = !view ? "free seat" : view.local ? "you" : view.bot ? "" : view.online ? "online" : "offline";
    const moving = !!turn?.active.includes(index);
    const content = [
      h("i", { className: "disc", "data-seat": index }),
      h("b", {}, nameOf(snapshot, index)),
      h("span", "muted", note),
    ];
    return h("li", { "data-seat": index, "aria-current": moving }, ...content, moving && clock);
  }

  // The seat is kept, and the game waits in the list on that page.
  const newGame = h("a", { className: "button", href: location.pathname }, "New game");
  newGame.onclick = (click) => {
    const warning = describeRunningClock(client.getSnapshot(), seat);
    if (warning && !confirm(`${warning} Leave it for a new game?`)) click.preventDefault();
  };
  const actions = h("div", "row", resign, newGame);
  const afterwards = h("div", "row afterwards");
  const head = h("div", "stack headline", headline, detail, refusal, afterwards);
  const element = h("div", "table", head, board.element, h("div", "stack", players, actions));

  function update(): void {
    const snapshot = client.getSnapshot();
    const { status, state, turn, pendingMove } = snapshot;
    const myMove = turn?.active.includes(seat);
    if (state?.toMove !== before.state?.toMove || status !== before.status) setText(refusal, "");
    // After the end, the lobby's card with the result covers the middle of the page.
    if (snapshot.end && newGame.parentNode !== afterwards) fill(afterwards, newGame, aftermath(client));
    if (!snapshot.end && newGame.parentNode !== actions) {
      fill(afterwards);
      actions.append(newGame);
    }
    before = snapshot;
    element.classList.toggle("ended", !!snapshot.end);
    board.update({ state, mover: myMove ? seat : undefined, pending: pendingMove?.column });
    fill(players, player(snapshot, 0), player(snapshot, 1));
    resign.hidden = seat < 0 || status !== "playing";
    tick();
  }
  client.subscribe(update);
  update();
  return element;
}
