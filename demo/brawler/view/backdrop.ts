import type { StageId } from "../rules/index.ts";
import type { Camera } from "./camera.ts";
import { box, disc, faded, glow, type Pen, prepare, type Size, scatter } from "./paint.ts";

const THEMES: Record<StageId, { sky: string[]; orb: string; ridges: string[]; stars: number }> = {
  shrine: {
    sky: ["#151038", "#33246b", "#7c3f8f", "#e8788a"],
    orb: "#ffe9c9",
    ridges: ["#84468f", "#573479", "#33225a"],
    stars: 110,
  },
  bridge: {
    sky: ["#17355f", "#3a6f96", "#d9938c", "#ffcf94"],
    orb: "#fff0c2",
    ridges: ["#b57f92", "#6c5f8a", "#383f6b"],
    stars: 24,
  },
};

/** The sky, which is painted once for each size, and the mountains and lanterns that drift in front of it. */
export class Backdrop {
  readonly #sky = document.createElement("canvas");
  #painted = "";

  draw(pen: Pen, stage: StageId, size: Size, camera: Camera, seconds: number): void {
    const wanted = `${stage} ${size.width} ${size.height}`;
    if (this.#painted !== wanted) paintSky(prepare(this.#sky, size), stage, size);
    this.#painted = wanted;
    pen.drawImage(this.#sky, 0, 0, size.width, size.height);
    THEMES[stage].ridges.forEach((colour, layer) => {
      drawRidge(pen, size, camera, layer, colour);
      if (layer === 0) drawLanterns(pen, size, camera, seconds);
    });
  }
}

function paintSky(pen: Pen, stage: StageId, { width, height }: Size): void {
  const { sky, orb, stars } = THEMES[stage];
  const wash = pen.createLinearGradient(0, 0, 0, height * 0.85);
  for (const [index, colour] of sky.entries()) wash.addColorStop(index / (sky.length - 1), colour);
  pen.fillStyle = wash;
  pen.fillRect(0, 0, width, height);
  for (let n = 0; n < stars; n++) {
    const depth = scatter(n + 0.5);
    faded(pen, 0.9 - depth, () => disc(pen, scatter(n) * width, depth * height * 0.6, 0.5 + scatter(n + 0.2), orb));
  }

  const radius = Math.min(width * 0.22, height * 0.17);
  const [x, y] = [width * 0.77, height * (stage === "shrine" ? 0.3 : 0.56)];
  faded(pen, 0.55, () => glow(pen, x, y, radius * 2.8, orb));
  disc(pen, x, y, radius, orb);
  for (let n = 0; stage === "shrine" && n < 6; n++) {
    const [across, down] = [Math.cos(n * 2.4), Math.sin(n * 2.4)].map((part) => part * radius * (0.25 + n * 0.09));
    disc(pen, x + across, y + down, radius * (0.06 + 0.11 * scatter(n)), "#f3d3b8");
  }
  for (let n = 0; n < 9; n++) {
    const [left, top] = [(n / 9 - 0.05) * width, height * (0.28 + 0.3 * scatter(n + 40))];
    const thick = radius * 0.13;
    faded(pen, 0.3, () => {
      box(pen, left, top, radius * 1.7, thick, sky[3], thick);
      box(pen, left + radius * 0.6, top + thick, radius * 1.5, thick, sky[3], thick);
    });
  }
}

function drawRidge(pen: Pen, { width, height }: Size, camera: Camera, layer: number, colour: string): void {
  const parallax = 0.04 + 0.05 * layer;
  const unit = Math.min(height, width * 1.2);
  const step = unit * (0.07 + 0.015 * layer);
  const shift = camera.x * parallax;
  const base = height * (0.76 + 0.11 * layer) - (camera.y + 100) * parallax;
  pen.beginPath();
  pen.moveTo(-step, height);
  for (let peak = Math.floor(shift / step) - 1; (peak - 1) * step - shift < width; peak++) {
    const rise = 0.13 * Math.abs(Math.sin(peak * 0.55 + layer * 2)) + 0.07 * scatter(peak + 50 * layer);
    pen.lineTo(peak * step - shift, base - unit * rise);
  }
  pen.lineTo(width + step, height);
  pen.fillStyle = colour;
  pen.fill();
}

function drawLanterns(pen: Pen, { width, height }: Size, camera: Camera, seconds: number): void {
  for (let n = 0; n < 16; n++) {
    const nearness = 0.4 + 0.6 * scatter(n + 9);
    const climb = (scatter(n + 3) + seconds * 0.012 * nearness) % 1;
    const x = scatter(n + 70) * width + 12 * Math.sin(seconds * 0.5 + n) - camera.x * 0.08 * nearness;
    const y = height * (1 - climb);
    const size = (nearness * Math.min(width, height)) / 80;
    faded(pen, (1 - climb) * 1.2, () => {
      disc(pen, x, y, size * 1.5, "#ffb45c2a");
      box(pen, x - size / 2, y - size * 0.65, size, size * 1.3, "#ffc46b", size / 3);
    });
  }
}
