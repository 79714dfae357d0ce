import { STAGES, type StageId } from "../rules/index.ts";
import { ISLAND_DEPTH, type Platform } from "../rules/stages.ts";
import { at, box, disc, faded, GOLD, glow, INK, line, type Pen, scatter, shape } from "./paint.ts";

const LACQUER = "#d9485f";

export function drawStage(pen: Pen, id: StageId, seconds: number): void {
  const { edge, platforms } = STAGES[id];
  if (id === "shrine") drawGate(pen);
  else drawRailing(pen, edge);
  drawIsland(pen, edge);
  for (const platform of platforms) drawPlatform(pen, platform, seconds);
  for (const side of [-1, 1]) at(pen, side * (edge - 40), ISLAND_DEPTH, () => drawLantern(pen, seconds + side));
}

/** Scenery is dim and has no outline, so that nobody tries to stand on it. */
function drawGate(pen: Pen): void {
  const posts = "M-78 0L-70-176H-56L-60 0ZM60 0L56-176H70L78 0ZM-96-142H96V-130H-96ZM-7-176H7V-140H-7Z";
  shape(pen, posts, "#5e2a62", false);
  shape(pen, "M-124-200Q0-180 124-200L112-176Q0-164-112-176Z", "#432158", false);
  for (const x of [-345, 345]) {
    at(pen, x, 0, () => {
      shape(pen, "M-14 0L-6-10V-34H-13V-56H-22L0-72L22-56H13V-34H6V-10L14 0Z", "#3b2861", false);
      glow(pen, 0, -46, 36, GOLD);
      box(pen, -7, -53, 14, 14, GOLD, 2);
    });
  }
}

function drawRailing(pen: Pen, edge: number): void {
  const colour = "#5d4470";
  for (let post = -5; post <= 5; post++) {
    const x = (post * (edge - 20)) / 5;
    box(pen, x - 5, -52, 10, 52, colour);
    disc(pen, x, -57, 8, colour);
  }
  for (const y of [-42, -22]) box(pen, 20 - edge, y, 2 * edge - 40, 5, colour);
}

function drawIsland(pen: Pen, edge: number): void {
  const crags = 11;
  const width = (2 * edge) / crags;
  for (let crag = 0; crag < crags; crag++) {
    const left = crag * width - edge;
    const drop = 14 + 90 * Math.sin((Math.PI * (crag + 0.5)) / crags) * (0.45 + 0.55 * scatter(crag));
    const hang = () => {
      pen.scale(width / 10, drop / 10);
      shape(pen, "M-1-1H11L5 10Z", "#241845", false);
      shape(pen, "M5-1H11L5 10Z", "#30215a", false);
    };
    if (crag > 0 && crag < crags - 1) at(pen, left, ISLAND_DEPTH, hang);
  }
  box(pen, -edge - 3, -3, 2 * edge + 6, ISLAND_DEPTH + 6, INK, 8);
  for (let row = 0; row < 2; row++) {
    for (let brick = -row / 2; brick < crags; brick++) {
      const left = Math.max(brick, 0) * width - edge;
      const right = Math.min(brick + 1, crags) * width - edge;
      const shade = scatter(brick + 20 * row) < 0.5 ? "#4a3a7a" : "#41316e";
      box(pen, left + 1.5, 23 + row * 24, right - left - 3, 21, shade, 3);
    }
  }
  box(pen, -edge, 0, 2 * edge, 20, LACQUER, 5);
  box(pen, -edge, 0, 2 * edge, 7, "#ffe0b8", 4);
  for (let stud = 0.5; stud < crags; stud++) disc(pen, stud * width - edge, 13.5, 2.5, GOLD);
}

function drawPlatform(pen: Pen, { left, right, y }: Platform, seconds: number): void {
  for (const x of [left + 16, right - 16]) at(pen, x, y + 10, () => drawLantern(pen, seconds + x), 0, 0.6);
  box(pen, left - 3, y - 3, right - left + 6, 19, INK, 8);
  box(pen, left, y, right - left, 13, LACQUER, 5);
  box(pen, left, y, right - left, 5, "#ffe0b8", 3);
}

function drawLantern(pen: Pen, seconds: number): void {
  pen.rotate(0.08 * Math.sin(seconds * 1.6));
  faded(pen, 0.7, () => glow(pen, 0, 36, 52, "#ffa94d"));
  line(pen, [0, 0, 0, 62], 2.5, INK);
  shape(pen, "M-7 20H7C17 26 17 46 7 52H-7C-17 46-17 26-7 20Z", "#ffb45c");
  shape(pen, "M0 21C8 27 8 45 0 51C-8 45-8 27 0 21Z", "#ffe9b0", false);
}
