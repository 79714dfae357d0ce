import type { FighterId } from "../rules/index.ts";
import { drawBody } from "./body.ts";
import { at, disc, faded, prepare, SEAT_COLOURS } from "./paint.ts";
import { STANCE } from "./poses.ts";

/** Draws a fighter in a seat's colour, `size` CSS pixels square, on a clear background. */
export function drawPortrait(canvas: HTMLCanvasElement, fighter: FighterId, { seat = 0, size = 128 } = {}): void {
  const colour = SEAT_COLOURS[seat % SEAT_COLOURS.length];
  const pen = prepare(canvas, { width: size, height: size });
  canvas.style.width = `${size}px`;
  pen.clearRect(0, 0, size, size);
  faded(pen, 0.3, () => disc(pen, size / 2, size / 2, size * 0.46, colour));
  const pose = { ...STANCE, weapon: -1.1 };
  at(
    pen,
    size * 0.44,
    size * 0.86,
    () => drawBody(pen, fighter, pose, { colour, hurt: false, flutter: 0 }),
    0,
    size / 158,
  );
}
