import { type Input, noInput, PRESSES } from "./input.ts";
import { timingOf } from "./moves.ts";
import { FIGHTERS } from "./roster.ts";
import { STAGES } from "./stages.ts";
import type { Fighter, Mind, Plan, State } from "./state.ts";

type Dice = () => number;

export function newMind(skill: number): Mind {
  return { skill, plan: { frames: 0 }, threatened: false, last: noInput() };
}

/** A bot's input for one frame. It only presses buttons, and all that it remembers is in `mind`. */
export function think(mind: Mind, state: State, seat: number, roll: Dice): Input {
  const me = state.fighters.find((fighter) => fighter.seat === seat);
  const playing = state.phase === "fight" && me && me.action !== "out";
  mind.last = { ...noInput(), ...(playing ? decide(mind, state, me, roll) : undefined) };
  return mind.last;
}

function decide(mind: Mind, state: State, me: Fighter, roll: Dice): Partial<Input> {
  const { skill, last } = mind;
  const { edge } = STAGES[state.stage];
  if (!me.grounded && (Math.abs(me.x) > edge || me.y > 0)) {
    mind.plan = { frames: 0 };
    return recover(me, edge, last);
  }
  const threat = findThreat(state, me);
  // One chance to react to each threat: a roll on every frame would never fail.
  if (threat && !mind.threatened && roll() < 0.65 * skill) mind.plan = defend(me, roll);
  mind.threatened = threat;

  if (mind.plan.frames <= 0) {
    const foe = nearestFoe(state, me);
    const hesitates = roll() > 0.35 + 0.6 * skill;
    const plan: Plan = !foe ? regroup(me) : hesitates ? { frames: 4 + 14 * (1 - skill) } : attack(me, foe, edge, roll);
    // A button that is still down must come up before it can be pressed again.
    mind.plan = PRESSES.some((name) => plan[name] && last[name]) ? { x: plan.x ?? 0, frames: 1 } : plan;
  }
  mind.plan.frames--;
  const { frames: _, ...input } = mind.plan;
  const nearsEdge = Math.abs(me.x + me.vx * 12) > edge - 20 && input.x === Math.sign(me.x);
  return nearsEdge ? { ...input, x: me.grounded ? 0 : -Math.sign(me.x) } : input;
}

function nearestFoe({ fighters }: State, me: Fighter): Fighter | undefined {
  const distance = (foe: Fighter) => Math.abs(foe.x - me.x) + Math.abs(foe.y - me.y);
  return fighters.filter((foe) => foe !== me && foe.action !== "out").sort((a, b) => distance(a) - distance(b))[0];
}

function findThreat({ fighters, shots }: State, me: Fighter): boolean {
  const incoming = shots.some(({ seat, x, y, vx }) => {
    const framesAway = (me.x - x) / vx;
    return seat !== me.seat && framesAway > 0 && framesAway < 12 && Math.abs(y - me.y + 40) < 90;
  });
  const windsUp = (foe: Fighter) => foe.action === "attack" && foe.frame < timingOf(foe).strikes;
  const near = (foe: Fighter) => foe !== me && Math.abs(foe.x - me.x) < 150 && Math.abs(foe.y - me.y) < 130;
  return incoming || fighters.some((foe) => near(foe) && windsUp(foe));
}

function defend(me: Fighter, roll: Dice): Plan {
  if (me.grounded && me.shield > 45 && roll() < 0.6) return { block: true, frames: 18 };
  return { dodge: true, x: -Math.sign(me.x), frames: 4 };
}

function regroup(me: Fighter): Plan {
  return { x: Math.abs(me.x) > 120 ? -Math.sign(me.x) : 0, frames: 4 };
}

/** Back to the island: jumps first, then the rising attack, then a dodge upward. */
function recover(me: Fighter, edge: number, last: Input): Partial<Input> {
  const inward = -Math.sign(me.x);
  // Low down, it keeps clear of the wall, or it would drift under the island and be trapped.
  const underneath = me.y > 70 && Math.abs(me.x + me.vx * 10) < edge + 30;
  const x = underneath ? -inward : inward;
  if (me.action !== "free" || me.vy < 0) return { x, y: -1, jump: last.jump };
  if (me.y < -70) return { x };
  if (me.airJumps > 0) return { x, jump: !last.jump };
  if (me.canRise) return { x, y: -1, heavy: me.y > -40 && !last.heavy };
  return { x, y: -1, dodge: !last.dodge };
}

function attack(me: Fighter, foe: Fighter, edge: number, roll: Dice): Plan {
  if (me.action !== "free" && me.action !== "block") return { frames: 1 };
  const dx = foe.x + foe.vx * 4 - me.x;
  const below = foe.y - me.y;
  const gap = Math.abs(dx);
  const x = Math.sign(dx) || me.facing;
  const range = 95 * FIGHTERS[me.kind].reach;

  if (foe.invulnerable > 30) return { x: gap < 200 ? -x : 0, frames: 6 };
  if (Math.abs(foe.x) > edge + 40) return roll() < 0.15 ? { x, shoot: true, frames: 3 } : { x, frames: 5 };
  if (below < -70) {
    if (gap < 70 && below > -150) return { y: -1, [roll() < 0.3 ? "heavy" : "light"]: true, frames: 4 };
    return { x: gap > 30 ? x : 0, jump: gap < 190 && me.vy >= 0, frames: 12 };
  }
  if (below > 70) {
    const dives = !me.grounded && gap < 45 && Math.abs(me.x + me.vx * 20) < edge - 80 && roll() < 0.5;
    return dives ? { y: 1, heavy: true, frames: 4 } : { x: gap > 30 ? x : 0, y: 1, frames: 4 };
  }
  if (gap > range) {
    if (gap > 220 && roll() < 0.12) return { x, shoot: true, frames: 3 };
    return gap < 240 && me.grounded && roll() < 0.12 ? { x, jump: true, frames: 8 } : { x, frames: 3 };
  }
  if (!me.grounded) return { x, light: true, frames: 4 };
  if (foe.action === "dizzy") return { x, heavy: true, frames: 55 };
  if (foe.action === "block" && roll() < 0.5) return { x, heavy: true, frames: 30 };
  return roll() < 0.15 + foe.damage / 220 ? { x, heavy: true, frames: 3 + roll() * 12 } : { x, light: true, frames: 3 };
}
