import * as math from "./index.ts";

type Table = Record<string, unknown>;

/** `Math.sqrt` is exact already, and `math.sqrt` calls it. */
const EXACT = /* @__PURE__ */ (() => Object.entries(math).filter(([name]) => name !== "sqrt"))();

/**
 * Runs `work` with `math`'s functions in place of `Math`'s, and with `random`, if given, as `Math.random`.
 * What it puts back is whatever it found, which may be a tool's or a test's stand-in.
 */
export function withExactMath<T>(random: (() => number) | undefined, work: () => T): T {
  const global = Math as unknown as Table;
  // Inside another such call, only `random` is left to swap.
  const swapped = Math.sin === math.sin ? [] : EXACT;
  const found = swapped.map(([name]) => global[name]);
  const foundRandom = Math.random;
  try {
    for (const [name, exact] of swapped) global[name] = exact;
    if (random) Math.random = random;
    return work();
  } finally {
    Math.random = foundRandom;
    for (let index = 0; index < swapped.length; index++) global[swapped[index][0]] = found[index];
  }
}
