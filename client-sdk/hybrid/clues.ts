import { mix } from "./hashing.ts";
import type { History, Run } from "./history.ts";
import { MAX_FEATURES, type Scene } from "./scenes.ts";

export const MAX_CLUES = 16 + 2 * MAX_FEATURES;

/** Two seconds at 60 Hz. Anything longer is just long. */
const LONG = 120;

const exact = (frames: number) => Math.min(frames, LONG);
/** People time short spans to the frame, and longer ones ever more loosely. */
const rough = (frames: number) => (frames < 12 ? frames : 37 - Math.clz32(frames * frames) + 0);
const lengthOf = (runs: readonly Run[], index: number) => runs[index - 1].since - runs[index].since;

/** Hashes of all that may tell whether a field changes on this frame. Returns how many it wrote. */
export function writeClues(clues: Int32Array, history: History, field: number, frame: number, scene: Scene): number {
  const { whole } = history;
  const runs = history.fields[field];
  const age = frame - runs[0].since;
  const quiet = rough(frame - whole[0].since);
  const now = whole[0].code;
  const lastTwo = mix(now, whole[1].code);
  const lastThree = mix(lastTwo, whole[2].code);

  let count = 0;
  clues[count++] = 0;
  clues[count++] = rough(age);
  clues[count++] = now;
  clues[count++] = mix(now, rough(age));
  clues[count++] = mix(now, quiet);
  clues[count++] = lastTwo;
  clues[count++] = mix(lastTwo, quiet);
  clues[count++] = mix(lastThree, quiet);
  clues[count++] = mix(rough(age), rough(lengthOf(runs, 1)));
  clues[count++] = Math.max(-4, Math.min(4, age - lengthOf(runs, 2)));
  clues[count++] = mix(mix(exact(age), exact(lengthOf(runs, 1))), exact(lengthOf(runs, 2)));
  for (const { code, since } of scene) {
    clues[count++] = code;
    clues[count++] = mix(code, exact(frame - since));
  }
  return count;
}
