import { defineTurnGame, type InitContext, json, type Random, type TurnContext, type Types } from "rollroom";
import * as v from "valibot";
import { type Card, isEight, pointsIn, rankOf, SUITS, suitOf } from "./cards.ts";

/** An eight is wild, and names the suit that must follow it. */
const moveSchema = v.union([
  v.object({ card: v.number(), suit: v.optional(v.number()) }),
  v.picklist(["draw", "pass"]),
]);

interface Round {
  hands: Card[][];
  stock: Card[];
  pile: Card[];
  suit: number;
  toMove: number;
  /** A player may draw once in a turn, and then plays or passes. */
  hasDrawn: boolean;
  /** Set when someone has gone out, while the hands are shown. */
  winner: number | null;
}

interface State extends Round {
  /** The seats that are taken, in the order of play. */
  order: number[];
  scores: number[];
  round: number;
}

interface Effects {
  played: { seat: number; card: Card };
  drew: number;
  passed: number;
  timedOut: number;
  dealt: null;
}

type Move = v.InferOutput<typeof moveSchema>;
type Context = TurnContext<{ target?: number }, unknown, unknown, { winner: number }, Effects>;

const TURN_SECONDS = 30;
const SHOWDOWN_SECONDS = 6;
export const TARGETS = [100, 200, 1];

// Nothing but this reaches a player. The other hands are only counts, until the round is over.
const view = (state: State, seat: number) => ({
  hand: state.hands[seat] ?? [],
  playable: seat === state.toMove ? state.hands[seat].filter((card) => fits(state, card)) : [],
  counts: state.hands.map((hand) => hand.length),
  showdown: state.winner === null ? null : { winner: state.winner, hands: state.hands },
  pile: state.pile.slice(-3),
  mayDraw: mayDraw(state),
  suit: state.suit,
  order: state.order,
  scores: state.scores,
  round: state.round,
});

/** What both versions share. */
export const common = {
  name: "crazy-eights",
  seats: { min: 2, max: 6 },
  standIn: true,
  lobbySeconds: 15,
  move: moveSchema,
  options: v.object({ target: v.optional(v.number()) }),
  player: v.object({ name: v.optional(v.string()) }),
  result: json<{ winner: number }>(),
  effects: json<Effects>(),

  init(ctx: Pick<InitContext, "seats" | "random">): State {
    const order = ctx.seats.flatMap((status, seat) => (status === "empty" ? [] : seat));
    return { order, scores: ctx.seats.map(() => 0), round: 1, ...deal(order, 1, ctx.random) };
  },

  view,

  active: (state: State) => (state.winner === null ? [state.toMove] : []),
  turnSeconds: (state: State) => (state.winner === null ? TURN_SECONDS : SHOWDOWN_SECONDS),

  legal(state: State, seat: number, move: Move) {
    if (move === "draw") return mayDraw(state) || "You cannot draw again.";
    if (move === "pass") return !mayDraw(state) || "Draw a card first.";
    if (!state.hands[seat].includes(move.card) || !fits(state, move.card)) return "That card does not fit.";
    return !isEight(move.card) || [...SUITS.keys()].includes(move.suit ?? -1) || "Name a suit.";
  },

  /** Keeps its eights for when it is stuck, and stays in the suit of which it has most. */
  bot({ hand, playable, mayDraw }: ReturnType<typeof view>): Move {
    const plain = hand.filter((card) => !isEight(card));
    const length = (card: Card) => plain.filter((other) => suitOf(other) === suitOf(card)).length;
    const best = plain.toSorted((a, b) => length(b) - length(a) || rankOf(b) - rankOf(a));
    const card = best.find((candidate) => playable.includes(candidate)) ?? playable[0];
    if (card === undefined) return mayDraw ? "draw" : "pass";
    return { card, suit: suitOf(best[0] ?? card) };
  },
};

export const eights = defineTurnGame({
  ...common,
  version: 2,
  migrate: (state) => state,
  step(state, moves, ctx) {
    takeTurn(state, moves, ctx);
    dealOut(state, ctx);
  },
});

export function takeTurn(state: State, moves: readonly (Move | undefined)[], ctx: Context): void {
  if (state.winner !== null) {
    if (!ctx.timeUp) return;
    Object.assign(state, deal(state.order, ++state.round, ctx.random));
    ctx.emit("dealt", null);
    return;
  }
  const seat = state.toMove;
  const move = moves[seat];
  if (move === "draw" || (ctx.timeUp && mayDraw(state))) {
    draw(state, ctx.random);
    ctx.emit("drew", seat);
  }
  if (move === "pass" || ctx.timeUp) {
    ctx.emit(ctx.timeUp ? "timedOut" : "passed", seat);
    passTurn(state);
  } else if (typeof move === "object") {
    play(state, move);
    ctx.emit("played", { seat, card: move.card });
    if (state.scores[seat] >= (ctx.options.target ?? TARGETS[0])) ctx.end({ winner: seat });
  }
}

/** A seat is empty once the host has removed its bot. Its cards go back into the stock, and play passes it by. */
function dealOut(state: State, { seats, random }: Context): void {
  // The hands that are on show have been counted.
  if (state.winner !== null) return;
  for (const seat of state.order.filter((seat) => seats[seat] === "empty")) {
    state.stock = random.shuffle([...state.stock, ...state.hands[seat].splice(0)]);
    if (state.toMove === seat) passTurn(state);
    state.order = state.order.filter((other) => other !== seat);
  }
}

export type Eights = Types<typeof eights>;

const fits = ({ pile, suit }: Round, card: Card) =>
  isEight(card) || suitOf(card) === suit || rankOf(card) === rankOf(pile[pile.length - 1]);

const mayDraw = ({ hasDrawn, stock, pile }: Round) => !hasDrawn && stock.length + pile.length > 1;

function deal(order: number[], round: number, random: Random): Round {
  const stock = random.shuffle(Array.from({ length: 52 }, (_, card) => card));
  const size = order.length === 2 ? 7 : 5;
  const hands = Array.from({ length: Math.max(...order) + 1 }, (_, seat) =>
    order.includes(seat) ? stock.splice(0, size).sort((a, b) => a - b) : [],
  );
  const pile = stock.splice(
    stock.findIndex((card) => !isEight(card)),
    1,
  );
  const toMove = order[(round - 1) % order.length];
  return { hands, stock, pile, suit: suitOf(pile[0]), toMove, hasDrawn: false, winner: null };
}

function draw(state: State, random: Random): void {
  if (state.stock.length === 0) state.stock = random.shuffle(state.pile.splice(0, state.pile.length - 1));
  state.hands[state.toMove] = [...state.hands[state.toMove], ...state.stock.splice(0, 1)].sort((a, b) => a - b);
  state.hasDrawn = true;
}

function play(state: State, { card, suit = 0 }: { card: Card; suit?: number }): void {
  const seat = state.toMove;
  state.hands[seat] = state.hands[seat].filter((held) => held !== card);
  state.pile.push(card);
  state.suit = isEight(card) ? suit : suitOf(card);
  if (state.hands[seat].length === 0) {
    state.winner = seat;
    state.scores[seat] += pointsIn(state.hands.flat());
  }
  passTurn(state);
}

function passTurn(state: State): void {
  state.toMove = state.order[(state.order.indexOf(state.toMove) + 1) % state.order.length];
  state.hasDrawn = false;
}
