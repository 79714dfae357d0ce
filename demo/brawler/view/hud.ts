import { FIGHTERS, type Fighter, type State } from "../rules/index.ts";
import { TICK_RATE } from "../rules/state.ts";
import { drawHead } from "./body.ts";
import { at, box, clamp, disc, faded, INK, label, PAPER, type Pen, SEAT_COLOURS, type Size, shape } from "./paint.ts";

const CARD = { width: 176, height: 60, gap: 8 };
const CLOCK_WIDTH = 96;
const MOST_PIPS = 5;

/** Along the top, clear of thumbs: cards either side of the clock, or above it on a narrow screen. */
export function drawHud(pen: Pen, { fighters, clock }: State, { width, height }: Size): void {
  const narrow = width < 560 && width < height;
  const pitch = CARD.width + CARD.gap;
  const perSide = narrow ? 1 : Math.ceil(fighters.length / 2);
  const middle = narrow ? 0 : CLOCK_WIDTH / 2;
  const scale = Math.min(width / (2 * (perSide * pitch + middle + CARD.gap)), clamp(height / 620, 0.7, 1.3));
  const rowHeight = CARD.height + CARD.gap;

  const draw = () => {
    fighters.forEach((fighter, index) => {
      const column = (index % (2 * perSide)) - perSide;
      const x = column * pitch + CARD.gap / 2 + (column < 0 ? -middle : middle);
      at(pen, x, Math.floor(index / (2 * perSide)) * rowHeight, () => drawCard(pen, fighter));
    });
    const seconds = Math.ceil(clock / TICK_RATE);
    const time = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
    const y = narrow ? Math.ceil(fighters.length / 2) * rowHeight + 16 : CARD.height / 2;
    label(pen, time, 0, y, { size: 28, colour: seconds <= 10 ? SEAT_COLOURS[0] : PAPER });
  };
  at(pen, width / 2, 10 * scale, draw, 0, scale);
}

function drawCard(pen: Pen, fighter: Fighter): void {
  const { seat, kind, name, stocks, damage, action, away } = fighter;
  const colour = SEAT_COLOURS[seat];
  pen.globalAlpha = stocks === 0 ? 0.45 : 1;
  box(pen, 0, 0, CARD.width, CARD.height, `${INK}cc`, 14);
  box(pen, 0, 0, 56, CARD.height, colour, 14);
  at(pen, 25, 38, () => drawHead(pen, kind, colour, action === "stun" || stocks === 0), 0, 0.92);
  label(pen, name, 64, 15, { size: 14, align: "left", maxWidth: CARD.width - 72 });

  if (stocks > MOST_PIPS) label(pen, `×${stocks}`, 63, 43, { size: 14, colour, align: "left" });
  else for (let pip = 0; pip < stocks; pip++) disc(pen, 68 + (pip % 3) * 11, 44 - Math.floor(pip / 3) * 11, 4, colour);

  const heat = clamp(damage / 150);
  const status = stocks === 0 ? "OUT" : away ? "AWAY" : action === "out" ? "K.O." : undefined;
  label(pen, status ?? `${damage}%`, CARD.width - 9, 41, {
    size: status ? 20 : 28 + (action === "stun" ? fighter.hitStop * 0.7 : 0),
    colour: status ? PAPER : `hsl(${55 - 60 * heat} 100% ${96 - 36 * Math.sqrt(heat)}%)`,
    align: "right",
    maxWidth: 70,
  });
}

/** A tag over a fighter's head, given where on the screen the feet are. Off the screen, a badge at its edge. */
export function drawTag(pen: Pen, fighter: Fighter, text: string, feet: { x: number; y: number }, view: Lens): void {
  const colour = SEAT_COLOURS[fighter.seat];
  const height = FIGHTERS[fighter.kind].height * view.zoom;
  if (feet.x < 0 || feet.x > view.width || feet.y < 0 || feet.y - height > view.height) {
    const badge = () => {
      disc(pen, 0, -3, 30, colour, true);
      drawHead(pen, fighter.kind, colour, fighter.action === "stun");
    };
    at(pen, clamp(feet.x, 26, view.width - 26), clamp(feet.y, 28, view.height - 26), badge, 0, 0.65);
    return;
  }
  const tag = () => {
    shape(pen, "M-7-6H7L0 2Z", colour);
    label(pen, text, 0, -17, { size: 13, maxWidth: 110 });
  };
  faded(pen, 0.95, () => at(pen, feet.x, feet.y - height - 26 * view.zoom, tag, 0, clamp(view.zoom, 0.75, 1.1)));
}

type Lens = Size & { zoom: number };
