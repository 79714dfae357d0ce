import { FIGHTERS } from "./roster.ts";
import { ISLAND_DEPTH, type Stage } from "./stages.ts";
import { begin, type Context, type Fighter, spotOf } from "./state.ts";

const FALL_SPEED = 13;
const FAST_FALL_SPEED = 19;
/** A jump still counts as one from the ground for this long after running off an edge. */
const COYOTE_FRAMES = 5;
/** A fighter who falls this little short of the island is helped up. */
const LEDGE_REACH = 56;
const BOUNCE_SPEED = 9;
/** Feet may hang this far over an edge. */
const TOEHOLD = 12;

export function approach(value: number, target: number, by: number): number {
  return value < target ? Math.min(value + by, target) : Math.max(value - by, target);
}

export function moveBody(fighter: Fighter, stage: Stage, ctx: Context): void {
  const { x: fromX, y: fromY } = fighter;
  fall(fighter);
  fighter.x += fighter.vx;
  fighter.y += fighter.vy;
  const floor = floorCrossed(fighter, fromY, stage);
  if (floor !== undefined) land(fighter, floor, ctx);
  else {
    fighter.grounded = false;
    leaveIsland(fighter, fromX, stage);
  }
}

function fall(fighter: Fighter): void {
  if (fighter.action === "dodge" && !fighter.grounded && fighter.invulnerable > 0) return;
  const { gravity } = FIGHTERS[fighter.kind];
  const fast = fighter.action === "free" && fighter.held.y > 0 && fighter.vy > 0;
  fighter.vy = approach(fighter.vy, fast ? FAST_FALL_SPEED : FALL_SPEED, fast ? 2 * gravity : gravity);
}

function floorCrossed({ x, y, vy, action, held }: Fighter, fromY: number, stage: Stage): number | undefined {
  const crosses = (left: number, right: number, top: number) =>
    vy >= 0 && fromY <= top && y >= top && x >= left - TOEHOLD && x <= right + TOEHOLD;
  if (crosses(-stage.edge, stage.edge, 0)) return 0;
  if (action === "free" && held.y > 0) return undefined;
  return stage.platforms.find((platform) => crosses(platform.left, platform.right, platform.y))?.y;
}

function land(fighter: Fighter, floor: number, ctx: Context): void {
  const speed = fighter.vy;
  fighter.y = floor;
  if (!fighter.grounded) {
    ctx.emit("land", { ...spotOf(fighter), speed }, { key: fighter.seat });
    if (fighter.action === "attack" && fighter.move === "spin") begin(fighter, "free");
  }
  const bounces = fighter.action === "stun" && speed > BOUNCE_SPEED;
  fighter.vy = bounces ? -0.6 * speed : 0;
  fighter.grounded = !bounces;
  fighter.coyote = bounces ? 0 : COYOTE_FRAMES;
  fighter.airJumps = FIGHTERS[fighter.kind].airJumps;
  fighter.canRise = fighter.canDodge = true;
  if (fighter.action === "free") fighter.lastHitBy = null;
}

/** Pushes a fighter out of the island's side or underside. */
function leaveIsland(fighter: Fighter, fromX: number, stage: Stage): void {
  const wall = stage.edge + TOEHOLD;
  const underside = ISLAND_DEPTH + FIGHTERS[fighter.kind].height;
  if (Math.abs(fighter.x) >= wall || fighter.y <= 0 || fighter.y >= underside) return;
  if (Math.abs(fromX) < wall) {
    fighter.y = underside;
    fighter.vy = 0;
    return;
  }
  const side = Math.sign(fromX);
  fighter.x = side * wall;
  fighter.vx = 0;
  const climbs = fighter.action !== "stun" && fighter.held.x === -side && fighter.y < LEDGE_REACH;
  if (climbs) fighter.vy = Math.min(fighter.vy, -8);
}

/** Fighters who stand in each other drift apart, so that both stay visible. */
export function jostle(fighters: Fighter[], stage: Stage): void {
  const standing = fighters.filter(({ grounded, action }) => grounded && action !== "dodge" && action !== "out");
  const pushes = standing.map((a) =>
    standing.reduce((push, b) => {
      const room = (FIGHTERS[a.kind].width + FIGHTERS[b.kind].width) / 2;
      const overlaps = a.y === b.y && Math.abs(a.x - b.x) < room;
      return overlaps ? push + 1.5 * Math.sign(a.x - b.x || a.seat - b.seat) : push;
    }, 0),
  );
  standing.forEach((fighter, index) => {
    if (Math.abs(fighter.x + pushes[index]) < stage.edge) fighter.x += pushes[index];
  });
}
