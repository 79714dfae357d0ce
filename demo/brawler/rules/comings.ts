import { dropIn } from "./entrants.ts";
import { livingDamage } from "./match.ts";
import { type Comings, type Context, type State, TICK_RATE } from "./state.ts";
import { loseStocks } from "./stocks.ts";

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
  if (ctx.left.length > 0) comings.benched = comings.benched.filter((seat) => !ctx.left.includes(seat));
}

/** A newcomer starts level with whoever is last, or else waits for the next fight. */
export function admitFairly(state: State, seat: number, ctx: Context): void {
  const comings = state.comings as Comings;
  const before = state.fighters;
  if (comings.mostStocks === 0 || (state.phase === "fight" && state.clock < LAST_CALL_FRAMES)) {
    comings.benched.push(seat);
    // A bot that has given up its seat has nobody to play it.
    for (const bot of before.filter((fighter) => fighter.seat === seat)) {
      loseStocks(bot, bot.stocks, ctx);
      bot.mind = undefined;
    }
    return;
  }
  const fighter = dropIn(state, seat, ctx);
  fighter.stocks = Math.min(fighter.stocks, comings.mostStocks);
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
