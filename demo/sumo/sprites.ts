import { h } from "../site/dom.ts";

export type Role = "you" | "person" | "bot";
type Pen = CanvasRenderingContext2D;

const TURNS = 32;
const COLUMNS = 8;
/** Seats share this many hues, since each colour costs two sheets. */
const HUES = 7;
const SHOVE_STRETCH = 1.18;

/** Bots are pale, so that the people stand out among 32. Gold is kept for the player's own. */
export function colourOf(seat: number, role: Role): string {
  const hue = 120 + 38 * ((3 * seat) % HUES);
  return { you: "#ffcf5c", person: `hsl(${hue} 95% 62%)`, bot: `hsl(${hue} 22% 68%)` }[role];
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
    disc(brush, 0, 0, 48, outline);
    disc(brush, 0, 0, 41, colour);
    for (const side of [-15, 15]) {
      disc(brush, 18, side, 13, "#fff");
      disc(brush, 23, side, 7, "#1a1030");
    }
  }

  return (pen: Pen, x: number, y: number, radius: number, heading: number): void => {
    const turn = Math.round((heading * TURNS) / (2 * Math.PI)) & (TURNS - 1);
    const half = (radius * cell) / size;
    pen.drawImage(sheet, left(turn), top(turn), cell, cell, x - half, y - half, 2 * half, 2 * half);
  };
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
