import { FIGHTERS, type Fighter } from "../rules/index.ts";
import { CHARGE_AT, chargeOf, MOVES, timingOf } from "../rules/moves.ts";
import { FULL_SHIELD, type Shot } from "../rules/state.ts";
import { drawBody } from "./body.ts";
import { COSTUMES } from "./costumes.ts";
import {
  at,
  box,
  clamp,
  disc,
  faded,
  GOLD,
  glow,
  INK,
  line,
  PAPER,
  type Pen,
  ring,
  SEAT_COLOURS,
  star,
  TURN,
} from "./paint.ts";
import { poseOf, progressOf } from "./poses.ts";

export interface Moment {
  alpha: number;
  seconds: number;
  /** Reduced motion: nothing shakes or flashes. */
  calm: boolean;
}

/** A trail lingers for this many frames after its move stops hitting. */
const TRAIL_FRAMES = 6;

/** Draws a fighter with the feet at the origin. */
export function drawFighter(pen: Pen, fighter: Fighter, { alpha, seconds, calm }: Moment): void {
  const { kind, action, facing, grounded } = fighter;
  const { height } = FIGHTERS[kind];
  const colour = SEAT_COLOURS[fighter.seat];
  const hurt = action === "stun" || action === "dizzy";
  const pose = poseOf(fighter, alpha, seconds);
  const look = { colour, hurt, flutter: Math.sin(seconds * (grounded && Math.abs(fighter.vx) < 1 ? 4 : 17)) };
  const tremble = calm ? 0 : (hurt && fighter.hitStop > 0 ? 4 : 1.5 * chargeOf(fighter)) * Math.sin(seconds * 110);
  const ghostly = fighter.invulnerable > 0 || fighter.away;

  if (action === "dodge" && fighter.invulnerable > 0) {
    for (const lag of [8, 4]) {
      const echo = () => {
        pen.scale(facing, 1);
        faded(pen, 0.16, () => drawBody(pen, kind, pose, look));
      };
      at(pen, -fighter.vx * lag, -fighter.vy * lag, echo);
    }
  }
  at(pen, tremble, 0, () => {
    pen.scale(facing, 1);
    faded(pen, ghostly ? 0.6 : 1, () => drawBody(pen, kind, pose, look));
    if (action === "attack" && fighter.move === "shoot") drawReadiedShot(pen, fighter, alpha, seconds);
  });
  if (action === "block") at(pen, 0, -height / 2, () => drawShield(pen, fighter, colour));
  if (action === "dizzy") {
    for (const index of [0, 1, 2]) {
      const angle = seconds * 5 + (index * TURN) / 3;
      at(pen, 28 * Math.cos(angle), 7 * Math.sin(angle) - height - 6, () => star(pen, 9, GOLD, 5, 0.5), angle);
    }
  }
}

/** What goes behind all the fighters, so that it hides none of them: shadows, smoke and the trails of moves. */
export function drawWake(pen: Pen, fighter: Fighter, { alpha, seconds }: Moment): void {
  const { width, height } = FIGHTERS[fighter.kind];
  const { vx, vy, action } = fighter;
  if (fighter.grounded) box(pen, -width * 0.6, 0, width * 1.2, 5, `${INK}55`, 3);
  pen.translate(0, -height / 2);
  if (action === "stun" && fighter.hitStop === 0) {
    const size = clamp(Math.hypot(vx, vy) - 9, 0, 18);
    for (let puff = 1; puff <= Math.min(fighter.frame, 7); puff++) {
      const radius = size * (1.2 - puff / 8) * (1 + 0.2 * Math.sin(puff * 2 - seconds * 30));
      faded(pen, 0.7 - puff / 12, () => disc(pen, -vx * puff * 1.2, -vy * puff * 1.2, radius, PAPER));
    }
  }
  pen.scale(fighter.facing, 1);
  if (action === "attack") drawAttack(pen, fighter, alpha, seconds);
}

function drawReadiedShot(pen: Pen, fighter: Fighter, alpha: number, seconds: number): void {
  const { shot, height } = FIGHTERS[fighter.kind];
  const grown = progressOf(fighter, alpha) / timingOf(fighter).strikes;
  if (grown >= 1) return;
  glow(pen, -42, -0.72 * height, 50, SEAT_COLOURS[fighter.seat]);
  at(pen, -42, -0.72 * height, () => COSTUMES[fighter.kind].shot(pen, shot.radius * (0.4 + 0.6 * grown), seconds));
}

export function drawShot(pen: Pen, { kind, seat, vx, vy }: Shot, seconds: number): void {
  const { radius } = FIGHTERS[kind].shot;
  for (const length of [2, 4, 6]) {
    faded(pen, 0.3, () => line(pen, [0, 0, -vx * length, -vy * length], radius * (2 - length / 5), SEAT_COLOURS[seat]));
  }
  COSTUMES[kind].shot(pen, radius, seconds);
}

function drawShield(pen: Pen, { kind, shield }: Fighter, colour: string): void {
  const strength = shield / FULL_SHIELD;
  const radius = FIGHTERS[kind].height * (0.42 + 0.32 * strength);
  faded(pen, 0.3, () => disc(pen, 0, 0, radius, colour));
  ring(pen, 0, 0, radius, 2, colour);
  pen.beginPath();
  pen.arc(0, 0, radius, -TURN / 4, TURN * (strength - 0.25));
  pen.lineWidth = 4;
  pen.strokeStyle = PAPER;
  pen.stroke();
}

/** The warning before a move, and its trail. A trail ends where the hitbox does. */
function drawAttack(pen: Pen, fighter: Fighter, alpha: number, seconds: number): void {
  const { move, kind } = fighter;
  const frame = progressOf(fighter, alpha);
  const { strikes, recovers } = timingOf(fighter);
  const colour = chargeOf(fighter) === 1 ? GOLD : SEAT_COLOURS[fighter.seat];
  if (frame < strikes) {
    if (move === "smash" && frame >= CHARGE_AT) drawCharge(pen, chargeOf(fighter), colour, seconds);
    return;
  }
  const { hit } = MOVES[move];
  if (!hit || frame >= recovers + TRAIL_FRAMES) return;
  const tip = (Math.hypot(hit.x, hit.y) + hit.radius) * FIGHTERS[kind].reach;
  const life = Math.min(1 - (frame - recovers) / TRAIL_FRAMES, 1);
  pen.globalAlpha *= life;
  pen.rotate(move === "spin" ? (TURN * (frame - strikes)) / (recovers - strikes) - 1.6 : Math.atan2(hit.y, hit.x));
  for (const [paint, weight] of [[colour, 1] as const, [PAPER, 0.5] as const]) {
    pen.fillStyle = paint;
    if (move === "smash") crescent(pen, tip, 0.9, 0.42 * weight * life);
    else if (move === "upper") crescent(pen, tip, 0.85, 0.26 * weight * life);
    else if (move === "spin") crescent(pen, tip, 2.4, 0.4 * weight * life);
    else spear(pen, tip, move === "jab" ? 0 : -60, hit.radius * weight * life * (move === "jab" ? 0.55 : 1));
  }
}

function drawCharge(pen: Pen, charge: number, colour: string, seconds: number): void {
  glow(pen, 0, 0, 60 + 50 * charge, colour);
  for (let spark = 0; spark < 8; spark++) {
    const closeness = (seconds * 2.5 + spark * 0.37) % 1;
    const distance = 105 - 60 * closeness;
    const streak = () => faded(pen, closeness, () => line(pen, [distance, 0, distance + 16, 0], 3, colour));
    at(pen, 0, 0, streak, (spark * TURN) / 8);
  }
}

function crescent(pen: Pen, radius: number, spread: number, thickness: number): void {
  pen.beginPath();
  pen.arc(0, 0, radius, -spread, spread);
  for (let along = 1; along >= -1; along -= 0.1) {
    const inner = radius * (1 - thickness * (1 - along * along));
    pen.lineTo(inner * Math.cos(along * spread), inner * Math.sin(along * spread));
  }
  pen.fill();
}

function spear(pen: Pen, tip: number, tail: number, width: number): void {
  pen.beginPath();
  pen.moveTo(tail, width);
  pen.quadraticCurveTo(tip * 0.7, width * 1.3, tip + 8, 0);
  pen.quadraticCurveTo(tip * 0.7, -width * 1.3, tail, -width);
  pen.lineTo(tip * 0.4, 0);
  pen.fill();
}
