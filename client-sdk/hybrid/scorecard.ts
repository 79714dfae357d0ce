import { clamp } from "../../core/numbers.ts";
import type { PredictionStats } from "../predictor.ts";

/** The lead, in rollbacks saved, at which the model takes over. It hands back when the lead is gone. */
const TAKE_OVER = 2;
/** A long good spell buys no more patience than this, and a bad one no longer a wait. */
const MAX_LEAD = 10;
const MAX_DEFICIT = 2;
/** A lead that is not renewed runs out. */
const UPKEEP = 1 / 3600;
const HIT_RATE_FRAMES = 600;

/** Scores the model against the naive guess on every real input, and says which of them to use. */
export class Scorecard {
  usingModel = false;
  #lead = 0;
  #frames = 0;
  #naiveHitRate = 0;
  #modelHitRate = 0;

  get stats(): PredictionStats {
    const using = this.usingModel ? "model" : "naive";
    return { using, naiveHitRate: this.#naiveHitRate, modelHitRate: this.#modelHitRate };
  }

  /** Returns whether this frame made the model hand back. */
  record(naiveHit: boolean, modelHit: boolean, penalty: number): boolean {
    this.#frames = Math.min(this.#frames + 1, HIT_RATE_FRAMES);
    this.#naiveHitRate += (Number(naiveHit) - this.#naiveHitRate) / this.#frames;
    this.#modelHitRate += (Number(modelHit) - this.#modelHitRate) / this.#frames;

    const gain = Number(modelHit && !naiveHit) - penalty - (this.#lead > 0 ? UPKEEP : 0);
    this.#lead = clamp(this.#lead + gain, -MAX_DEFICIT, MAX_LEAD);
    const wasUsing = this.usingModel;
    this.usingModel = this.#lead > (wasUsing ? 0 : TAKE_OVER);
    return wasUsing && !this.usingModel;
  }
}
