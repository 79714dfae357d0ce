// Engines may round Math.sin and its kin as they like, and do. These are built only from operations whose results
// the language fixes: + - * /, sqrt, rounding and BigInt. Stored replays depend on their every bit.
export { cbrt, exp, expm1, hypot, pow, sqrt } from "./exponential.ts";
export { acosh, asinh, atanh, cosh, sinh, tanh } from "./hyperbolic.ts";
export { acos, asin, atan, atan2 } from "./inverse-trig.ts";
export { log, log1p, log2, log10 } from "./logarithm.ts";
export { cos, sin, tan } from "./trig.ts";
