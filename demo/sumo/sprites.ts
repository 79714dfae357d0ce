import { h } from "../site/dom.ts";

export type Role = "you" | "person" | "bot";
type Pen = CanvasRenderingContext2D;

const SIZE = 96;
/** A cell has a clear border, so that its neighbours do not bleed into it. */
const CELL = SIZE + 4;
const COLUMNS = 8;
const TURNS = 32;
/** Seats share this many hues, since each colour costs a sheet. */
const HUES = 7;

const sheets = new Map<string, HTMLCanvasElement>();

/**
 * A wrestler from above, facing each of 32 ways. Without a GPU, turning a picture costs five times as much as copying
 * one that is turned already. Bots are pale, so that the people stand out among 32.
 */
export function wrestlerSheet(seat: number, role: Role): HTMLCanvasElement {
  // Gold is kept for the player's own.
  const hue = 120 + 38 * ((3 * seat) % HUES);
  const colour = { you: "#ffcf5c", person: `hsl(${hue} 95% 62%)`, bot: `hsl(${hue} 22% 68%)` }[role];
  const sheet = sheets.get(colour) ?? paintSheet(colour, role === "bot" ? "#1a1030" : "#fff");
  sheets.set(colour, sheet);
  return sheet;
}

/** Draws the wrestler of a sheet who faces `heading`, round the pen's origin. */
export function drawWrestler(pen: Pen, sheet: HTMLCanvasElement, heading: number, radius: number): void {
  const turn = Math.round((heading * TURNS) / (2 * Math.PI)) & (TURNS - 1);
  const half = (radius * CELL) / SIZE;
  pen.drawImage(sheet, cellLeft(turn), cellTop(turn), CELL, CELL, -half, -half, 2 * half, 2 * half);
}

export function disc(pen: Pen, x: number, y: number, radius: number, colour: string): void {
  pen.fillStyle = colour;
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  pen.fill();
}

const cellLeft = (turn: number) => CELL * (turn % COLUMNS);
const cellTop = (turn: number) => CELL * Math.floor(turn / COLUMNS);

function paintSheet(colour: string, outline: string): HTMLCanvasElement {
  const canvas = h("canvas", { width: CELL * COLUMNS, height: cellTop(TURNS) });
  const pen = canvas.getContext("2d") as Pen;
  for (let turn = 0; turn < TURNS; turn++) {
    pen.setTransform(1, 0, 0, 1, cellLeft(turn) + CELL / 2, cellTop(turn) + CELL / 2);
    pen.rotate((2 * Math.PI * turn) / TURNS);
    disc(pen, 0, 0, 48, outline);
    disc(pen, 0, 0, 41, colour);
    for (const side of [-15, 15]) {
      disc(pen, 18, side, 13, "#fff");
      disc(pen, 23, side, 7, "#1a1030");
    }
  }
  return canvas;
}

/** A name to hold over a head. Text is slow to draw, so it is drawn once. */
export function paintLabel(text: string, fillStyle: string): HTMLCanvasElement {
  const canvas = h("canvas", { width: 200, height: 40 });
  const pen = canvas.getContext("2d") as Pen;
  Object.assign(pen, { font: "900 28px system-ui", textAlign: "center", lineWidth: 7, lineJoin: "round" });
  Object.assign(pen, { fillStyle, strokeStyle: "#1a1030" });
  pen.strokeText(text, 100, 30, 190);
  pen.fillText(text, 100, 30, 190);
  return canvas;
}
