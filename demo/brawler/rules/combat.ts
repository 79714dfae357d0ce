import { math } from "rollroom";
import { breakShield } from "./actions.ts";
import { type Blow, chargeOf, isStriking, MOVES } from "./moves.ts";
import { FIGHTERS } from "./roster.ts";
import { begin, type Context, type Fighter, middleOf, type State } from "./state.ts";

const MAX_DAMAGE = 999;
const SHIELD_COST = 2.4;
const STUN_PER_SPEED = 1.7;

interface Circle {
  x: number;
  y: number;
  radius: number;
}

interface Hit {
  by: number;
  victim: Fighter;
  blow: Blow;
  from: Circle;
  direction: number;
  /** Shares the hit-stop. A shot has none. */
  attacker?: Fighter;
}

/** Every hit is found before any lands, so two fighters can trade blows and no seat has the edge. */
export function resolveHits(state: State, ctx: Context): void {
  for (const hit of [...findStrikes(state), ...findShotHits(state)]) {
    const hitStop = Math.min(Math.round(3 + hit.blow.damage * 0.45), 14);
    hit.victim.hitStop = hitStop;
    if (hit.attacker) hit.attacker.hitStop = hitStop;
    if (hit.victim.action === "block") absorb(hit, ctx);
    else launch(hit, ctx);
  }
}

function findStrikes({ fighters }: State): Hit[] {
  const hits: Hit[] = [];
  for (const attacker of fighters) {
    const { hit } = MOVES[attacker.move];
    if (!hit || !isStriking(attacker)) continue;
    const { reach, power } = FIGHTERS[attacker.kind];
    const { seat, x, facing } = attacker;
    const from = { x: x + hit.x * reach * facing, y: middleOf(attacker) + hit.y * reach, radius: hit.radius * reach };
    for (const victim of fighters) {
      if (victim === attacker || attacker.struck & (1 << victim.seat) || !touches(from, victim)) continue;
      attacker.struck |= 1 << victim.seat;
      const charge = chargeOf(attacker);
      const damage = Math.round(hit.damage * power * (1 + 0.8 * charge));
      const blow = { ...hit, damage, knockback: hit.knockback * (1 + 0.5 * charge) };
      const direction = hit.x === 0 ? Math.sign(victim.x - x) || facing : facing;
      hits.push({ by: seat, victim, blow, from, direction, attacker });
    }
  }
  return hits;
}

/** A shot is used up by a body or a shield. It flies on through a dodge. */
function findShotHits(state: State): Hit[] {
  const hits: Hit[] = [];
  state.shots = state.shots.filter(({ seat, kind, x, y, vx }) => {
    const { radius, damage } = FIGHTERS[kind].shot;
    const from = { x, y, radius };
    const victim = state.fighters.find((fighter) => fighter.seat !== seat && touches(from, fighter));
    const blow = { damage, angle: 40, knockback: 3 + damage / 2, growth: 0.035 };
    if (victim) hits.push({ by: seat, victim, blow, from, direction: Math.sign(vx) });
    return !victim;
  });
  return hits;
}

function touches({ x, y, radius }: Circle, fighter: Fighter): boolean {
  if (fighter.action === "out" || fighter.invulnerable > 0) return false;
  const { width, height } = FIGHTERS[fighter.kind];
  const dx = Math.max(Math.abs(x - fighter.x) - width / 2, 0);
  const dy = Math.max(Math.abs(y - middleOf(fighter)) - height / 2, 0);
  return dx * dx + dy * dy <= radius * radius;
}

function contactOf({ victim, from }: Hit) {
  return { seat: victim.seat, x: (victim.x + from.x) / 2, y: (middleOf(victim) + from.y) / 2 };
}

function absorb(hit: Hit, ctx: Context): void {
  const { victim, blow, direction } = hit;
  victim.shield -= blow.damage * SHIELD_COST;
  victim.vx = direction * (2 + blow.damage * 0.35);
  victim.stun = 2 + Math.round(blow.damage / 2);
  if (victim.shield <= 0) breakShield(victim, ctx);
  else ctx.emit("blocked", contactOf(hit), { key: victim.seat });
}

function launch(hit: Hit, ctx: Context): void {
  const { victim, blow, direction, by } = hit;
  victim.damage = Math.min(victim.damage + blow.damage, MAX_DAMAGE);
  const speed = (blow.knockback + blow.growth * victim.damage) / FIGHTERS[victim.kind].weight;
  // Math.sin and Math.cos differ between browsers, and would desync.
  const radians = (blow.angle * Math.PI) / 180;
  const vx = direction * speed * math.cos(radians);
  const vy = -speed * math.sin(radians);
  begin(victim, "stun");
  victim.vx = vx;
  victim.vy = vy;
  victim.stun = Math.round(speed * STUN_PER_SPEED);
  victim.facing = -direction;
  victim.grounded = false;
  victim.coyote = 0;
  victim.canRise = true;
  victim.lastHitBy = by;
  ctx.emit("hit", { ...contactOf(hit), by, damage: blow.damage, vx, vy }, { key: victim.seat });
}
