import { exponentOf, scale } from "./binary.ts";
import { divide, exactSum, multiply, type Wide } from "./wide.ts";

/** ln 2 cut to 40 bits, so that its product with any exponent is exact, and the rest. */
export const LN2_TOP = 0.6931471805592082;
export const LN2_REST = 7.371002565167799e-13;

const LOG2_E: Wide = { hi: Math.LOG2E, lo: 2.0355273740931033e-17 };
const LOG10_E: Wide = { hi: Math.LOG10E, lo: 1.098319650216765e-17 };
export const ONE_THIRD: Wide = { hi: 0.3333333333333333, lo: 1.850371707708594e-17 };

export function log(x: number): number {
  return logAtEdge(x) ?? wideLog(x).hi;
}

export function log2(x: number): number {
  return logAtEdge(x) ?? multiply(wideLog(x), LOG2_E).hi;
}

export function log10(x: number): number {
  return logAtEdge(x) ?? multiply(wideLog(x), LOG10_E).hi;
}

/** log(1 + x), accurate for small x too. */
export function log1p(x: number): number {
  const { hi, lo } = exactSum(1, x);
  if (hi === 1) return x;
  const edge = logAtEdge(hi);
  if (edge !== undefined) return edge;
  const main = wideLog(hi);
  return main.hi + (main.lo + lo / hi);
}

function logAtEdge(x: number): number | undefined {
  if (x > 0) return x === Infinity ? x : undefined;
  return x === 0 ? -Infinity : NaN;
}

/**
 * For a positive finite x = m · 2^n, with m near 1: log m = 2 (s + s³/3 + s⁵/5 + ...), where s = (m - 1) / (m + 1).
 * The first two terms are wide, because pow magnifies their error up to 700 times.
 */
export function wideLog(x: number): Wide {
  let n = exponentOf(x);
  let m = scale(x, -n);
  if (m > Math.SQRT2) {
    m /= 2;
    n++;
  }
  const s = divide({ hi: m - 1, lo: 0 }, exactSum(m, 1));
  const square = multiply(s, s);
  const cube = multiply(square, s);
  const second = multiply(cube, ONE_THIRD);
  const z = square.hi;
  const far = 1 / 15 + z * (1 / 17 + z * (1 / 19 + z * (1 / 21 + z * (1 / 23 + z * (1 / 25)))));
  const rest = cube.hi * z * (1 / 5 + z * (1 / 7 + z * (1 / 9 + z * (1 / 11 + z * (1 / 13 + z * far)))));
  const series = exactSum(s.hi, second.hi);
  const total = exactSum(n * LN2_TOP, 2 * series.hi);
  return exactSum(total.hi, total.lo + n * LN2_REST + 2 * (series.lo + s.lo + second.lo + rest));
}
