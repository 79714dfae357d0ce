import { FIGHTERS, type FighterId } from "./roster.ts";

export type MoveId = "jab" | "upper" | "spin" | "smash" | "rise" | "dive" | "shoot";

export interface Blow {
  damage: number;
  /** Degrees above the horizontal. */
  angle: number;
  /** The launch speed is `knockback + growth * the victim's damage`. */
  knockback: number;
  growth: number;
}

export interface Move {
  startup: number;
  active: number;
  recovery: number;
  /** A circle, placed from the fighter's middle as if facing right. */
  hit?: Blow & { x: number; y: number; radius: number };
  /** The speeds that the fighter takes on when the move becomes active. */
  thrust?: { x: number; y?: number };
}

export const MOVES: Record<MoveId, Move> = {
  jab: {
    startup: 4,
    active: 3,
    recovery: 10,
    hit: { x: 50, y: -4, radius: 34, damage: 6, angle: 42, knockback: 6, growth: 0.075 },
    thrust: { x: 5 },
  },
  upper: {
    startup: 5,
    active: 5,
    recovery: 12,
    hit: { x: 12, y: -56, radius: 48, damage: 8, angle: 84, knockback: 11, growth: 0.135 },
  },
  spin: {
    startup: 4,
    active: 10,
    recovery: 9,
    hit: { x: 0, y: 0, radius: 68, damage: 8, angle: 42, knockback: 7, growth: 0.125 },
  },
  smash: {
    startup: 12,
    active: 4,
    recovery: 22,
    hit: { x: 58, y: -2, radius: 46, damage: 14, angle: 38, knockback: 9, growth: 0.2 },
    thrust: { x: 9 },
  },
  rise: {
    startup: 5,
    active: 14,
    recovery: 16,
    hit: { x: 10, y: -40, radius: 42, damage: 10, angle: 78, knockback: 12, growth: 0.16 },
    thrust: { x: 3, y: -19.5 },
  },
  dive: {
    startup: 11,
    active: 14,
    recovery: 16,
    hit: { x: 0, y: 38, radius: 42, damage: 12, angle: -70, knockback: 8, growth: 0.16 },
    thrust: { x: 0, y: 19 },
  },
  shoot: { startup: 10, active: 2, recovery: 15 },
};

/** A smash is held at this frame of its start-up for as long as the button is. */
export const CHARGE_AT = 7;
export const FULL_CHARGE = 50;
/** After this long, a held smash lets go by itself. */
export const LONGEST_CHARGE = 120;

/** What the timing of a move depends on, of all that a fighter has. */
interface Fighter {
  kind: FighterId;
  move: MoveId;
  action: string;
  frame: number;
  charge: number;
}

export function chargeOf(fighter: Fighter): number {
  return Math.min(fighter.charge / FULL_CHARGE, 1);
}

/** The frames of the current move on which it becomes active, starts to recover, and is over. */
export function timingOf({ kind, move }: Fighter) {
  const { startup, active, recovery } = MOVES[move];
  const { lag } = FIGHTERS[kind];
  const strikes = startup + lag;
  return { strikes, recovers: strikes + active, ends: strikes + active + recovery + lag };
}

export function isStriking(fighter: Fighter): boolean {
  const { strikes, recovers } = timingOf(fighter);
  return fighter.action === "attack" && fighter.frame >= strikes && fighter.frame < recovers;
}
