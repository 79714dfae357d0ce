import uPlot from "uplot";
import { h } from "./dom.ts";
import type { Measure } from "./measures.ts";

const COLOURS = ["#3cc4ff", "#ffcf5c", "#ff7a8a", "#6be585", "#c79bff", "#ff9f4a", "#5eead4", "#f0f0f0"];
const HEIGHT = 170;
const AXIS = { stroke: "#b9aedb", grid: { stroke: "#34265f", width: 1 }, ticks: { show: false } };

export interface Line {
  label: string;
  values: (number | null)[];
}

/** `times` are in milliseconds. A line's colour goes by its place in `lines`, so it is the same in every chart. */
export function chart(
  { title, format }: Pick<Measure, "title" | "format">,
  times: number[],
  lines: Line[],
): HTMLElement {
  const drawn = lines
    .map((line, index) => ({ ...line, stroke: COLOURS[index % COLOURS.length] }))
    .filter(({ values }) => values.some((value) => value !== null));
  const place = h("div", "plot");
  const figure = h("figure", "", h("figcaption", "", title), place);
  if (drawn.length === 0) {
    place.append(h("p", "muted", "Nothing to measure in this period."));
    return figure;
  }
  const series = drawn.map(({ label, stroke }) => ({
    label,
    stroke,
    width: 2,
    points: { show: true, size: 4, fill: stroke },
    value: (_: uPlot, value: number | null) => (value === null ? "" : format(value)),
  }));
  const options: uPlot.Options = {
    width: 0,
    height: HEIGHT,
    ms: 1,
    series: [{ label: " ", value: (_, time) => (time === null ? "" : new Date(time).toLocaleString()) }, ...series],
    scales: { y: { range: (_, _min, max) => [0, max * 1.1 || 1] } },
    axes: [AXIS, { ...AXIS, size: 64, values: (_, ticks) => ticks.map(format) }],
  };
  const plot = new uPlot(options, [times, ...drawn.map(({ values }) => values)], place);
  const observer = new ResizeObserver(() => {
    if (place.isConnected) return plot.setSize({ width: place.clientWidth, height: HEIGHT });
    observer.disconnect();
    plot.destroy();
  });
  observer.observe(place);
  return figure;
}
