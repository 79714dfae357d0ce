import { isNegative } from "./binary.ts";
import { toQuarterTurns } from "./quarter-turns.ts";

export function sin(x: number): number {
  if (!Number.isFinite(x)) return NaN;
  const { quarters, hi, lo } = toQuarterTurns(Math.abs(x));
  const value = sineAfter(quarters, hi, lo);
  return isNegative(x) ? -value : value;
}

export function cos(x: number): number {
  if (!Number.isFinite(x)) return NaN;
  const { quarters, hi, lo } = toQuarterTurns(Math.abs(x));
  return sineAfter(quarters + 1, hi, lo);
}

export function tan(x: number): number {
  if (!Number.isFinite(x)) return NaN;
  const { quarters, hi, lo } = toQuarterTurns(Math.abs(x));
  const value = sineAfter(quarters, hi, lo) / sineAfter(quarters + 1, hi, lo);
  return isNegative(x) ? -value : value;
}

function sineAfter(quarters: number, hi: number, lo: number): number {
  const value = quarters & 1 ? cosineSeries(hi, lo) : sineSeries(hi, lo);
  return quarters & 2 ? -value : value;
}

// Taylor series, cut where the next term no longer shows at π/4.

function sineSeries(x: number, lo: number): number {
  const z = x * x;
  const far = 1 / 39916800 - z * (1 / 6227020800 - z * (1 / 1307674368000 - z * (1 / 355687428096000)));
  const near = 1 / 6 - z * (1 / 120 - z * (1 / 5040 - z * (1 / 362880 - z * far)));
  return x + (lo * (1 - z / 2) - x * z * near);
}

function cosineSeries(x: number, lo: number): number {
  const z = x * x;
  const far = 1 / 479001600 - z * (1 / 87178291200 - z * (1 / 20922789888000));
  const near = 1 / 24 - z * (1 / 720 - z * (1 / 40320 - z * (1 / 3628800 - z * far)));
  const head = 1 - z / 2;
  const roundedAway = 1 - head - z / 2;
  return head + (roundedAway + (z * z * near - x * lo));
}
