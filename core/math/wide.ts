/** A number held as the sum of two, for about twice the precision. `hi` alone is the rounded value. */
export interface Wide {
  hi: number;
  lo: number;
}

/** 2^27 + 1, which cuts a number into halves whose products are exact. */
const SPLITTER = 134217729;

export function exactSum(a: number, b: number): Wide {
  const hi = a + b;
  const fromB = hi - a;
  return { hi, lo: a - (hi - fromB) + (b - fromB) };
}

function exactProduct(a: number, b: number): Wide {
  const hi = a * b;
  const aTop = upperHalf(a);
  const bTop = upperHalf(b);
  const aRest = a - aTop;
  const bRest = b - bTop;
  return { hi, lo: aTop * bTop - hi + aTop * bRest + aRest * bTop + aRest * bRest };
}

export function multiply(a: Wide, b: Wide): Wide {
  const { hi, lo } = exactProduct(a.hi, b.hi);
  return exactSum(hi, lo + (a.hi * b.lo + a.lo * b.hi));
}

export function divide(a: Wide, b: Wide): Wide {
  const quotient = a.hi / b.hi;
  const back = exactProduct(quotient, b.hi);
  return exactSum(quotient, (a.hi - back.hi - back.lo + a.lo - quotient * b.lo) / b.hi);
}

function upperHalf(x: number): number {
  const spread = x * SPLITTER;
  return spread - (spread - x);
}
