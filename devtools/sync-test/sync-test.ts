import { gameError, messageOf, onWarning, RollroomError, requireInteger, warn } from "../../core/errors.ts";
import type { Game, GameTypes } from "../../core/game/game.ts";
import { Position } from "../../core/game/position.ts";
import type { World } from "../../core/game/world.ts";
import { worldOf } from "../../core/game/world-of.ts";
import { MAX_ROLLBACK } from "../../core/limits.ts";
import type { MatchHeader } from "../../core/log/match.ts";
import { CallWatch } from "./call-watch.ts";
import { DEFERRING } from "./hazards.ts";
import { MatchCheck } from "./match-check.ts";
import { surveyObstacles } from "./obstacle-survey.ts";
import { prepareWatched, RuleWatch } from "./rule-watch.ts";
import { type PlayedFrame, Script, type ScriptOptions } from "./script.ts";
import { StateWatch } from "./state-watch.ts";

/** How long `syncTest` plays, with how many seats, and with which inputs or moves. */
export interface SyncTestOptions<T extends GameTypes = GameTypes> extends ScriptOptions<T> {
  /** Frames, or turns, to play in all. When a match ends, another begins with the next seed. 1,000 by default. */
  frames?: number;
  /** How far each rollback goes. 8 frames by default. */
  rollback?: number;
  /** Globals that the game may call, such as `"performance.now"` for a physics engine that times itself. */
  allow?: readonly string[];
  onProgress?(framesPlayed: number, frames: number): void;
}

export interface PlayedMatch {
  seed: number;
  header: MatchHeader;
  frames: PlayedFrame[];
  /** The hash after `init`, and after each frame. */
  hashes: number[];
  /** Whether the game called `ctx.end`. */
  ended: boolean;
}

/** What a `syncTest` that passed has played. */
export interface SyncTestReport {
  frames: number;
  matches: PlayedMatch[];
  /** Mistakes that a match survives, such as a throw in `legal`. They are also written to the console. */
  warnings: RollroomError[];
}

const MAX_WARNINGS = 10;
/** After each match, a function that the rules left waiting may go on past this many `await`s. */
const MAX_AWAITS = 32;

/**
 * Plays a game with a rollback on every frame. Rejects with `nondeterministic`, naming the frame and the field or
 * the call, if two clients could disagree; with `bad_state` if the state cannot be saved.
 */
export async function syncTest<T extends GameTypes>(
  given: Game<T>,
  options: SyncTestOptions<NoInfer<T>> = {},
): Promise<SyncTestReport> {
  const firstSeed = requireInteger("bad_option", "seed", options.seed ?? 1, 0, 0xffffffff);
  const frames = requireInteger("bad_option", "frames", options.frames ?? 1000, 1, 10_000_000);
  const depth = requireInteger("bad_option", "rollback", options.rollback ?? 8, 1, MAX_ROLLBACK);
  const prepared = await prepareWatched(given, options.options);

  const stateWatch = new StateWatch();
  const matches: PlayedMatch[] = [];
  const warnings = new Map<string, RollroomError>();
  let played = 0;

  /** Nothing awaits while the globals are replaced, so no other task ever meets them. */
  const watching = <Result>(action: (game: Game<T>, watch: CallWatch) => Result): Result => {
    const ruleWatch = new RuleWatch(prepared, DEFERRING, options.allow, true);
    const watch = new CallWatch(options.allow ?? []);
    const stopListening = onWarning((warning) => {
      if (warnings.size < MAX_WARNINGS) warnings.set(warning.message, warning);
    });
    try {
      const result = action(ruleWatch.game, watch);
      // A throw in some rules, such as `legal`, is only a warning.
      if (ruleWatch.problem) throw ruleWatch.problem;
      return result;
    } catch (error) {
      if (!(error instanceof RollroomError)) throw error;
      if (error.code === "bad_state") {
        addObstacles(error, surveyObstacles(ruleWatch.game, options, firstSeed + matches.length, frames));
      }
      // What was only a warning, such as a NaN, may well be the cause.
      error.message += [...warnings.values()].map(({ message }) => `\nA warning came first: ${message}`).join("");
      throw error;
    } finally {
      watch.restore();
      ruleWatch.restore();
      stopListening();
    }
  };

  const play = (check: MatchCheck, script: Script, seed: number): PlayedMatch => {
    check.start(script.header);
    const match: PlayedMatch = { seed, header: script.header, frames: [], hashes: [check.hash], ended: false };
    while (played < frames && !match.ended) {
      const frame = script.next(check.straight);
      if (!frame) break;
      check.advance(frame);
      match.frames.push(frame);
      match.hashes.push(check.hash);
      match.ended = check.straight.table.outcome !== undefined;
      played++;
      options.onProgress?.(played, frames);
    }
    check.checkLastState();
    check.warnOfIgnoredResults();
    check.playAgain();
    return match;
  };

  const playMatch = async (seed: number): Promise<PlayedMatch> => {
    let check: MatchCheck | undefined;
    const run = async () =>
      watching((game, watch) => {
        check = new MatchCheck(game, watch, stateWatch, depth, `the match with seed ${seed}`);
        return play(check, new Script(game, options, seed), seed);
      });
    // A step that awaits shows only afterwards. It is the cause of whatever else went wrong, so its error wins.
    const settle = async () => {
      for (let turn = 0; turn < MAX_AWAITS; turn++) await undefined;
      check?.straight?.contract.throwIfBroken();
    };
    try {
      const match = await run().finally(settle);
      check?.checkUntouched();
      return match;
    } finally {
      check?.dispose();
    }
  };

  while (played < frames) matches.push(await playMatch(firstSeed + matches.length));
  watching((game) => checkGapAtSeatZero(game, matches[0].header));
  for (const warning of warnings.values()) warn(warning);
  return { frames, matches, warnings: [...warnings.values()] };
}

/** `all` most often begins with the obstacles that the error names already. */
function addObstacles(error: RollroomError, all: string | undefined): void {
  const own = messageOf(error.cause ?? error);
  if (all === undefined || all === own) return;
  const isPartOfAll = all.startsWith(own.split("\n")[0]);
  error.message = isPartOfAll ? error.message.replace(own, () => all) : `${error.message}\n  ${all}`;
}

/** Seat 0 is empty when the player who opened the room has left its lobby. A turn game must not wait for it. */
function checkGapAtSeatZero(game: Game, header: MatchHeader): void {
  if (!game.rules.active || header.roster.length <= header.game.seats.min) return;
  let world: World | undefined;
  try {
    world = worldOf(game, { ...header, roster: header.roster.slice(1) });
    const fault = new Position(world).emptySeatFault;
    if (fault) warn(fault);
  } catch (cause) {
    warn(gameError("The game threw when seat 0 was empty at the start", cause));
  } finally {
    world?.dispose();
  }
}
