import type { Random } from "rollroom";
import { type Board, linesThrough, openColumns } from "./grid.ts";

/** Moves ahead, counting both sides'. At four it blocks a double threat, and a careful player still beats it. */
const DEPTH = 4;

/** The column with the best outcome. Among equals it leans to the middle, with enough chance to vary its games. */
export function chooseColumn(board: Board, seat: number, random: Random): number {
  const worth = (column: number) =>
    100 * outcome(board, column, seat, DEPTH) - Math.abs(column - 3) + random.float(0, 2.5);
  const rated = openColumns(board).map((column) => ({ column, worth: worth(column) }));
  return rated.sort((a, b) => b.worth - a.worth)[0].column;
}

/** Above 0 if this move forces a win within `depth` moves, and below if it loses. A sooner end counts for more. */
function outcome(board: Board, column: number, seat: number, depth: number): number {
  const row = board[column].push(seat) - 1;
  const wins = linesThrough(board, { column, row }).length > 0;
  const replies =
    wins || depth === 1 ? [] : openColumns(board).map((reply) => outcome(board, reply, 1 - seat, depth - 1));
  board[column].pop();
  if (wins) return depth;
  return replies.length > 0 ? -Math.max(...replies) : 0;
}
