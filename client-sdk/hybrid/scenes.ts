import { RollroomError } from "../../core/errors.ts";
import { MAX_UNSETTLED } from "../engine/guesses.ts";
import { hashText } from "./hashing.ts";
import type { Run } from "./history.ts";

/** A category, not a quantity: 3 and 4 have no more in common than "air" and "ground". Numbers are rounded. */
export type Feature = number | string | boolean;

/** The game's features at one frame, each with the frame since which it has had that value. */
export type Scene = readonly Run[];

export const MAX_FEATURES = 16;
const UNSEEN: Scene = [];

/** The features of the frames whose input may still be guessed or learnt. */
export class Scenes {
  readonly #ring: { frame: number; scene: Scene }[] = [];

  at(frame: number): Scene {
    const entry = this.#ring[frame % MAX_UNSETTLED];
    return entry?.frame === frame ? entry.scene : UNSEEN;
  }

  record(frame: number, features: readonly Feature[]): void {
    if (!Array.isArray(features) || features.length > MAX_FEATURES) {
      throw new RollroomError("bad_option", `hybrid's features must return an array of at most ${MAX_FEATURES}.`);
    }
    const before = this.at(frame - 1);
    const scene = [...features].map((feature, index) => {
      const code = codeOf(feature, index);
      return before[index]?.code === code ? before[index] : { code, since: frame };
    });
    this.#ring[frame % MAX_UNSETTLED] = { frame, scene };
  }
}

function codeOf(feature: Feature, index: number): number {
  if (typeof feature === "string") return hashText(feature);
  if (typeof feature === "number" || typeof feature === "boolean") return Math.round(Number(feature)) | 0;
  const message = `hybrid's features must be numbers, strings or booleans, but the one at ${index} is ${typeof feature}.`;
  throw new RollroomError("bad_option", message);
}
