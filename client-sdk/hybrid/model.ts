import { clamp } from "../../core/numbers.ts";
import type { FeatureVector } from "./feature-vector.ts";

export const MODEL_SIZE = 2 ** 16;
export const MAX_WEIGHT = 8;

const RATE = 0.16;
/** Keeps a weight's first steps in proportion to their errors. */
const PRIOR_EVIDENCE = 0.3;
/** Most frames change nothing, so a model that knows nothing gives a change about 3%. */
const PRIOR_LOG_ODDS = -3.5;
/** Most errors are smaller than this, and are not worth the time. */
const NEGLIGIBLE_ERROR = 0.003;

/** Logistic regression on hashed features, learnt online. Each weight slows down as its evidence grows (AdaGrad). */
export class Model {
  readonly weights = new Float32Array(MODEL_SIZE);
  readonly evidence = new Float32Array(MODEL_SIZE);

  /** The chance of the outcome whose hash is `question`. */
  chance(question: number, { hashes, count }: FeatureVector): number {
    const { weights } = this;
    let logOdds = PRIOR_LOG_ODDS;
    for (let index = 0; index < count; index++) logOdds += weights[slotOf(question, hashes[index])];
    return 1 / (1 + Math.exp(-logOdds));
  }

  /** `error` is the outcome, 0 or 1, less the chance that it was given. */
  correct(question: number, { hashes, count }: FeatureVector, error: number): void {
    if (Math.abs(error) < NEGLIGIBLE_ERROR) return;
    const { weights, evidence } = this;
    for (let index = 0; index < count; index++) {
      const slot = slotOf(question, hashes[index]);
      evidence[slot] += error * error;
      const step = (RATE * error) / Math.sqrt(PRIOR_EVIDENCE + evidence[slot]);
      weights[slot] = clamp(weights[slot] + step, -MAX_WEIGHT, MAX_WEIGHT);
    }
  }

  /** Keeps what it knows, but is as quick to change its mind as a new model. */
  relearn(): void {
    this.evidence.fill(0);
  }
}

const slotOf = (question: number, feature: number) => (question + feature) & (MODEL_SIZE - 1);
