export type Pen = CanvasRenderingContext2D;

export interface Size {
  width: number;
  height: number;
}

export const TURN = 2 * Math.PI;
export const INK = "#1a1030";
export const PAPER = "#fff6e3";
export const GOLD = "#ffcf5c";
export const SEAT_COLOURS = ["#ff5468", "#3cc4ff", "#ffd23f", "#6be585"];

const OUTLINE = 2.5;

export function clamp(value: number, min = 0, max = 1): number {
  return Math.min(max, Math.max(min, value));
}

export function easeOut(progress: number): number {
  return 1 - (1 - clamp(progress)) ** 3;
}

/** A fixed number from 0 to 1 for each `n`, to scatter scenery without storing it. */
export function scatter(n: number): number {
  const wave = Math.sin(n * 127.1 + 3.7) * 43758.5453;
  return wave - Math.floor(wave);
}

/** Draws with the origin moved, turned and scaled. */
export function at(pen: Pen, x: number, y: number, draw: () => void, angle = 0, scale = 1): void {
  pen.save();
  pen.translate(x, y);
  pen.rotate(angle);
  pen.scale(scale, scale);
  draw();
  pen.restore();
}

export function faded(pen: Pen, alpha: number, draw: () => void): void {
  const before = pen.globalAlpha;
  pen.globalAlpha *= clamp(alpha);
  draw();
  pen.globalAlpha = before;
}

const paths = new Map<string, Path2D>();

/** Fills and inks a fixed outline, given as SVG path data. */
export function shape(pen: Pen, data: string, colour: string, inked = true): void {
  const path = paths.get(data) ?? new Path2D(data);
  paths.set(data, path);
  if (inked) {
    pen.lineWidth = 2 * OUTLINE;
    pen.strokeStyle = INK;
    pen.stroke(path);
  }
  pen.fillStyle = colour;
  pen.fill(path);
}

export function disc(pen: Pen, x: number, y: number, radius: number, colour: string, inked = false): void {
  if (inked) disc(pen, x, y, radius + OUTLINE, INK);
  pen.beginPath();
  pen.arc(x, y, Math.max(radius, 0), 0, TURN);
  pen.fillStyle = colour;
  pen.fill();
}

export function ring(pen: Pen, x: number, y: number, radius: number, width: number, colour: string): void {
  pen.beginPath();
  pen.arc(x, y, Math.max(radius, 0), 0, TURN);
  pen.lineWidth = width;
  pen.strokeStyle = colour;
  pen.stroke();
}

export function box(pen: Pen, x: number, y: number, width: number, height: number, colour: string, round = 0): void {
  pen.beginPath();
  pen.roundRect(x, y, width, height, round);
  pen.fillStyle = colour;
  pen.fill();
}

/** A thick line through `x, y, x, y, ...`. */
export function line(pen: Pen, points: number[], width: number, colour: string, inked = false): void {
  if (inked) line(pen, points, width + 2 * OUTLINE, INK);
  pen.beginPath();
  for (let index = 0; index < points.length; index += 2) pen.lineTo(points[index], points[index + 1]);
  pen.lineWidth = width;
  pen.strokeStyle = colour;
  pen.stroke();
}

export function glow(pen: Pen, x: number, y: number, radius: number, colour: string): void {
  const light = pen.createRadialGradient(x, y, 0, x, y, radius);
  light.addColorStop(0, `${colour}99`);
  light.addColorStop(1, `${colour}00`);
  pen.fillStyle = light;
  pen.fillRect(x - radius, y - radius, 2 * radius, 2 * radius);
}

export function star(pen: Pen, radius: number, colour: string, points = 4, waist = 0.3): void {
  pen.beginPath();
  for (let corner = 0; corner < 2 * points; corner++) {
    const reach = corner % 2 ? radius * waist : radius;
    const angle = (corner * Math.PI) / points;
    pen.lineTo(reach * Math.cos(angle), reach * Math.sin(angle));
  }
  pen.fillStyle = colour;
  pen.fill();
}

interface Lettering {
  size: number;
  colour?: string;
  align?: CanvasTextAlign;
  maxWidth?: number;
}

export function label(pen: Pen, text: string, x: number, y: number, style: Lettering): void {
  const { size, colour = PAPER, align = "center", maxWidth } = style;
  pen.font = `italic 900 ${size}px "Avenir Next", "Segoe UI", Roboto, "Liberation Sans", sans-serif`;
  pen.textAlign = align;
  pen.textBaseline = "middle";
  pen.lineWidth = 2 + size / 7;
  pen.strokeStyle = INK;
  pen.strokeText(text, x, y, maxWidth);
  pen.fillStyle = colour;
  pen.fillText(text, x, y, maxWidth);
}

/** Matches a canvas's pixels to its size on the page, and readies the pen to draw in CSS pixels. */
export function prepare(canvas: HTMLCanvasElement, { width, height }: Size): Pen {
  const density = Math.min(devicePixelRatio, 2);
  const [across, down] = [Math.round(width * density), Math.round(height * density)];
  if (canvas.width !== across || canvas.height !== down) Object.assign(canvas, { width: across, height: down });
  const pen = canvas.getContext("2d") as Pen;
  pen.setTransform(across / width, 0, 0, down / height, 0, 0);
  pen.lineCap = pen.lineJoin = "round";
  return pen;
}
