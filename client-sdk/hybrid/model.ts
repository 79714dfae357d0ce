import { clamp } from "../../core/numbers.ts";
import { mix } from "./hashing.ts";

export const MODEL_SIZE = 2 ** 16;
export const MAX_WEIGHT = 8;

const RATE = 0.2;
/** Most frames change nothing, so a model that knows nothing expects no change. */
const PRIOR = -3;

/** Logistic regression on hashed clues, learnt online. Each weight slows down as its evidence grows (AdaGrad). */
export class Model {
  readonly weights = new Float32Array(MODEL_SIZE);
  readonly evidence = new Float32Array(MODEL_SIZE);

  /** The chance of the outcome that `question` names. */
  chance(question: number, clues: Int32Array, count: number): number {
    let sum = PRIOR;
    for (let index = 0; index < count; index++) sum += this.weights[slotOf(question, clues, index)];
    return 1 / (1 + Math.exp(-sum));
  }

  /** `error` is the outcome, 0 or 1, less the chance that it was given. */
  correct(question: number, clues: Int32Array, count: number, error: number): void {
    const { weights, evidence } = this;
    for (let index = 0; index < count; index++) {
      const slot = slotOf(question, clues, index);
      evidence[slot] += error * error;
      weights[slot] = clamp(weights[slot] + (RATE * error) / Math.sqrt(0.3 + evidence[slot]), -MAX_WEIGHT, MAX_WEIGHT);
    }
  }

  /** Keeps what it knows, but is as quick to change its mind as a new model. */
  relearn(): void {
    this.evidence.fill(0);
  }
}

const slotOf = (question: number, clues: Int32Array, index: number) =>
  mix(question + index, clues[index]) & (MODEL_SIZE - 1);
