/** The functions of `Math` whose results the language leaves to each engine. `math` has them all. */
const INEXACT_MATH: readonly string[] = [
  "sin",
  "cos",
  "tan",
  "asin",
  "acos",
  "atan",
  "atan2",
  "sinh",
  "cosh",
  "tanh",
  "asinh",
  "acosh",
  "atanh",
  "exp",
  "expm1",
  "log",
  "log1p",
  "log2",
  "log10",
  "pow",
  "cbrt",
  "hypot",
];

const RANDOM = "gives every client another number. Use ctx.random.";
const CLOCK = "reads a clock that no other client shares. Count frames with ctx.frame.";

/** Why a global such as `"Math.sin"` must not be used in a game's rules, and what to use. Undefined if it may be. */
export function describeHazard(name: string): string | undefined {
  if (["Math.random", "crypto.getRandomValues", "crypto.randomUUID"].includes(name)) return `${name} ${RANDOM}`;
  if (["Date", "Date.now", "performance.now"].includes(name)) return `${name} ${CLOCK}`;
  const inexact = INEXACT_MATH.find((method) => name === `Math.${method}`);
  return inexact && `${name} rounds differently on each engine. Use math.${inexact} from rollroom, or exactMath.`;
}
