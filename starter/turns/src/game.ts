// The rules. Only the server runs them, and it keeps the time.
import { defineTurnGame } from "rollroom";
import * as v from "valibot";

export const SIZE = 9;
export const BANK_MS = 180_000;
/** What a move adds to its player's clock. */
export const INCREMENT_MS = 2000;
const TO_WIN = 5;

/** For each point, row by row, the seat whose stone is on it. */
type Board = (number | null)[];

export const game = defineTurnGame({
  name: "five-in-a-row",
  version: 1,
  seats: { min: 2, max: 2 },
  move: v.pipe(v.number(), v.integer(), v.minValue(0), v.maxValue(SIZE * SIZE - 1)),
  command: v.literal("resign"),
  player: v.object({ name: v.optional(v.string()) }),

  init: (ctx) => ({
    board: Array(SIZE * SIZE).fill(null) as Board,
    /** The last stone, or the line that won. */
    marked: [] as number[],
    bankMs: [BANK_MS, BANK_MS],
    // A rematch keeps the seats, so chance says who begins.
    toMove: ctx.random.int(0, 1),
  }),

  active: ({ toMove }) => [toMove],
  turnSeconds: ({ bankMs, toMove }) => bankMs[toMove] / 1000,
  legal: ({ board }, _seat, point) => board[point] === null || "There is a stone there already.",

  // It makes its own longest line, or blocks a longer one.
  bot({ board }, seat, ctx) {
    const free = board.flatMap((stone, point) => (stone === null ? point : []));
    const worth = (point: number) =>
      Math.max(longestLine(board, point, seat).length, longestLine(board, point, 1 - seat).length - 0.5);
    return ctx.random.shuffle(free).reduce((best, point) => (worth(point) > worth(best) ? point : best));
  },

  step(state, moves, ctx) {
    const { board, bankMs, toMove } = state;
    bankMs[toMove] -= ctx.elapsedMs;
    const loser = ctx.timedOut[0] ?? ctx.left[0] ?? ctx.commands[0]?.seat;
    if (loser !== undefined) return ctx.end({ winner: 1 - loser });
    const point = moves[toMove];
    if (point === undefined) return;

    board[point] = toMove;
    bankMs[toMove] += INCREMENT_MS;
    state.toMove = 1 - toMove;
    const line = longestLine(board, point, toMove);
    state.marked = line.length >= TO_WIN ? line : [point];
    if (line.length >= TO_WIN) ctx.end({ winner: toMove });
    else if (!board.includes(null)) ctx.end({ winner: null });
  },
});

/** The longest line that the seat has through `point`, with a stone there. */
function longestLine(board: Board, point: number, seat: number): number[] {
  function ray(dx: number, dy: number, from = point): number[] {
    const [x, next] = [(from % SIZE) + dx, from + dx + dy * SIZE];
    return x >= 0 && x < SIZE && board[next] === seat ? [next, ...ray(dx, dy, next)] : [];
  }
  const line = (dx: number, dy: number) => [...ray(-dx, -dy), point, ...ray(dx, dy)];
  return [line(1, 0), line(0, 1), line(1, 1), line(1, -1)].reduce((a, b) => (b.length > a.length ? b : a));
}
