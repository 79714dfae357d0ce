export const COLUMNS = 7;
export const ROWS = 6;
export const ALL_COLUMNS = [0, 1, 2, 3, 4, 5, 6];

/** Each column lists the seats of its discs, from the bottom. */
export type Board = number[][];
export type Cell = { column: number; row: number };

export const openColumns = (board: Board): number[] => ALL_COLUMNS.filter((column) => board[column].length < ROWS);

/** The cells of every line of four or more that passes through a disc. */
export function linesThrough(board: Board, { column, row }: Cell): Cell[] {
  const ray = (across: number, up: number, distance = 1): Cell[] => {
    const next = { column: column + across * distance, row: row + up * distance };
    return board[next.column]?.[next.row] === board[column][row] ? [next, ...ray(across, up, distance + 1)] : [];
  };
  const line = (across: number, up: number) => [{ column, row }, ...ray(across, up), ...ray(-across, -up)];
  return [line(1, 0), line(0, 1), line(1, 1), line(1, -1)].filter((cells) => cells.length >= 4).flat();
}
