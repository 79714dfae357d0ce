import type { EngineTap } from "../../client-sdk/engine/engine.ts";
import { MAX_UNSETTLED } from "../../client-sdk/engine/guesses.ts";
import type { World } from "../../core/game/world.ts";
import { StateSave } from "../../core/state/index.ts";

export interface Rollback {
  /** The first frame that was simulated wrongly, and how many frames had been simulated. */
  wrong: number;
  present: number;
}

/** A copy of the state after `frame` frames. */
export interface Shot {
  frame: number;
  state: unknown;
}

/** One rollback, slowed down: the wrong present, the restored save, and then each replayed frame. */
export interface Film extends Rollback {
  shots: Shot[];
  /** Every seat's packed input for the wrong frame: as first simulated, and as replayed. */
  guessed: number[];
  actual: number[];
}

const KEPT_ROLLBACKS = 128;

/** Notes one client's rollbacks. While armed, it films the next. */
export class RollbackCamera implements EngineTap {
  readonly rollbacks: Rollback[] = [];
  /** Set once a film is whole. */
  film: Film | undefined;
  readonly #inputs: number[][] = [];
  #armed = false;
  readonly #saves: StateSave[] = [];
  #shots: Shot[] = [];
  #filming: Film | undefined;
  #deepest = 0;
  #settled = 0;

  arm(): void {
    this.discard();
    this.#armed = true;
  }

  /** Stops filming, and frees the copies. */
  discard(): void {
    this.#free();
    this.#armed = false;
    this.film = this.#filming = undefined;
  }

  /** The depth of the deepest rollback since the last call. */
  takeDeepest(): number {
    const deepest = this.#deepest;
    this.#deepest = 0;
    return deepest;
  }

  began(): void {
    this.#filming = undefined;
  }

  settled(frame: number): void {
    this.#settled = frame;
  }

  rolledBack(world: World, wrong: number, present: number): void {
    // Only the repair of a desync goes back behind frames that were final. It corrects no guess, so it is no rollback.
    if (wrong < this.#settled) return;
    if (this.rollbacks.push({ wrong, present }) > KEPT_ROLLBACKS) this.rollbacks.shift();
    this.#deepest = Math.max(this.#deepest, present - wrong);
    if (!this.#armed || this.#filming || this.#shots[0]?.frame !== present || wrong >= present) return;
    this.#shoot(world);
    const guessed = this.#inputs[wrong % MAX_UNSETTLED];
    this.#filming = { wrong, present, shots: this.#shots, guessed, actual: guessed };
  }

  stepped(world: World, inputs: readonly number[]): void {
    this.#inputs[(world.frame - 1) % MAX_UNSETTLED] = [...inputs];
    if (!this.#armed) return;
    const film = this.#filming;
    // A tap hears of a rollback only once the wrong present is gone, so the latest frame is always kept.
    if (!film) this.#free();
    this.#shoot(world);
    if (world.frame !== film?.present) return;
    this.film = { ...film, actual: this.#inputs[film.wrong % MAX_UNSETTLED] };
    this.#armed = false;
  }

  #shoot(world: World): void {
    const { frame, state, game } = world;
    const save = new StateSave(game.classes).capture(state);
    this.#saves.push(save);
    this.#shots.push({ frame, state: save.readable });
  }

  #free(): void {
    for (const save of this.#saves.splice(0)) save.release();
    this.#shots = [];
  }
}
