import { clamp } from "../../core/numbers.ts";
import type { PredictionStats } from "../predictor.ts";

/** The least lead, in rollbacks saved, at which the model takes over. It hands back when the lead is gone. */
const TAKE_OVER = 2;
/** A long good spell buys no more patience than this, and a bad one no longer a wait. */
const MAX_LEAD = 10;
const MAX_DEFICIT = 2;
/** A lead that is not renewed runs out. */
const UPKEEP = 1 / 3600;
/** A model that foresaw most of the last few changes, and now next to none, is facing another way of playing. */
const RECENT_CHANGES = 5;
const MOST = 0.7;
const NEXT_TO_NONE = 0.15;
const RECENT_FRAMES = 600;

/** Scores the model against the naive guess on every real input, and says which of them to use. */
export class Scorecard {
  usingModel = false;
  #lead = 0;
  #recentPenalty = 0;
  #foreseen = 0;
  #foresawMost = false;
  #frames = 0;
  #naiveHitRate = 0;
  #modelHitRate = 0;

  get stats(): PredictionStats {
    const using = this.usingModel ? "model" : "naive";
    return { using, naiveHitRate: this.#naiveHitRate, modelHitRate: this.#modelHitRate };
  }

  /** Returns true when the player seems to have changed, or changed their ways. */
  record(naiveHit: boolean, modelHit: boolean, penalty: number): boolean {
    this.#frames = Math.min(this.#frames + 1, RECENT_FRAMES);
    this.#naiveHitRate += (Number(naiveHit) - this.#naiveHitRate) / this.#frames;
    this.#modelHitRate += (Number(modelHit) - this.#modelHitRate) / this.#frames;
    this.#recentPenalty += penalty - this.#recentPenalty / RECENT_FRAMES;
    if (!naiveHit) this.#foreseen += (Number(modelHit) - this.#foreseen) / RECENT_CHANGES;

    const gain = Number(modelHit && !naiveHit) - penalty - (this.#lead > 0 ? UPKEEP : 0);
    this.#lead = clamp(this.#lead + gain, -MAX_DEFICIT, this.usingModel ? MAX_LEAD : Infinity);
    const collapsed = this.#foresawMost && (this.#foreseen < NEXT_TO_NONE || this.#lead <= 0);
    if (collapsed) this.#lead = this.#foreseen = 0;

    // A model that gambles a lot also gets further ahead by luck alone.
    const clearLead = Math.max(TAKE_OVER, 2 * Math.sqrt(this.#recentPenalty));
    this.usingModel = this.#lead > (this.usingModel ? 0 : clearLead);
    this.#foresawMost = this.usingModel && (this.#foresawMost || this.#foreseen > MOST);
    return collapsed;
  }
}
