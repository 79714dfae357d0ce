import * as math from "./index.ts";

/** What `exactMath` puts into `Math`. `Math.sqrt` is exact already, and `math.sqrt` calls it. */
export const SWAPPED: [string, unknown][] = Object.entries(math).filter(([name]) => name !== "sqrt");
