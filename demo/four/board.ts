import { h } from "../site/dom.ts";
import { COLUMNS, ROWS } from "./grid.ts";
import type { State } from "./rules.ts";

export const COLOURS = ["Red", "Blue"];

export interface BoardView {
  state?: Pick<State, "board"> & Partial<State>;
  /** The visitor's seat, while it is their move. */
  mover?: number;
  /** The column of their move, while the room is storing it. */
  pending?: number;
}

export function createBoard(onDrop?: (column: number) => void) {
  const columns = Array.from({ length: COLUMNS }, (_, column) => {
    const holes = Array.from({ length: ROWS }, () => h("span", "hole"));
    // Never `disabled`: that would take the keyboard's focus away on every turn, and hide why a move is refused.
    const control = h("button", { type: "button", className: "column", onclick: () => onDrop?.(column) }, ...holes);
    return { control, holes };
  });
  const element = h("div", "board", ...columns.map(({ control }) => control));

  function update({ state, mover, pending }: BoardView): void {
    element.dataset.seat = String(mover ?? "");
    element.classList.toggle("won", !!state?.line?.length);
    columns.forEach(({ control, holes }, column) => {
      const discs = state?.board[column] ?? [];
      const open = mover !== undefined && pending === undefined && discs.length < ROWS;
      control.classList.toggle("open", open);
      control.ariaLabel = `Column ${column + 1}: ${discs.map((seat) => COLOURS[seat]).join(", ") || "empty"}`;
      holes.forEach((hole, row) => {
        const isHere = (cell?: State["last"]) => cell?.column === column && cell.row === row;
        const isPending = mover !== undefined && pending === column && row === discs.length;
        const seat = isPending ? mover : discs[row];
        if (seat === undefined) hole.replaceChildren();
        else if (!hole.firstChild) hole.append(h("i", "disc"));
        hole.firstElementChild?.setAttribute("data-seat", String(seat));
        hole.style.setProperty("--fall", String(ROWS - row));
        hole.classList.toggle("next", open && row === discs.length);
        hole.classList.toggle("pending", isPending);
        hole.classList.toggle("last", isHere(state?.last));
        hole.classList.toggle("winning", !!state?.line?.some(isHere));
      });
    });
  }
  return { element, update };
}

export function sampleBoard(): HTMLElement {
  const { element, update } = createBoard();
  update({ state: { board: [[], [0], [1, 0, 1], [0, 1, 0, 1], [1, 0, 1], [0], []] } });
  element.inert = true;
  return h("div", "table", element);
}
