import { RollroomError, requireInteger, requireOneOf } from "../../core/errors.ts";
import { clamp } from "../../core/numbers.ts";
import { type CaughtDesync, Experiment } from "./experiment.ts";
import type { LabSubject } from "./options.ts";
import { PRESETS, type Preset } from "./presets.ts";
import type { Film } from "./rollback-camera.ts";
import { DEFAULTS, FIXED_AT_START, type Settings } from "./settings.ts";

/** A filmed rollback of one side, stopped at one of its shots. */
export interface Inspection {
  side: number;
  film: Film;
  shot: number;
}

const SLOW_MOTION = 0.2;
/** After a longer gap the page was hidden or busy, and that time is not made up. */
const MAX_TICK_MS = 250;
/** How long a finished match stays on screen. */
const LINGER_MS = 2000;
const MAX_SKIPPED_FRAMES = 3600;

/** The lab without its page: which match is running, and how time moves for it. The game must have been set up. */
export class Lab {
  experiment!: Experiment;
  preset!: Preset;
  /** Whether the visitor has changed any setting of the preset. */
  altered = false;
  paused = false;
  slow = false;
  /** Whether it will pause at the next rollback. */
  armed = false;
  inspection: Inspection | undefined;
  /** Milliseconds that have been run, over all matches. */
  clock = 0;
  pilot: Experiment["pilot"];
  /** It outlasts its match, until it is cleared or another preset is chosen. */
  desync: CaughtDesync | undefined;
  readonly #subject: LabSubject;
  readonly #verifyEvery: number;
  #seed = 0;
  #lingered = 0;

  constructor(subject: LabSubject, { preset = PRESETS[1].id, verifyEvery = 0 } = {}) {
    const { name, tickRate, seats } = subject.game.identity;
    if (tickRate === 0 || seats.min > 2 || seats.max < 2) {
      throw new RollroomError("bad_option", `The lab needs a tick game that two can play, and ${name} is not one.`);
    }
    requireInteger("bad_option", "skipFrames", subject.skipFrames ?? 0, 0, MAX_SKIPPED_FRAMES);
    this.#subject = subject;
    this.#verifyEvery = verifyEvery;
    this.choose(preset);
  }

  choose(id: string): void {
    const ids = PRESETS.map((preset) => preset.id);
    this.preset = PRESETS[ids.indexOf(requireOneOf("bad_option", "preset", id, ids))];
    this.altered = false;
    this.desync = undefined;
    this.#restart();
  }

  change(change: Partial<Settings>): void {
    this.altered = true;
    if (FIXED_AT_START.some((name) => name in change)) this.#restart(change);
    else this.experiment.adjust(change);
  }

  /** Takes real milliseconds. */
  tick(ms: number): void {
    if (!this.paused) this.#run(clamp(ms, 0, MAX_TICK_MS) * (this.slow ? SLOW_MOTION : 1));
  }

  pause(): void {
    this.paused = true;
  }

  resume(): void {
    this.paused = this.armed = false;
    this.inspection = undefined;
    for (const { camera } of this.experiment.sides) camera.discard();
  }

  /** Plays on until either side rolls back, and then pauses at the start of that rollback. */
  breakAtRollback(): void {
    this.resume();
    this.armed = true;
    for (const { camera } of this.experiment.sides) camera.arm();
  }

  /** To the next shot of a rollback, or else on by one frame. */
  step(): void {
    const { inspection } = this;
    if (inspection && inspection.shot + 1 < inspection.film.shots.length) {
      inspection.shot++;
      return;
    }
    if (inspection) this.resume();
    this.#run(1000 / this.#subject.game.identity.tickRate);
    this.pause();
  }

  /** Only within a rollback: the match itself cannot go back. */
  stepBack(): void {
    if (this.inspection) this.inspection.shot = Math.max(0, this.inspection.shot - 1);
  }

  #run(ms: number): void {
    const { experiment } = this;
    experiment.pilot = this.pilot;
    const caught = experiment.desync;
    experiment.simulation.run(ms);
    if (experiment.desync !== caught) this.desync = experiment.desync;
    this.clock += ms;
    for (const [side, { camera }] of experiment.sides.entries()) {
      if (!camera.film || !this.armed) continue;
      this.inspection = { side, film: camera.film, shot: 0 };
      this.armed = false;
      this.pause();
    }
    if (experiment.over) this.#lingered += ms;
    if (this.#lingered < LINGER_MS) return;
    // A game that throws would only throw again.
    const error = experiment.sides.map(({ player }) => player.client.getSnapshot().error).find(Boolean);
    if (error && ["game_error", "bad_game", "bad_state"].includes(error.code)) {
      experiment.note(error.message);
      this.pause();
    } else this.#restart();
  }

  #restart(change: Partial<Settings> = {}): void {
    const { preset, altered } = this;
    const old: Experiment | undefined = this.experiment;
    const settings = altered ? { ...old.settings, ...change } : { ...DEFAULTS, ...preset.settings };
    const experiment = new Experiment(this.#subject, settings, { seed: ++this.#seed, verifyEvery: this.#verifyEvery });
    const { cue } = preset;
    if (cue && !altered) experiment.simulation.after(cue.at, () => this.altered || cue.act(experiment));
    old?.dispose();
    this.experiment = experiment;
    this.#lingered = 0;
    this.resume();
  }
}
