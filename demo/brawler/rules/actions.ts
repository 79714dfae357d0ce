import { continueAttack, startAttack } from "./attacks.ts";
import { type Input, PRESSES, type Press } from "./input.ts";
import { approach } from "./physics.ts";
import { FIGHTERS } from "./roster.ts";
import { begin, type Context, type Fighter, FULL_SHIELD, type State, spotOf } from "./state.ts";

export const DODGE = { frames: 24, invulnerable: 16, cooldown: 44, speed: 11 };
/** A press this many frames early still counts. */
const QUEUE_FRAMES = 7;
/** Letting go of jump within this many frames of leaving the ground makes it a short hop. */
const HOP_FRAMES = 4;
const SHIELD_DRAIN = 0.35;
const SHIELD_REGAIN = 0.25;
const DIZZY_FRAMES = 130;
const TIMERS = ["stun", "invulnerable", "dodgeCooldown", "shotCooldown", "coyote", "hopWindow", "queuedFor"] as const;

/** Runs during hit-stop too, so that no press is lost to it. */
export function listen(fighter: Fighter, input: Input): void {
  const press = PRESSES.find((name) => input[name] && !fighter.held[name]);
  if (press) {
    fighter.queued = press;
    fighter.queuedFor = QUEUE_FRAMES;
  }
  if (fighter.hopWindow > 0 && !input.jump && fighter.action === "free") {
    fighter.vy *= 0.7;
    fighter.hopWindow = 0;
  }
  fighter.held = input;
}

export function act(fighter: Fighter, state: State, ctx: Context): void {
  fighter.frame++;
  for (const timer of TIMERS) if (fighter[timer] > 0) fighter[timer]--;
  if (fighter.action !== "block") fighter.shield = approach(fighter.shield, FULL_SHIELD, SHIELD_REGAIN);

  switch (fighter.action) {
    case "free":
      run(fighter);
      if (!obey(fighter, ctx) && fighter.held.block && fighter.grounded) begin(fighter, "block");
      break;
    case "attack":
      continueAttack(fighter, state, ctx);
      break;
    case "block":
      block(fighter, ctx);
      break;
    case "dodge":
      fighter.vx *= 0.93;
      fighter.vy *= 0.9;
      if (fighter.frame >= DODGE.frames) begin(fighter, "free");
      break;
    case "stun":
    case "dizzy":
      fighter.vx *= fighter.grounded ? 0.86 : 0.975;
      // A launched fighter can steer a little.
      if (!fighter.grounded) fighter.vx += 0.08 * fighter.held.x;
      if (fighter.stun === 0) begin(fighter, "free");
  }
}

export function breakShield(fighter: Fighter, ctx: Context): void {
  begin(fighter, "dizzy");
  fighter.stun = DIZZY_FRAMES;
  fighter.shield = FULL_SHIELD / 3;
  fighter.vy = -10;
  ctx.emit("shieldBreak", spotOf(fighter), { key: fighter.seat });
}

function run(fighter: Fighter): void {
  const { runSpeed, airSpeed } = FIGHTERS[fighter.kind];
  const { x } = fighter.held;
  if (x !== 0) fighter.facing = x;
  fighter.vx = fighter.grounded ? approach(fighter.vx, x * runSpeed, 1.3) : approach(fighter.vx, x * airSpeed, 0.55);
}

function block(fighter: Fighter, ctx: Context): void {
  fighter.vx *= 0.8;
  fighter.shield -= SHIELD_DRAIN;
  if (fighter.shield <= 0) breakShield(fighter, ctx);
  else if (fighter.stun > 0 || obey(fighter, ctx)) return;
  else if (!fighter.held.block || !fighter.grounded) begin(fighter, "free");
}

/** Carries out the queued press, if there is one and it can be done now. */
function obey(fighter: Fighter, ctx: Context): boolean {
  const done = fighter.queued !== null && fighter.queuedFor > 0 && attempt(fighter, fighter.queued, ctx);
  if (done) fighter.queued = null;
  return done;
}

function attempt(fighter: Fighter, press: Press, ctx: Context): boolean {
  if (press === "jump") return jump(fighter, ctx);
  return press === "dodge" ? dodge(fighter, ctx) : startAttack(fighter, press);
}

function jump(fighter: Fighter, ctx: Context): boolean {
  const { jumpSpeed, airSpeed } = FIGHTERS[fighter.kind];
  const inAir = fighter.coyote === 0;
  if (inAir) {
    if (fighter.airJumps === 0) return false;
    fighter.airJumps--;
    fighter.vx = fighter.held.x * airSpeed;
  }
  begin(fighter, "free");
  fighter.vy = -jumpSpeed;
  fighter.coyote = 0;
  fighter.hopWindow = inAir ? 0 : HOP_FRAMES;
  ctx.emit("jump", { ...spotOf(fighter), inAir }, { key: fighter.seat });
  return true;
}

function dodge(fighter: Fighter, ctx: Context): boolean {
  if (fighter.dodgeCooldown > 0 || !fighter.canDodge) return false;
  const { x, y } = fighter.held;
  begin(fighter, "dodge");
  fighter.canDodge = false;
  fighter.invulnerable = DODGE.invulnerable;
  fighter.dodgeCooldown = DODGE.cooldown;
  fighter.vx = x * DODGE.speed;
  fighter.vy = fighter.grounded ? 0 : y * DODGE.speed;
  ctx.emit("dodge", spotOf(fighter), { key: fighter.seat });
  return true;
}
