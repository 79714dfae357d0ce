const FULL_RADIUS = 84;
const STAGES = 7;
const STAGE_FRAMES = 330;
/** A ring crumbles in the last part of its stage, after it has flashed a warning. */
const CRUMBLE_FRAMES = 40;
const WARNING_FRAMES = 130;

/** A round floor that loses its outer ring every few seconds, until there is none. */
export class Floor {
  age = 0;

  /** Where the edge will be once the present ring has gone. */
  get safeRadius(): number {
    return FULL_RADIUS * Math.max(0, 1 - (Math.floor(this.age / STAGE_FRAMES) + 1) / STAGES);
  }

  get radius(): number {
    const standing = this.age < STAGES * STAGE_FRAMES ? Math.min(1, this.framesLeft / CRUMBLE_FRAMES) : 0;
    return this.safeRadius + (standing * FULL_RADIUS) / STAGES;
  }

  get isWarning(): boolean {
    return this.framesLeft < WARNING_FRAMES;
  }

  private get framesLeft(): number {
    return STAGE_FRAMES - (this.age % STAGE_FRAMES);
  }
}
