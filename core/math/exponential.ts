import { exponentOf, isNegative, scale, withSignOf } from "./binary.ts";
import { LN2_REST, LN2_TOP, ONE_THIRD, wideLog } from "./logarithm.ts";
import { exactSum, multiply, type Wide } from "./wide.ts";

/** Beyond this, e^x is infinite and e^-x is zero. */
const EXP_LIMIT = 750;
/** Beyond this, 1 is lost beside e^x, and e^-x beside 1. */
export const EXP_SWAMPS_ONE = 40;

export function exp(x: number): number {
  return wideExp({ hi: x, lo: 0 });
}

/** e^x - 1, accurate for small x too. */
export function expm1(x: number): number {
  if (x === 0) return x;
  if (!(Math.abs(x) < EXP_SWAMPS_ONE)) return exp(x) - 1;
  const { twos, hi, lo } = splitExp({ hi: x, lo: 0 });
  const power = scale(1, twos);
  const offset = exactSum(power, -1);
  const head = exactSum(offset.hi, power * hi);
  return head.hi + (head.lo + offset.lo + power * lo);
}

/** Use it in place of `**` too, which is no more exact than `Math.pow`. */
export function pow(base: number, exponent: number): number {
  if (exponent === 0) return 1;
  if (exponent === 2) return base * base;
  if (Number.isNaN(base) || Number.isNaN(exponent)) return NaN;
  if (base < 0 && base > -Infinity && Math.floor(exponent) !== exponent) return NaN;
  const magnitude = positivePow(Math.abs(base), exponent);
  return isNegative(base) && Math.abs(exponent % 2) === 1 ? -magnitude : magnitude;
}

export function sqrt(x: number): number {
  return Math.sqrt(x);
}

export function cbrt(x: number): number {
  if (x === 0 || !Number.isFinite(x)) return x;
  return withSignOf(x, wideExp(multiply(wideLog(Math.abs(x)), ONE_THIRD)));
}

export function hypot(...values: number[]): number {
  let sum = 0;
  for (const value of values) sum += value * value;
  if (sum > 1e-280 && sum < Infinity) return Math.sqrt(sum);

  // The squares were out of range, or there is a special value among them.
  const sizes = values.map(Math.abs);
  if (sizes.includes(Infinity)) return Infinity;
  const largest = Math.max(0, ...sizes);
  if (!(largest > 0)) return largest;
  const twos = exponentOf(largest);
  return scale(hypot(...sizes.map((size) => scale(size, -twos))), twos);
}

function positivePow(base: number, exponent: number): number {
  if (base === 1) return Number.isFinite(exponent) ? 1 : NaN;
  // With such an exponent, even the neighbours of 1 go out of range.
  if (base === 0 || base === Infinity || Math.abs(exponent) > 1e20) return base > 1 === exponent > 0 ? Infinity : 0;
  return wideExp(multiply(wideLog(base), { hi: exponent, lo: 0 }));
}

function wideExp(x: Wide): number {
  if (Number.isNaN(x.hi)) return NaN;
  if (Math.abs(x.hi) > EXP_LIMIT) return x.hi > 0 ? Infinity : 0;
  const { twos, hi, lo } = splitExp(x);
  const head = exactSum(1, hi);
  return scale(head.hi + (head.lo + lo), twos);
}

/** e^x as 2^twos · (1 + hi + lo), by the Taylor series of what is left of x after the multiples of ln 2. */
function splitExp(x: Wide): Wide & { twos: number } {
  const twos = Math.round(x.hi * Math.LOG2E);
  const { hi: r, lo } = exactSum(x.hi - twos * LN2_TOP, x.lo - twos * LN2_REST);
  const far = 1 / 3628800 + r * (1 / 39916800 + r * (1 / 479001600 + r * (1 / 6227020800 + r * (1 / 87178291200))));
  const middle = 1 / 720 + r * (1 / 5040 + r * (1 / 40320 + r * (1 / 362880 + r * far)));
  const near = 1 / 2 + r * (1 / 6 + r * (1 / 24 + r * (1 / 120 + r * middle)));
  return { twos, hi: r, lo: r * r * near + lo * (1 + r) };
}
