import { h } from "../site/dom.ts";

export type Role = "you" | "person" | "bot";
type Pen = CanvasRenderingContext2D;

const TURNS = 32;
const COLUMNS = 8;
/** Seats share these, since each colour costs two sheets. A number on its back tells each from the rest. */
const HUES = [0, 130, 215, 315, 22, 175, 265, 85];
const SKIN = "#ffdcb8";
const INK = "#1a1030";
const SHOVE_STRETCH = 1.18;

/** Bots are paler, so that the people stand out among 32. Gold is kept for the player's own. */
export function colourOf(seat: number, role: Role): string {
  const hue = HUES[seat % HUES.length];
  return { you: "#ffcf5c", person: `hsl(${hue} 100% 62%)`, bot: `hsl(${hue} 58% 72%)` }[role];
}

/** A wrestler from above, `size` pixels across, both at rest and stretched by a shove. */
export function paintPoses(colour: string, role: Role, size: number) {
  const outline = role === "bot" ? "#1a1030" : "#fff";
  return { rest: paintTurns(colour, outline, size, 1), shove: paintTurns(colour, outline, size, SHOVE_STRETCH) };
}

export type Poses = ReturnType<typeof paintPoses>;

/**
 * Paints one pose facing each of 32 ways, and gives the function that draws it. Without a GPU, turning a picture costs
 * five times as much as copying one that is turned already.
 */
function paintTurns(colour: string, outline: string, size: number, stretch: number) {
  // A cell has a clear border, so that its neighbours do not bleed into it.
  const cell = Math.ceil(size * stretch) + 2;
  const left = (turn: number) => cell * (turn % COLUMNS);
  const top = (turn: number) => cell * Math.floor(turn / COLUMNS);
  const sheet = h("canvas", { width: cell * COLUMNS, height: top(TURNS) });
  const brush = sheet.getContext("2d") as Pen;
  for (let turn = 0; turn < TURNS; turn++) {
    brush.setTransform(size / 96, 0, 0, size / 96, left(turn) + cell / 2, top(turn) + cell / 2);
    brush.rotate((2 * Math.PI * turn) / TURNS);
    brush.scale(stretch, 1 / stretch);
    paintWrestler(brush, colour, outline, stretch > 1);
  }

  return (pen: Pen, x: number, y: number, radius: number, heading: number): void => {
    const turn = Math.round((heading * TURNS) / (2 * Math.PI)) & (TURNS - 1);
    const half = (radius * cell) / size;
    pen.drawImage(sheet, left(turn), top(turn), cell, cell, x - half, y - half, 2 * half, 2 * half);
  };
}

/** It faces right, and fits a circle of radius 48. In a shove its hands are out in front. */
function paintWrestler(pen: Pen, colour: string, outline: string, isShoving: boolean): void {
  const [handX, handY] = isShoving ? [30, 22] : [18, 31];
  disc(pen, -4, 0, 44, outline);
  disc(pen, -4, 0, 38, colour);
  for (const side of [-handY, handY]) {
    disc(pen, handX, side, 12, INK);
    disc(pen, handX, side, 9, SKIN);
  }
  disc(pen, 28, 0, 20, INK);
  disc(pen, 32, 0, 14, SKIN);
  // The hair, its topknot, and the eyes.
  disc(pen, 22, 0, 12, INK);
  disc(pen, 20, 0, 4, colour);
  for (const side of [-6, 6]) disc(pen, 38, side, 3, INK);
}

/** The number on a wrestler's back, for one that is `size` pixels across. It is drawn upright. */
export function paintNumber(seat: number, size: number): HTMLCanvasElement {
  const side = Math.ceil(size * 0.6);
  const canvas = h("canvas", { width: side, height: side });
  const pen = canvas.getContext("2d") as Pen;
  Object.assign(pen, { font: `900 ${side * 0.8}px system-ui`, textAlign: "center", fillStyle: INK });
  pen.fillText(`${seat + 1}`, side / 2, side * 0.78, side);
  return canvas;
}

export function disc(pen: Pen, x: number, y: number, radius: number, colour: string): void {
  pen.fillStyle = colour;
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  pen.fill();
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
