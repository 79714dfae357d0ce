import type { InitContext } from "rollroom";
import { newFighter } from "./entrants.ts";
import type { Options, Player, Result } from "./payloads.ts";
import { type Context, type Fighter, type State, TICK_RATE } from "./state.ts";

const FRAMES_PER_COUNT = 40;
export const COUNTDOWN_FRAMES = 3 * FRAMES_PER_COUNT;
/** Time for the last knockout to play before the results. */
const OUTRO_FRAMES = 110;
const START_SPREAD = 440;

export function createMatch(ctx: InitContext<Options, Player>): State {
  const { seats, options } = ctx;
  const taken = seats.flatMap((status, seat) => (status === "empty" ? [] : [seat]));
  const fighters = taken.map((seat, index) =>
    newFighter(seat, (index / Math.max(taken.length - 1, 1) - 0.5) * START_SPREAD, ctx),
  );
  return {
    stage: options.stage,
    phase: "countdown",
    wait: COUNTDOWN_FRAMES,
    clock: options.seconds * TICK_RATE,
    fighters,
    shots: [],
    shotsFired: 0,
    result: null,
  };
}

export function countDown(state: State, ctx: Context): void {
  const count = state.wait / FRAMES_PER_COUNT;
  if (Number.isInteger(count)) ctx.emit("count", { count }, { key: count });
  if (state.wait-- === 0) state.phase = "fight";
}

export function checkFinish(state: State, ctx: Context): void {
  const standing = state.fighters.filter((fighter) => fighter.stocks > 0).length;
  if (standing > 1 && state.clock > 0) return;
  const standings = rank(state.fighters);
  const winner = standings[1]?.place === 1 ? null : standings[0].seat;
  const forfeited = state.fighters.some(
    ({ seat, eliminatedAt }) => ctx.left.includes(seat) && eliminatedAt === ctx.frame,
  );
  const reason = standing > 1 ? "time" : forfeited ? "forfeit" : "knockout";
  state.result = { winner, reason, standings };
  state.phase = "over";
  state.wait = OUTRO_FRAMES;
  state.shots = [];
  ctx.emit("finish", { winner, reason }, { confirmed: true });
}

/** More stocks is better. Then, less damage among the living, and lasting longer among the rest. */
function compare(a: Fighter, b: Fighter): number {
  return b.stocks - a.stocks || (a.stocks > 0 ? livingDamage(a) - livingDamage(b) : b.eliminatedAt - a.eliminatedAt);
}

/** One who is waiting to return has none. */
export function livingDamage(fighter: Fighter): number {
  return fighter.action === "out" ? 0 : fighter.damage;
}

function rank(fighters: Fighter[]): Result["standings"] {
  return fighters
    .map((fighter) => {
      const { seat, name, kind, stocks, damage, knockouts } = fighter;
      const place = 1 + fighters.filter((other) => compare(other, fighter) < 0).length;
      return { seat, place, name, fighter: kind, stocks, damage, knockouts };
    })
    .sort((a, b) => a.place - b.place || a.seat - b.seat);
}
