import { BOUNDS } from "./stages.ts";
import { begin, type Context, type Fighter, newLife, type State, spotOf, TICK_RATE } from "./state.ts";

const RESPAWN_FRAMES = 80;
/** A player who is away gets this long to come back, rather than lose stock after stock. */
const AWAY_RESPAWN_FRAMES = 10 * TICK_RATE;
const RESPAWN_HEIGHT = -420;
const RESPAWN_PROTECTION = 2 * TICK_RATE;

export function checkBounds(fighter: Fighter, state: State, ctx: Context): void {
  const { x, y, seat, lastHitBy: by } = fighter;
  const launchedOffTop = y < BOUNDS.top && fighter.action === "stun";
  if (Math.abs(x) <= BOUNDS.side && y <= BOUNDS.bottom && !launchedOffTop) return;
  loseStocks(fighter, 1, ctx);
  for (const other of state.fighters) if (other.seat === by) other.knockouts++;
  // A cinematic cannot be taken back, so it waits until no rollback can undo the knockout.
  ctx.emit("knockout", { ...spotOf(fighter), by, stocksLeft: fighter.stocks }, { key: seat, confirmed: true });
}

export function loseStocks(fighter: Fighter, count: number, ctx: Context): void {
  if (fighter.stocks === 0) return;
  begin(fighter, "out");
  fighter.stocks -= count;
  if (fighter.stocks === 0) fighter.eliminatedAt = ctx.frame;
}

export function awaitRespawn(fighter: Fighter, ctx: Context): void {
  if (fighter.stocks === 0 || ++fighter.frame < (fighter.away ? AWAY_RESPAWN_FRAMES : RESPAWN_FRAMES)) return;
  respawn(fighter, ctx);
}

export function respawn(fighter: Fighter, ctx: Context): void {
  const life = newLife(fighter.kind, (fighter.seat - 1.5) * 40, RESPAWN_HEIGHT);
  Object.assign(fighter, life, { invulnerable: RESPAWN_PROTECTION, held: fighter.held });
  ctx.emit("respawn", spotOf(fighter), { key: fighter.seat });
}
