import { dropIn } from "./entrants.ts";
import { livingDamage } from "./match.ts";
import { type Comings, type Context, type State, TICK_RATE } from "./state.ts";

/** With less left on the clock, a newcomer could win by keeping out of the way. */
const LAST_CALL_FRAMES = 30 * TICK_RATE;
/** A paused room is still billed. */
const LONGEST_PAUSE_FRAMES = 120 * TICK_RATE;

/** Any newcomer may be someone who was here before. So none gets more lives than a person has, and leaving costs one. */
export function noteLosses(state: State, comings: Comings, ctx: Context): void {
  for (const { seat, stocks, mind } of state.fighters) {
    const hasLeft = ctx.left.includes(seat);
    const isHere = ctx.seats[seat] !== "empty" && !ctx.joined.includes(seat);
    if (mind || !(isHere || hasLeft)) continue;
    comings.mostStocks = Math.min(comings.mostStocks, hasLeft ? Math.max(0, stocks - 1) : stocks);
  }
}

/** While this is false, the room seats nobody and quick match sends nobody. */
export function takesNewcomers({ comings, result, phase, clock }: State): boolean {
  return !result && (comings as Comings).mostStocks > 0 && (phase !== "fight" || clock >= LAST_CALL_FRAMES);
}

/** A newcomer starts level with whoever is last. One who was seated just before the fight closed has one life. */
export function admitFairly(state: State, seat: number, ctx: Context): void {
  const before = state.fighters;
  const mostStocks = takesNewcomers(state) ? (state.comings as Comings).mostStocks : 1;
  const fighter = dropIn(state, seat, ctx);
  fighter.stocks = Math.min(fighter.stocks, mostStocks);
  fighter.damage = Math.max(0, ...before.filter(({ stocks }) => stocks === fighter.stocks).map(livingDamage));
}

/** Someone who has only bots for company may pause. Returns whether the fight stands still on this frame. */
export function isPaused(comings: Comings, ctx: Context): boolean {
  for (const { data } of ctx.commands) comings.pause = data === "pause" ? LONGEST_PAUSE_FRAMES : 0;
  if (comings.pause === 0) return false;
  const people = ctx.seats.filter((status, seat) => status !== "empty" && !ctx.bots.includes(seat));
  comings.pause = people.length === 1 ? comings.pause - 1 : 0;
  return comings.pause > 0;
}
