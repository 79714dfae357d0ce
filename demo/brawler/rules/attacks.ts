import { CHARGE_AT, FULL_CHARGE, isStriking, LONGEST_CHARGE, MOVES, type MoveId, timingOf } from "./moves.ts";
import { approach } from "./physics.ts";
import { FIGHTERS } from "./roster.ts";
import { fire } from "./shots.ts";
import { begin, type Context, type Fighter, type State, spotOf } from "./state.ts";

type AttackButton = "light" | "heavy" | "shoot";

export function startAttack(fighter: Fighter, button: AttackButton): boolean {
  const move = chooseMove(fighter, button);
  if (!move) return false;
  begin(fighter, "attack");
  fighter.move = move;
  fighter.struck = 0;
  // Attacking gives up the protection of a respawn.
  fighter.invulnerable = 0;
  if (fighter.held.x !== 0) fighter.facing = fighter.held.x;
  return true;
}

function chooseMove({ held, grounded, canRise, shotCooldown }: Fighter, button: AttackButton): MoveId | undefined {
  if (button === "shoot") return shotCooldown === 0 ? "shoot" : undefined;
  if (button === "light") return held.y < 0 && held.x === 0 ? "upper" : grounded ? "jab" : "spin";
  if (held.y < 0) return canRise ? "rise" : undefined;
  return held.y > 0 && !grounded ? "dive" : "smash";
}

export function continueAttack(fighter: Fighter, state: State, ctx: Context): void {
  const { move, held } = fighter;
  const { strikes, ends } = timingOf(fighter);
  if (fighter.grounded) fighter.vx *= 0.82;
  else fighter.vx = approach(fighter.vx, held.x * FIGHTERS[fighter.kind].airSpeed, 0.35);

  if (move === "smash" && fighter.frame === CHARGE_AT + 1 && held.heavy) holdCharge(fighter, ctx);
  // These two hang in the air as they wind up, which is the opponent's warning.
  if ((move === "dive" || move === "rise") && fighter.frame < strikes) fighter.vy = -1;

  if (fighter.frame === strikes) strike(fighter, state, ctx);
  else if (fighter.frame >= ends) begin(fighter, "free");
  else if (move === "dive" && !isStriking(fighter)) fighter.vy *= 0.8;
}

function holdCharge(fighter: Fighter, ctx: Context): void {
  if (fighter.charge >= LONGEST_CHARGE) return;
  fighter.frame = CHARGE_AT;
  fighter.charge++;
  if (fighter.held.x !== 0) fighter.facing = fighter.held.x;
  if (fighter.charge === FULL_CHARGE) ctx.emit("charged", spotOf(fighter), { key: fighter.seat });
}

function strike(fighter: Fighter, state: State, ctx: Context): void {
  const { move } = fighter;
  const { thrust } = MOVES[move];
  if (thrust) {
    fighter.vx = thrust.x * fighter.facing;
    fighter.vy = thrust.y ?? fighter.vy;
  }
  if (move === "rise") fighter.canRise = false;
  if (move === "shoot") fire(fighter, state);
  ctx.emit("swing", { ...spotOf(fighter), move }, { key: fighter.seat });
}
