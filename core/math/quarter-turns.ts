import { scale } from "./binary.ts";
import { exactSum, type Wide } from "./wide.ts";

/** An angle as a count of quarter turns, modulo 4, and a remainder within about π/4 of zero. */
export interface QuarterTurns extends Wide {
  quarters: number;
}

// π/2 in pieces of 33 bits, whose products with a count below 2^20 are exact, and then the rest.
const HALF_PI_1 = 1.5707963267341256;
const HALF_PI_2 = 6.077100506303966e-11;
const HALF_PI_3 = 2.0222662487111665e-21;
const HALF_PI_4 = 8.4784276603689e-32;
const LARGE_ANGLE = 1e6;

/** Enough to leave 200 good bits after dividing the largest number by π/2. */
const FRACTION_BITS = 1280n;

/** For a finite angle that is not negative. */
export function toQuarterTurns(angle: number): QuarterTurns {
  if (angle >= LARGE_ANGLE) return reduceLarge(angle);
  const count = Math.round(angle / HALF_PI_1);
  const second = exactSum(angle - count * HALF_PI_1, -count * HALF_PI_2);
  const third = exactSum(second.hi, -count * HALF_PI_3);
  const { hi, lo } = exactSum(third.hi, second.lo + third.lo - count * HALF_PI_4);
  return { quarters: count & 3, hi, lo };
}

let longHalfPi: bigint | undefined;

function reduceLarge(angle: number): QuarterTurns {
  longHalfPi ??= computeHalfPi();
  const whole = Math.floor(angle);
  const fixed = (BigInt(whole) << FRACTION_BITS) + (BigInt(scale(angle - whole, 64)) << (FRACTION_BITS - 64n));
  const count = (fixed + longHalfPi / 2n) / longHalfPi;
  const rest = (fixed - count * longHalfPi) >> (FRACTION_BITS - 200n);
  const top = Number(rest);
  return { quarters: Number(count & 3n), hi: scale(top, -200), lo: scale(Number(rest - BigInt(top)), -200) };
}

/** π/2 = 1 + 1/3 + (1·2)/(3·5) + (1·2·3)/(3·5·7) + ... */
function computeHalfPi(): bigint {
  let sum = 0n;
  for (let n = 1n, term = 1n << FRACTION_BITS; term > 0n; n++) {
    sum += term;
    term = (term * n) / (2n * n + 1n);
  }
  return sum;
}
