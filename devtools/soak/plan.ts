import type { Game, GameTypes } from "../../core/game/game.ts";
import { type Random, SeededRandom } from "../../core/game/random.ts";
import { judgeMove } from "../../core/game/turn-rules.ts";
import { range } from "../../core/numbers.ts";
import { EXTRA_SOCKETS } from "../../core/wire/copies.ts";
import type { Departure, Fault } from "../simulator/faults.ts";
import type { PlayerConditions } from "../simulator/player.ts";
import type { SimulateOptions } from "../simulator/simulate.ts";
import { drawLegalMove, type ScriptOptions } from "../sync-test/script.ts";

/** What the simulated people play. These mean what they do to `syncTest`, so one script serves both. */
export type SoakScript<T extends GameTypes = GameTypes> = Pick<
  ScriptOptions<T>,
  "seats" | "options" | "players" | "profiles" | "input" | "move" | "command" | "bots" | "absences"
>;

/** A player in a turn game moves on one in this many of its page's frames. */
const THINKING_FRAMES = 4;
const TURN_MS = 250;
/** In a turn game with a longer clock than this, nobody leaves: the match would mostly be spent waiting for them. */
const MAX_TIMEOUT_SECONDS = 60;

/**
 * Draws a whole match from a seed: who plays, with which settings, over what, and what goes wrong.
 * Faults, arrivals and departures are spread over the `frames`, or over `endMs` if the game is known to end sooner.
 */
export function planMatch(
  game: Game,
  script: SoakScript,
  seed: number,
  frames: number,
  endMs = Infinity,
): SimulateOptions {
  const random = new SeededRandom(seed);
  const { seats, tickRate, turnSeconds, dropIn, standIn } = game.identity;
  // Small matches are both the most common and the cheapest.
  const seated = script.seats ?? Math.min(random.int(seats.min, seats.max), random.int(seats.min, seats.max));
  const late = random.pick([undefined, "fill", "wait"] as const);
  // A match needs one person.
  const mostBots = game.identity.bots ? seated - 1 : 0;
  const bots = script.bots ?? (mostBots && random.int(0, mostBots));
  const people = seated - bots;
  const drawPlayer = (seat: number, localSeats: number): PlayerConditions => ({
    ...drawDevice(random),
    ...(tickRate ? drawNetcode(random) : { move: script.move && mover(game, script, random) }),
    localSeats,
    late,
    options: script.options,
    player: script.players?.[seat],
    profile: script.profiles?.[seat],
    input: script.input && ((frame, state, seat) => script.input?.(frame, seat, state) ?? {}),
    command: script.command && commander(script, tickRate > 0 ? undefined : random),
  });
  const players: PlayerConditions[] = [];
  for (let seat = 0; seat < people; ) {
    const localSeats = seat + 2 <= people && random.chance(0.1) ? 2 : 1;
    players.push(drawPlayer(seat, localSeats));
    seat += localSeats;
  }
  if (bots > 0)
    players[0].bots = script.players ? range(bots).map((bot) => script.players?.[people + bot] ?? {}) : bots;

  const duration = frames * (tickRate ? 1000 / tickRate : TURN_MS);
  const moment = () => Math.floor(random.int(0, Math.floor(0.8 * duration)) * Math.min(1, endMs / duration));
  const absences = script.absences ?? !script.input;
  if (absences && dropIn && people < seats.max && random.chance(0.4)) {
    players.push({ ...drawPlayer(people, 1), joinAt: moment() });
  }
  const mayLeave = absences && (tickRate > 0 || standIn || (turnSeconds > 0 && turnSeconds <= MAX_TIMEOUT_SECONDS));
  const departures: Departure[] = [];
  // The first player stays, since a room ends a match that everyone has left.
  if (mayLeave && players.length > 1 && random.chance(0.25)) {
    departures.push({
      type: random.pick(["leave", "kick"] as const),
      player: random.int(1, players.length - 1),
      at: moment(),
    });
  }
  const drawSpectator = () => ({
    ...drawDevice(random),
    spectate: true,
    joinAt: random.chance(0.5) ? moment() : undefined,
  });
  if (random.chance(0.15)) players.push(drawSpectator());
  const faults = range(random.int(0, 3)).map(() => drawFault(random, players.length, moment()));
  const room = {
    referee: random.chance(0.3),
    clockDrift: random.float(-0.002, 0.002),
    storageDelay: random.pick([5, 10, 80]),
    settings: { hashEvery: random.pick([0, 7, 30]), segmentSeconds: random.pick([1, 6]) },
  };
  if (random.chance(0.3)) room.clockDrift = random.float(-0.3, 0.1);
  // An outage is long enough for the clients to back off, and so to return seconds apart.
  if (random.chance(0.1))
    faults.push({ type: random.pick(["restart", "refuse"] as const), at: moment(), ms: random.int(5000, 40_000) });
  if (random.chance(0.15)) {
    Object.assign(room.settings, { relayAfter: 0, relaySize: 2 });
    for (let left = random.int(1, 3); left > 0; left--) players.push(drawSpectator());
    if (random.chance(0.5)) faults.push({ type: "restartRelays", at: moment(), ms: 0 });
  }
  if (random.chance(0.2)) faults.push({ type: "deploy", at: moment(), ms: random.pick([0, 500, 5000, 70_000]) });
  if (random.chance(0.15))
    faults.push({ type: "hostile", at: moment(), ms: 0, player: random.int(0, players.length - 1) });
  // After a deploy both devices would reload, and the later would rightly take the seat from the other.
  if (absences && random.chance(0.2) && !faults.some(({ type }) => type === "deploy") && departures.length === 0) {
    const player = random.int(0, players.length - 1);
    players[player].user = "traveller";
    if (!players[player].spectate) faults.push({ type: "secondDevice", at: moment(), ms: 0, player });
  }
  // The loss is heavy so that even a short match has time to add sockets, and then to lose some.
  if (tickRate && random.chance(0.25)) {
    for (const [player, conditions] of players.entries()) {
      Object.assign(conditions, { latency: random.pick([15, 30]), loss: 0.1, lossBurstMs: random.pick([0, 0, 60]) });
      const socket = random.int(0, EXTRA_SOCKETS);
      faults.push({ type: "cutSocket", at: moment(), ms: random.int(0, 1), player, socket });
    }
  }
  return { seed, frames, players, faults, departures, room, verifyEvery: tickRate ? Math.min(10, frames) : 1 };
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

function drawFault(random: Random, players: number, at: number): Fault {
  const type = random.pick(["hide", "freeze", "cut", "vanish", "restart", "refuse"] as const);
  const time = { at, ms: random.pick([0, 100, 500, 1500, 3000]) };
  return type === "restart" || type === "refuse"
    ? { type, ...time }
    : { type, ...time, player: random.int(0, players - 1) };
}

function mover(game: Game, script: SoakScript, random: Random): PlayerConditions["move"] {
  return (state, seat) => {
    if (!random.chance(1 / THINKING_FRAMES)) return undefined;
    // A client of a secret game cannot tell what is legal. It tries the move, and the referee may refuse it.
    if (game.identity.secret) return script.move?.(state, seat, random);
    return drawLegalMove(
      seat,
      () => script.move?.(state, seat, random),
      (move) => judgeMove(game, state, seat, move),
    );
  };
}

/** A page may draw a frame many times, and the script is asked once. In a turn game it is asked about only some. */
function commander({ command }: SoakScript, thinning: Random | undefined): PlayerConditions["command"] {
  const asked = new Map<number, number>();
  return (frame, state, seat) => {
    if (asked.get(seat) === frame) return undefined;
    asked.set(seat, frame);
    // There each command is a frame, so answering every frame with one would leave no time for moves.
    return thinning?.chance(0.75) ? undefined : command?.(frame, seat, state);
  };
}
