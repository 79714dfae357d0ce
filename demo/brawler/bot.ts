import { FIGHTERS, type Fighter, type Input, noInput, STAGES, type State } from "./rules/index.ts";
import { timingOf } from "./rules/moves.ts";

/** What the bot means to do, and for how many frames before it thinks again. */
type Plan = Partial<Input> & { frames: number };
type Dice = () => number;

/**
 * A computer player, from harmless at `skill` 0 to sharp at 1. Call it with the latest state, at any rate.
 * It sits outside the rules and only presses buttons, so its memory need not roll back.
 */
export function createBot(seat: number, seed: number, skill = 0.7): (state: State | undefined) => Input {
  const roll = createDice(seed + seat * 7919);
  let plan: Plan = { frames: 0 };
  let threatened = false;
  let last = noInput();
  let lastClock = 0;

  function decide(state: State, me: Fighter): Partial<Input> {
    const { edge } = STAGES[state.stage];
    if (!me.grounded && (Math.abs(me.x) > edge || me.y > 0)) {
      plan = { frames: 0 };
      return recover(me, edge, last);
    }
    const threat = findThreat(state, me);
    // One chance to react to each threat: a roll on every frame would never fail.
    if (threat && !threatened && roll() < 0.65 * skill) plan = defend(me, roll);
    threatened = threat;

    if (plan.frames <= 0) {
      const foe = nearestFoe(state, me);
      const hesitates = roll() > 0.35 + 0.6 * skill;
      plan = !foe ? regroup(me) : hesitates ? { frames: 4 + 14 * (1 - skill) } : attack(me, foe, edge, roll);
      // A button that is still down must come up before it can be pressed again.
      if (BUTTONS.some((name) => plan[name] && last[name])) plan = { x: plan.x ?? 0, frames: 1 };
    }
    plan.frames--;
    const { frames: _, ...input } = plan;
    const nearsEdge = Math.abs(me.x + me.vx * 12) > edge - 20 && input.x === Math.sign(me.x);
    return nearsEdge ? { ...input, x: me.grounded ? 0 : -Math.sign(me.x) } : input;
  }

  return (state) => {
    const me = state?.fighters.find((fighter) => fighter.seat === seat);
    const playing = state?.phase === "fight" && me && me.action !== "out";
    if (playing && state.clock === lastClock) return last;
    lastClock = state?.clock ?? 0;
    last = { ...noInput(), ...(playing ? decide(state, me) : undefined) };
    return last;
  };
}

const BUTTONS = ["jump", "light", "heavy", "shoot", "dodge"] as const;

function createDice(seed: number): Dice {
  let value = seed | 0;
  return () => {
    value = (value + 0x9e3779b9) | 0;
    const mixed = Math.imul(value ^ (value >>> 16), 0x85ebca6b);
    return (Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35) >>> 0) / 0x100000000;
  };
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
