import { isNegative, withSignOf } from "./binary.ts";

const HALF_PI = 1.5707963267948966;
/** What rounding took from HALF_PI. */
const HALF_PI_REST = 6.123233995736766e-17;
const ATAN_OF_EIGHTHS = [
  0, 0.12435499454676144, 0.24497866312686414, 0.35877067027057225, 0.4636476090008061, 0.5585993153435624,
  0.6435011087932844, 0.7188299996216245, 0.7853981633974483,
];

export function atan2(y: number, x: number): number {
  if (Number.isNaN(x) || Number.isNaN(y)) return NaN;
  const rise = Math.abs(y);
  const run = Math.abs(x);
  if (rise > run) {
    const fromVertical = withSignOf(x, atanToOne(run / rise));
    return withSignOf(y, HALF_PI - (fromVertical - HALF_PI_REST));
  }
  // Two zeros and two infinities have an angle, though no quotient.
  const fromHorizontal = atanToOne(rise === run ? Math.sign(rise) : rise / run);
  return withSignOf(y, isNegative(x) ? Math.PI - (fromHorizontal - 2 * HALF_PI_REST) : fromHorizontal);
}

export function atan(x: number): number {
  return atan2(x, 1);
}

export function asin(x: number): number {
  return atan2(x, otherLeg(x));
}

export function acos(x: number): number {
  return atan2(otherLeg(x), x);
}

/** √(1 - x²), without the cancellation near 1. */
function otherLeg(x: number): number {
  return Math.sqrt(Math.abs(x) < 0.5 ? 1 - x * x : (1 - x) * (1 + x));
}

/** For x from 0 to 1: atan x = atan c + atan((x - c) / (1 + xc)), where c is the eighth below x. */
function atanToOne(x: number): number {
  const eighths = Math.floor(x * 8);
  const c = eighths / 8;
  const t = (x - c) / (1 + x * c);
  const z = t * t;
  const far = 1 / 11 - z * (1 / 13 - z * (1 / 15 - z * (1 / 17)));
  const near = 1 / 3 - z * (1 / 5 - z * (1 / 7 - z * (1 / 9 - z * far)));
  return ATAN_OF_EIGHTHS[eighths] + (t - t * z * near);
}
