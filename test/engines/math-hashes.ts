import * as math from "../../core/math/index.ts";
import { hashState } from "../../core/state/index.ts";
import { argumentsFor, type MathName } from "../math/arguments.ts";

const ARGUMENTS = 200_000;

/** A hash of each function's results: Rollroom's, and the engine's own over the same arguments. */
export default function mathHashes() {
  const hashes = { ours: {}, native: {} } as Record<"ours" | "native", Record<MathName, number>>;
  const ours = new Float64Array(ARGUMENTS);
  const native = new Float64Array(ARGUMENTS);
  for (const [name, compute] of Object.entries(math) as [MathName, (...values: number[]) => number][]) {
    const next = argumentsFor(name);
    for (let index = 0; index < ARGUMENTS; index++) {
      const values = next();
      ours[index] = compute(...values);
      native[index] = Reflect.apply(Math[name], Math, values);
    }
    hashes.ours[name] = hashState(ours);
    hashes.native[name] = hashState(native);
  }
  return hashes;
}
