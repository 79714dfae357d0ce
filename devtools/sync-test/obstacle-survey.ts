import type { Game } from "../../core/game/game.ts";
import type { World } from "../../core/game/world.ts";
import { worldOf } from "../../core/game/world-of.ts";
import { Classes, Obstacles } from "../../core/state/index.ts";
import { Script, type ScriptOptions } from "./script.ts";

/** Lets any state be copied, as far as its fields go, so that a match can be played past the first obstacle. */
class AnyClasses extends Classes {
  override nameOf(functionOrPrototype: unknown): string {
    return super.nameOf(functionOrPrototype) ?? "unlisted";
  }
}

/** Plays straight on from this seed, and describes all that cannot be saved in any frame's state. */
export function surveyObstacles(game: Game, options: ScriptOptions, seed: number, frames: number): string | undefined {
  const obstacles = new Obstacles(game.classes);
  const lenient = { ...game, classes: new AnyClasses(game.rules.classes, game.rules) };
  let world: World | undefined;
  try {
    for (let played = 0, match = 0; played < frames; match++, played++) {
      const script = new Script(lenient, options, seed + match);
      world?.dispose();
      world = worldOf(lenient, script.header);
      obstacles.search(world.state, true);
      for (; played < frames && !world.table.outcome; played++) {
        const frame = script.next(world);
        if (!frame) break;
        world.apply(frame.inputs, frame.events);
        obstacles.search(world.state, true);
      }
    }
  } catch {
    // A copy that lacks hidden data can make the rules throw. What was found until then is still worth telling.
  } finally {
    world?.dispose();
  }
  return obstacles.error?.message;
}
