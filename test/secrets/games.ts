import { defineTurnGame } from "../../client-sdk/index.ts";

/**
 * Everyone bids in secret, and draws a card. A seat sees its own bids. All but seat 0 also see their cards, so nothing
 * that seat 0 or a spectator sees depends on chance or on the others' bids.
 */
export function auctionGame(overrides = {}) {
  return defineTurnGame({
    name: "auction",
    version: 1,
    seats: { min: 2, max: 5 },
    turnSeconds: 30,
    init: (ctx) => ({
      deck: Array.from({ length: 8 }, () => ctx.random.int(1e8, 1e9 - 1)),
      taken: ctx.seats.flatMap((status, seat) => (status === "empty" ? [] : seat)),
      hands: ctx.seats.map(() => []),
      bids: ctx.seats.map(() => []),
      notes: [],
      round: 0,
    }),
    view: (state, seat) => ({
      round: state.round,
      bids: state.bids[seat] ?? [],
      hand: seat > 0 ? state.hands[seat] : [],
    }),
    active: (state) => state.taken,
    legal: (state, _seat, bid) => bid >= 0 || `The top card is ${state.deck[0]}.`,
    bot: (view) => (view.hand.at(-1) ?? 0) % 100,
    step(state, moves, ctx) {
      state.taken = ctx.seats.flatMap((status, seat) => (status === "empty" || status === "left" ? [] : seat));
      for (const { data } of ctx.commands) {
        if (data === "throw") throw new Error(`The top card was ${state.deck[0]}.`);
        state.notes.push(data);
      }
      if (!ctx.timeUp && moves.every((move) => move === undefined)) return;
      for (const seat of state.taken) {
        const card = state.deck.shift();
        state.deck.push(ctx.random.int(1e8, 1e9 - 1));
        state.bids[seat].push(moves[seat] ?? null);
        state.hands[seat].push(card);
        if (seat > 0) ctx.emit("drew", card, { to: [seat] });
      }
      ctx.emit("round", ++state.round);
      if (state.round === (ctx.options.rounds ?? 50)) ctx.end({ rounds: state.round });
    },
    ...overrides,
  });
}

export const auction = auctionGame();

/** Sealed answers for 20 s, and then a reveal of 5 s in which nobody moves. The command "skip" drops the question. */
export function quizGame(overrides = {}) {
  return defineTurnGame({
    name: "quiz",
    version: 1,
    seats: { min: 2, max: 2 },
    turnSeconds: (state) => (state.revealing ? 5 : 20),
    init: () => ({ question: 0, revealing: false, answers: [] }),
    active: (state) => (state.revealing ? [] : [0, 1]),
    step(state, moves, ctx) {
      if (ctx.commands.some(({ data }) => data === "skip")) {
        state.question++;
        return ctx.newTurn();
      }
      if (ctx.commands.length > 0) return;
      if (state.revealing) state.question++;
      else state.answers.push({ question: state.question, moves: moves.map((move) => move ?? null) });
      state.revealing = !state.revealing;
    },
    ...overrides,
  });
}
