import type { Client, ClientSnapshot, Step } from "rollroom";
import { ignoreDoubleTaps } from "rollroom/ui";
import { button, fill, h, setText } from "../site/dom.ts";
import { givenName } from "../site/given-name.ts";
import { type Card, isEight, pointsIn, RANKS, rankOf, SUITS } from "./cards.ts";
import { back, face, glide, nameCard, pip } from "./faces.ts";
import { createHand } from "./hand.ts";
import { RULES } from "./intro.ts";
import { createPlayers, nameOf, showdown } from "./players.ts";
import { type Eights, TARGETS } from "./rules.ts";

type View = Eights["state"];

/** The felt. It draws the client's view, and moves cards for each step's effects. The lobby shows all the rest. */
export function table(client: Client<Eights>): HTMLElement {
  const players = createPlayers();
  const hand = createHand(pick);
  const stockLabel = h("b");
  const stock = h("button", { type: "button", className: "stock", onclick: drawOrPass }, back(), stockLabel);
  const pile = h("div", "pile");
  const suit = h("span", "suit");
  const middle = h("div", "middle", stock, pile, suit);
  const left = h("ul", "showdown");
  const headline = h("h1", { "aria-live": "polite" });
  const note = h("p", { className: "note", role: "status" });
  const clock = h("div", "clock");
  const progress = h("p", "progress");
  const suitPicker = h("dialog", { onclick: () => suitPicker.close(), "aria-label": "Name a suit" });
  const rules = h(
    "dialog",
    { className: "rules", "aria-label": "Rules" },
    h(
      "form",
      { method: "dialog", className: "stack" },
      ...RULES.map((rule) => h("p", {}, rule)),
      h("button", {}, "Close"),
    ),
  );
  const top = h(
    "header",
    {},
    button("Rules", () => rules.showModal(), "small"),
    progress,
  );
  const felt = h("div", "felt", middle, left, h("div", "words", headline, note, clock));
  const element = h(
    "div",
    { className: "eights", hidden: true },
    top,
    players.element,
    felt,
    hand.element,
    suitPicker,
    rules,
  );
  ignoreDoubleTaps(element);

  const isMyTurn = () => !!client.getSnapshot().turn?.active.includes(client.seat);

  function play(move: Eights["move"]): void {
    if (client.pendingMove !== undefined) return;
    if (isMyTurn()) client.play(move).catch((error) => setText(note, error.message));
    else setText(note, client.seat < 0 ? "You are watching." : "It is not your turn.");
  }

  function drawOrPass(): void {
    play(client.state?.mayDraw ? "draw" : "pass");
  }

  function pick(card: Card): void {
    const view = client.state as View;
    if (isMyTurn() && !view.playable.includes(card)) setText(note, `The ${nameCard(card)} does not fit.`);
    else if (isMyTurn() && isEight(card)) askSuit(card);
    else play({ card });
  }

  function askSuit(card: Card): void {
    const choices = SUITS.map((name, suit) =>
      h("button", { type: "button", "aria-label": name, onclick: () => play({ card, suit }) }, pip(suit)),
    );
    fill(suitPicker, h("h2", {}, "Name a suit"), h("div", "row suits", ...choices));
    suitPicker.showModal();
  }

  let shownPile = "";
  let shownDeadline: number | undefined;

  function update(): void {
    const snapshot = client.getSnapshot();
    const { state: view, turn, options, pendingMove } = snapshot;
    // Someone who is out of the room has no hand any more.
    element.hidden = !view || snapshot.status === "closed";
    if (!view || element.hidden) {
      document.title = "Crazy Eights";
      suitPicker.close();
      rules.close();
      return;
    }
    tellOfDepartures(snapshot);
    const mine = isMyTurn();
    const target = options?.target ?? TARGETS[0];
    setText(progress, target > 1 ? `Round ${view.round} · first to ${target}` : "One round");
    setText(headline, describeTurn(snapshot, view, mine));
    document.title = `${mine ? "Your turn · " : ""}Crazy Eights`;
    players.update(snapshot, view);
    middle.hidden = !!view.showdown;
    fill(left, ...showdown(snapshot, view));
    if (shownPile !== view.pile.join()) fill(pile, ...view.pile.map(lying));
    shownPile = view.pile.join();
    fill(suit, pip(view.suit));
    setText(stockLabel, view.mayDraw || !mine ? "Draw" : "Pass");
    stock.ariaDisabled = `${!mine}`;
    stock.classList.toggle("fits", mine && view.playable.length === 0);
    element.ariaBusy = `${pendingMove !== undefined}`;
    hand.update(view.hand, mine ? view.playable : undefined, stock.getBoundingClientRect());
    if (!mine) suitPicker.close();
    if (turn?.deadline !== shownDeadline) runClock(turn?.deadline);
  }

  let seatsBefore = client.getSnapshot().seats;

  function tellOfDepartures({ seats, status }: ClientSnapshot<Eights>): void {
    for (const { seat, bot, player } of status === "playing" ? seatsBefore : []) {
      const now = seats.find((taken) => taken.seat === seat);
      const name = givenName(player) || `Player ${seat + 1}`;
      if (!bot && now?.bot) setText(note, `${name} is gone. A bot plays their cards.`);
      else if (!now) setText(note, `Bot ${seat + 1} was removed.`);
    }
    seatsBefore = seats;
  }

  function runClock(deadline: number | undefined): void {
    shownDeadline = deadline;
    const duration = Math.max(0, (deadline ?? 0) - performance.now());
    for (const running of clock.getAnimations()) running.cancel();
    clock.animate({ scale: ["1 1", "0 1"] }, { duration });
  }

  function animate({ effects }: Step<Eights>): void {
    update();
    const who = (seat: number) => nameOf(client.getSnapshot(), seat);
    for (const effect of effects) {
      if (effect.type === "dealt") setText(note, "");
      else if (effect.type === "passed") setText(note, `${who(effect.data)} passed.`);
      else if (effect.type === "timedOut") setText(note, `${who(effect.data)} ran out of time.`);
      else if (effect.type === "drew") {
        setText(note, `${who(effect.data)} drew a card.`);
        const drawn = players.fanOf(effect.data)?.lastChild?.previousSibling as Element | undefined;
        if (drawn && effect.data !== client.seat) glide(drawn, stock.getBoundingClientRect());
      } else {
        const { seat, card } = effect.data;
        const from = (seat === client.seat && hand.placeOf(card)) || players.fanOf(seat)?.getBoundingClientRect();
        setText(note, `${who(seat)} played the ${nameCard(card)}.`);
        if (from && !middle.hidden) glide(pile.lastChild as Element, from);
      }
    }
  }

  client.subscribe(update);
  client.on("step", animate);
  client.on("start", () => setText(note, ""));
  // The first cards can be dealt from the stock only once it is on the page.
  queueMicrotask(update);
  return element;
}

/** A card on the pile lies at an angle of its own, so that it stays put as others land on it. */
function lying(card: Card, index: number, pile: readonly Card[]): HTMLElement {
  const element = face(card);
  element.style.rotate = `${((card * 7) % 25) - 12}deg`;
  element.ariaHidden = `${index < pile.length - 1}`;
  return element;
}

function describeTurn(snapshot: ClientSnapshot<Eights>, view: View, mine: boolean): string {
  // The lobby's result takes this line's place.
  if (snapshot.end) return "";
  if (view.showdown) {
    return `${nameOf(snapshot, view.showdown.winner)} went out, for ${pointsIn(view.showdown.hands.flat())} points`;
  }
  const [mover] = snapshot.turn?.active ?? [];
  if (!mine) return mover === undefined ? "" : `${nameOf(snapshot, mover)} to play`;
  if (view.playable.length === 0) return view.mayDraw ? "Nothing fits. Draw a card" : "Nothing fits. Pass";
  const top = view.pile[view.pile.length - 1];
  return `Play ${SUITS[view.suit]}${isEight(top) ? "" : `, ${RANKS[rankOf(top)]}`} or 8`;
}
