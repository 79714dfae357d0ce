import type { Floor } from "./floor.ts";
import type { Input, Wrestler } from "./wrestler.ts";

const SHOVE_RANGE = 15;
/** A bot looks this many frames ahead to see whether it is sliding off. */
const FORESIGHT = 10;

/** Keeps off the edge, and otherwise hunts the nearest rival. Bots differ in how much room they leave. */
export function think(me: Wrestler, wrestlers: readonly Wrestler[], floor: Floor, frame: number): Partial<Input> {
  if (me.fallen > 0) return {};
  const edge = (floor.isWarning ? floor.safeRadius : floor.radius) * (1 - (me.id % 5) * 0.09) - 4;
  const x = me.x + me.vx * FORESIGHT;
  const y = me.y + me.vy * FORESIGHT;
  if (x * x + y * y > edge * Math.abs(edge)) return toward(-x, -y, false);

  // A deep rollback runs this loop's body thousands of times a tick, so it allocates nothing.
  let prey = me;
  let best = Number.POSITIVE_INFINITY;
  for (const other of wrestlers) {
    if (other === me || other.fallen > 0) continue;
    const dx = other.x - me.x;
    const dy = other.y - me.y;
    const squared = dx * dx + dy * dy;
    if (squared >= best) continue;
    // A rival on the way to the middle is a poorer target, and counts as further off.
    const cost = squared * (dx * me.x + dy * me.y > 0 ? 1 : 1.3);
    if (cost >= best) continue;
    prey = other;
    best = cost;
  }
  // It decides only now and then, which gives a person time to get in first.
  const shove = best < SHOVE_RANGE * SHOVE_RANGE && (frame + 7 * me.id) % 36 === 0;
  return toward(prey.x - me.x, prey.y - me.y, shove);
}

function toward(x: number, y: number, shove: boolean): Input {
  const length = Math.max(Math.abs(x), Math.abs(y)) || 1;
  return { x: x / length, y: y / length, shove };
}
