import { h } from "../site/dom.ts";

export type Role = "you" | "person" | "bot";

const SIZE = 96;

/** A wrestler from above, facing right. Bots are pale, so that the people stand out among 32. */
export function paintWrestler(seat: number, role: Role): HTMLCanvasElement {
  const canvas = h("canvas", { width: SIZE, height: SIZE });
  const pen = canvas.getContext("2d") as CanvasRenderingContext2D;
  const disc = (x: number, y: number, radius: number, fillStyle: string) => {
    Object.assign(pen, { fillStyle }).beginPath();
    pen.arc(x, y, radius, 0, 2 * Math.PI);
    pen.fill();
  };
  // Gold is kept for the player's own.
  const hue = 120 + ((seat * 97) % 230);
  const colours = { you: "#ffcf5c", person: `hsl(${hue} 95% 62%)`, bot: `hsl(${hue} 22% 68%)` };
  pen.translate(SIZE / 2, SIZE / 2);
  disc(0, 0, 48, role === "bot" ? "#1a1030" : "#fff");
  disc(0, 0, 41, colours[role]);
  for (const side of [-15, 15]) {
    disc(18, side, 13, "#fff");
    disc(23, side, 7, "#1a1030");
  }
  return canvas;
}

/** A name to hold over a head. Text is slow to draw, so it is drawn once. */
export function paintLabel(text: string, fillStyle: string): HTMLCanvasElement {
  const canvas = h("canvas", { width: 200, height: 40 });
  const pen = canvas.getContext("2d") as CanvasRenderingContext2D;
  Object.assign(pen, { font: "900 28px system-ui", textAlign: "center", lineWidth: 7, lineJoin: "round" });
  Object.assign(pen, { fillStyle, strokeStyle: "#1a1030" });
  pen.strokeText(text, 100, 30, 190);
  pen.fillText(text, 100, 30, 190);
  return canvas;
}
