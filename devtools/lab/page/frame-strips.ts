import type { Lab } from "../lab.ts";
import type { Side } from "../readings.ts";
import { SIDE_NAMES } from "../settings.ts";
import { clearCanvas, h, type Part } from "./dom.ts";
import { COLOURS } from "./style.ts";

const MARGIN = 20;
const ARC_HEIGHT = 26;
const CELL_HEIGHT = 18;
const STRIP_HEIGHT = ARC_HEIGHT + CELL_HEIGHT + 10;
const LABEL_EVERY = 10;

/** The frames on show, and where each begins. */
interface Ruler {
  first: number;
  pitch: number;
  x(frame: number): number;
}

type Pen = CanvasRenderingContext2D;

/** The timeline: both clients' recent frames, against the same frame numbers. */
export function frameStrips(lab: Lab): Part {
  const canvas = h("canvas", { role: "img", ariaLabel: "Each client's confirmed, predicted and rolled-back frames" });
  const keys = { confirmed: "Confirmed", predicted: "Predicted", replayed: "Rolled back", sent: "Input sent ahead" };
  const legend = Object.entries(keys).map(([kind, label]) => h("span", { className: kind }, label));

  function update(): void {
    const { pen, width, height } = clearCanvas(canvas);
    const { sides, settings } = lab.experiment;
    const pitch = width < 500 ? 9 : 12;
    const end = Math.max(...sides.map(({ player }) => player.client.frame)) + settings.delay + 1;
    const first = end - Math.floor((width - MARGIN) / pitch);
    const ruler = { first, pitch, x: (frame: number) => MARGIN + (frame - first) * pitch };

    pen.textAlign = "center";
    for (let frame = Math.max(0, Math.ceil(first / LABEL_EVERY) * LABEL_EVERY); frame < end - 1; frame += LABEL_EVERY) {
      pen.fillStyle = COLOURS.grid;
      pen.fillRect(ruler.x(frame) - 1.5, 0, 1, height - 14);
      pen.fillStyle = COLOURS.muted;
      pen.fillText(String(frame), ruler.x(frame), height - 2);
    }
    for (const [seat, side] of sides.entries()) {
      pen.save();
      pen.translate(0, seat * STRIP_HEIGHT + ARC_HEIGHT);
      pen.font = "bold 14px system-ui, sans-serif";
      pen.fillStyle = COLOURS.sides[seat];
      pen.fillText(SIDE_NAMES[seat], 6, CELL_HEIGHT - 4);
      pen.beginPath();
      pen.rect(MARGIN - 1, -ARC_HEIGHT, width, STRIP_HEIGHT);
      pen.clip();
      drawCells(pen, ruler, side);
      drawRollbacks(pen, ruler, side);
      const { inspection } = lab;
      if (inspection?.side === seat) drawCursor(pen, ruler.x(inspection.film.shots[inspection.shot].frame) - 1);
      pen.restore();
    }
  }

  return { element: h("div", { className: "strips" }, canvas, h("div", { className: "legend" }, ...legend)), update };
}

function drawCells(pen: Pen, { first, pitch, x }: Ruler, { player: { client } }: Side): void {
  pen.strokeStyle = pen.fillStyle = COLOURS.muted;
  pen.font = "12px system-ui, sans-serif";
  pen.textAlign = "left";
  if (client.frame + client.stats.delay <= first) pen.fillText(`← back at frame ${client.frame}`, MARGIN, 14);
  for (let frame = Math.max(0, first); frame < client.frame + client.stats.delay; frame++) {
    pen.fillStyle = frame < client.confirmedFrame ? COLOURS.confirmed : COLOURS.predicted;
    if (frame < client.frame) pen.fillRect(x(frame), 0, pitch - 2, CELL_HEIGHT);
    else pen.strokeRect(x(frame) + 0.5, 0.5, pitch - 3, CELL_HEIGHT - 1);
  }
}

/** An arc from the present back to the wrong frame, and a cap on each frame between. */
function drawRollbacks(pen: Pen, { first, pitch, x }: Ruler, { camera }: Side): void {
  pen.strokeStyle = pen.fillStyle = COLOURS.replayed;
  pen.lineWidth = 1.5;
  for (const { wrong, present } of camera.rollbacks) {
    if (present <= first || wrong >= present) continue;
    const reach = (x(present) - x(wrong)) / 2;
    pen.beginPath();
    pen.ellipse(x(wrong) + reach - 1, -1, reach, Math.min(ARC_HEIGHT - 3, 5 + 1.5 * (present - wrong)), 0, Math.PI, 0);
    pen.stroke();
    for (let frame = Math.max(wrong, first); frame < present; frame++) pen.fillRect(x(frame), 0, pitch - 2, 7);
  }
}

function drawCursor(pen: Pen, x: number): void {
  pen.fillStyle = COLOURS.text;
  pen.fillRect(x - 1.5, -8, 3, CELL_HEIGHT + 14);
  pen.fill(new Path2D(`M${x - 7} -16h14l-7 10z`));
}
