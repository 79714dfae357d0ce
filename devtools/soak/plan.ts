import type { Game, GameTypes } from "../../core/game.ts";
import { range } from "../../core/numbers.ts";
import { type Random, SeededRandom } from "../../core/random.ts";
import type { PlayerConditions } from "../simulator/player.ts";
import type { Fault, SimulateOptions } from "../simulator/simulate.ts";
import { drawLegalMove, type ScriptOptions } from "../sync-test/script.ts";

/** What the bots play. These mean what they do to `syncTest`, so one script serves both. */
export type SoakScript<T extends GameTypes = GameTypes> = Pick<
  ScriptOptions<T>,
  "seats" | "options" | "players" | "input" | "move"
>;

/** A bot in a turn game moves on one in this many of its page's frames. */
const THINKING_FRAMES = 4;
const TURN_MS = 250;

/** Draws a whole match from a seed: who plays, with which settings, over what, and what goes wrong. */
export function planMatch(game: Game, script: SoakScript, seed: number, frames: number): SimulateOptions {
  const random = new SeededRandom(seed);
  const { seats, tickRate } = game.identity;
  // Small matches are both the most common and the cheapest.
  const seated = script.seats ?? Math.min(random.int(seats.min, seats.max), random.int(seats.min, seats.max));
  const late = random.pick([undefined, "fill", "wait"] as const);
  const players: PlayerConditions[] = [];
  for (let seat = 0; seat < seated; ) {
    const localSeats = seat + 2 <= seated && random.chance(0.1) ? 2 : 1;
    players.push({
      ...drawDevice(random),
      ...(tickRate ? drawNetcode(random) : { move: mover(game, script, random) }),
      localSeats,
      late,
      options: script.options,
      player: script.players?.[seat],
      input: script.input && ((frame, state, seat) => script.input?.(frame, seat, state) ?? {}),
    });
    seat += localSeats;
  }
  if (random.chance(0.15)) players.push({ ...drawDevice(random), spectate: true });

  const duration = frames * (tickRate ? 1000 / tickRate : TURN_MS);
  const faults = range(random.int(0, 3)).map(() => drawFault(random, players.length, duration));
  const room = {
    referee: random.chance(0.3),
    clockDrift: random.float(-0.002, 0.002),
    storageDelay: random.pick([5, 10, 80]),
    settings: { hashEvery: random.pick([0, 7, 30]), segmentSeconds: random.pick([1, 6]) },
  };
  return { seed, frames, players, faults, room, verifyEvery: tickRate ? Math.min(10, frames) : 1 };
}

function drawDevice(random: Random): PlayerConditions {
  const sometimes = (maxMs: number) =>
    random.chance(0.2) ? { every: random.int(1000, 3000), ms: random.int(50, maxMs) } : undefined;
  return {
    latency: random.pick([2, 15, 30, 60, 100, 150]),
    jitter: random.pick([0, 5, 40]),
    loss: random.pick([0, 0, 0.01, 0.05]),
    stall: sometimes(500),
    hitch: sometimes(200),
    clockDrift: random.float(-0.005, 0.005),
    displayRate: random.pick([30, 59.94, 60, 60, 144]),
  };
}

/** What is undefined is left to the game's own `netcode`. */
function drawNetcode(random: Random): PlayerConditions {
  return {
    delay: random.pick([undefined, undefined, 0, 2, 6]),
    maxRollback: random.pick([undefined, undefined, undefined, undefined, 0, 2, 8]),
    save: random.pick([undefined, "every", "sparse"] as const),
    forceRollback: random.chance(0.05) ? random.int(1, 4) : 0,
  };
}

function drawFault(random: Random, players: number, duration: number): Fault {
  const type = random.pick(["hide", "freeze", "cut", "vanish", "restart", "refuse"] as const);
  const time = { at: random.int(0, Math.floor(0.8 * duration)), ms: random.pick([0, 100, 500, 1500, 3000]) };
  return type === "restart" || type === "refuse"
    ? { type, ...time }
    : { type, ...time, player: random.int(0, players - 1) };
}

function mover(game: Game, script: SoakScript, random: Random): PlayerConditions["move"] {
  return (state, seat) => {
    if (!random.chance(1 / THINKING_FRAMES)) return undefined;
    return drawLegalMove(game, () => script.move?.(state, seat, random), state, seat);
  };
}
