import type { WorldSave } from "../../core/world-save.ts";
import type { Engine } from "./engine.ts";

/** The room may ask for a checkpoint's state this long after it, for a late joiner or a desync report. */
const KEEP_SECONDS = 1.5;
const MIN_KEPT = 2;
const MAX_UNAGREED = 256;

/** Hashes checkpoints as they become final, compares them with the agreed hashes, and keeps the states that matter. */
export class Checkpoints {
  /** The latest frame whose state is known to be everyone's. */
  agreed: number;
  /** This client's hashes that the log has no answer to yet. */
  readonly unagreed = new Map<number, number>();
  readonly #engine: Engine;
  readonly #keptFrames: number;

  constructor(engine: Engine) {
    const { game, hashEvery } = engine.world.header;
    this.#engine = engine;
    this.#keptFrames = MIN_KEPT * hashEvery + KEEP_SECONDS * game.tickRate;
    this.agreed = engine.world.frame;
  }

  /** Returns the first frame whose hash is not the agreed one, if any. */
  review(vote: (frame: number, hash: number) => void): number | undefined {
    const { checkpoints, saves, settled, log, meter, floor } = this.#engine;
    while (checkpoints.length > 0 && checkpoints[0] <= settled) {
      const frame = checkpoints.shift() as number;
      const hash = saves.hashAt(frame);
      meter.lap("hash");
      this.unagreed.set(frame, hash);
      if (!log.hashes.has(frame)) vote(frame, hash);
    }
    const diverged = this.#compare();
    saves.trim(floor, this.#isWanted);
    return diverged;
  }

  #compare(): number | undefined {
    const { log, saves } = this.#engine;
    let matched = this.agreed;
    for (const [frame, hash] of this.unagreed) {
      const agreed = log.hashes.get(frame);
      if (agreed === undefined) continue;
      if (agreed !== hash) return frame;
      matched = frame;
      if (saves.at(frame)) this.agreed = frame;
    }
    for (const frame of this.unagreed.keys()) {
      if (frame > matched && this.unagreed.size <= MAX_UNAGREED) break;
      this.unagreed.delete(frame);
    }
    return undefined;
  }

  readonly #isWanted = ({ frame, atCheckpoint }: WorldSave): boolean =>
    frame === this.agreed || (atCheckpoint && frame >= this.#engine.settled - this.#keptFrames);
}
