import type { SavePolicy } from "../../core/game/definition.ts";
import type { World } from "../../core/game/world.ts";
import type { MatchLog } from "../../core/log/log.ts";
import type { LogEvent } from "../../core/log/match.ts";
import { checkState } from "../../core/state/index.ts";
import type { Effects } from "../effects.ts";
import type { EngineStats } from "../stats.ts";
import { type Advisers, Guesses, type Hints, MAX_UNSETTLED } from "./guesses.ts";
import { Meter } from "./meter.ts";
import { Saves } from "./saves.ts";

/** Sees all that an engine does to its world. */
export interface EngineTap {
  /** A new world, at the start or after the state jumped. */
  began?(world: World): void;
  /** `inputs` is reused. */
  stepped?(world: World, inputs: readonly number[], events: readonly LogEvent[]): void;
  saved?(world: World): void;
  /** The world is back at its nearest save, and `wrong` is the first frame that was simulated wrongly. */
  rolledBack?(world: World, wrong: number, present: number): void;
  /** Frames below `settled` are now final. */
  settled?(settled: number, log: MatchLog): void;
}

export interface EngineOptions {
  now(): number;
  stats: EngineStats;
  effects: Effects;
  /** "checkpoints" is for a reader that never guesses. */
  save?: SavePolicy | "checkpoints";
  forceRollback?: number;
  hints?: Hints;
  advisers?: Advisers;
  taps?: readonly EngineTap[];
}

/** Up to this many values, saving every frame adds about two microseconds to an update, and may spare a costly step. */
const SMALL_STATE = 48;
/**
 * Sparse saves are this many frames apart in an update with time to spare, and in one with a rollback. People cause a
 * rollback in about 8 frames, and then 4 is the cheapest spacing for a game whose step costs what its save does.
 */
const IDLE_SPACING = 4;
const BUSY_SPACING = 10;

/** An update stops catching up at the first of these limits, but always makes some progress. */
const MAX_STEPS = 600;
const MAX_WORK_MS = 8;
const MIN_STEPS = 4;

/** Runs a world along a log, ahead of it on guesses where it is allowed to, and rolls back when they prove wrong. */
export class Engine {
  readonly world: World;
  readonly saves: Saves;
  readonly guesses: Guesses;
  readonly meter: Meter;
  log: MatchLog;
  /** Frames below this are confirmed, and were simulated as the log has them. */
  settled: number;
  /** Checkpoints that have been saved and not yet hashed, in frame order. */
  readonly checkpoints: number[] = [];
  /** Whether the last `advance` rolled back. */
  rolledBack = false;
  keepsPrevious = false;

  readonly #options: EngineOptions;
  readonly #policy: SavePolicy | "checkpoints";
  readonly #forced: number;
  readonly #taps: readonly EngineTap[];
  /** During a rollback, the first frame that is still a guess: the likeliest start of the next one. */
  #frontier = 0;
  #previousFrame = NaN;

  constructor(world: World, log: MatchLog, options: EngineOptions) {
    const { classes } = world.game;
    // It is too late to be strict with a snapshot, or with a match that 0.1 stored: others have played on it.
    if (world.frame === 0 && world.header.savesNames) checkState(world.state, classes);
    this.world = world;
    this.log = log;
    this.settled = world.frame;
    this.saves = new Saves(world);
    this.guesses = new Guesses(world, options.hints ?? (() => undefined), options.advisers ?? (() => undefined));
    this.meter = new Meter(options.now, options.stats.time);
    this.#options = options;
    this.#taps = options.taps ?? [];
    this.#forced = options.forceRollback ?? 0;
    const { size } = this.saves.take();
    this.#policy = options.save ?? (size <= SMALL_STATE && !classes.hasOpaque ? "every" : "sparse");
    world.observer = {
      emit: (type, data, emitOptions) => options.effects.emitted(world.frame, type, data, emitOptions),
    };
    for (const tap of this.#taps) tap.began?.(world);
  }

  /** The state one frame ago, or the state itself where that was not kept. */
  get previous(): unknown {
    return this.#previousFrame === this.world.frame - 1 ? this.world.previous.copy : this.world.state;
  }

  /** The earliest frame that a rollback may go back to. */
  get floor(): number {
    return Math.max(this.settled - this.#forced, this.saves.oldest.frame);
  }

  /**
   * Corrects the past, with one rollback at most, then runs new frames up to `target` while `mayStep` agrees.
   * Returns false if it was `mayStep` that stopped it.
   */
  advance(target: number, mayStep: (frame: number) => boolean): boolean {
    const { world, meter } = this;
    const present = world.frame;
    const wrong = this.guesses.firstWrong(this.log, this.settled, present);
    const from = target > present ? Math.min(wrong, Math.max(present - this.#forced, this.floor)) : wrong;
    meter.start();
    this.rolledBack = from < present;
    if (this.rolledBack) this.#rollBack(from, present, Math.max(target, present));
    let unblocked = true;
    for (let steps = 0; world.frame < target && steps < MAX_STEPS; steps++) {
      if (steps >= MIN_STEPS && meter.elapsed > MAX_WORK_MS) break;
      unblocked = mayStep(world.frame) && world.frame - this.log.confirmed < MAX_UNSETTLED - 1;
      if (!unblocked) break;
      this.#step(target);
      meter.lap("step");
    }
    this.#settle();
    return unblocked;
  }

  /** Goes back to a frame for good: the match ended there, or what followed is not to be trusted. */
  retreat(frame: number): void {
    this.meter.start();
    this.settled = Math.min(this.settled, frame);
    this.#rewind(Math.min(frame, this.guesses.firstWrong(this.log, this.settled, frame)));
    while (this.world.frame < frame) this.#step(frame);
    this.meter.lap("step");
    this.#settle();
  }

  #rollBack(from: number, present: number, last: number): void {
    const { stats } = this.#options;
    const depth = present - from;
    stats.rollbacks++;
    stats.rollbackDepth = depth;
    stats.maxRollbackDepth = Math.max(stats.maxRollbackDepth, depth);
    stats.meanRollbackDepth += (depth - stats.meanRollbackDepth) / stats.rollbacks;
    this.#rewind(from);
    this.#frontier = this.guesses.firstGuessed(this.log, from, present);
    stats.resimulatedFrames += present - this.world.frame;
    while (this.world.frame < present) this.#step(last);
    this.meter.lap("step");
  }

  #rewind(wrong: number): void {
    const { world, checkpoints } = this;
    const present = world.frame;
    this.saves.rewind(wrong);
    this.meter.lap("restore");
    // A forced rollback goes back past final checkpoints, which it saves again as they were.
    while ((checkpoints.at(-1) ?? 0) > Math.max(world.frame, this.settled)) checkpoints.pop();
    this.#options.effects.rewind(Math.max(wrong, this.settled));
    for (const tap of this.#taps) tap.rolledBack?.(world, wrong, present);
  }

  /** `last` is the frame count at which this update is expected to stop. The caller ends the last lap. */
  #step(last: number): void {
    const { world, guesses, meter } = this;
    if (this.keepsPrevious && world.frame + 1 >= last && !world.game.classes.root) {
      meter.lap("step");
      world.keepPrevious();
      this.#previousFrame = world.frame;
      meter.lap("save");
    }
    const events = guesses.choose(this.log);
    world.apply(guesses.inputs, events);
    for (const tap of this.#taps) tap.stepped?.(world, guesses.inputs, events);
    if (world.atCheckpoint && world.frame > this.settled) this.checkpoints.push(world.frame);
    if (world.atCheckpoint || this.#isWorthSaving(world.frame)) {
      meter.lap("step");
      this.saves.take(world.frame <= this.log.confirmed - this.#forced);
      meter.lap("save");
      for (const tap of this.#taps) tap.saved?.(world);
    }
  }

  #isWorthSaving(frame: number): boolean {
    if (this.#policy === "checkpoints" || frame < this.log.confirmed - this.#forced) return false;
    if (this.#policy === "every") return true;
    const gap = frame - this.saves.newest.frame;
    return this.rolledBack ? frame === this.#frontier || gap >= BUSY_SPACING : gap >= IDLE_SPACING;
  }

  #settle(): void {
    this.settled = Math.min(this.world.frame, this.log.confirmed);
    this.#options.effects.settle(this.world.frame, this.settled);
    for (const tap of this.#taps) tap.settled?.(this.settled, this.log);
  }
}
