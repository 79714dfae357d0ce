import { defineTurnGame, json } from "rollroom";
import * as v from "valibot";

export const COLUMNS = 7;
export const ROWS = 6;
const ALL_COLUMNS = [0, 1, 2, 3, 4, 5, 6];

/** Each column lists the seats of its discs, from the bottom. */
type Board = number[][];
type Cell = { column: number; row: number };

export const four = defineTurnGame({
  name: "four",
  version: 1,
  seats: { min: 2, max: 2 },
  turnSeconds: 24 * 3600,
  move: v.object({ column: v.picklist(ALL_COLUMNS) }),
  player: json<{ name?: string }>(),
  command: v.literal("resign"),
  result: json<{ winner: number | null; reason: "line" | "full" | "resigned" | "left" }>(),
  init: (ctx) => ({
    board: ALL_COLUMNS.map((): number[] => []),
    toMove: ctx.random.int(0, 1),
    last: null as Cell | null,
    line: [] as Cell[],
  }),
  active: (state) => [state.toMove],
  legal: (state, _seat, { column }) => state.board[column].length < ROWS || "That column is full.",
  step(state, moves, ctx) {
    if (ctx.left.length > 0) return ctx.end({ winner: 1 - ctx.left[0], reason: "left" });
    if (ctx.commands.length > 0) return ctx.end({ winner: 1 - ctx.commands[0].seat, reason: "resigned" });
    const { board, toMove: seat } = state;
    const open = ALL_COLUMNS.filter((column) => board[column].length < ROWS);
    // Whoever runs out of time has a disc dropped for them.
    const column = ctx.timedOut.includes(seat) ? ctx.random.pick(open) : moves[seat]?.column;
    if (column === undefined) return;
    state.last = { column, row: board[column].push(seat) - 1 };
    state.line = linesThrough(board, state.last);
    state.toMove = 1 - seat;
    if (state.line.length > 0) ctx.end({ winner: seat, reason: "line" });
    else if (board.every((discs) => discs.length === ROWS)) ctx.end({ winner: null, reason: "full" });
  },
});

function linesThrough(board: Board, { column, row }: Cell): Cell[] {
  const ray = (across: number, up: number, distance = 1): Cell[] => {
    const next = { column: column + across * distance, row: row + up * distance };
    return board[next.column]?.[next.row] === board[column][row] ? [next, ...ray(across, up, distance + 1)] : [];
  };
  const line = (across: number, up: number) => [{ column, row }, ...ray(across, up), ...ray(-across, -up)];
  return [line(1, 0), line(0, 1), line(1, 1), line(1, -1)].filter((cells) => cells.length >= 4).flat();
}
