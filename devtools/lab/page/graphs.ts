import { clamp } from "../../../core/numbers.ts";
import type { Experiment } from "../experiment.ts";
import type { Lab } from "../lab.ts";
import { HISTORY_MS, type Sample } from "../readings.ts";
import { clearCanvas, h, type Part, setText } from "./dom.ts";
import { COLOURS } from "./style.ts";

interface Graph {
  reading: "speed" | "guessing" | "rollback" | "lead";
  title: string;
  /** The scale, from the largest magnitude on show. */
  range(peak: number): [number, number];
  /** The figure for a side, from its last second of values. */
  figure(recent: number[]): number;
  digits?: number;
  bars?: boolean;
}

const latest = (recent: number[]) => recent[recent.length - 1];
/** In steps, so that the scale is steady and noise does not look like trouble. */
const roundUp = (peak: number) => 4 * Math.max(2, Math.ceil(peak / 4));

const GRAPHS: Graph[] = [
  { reading: "speed", title: "Speed, %", range: () => [0, 120], figure: latest },
  { reading: "guessing", title: "Frames guessed", range: (peak) => [0, roundUp(peak)], figure: latest },
  {
    reading: "rollback",
    title: "Rollback depth",
    range: (peak) => [0, roundUp(peak)],
    figure: (recent) => Math.max(...recent),
    bars: true,
  },
  {
    reading: "lead",
    title: "Frame advantage",
    range: (peak) => [-roundUp(peak), roundUp(peak)],
    figure: latest,
    digits: 1,
  },
];

const GUTTER = 27;
const PAD = 6;

export function graphs(lab: Lab): Part {
  const cards = GRAPHS.map((graph) => {
    const canvas = h("canvas", { role: "img", ariaLabel: `${graph.title}, over time` });
    const figures = [0, 1].map((side) => h("b", { className: `side-${side}` }));
    const heading = h("figcaption", {}, h("span", {}, graph.title), ...figures);
    return { graph, canvas, figures, element: h("figure", { className: "card graph" }, heading, canvas) };
  });
  let drawn: Sample | undefined;
  let drawnWidth = 0;

  function update(): void {
    const { samples } = lab.experiment;
    const width = cards[0].canvas.clientWidth;
    if (samples.at(-1) === drawn && width === drawnWidth) return;
    drawn = samples.at(-1);
    drawnWidth = width;
    for (const { graph, canvas, figures } of cards) {
      draw(canvas, graph, lab.experiment);
      for (const [side, element] of figures.entries()) {
        const figure = graph.figure(samples.slice(-10).map((sample) => sample[graph.reading][side]));
        setText(element, Number.isNaN(figure) ? "–" : figure.toFixed(graph.digits).replace(/^-(?=[0.]+$)/, ""));
      }
    }
  }

  return { element: h("section", { className: "graphs" }, ...cards.map(({ element }) => element)), update };
}

function draw(canvas: HTMLCanvasElement, { reading, range, bars }: Graph, { samples, notes }: Experiment): void {
  const { pen, width, height } = clearCanvas(canvas);
  const [low, high] = range(
    Math.max(...samples.flatMap((sample) => sample[reading].map((value) => Math.abs(value) || 0))),
  );
  const x = (at: number) => GUTTER + ((at - samples[0].at) / HISTORY_MS) * (width - GUTTER - 2);
  const y = (value: number) => PAD + ((high - clamp(value, low, high)) / (high - low)) * (height - 2 * PAD);

  pen.textAlign = "right";
  for (const value of reading === "speed" ? [0, 50, 100] : [low, (low + high) / 2, high]) {
    pen.fillStyle = COLOURS.grid;
    pen.fillRect(GUTTER, Math.round(y(value)), width, 1);
    pen.fillStyle = COLOURS.muted;
    pen.fillText(String(value), GUTTER - 5, y(value) + 4);
  }
  pen.fillStyle = COLOURS.marker;
  for (const { at } of notes) if (at >= samples[0].at) pen.fillRect(Math.round(x(at)), 0, 1, height);

  pen.lineJoin = "round";
  for (const [side, colour] of COLOURS.sides.entries()) {
    pen.beginPath();
    let broken = true;
    for (const sample of samples) {
      const value = sample[reading][side];
      const along = x(sample.at) + (bars ? side : 0);
      if (broken || bars) pen.moveTo(along, y(bars ? 0 : value));
      pen.lineTo(along, y(value));
      broken = Number.isNaN(value);
    }
    pen.strokeStyle = colour;
    // B's line is dashed, so that A's still shows where the two are the same.
    pen.setLineDash(side === 1 && !bars ? [5, 5] : []);
    pen.lineWidth = bars ? 1.5 : 2.5;
    pen.stroke();
  }
}
