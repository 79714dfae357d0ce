import { withSignOf } from "./binary.ts";
import { EXP_SWAMPS_ONE, exp, expm1 } from "./exponential.ts";
import { log, log1p } from "./logarithm.ts";

/** Beyond this, 1 is lost beside x². */
const SQUARE_SWAMPS_ONE = 1e9;

export function sinh(x: number): number {
  const size = Math.abs(x);
  if (size > EXP_SWAMPS_ONE) return withSignOf(x, halfExp(size));
  const grown = expm1(size);
  return withSignOf(x, (grown + grown / (grown + 1)) / 2);
}

export function cosh(x: number): number {
  const size = Math.abs(x);
  if (size > EXP_SWAMPS_ONE) return halfExp(size);
  const power = exp(size);
  return (power + 1 / power) / 2;
}

export function tanh(x: number): number {
  const size = Math.abs(x);
  if (size > EXP_SWAMPS_ONE) return Math.sign(x);
  const grown = expm1(2 * size);
  return withSignOf(x, grown / (grown + 2));
}

export function asinh(x: number): number {
  const size = Math.abs(x);
  if (size > SQUARE_SWAMPS_ONE) return withSignOf(x, log(size) + Math.LN2);
  return withSignOf(x, log1p(size + (x * x) / (1 + Math.sqrt(1 + x * x))));
}

export function acosh(x: number): number {
  if (x < 1) return NaN;
  if (x > SQUARE_SWAMPS_ONE) return log(x) + Math.LN2;
  return log1p(x - 1 + Math.sqrt((x - 1) * (x + 1)));
}

export function atanh(x: number): number {
  return withSignOf(x, Math.abs(log1p(x) - log1p(-x)) / 2);
}

/** e^x / 2, which is finite a little beyond where e^x is. */
function halfExp(x: number): number {
  const whole = exp(x);
  if (whole < Infinity) return whole / 2;
  const root = exp(x / 2);
  return (root / 2) * root;
}
