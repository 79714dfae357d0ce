import { defineTurnGame } from "rollroom";
import { openColumns } from "./grid.ts";
import { advance, CLOCKS, common, emptyBoard } from "./rules.ts";

/** A game can last for weeks, so rooms of this version stay playable. Here a timeout drops a disc at random. */
export const fourVersion1 = defineTurnGame({
  ...common,
  version: 1,
  init: emptyBoard,
  turnSeconds: CLOCKS.slow,
  step(state, moves, ctx) {
    const late = ctx.timedOut.includes(state.toMove);
    advance(state, late ? ctx.random.pick(openColumns(state.board)) : moves[state.toMove]?.column, ctx);
  },
});
