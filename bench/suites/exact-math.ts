import { loadExactMath, withExactMath } from "../../core/math/exact-math.ts";
import { range } from "../../core/numbers.ts";
import { median, type Suite } from "../row.ts";

const CALLS = 10_000;
const ROUNDS = 300;
const STEPS = 8;

/** Stands for a page's drawing. */
function draw(): number {
  let sum = 0;
  for (let index = 0; index < CALLS; index++) sum += Math.sin(index / 1000) + Math.floor(index / 7) + Math.random();
  return sum;
}

/** Calls no function of `Math` that is swapped, but is as exposed to the machine's moods. */
function reference(): number {
  let sum = 1.5;
  for (let index = 0; index < 10 * CALLS; index++) sum = (sum * 1.0001 + index) % 1000;
  return sum;
}

function micros(work: () => unknown): number {
  const start = performance.now();
  work();
  return 1000 * (performance.now() - start);
}

/** A swap changes what the engine assumes of `Math` for good, so the two cannot take turns: each has the reference. */
const drawingCost = (tick: () => void) =>
  median(
    range(ROUNDS).map(() => {
      tick();
      return micros(draw) / micros(reference);
    }),
  );

export const exactMath: Suite = async () => {
  await loadExactMath();
  const tick = () => {
    for (let step = 0; step < STEPS; step++) withExactMath(Math.random, () => step);
  };
  const [before, after] = [drawingCost(() => {}), drawingCost(tick)];
  return [
    {
      name: "Swapping the functions in and out, for one step",
      value: median(range(ROUNDS).map(() => micros(tick) / STEPS)),
      unit: "µs",
    },
    {
      name: "The page's own calls to `Math` between ticks, over the same before any swap",
      value: after / before,
      unit: "x",
    },
  ];
};
