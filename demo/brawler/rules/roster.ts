export const FIGHTER_IDS = ["fox", "golem", "moth"] as const;
export type FighterId = (typeof FIGHTER_IDS)[number];

/** Lengths are in pixels and times in frames, here and throughout the rules. */
export interface Build {
  name: string;
  blurb: string;
  width: number;
  height: number;
  /** Divides the knockback taken. */
  weight: number;
  /** Multiplies the damage dealt. */
  power: number;
  /** Multiplies the size and the distance of every hitbox. */
  reach: number;
  /** Added to the start-up and the recovery of every move. */
  lag: number;
  runSpeed: number;
  airSpeed: number;
  jumpSpeed: number;
  gravity: number;
  airJumps: number;
  shot: { speed: number; lift: number; gravity: number; radius: number; damage: number; frames: number };
}

export const FIGHTERS: Record<FighterId, Build> = {
  fox: {
    name: "Kit",
    blurb: "Quick feet, a quicker blade.",
    width: 40,
    height: 84,
    weight: 1,
    power: 1,
    reach: 1,
    lag: 0,
    runSpeed: 7.4,
    airSpeed: 6,
    jumpSpeed: 17.5,
    gravity: 0.92,
    airJumps: 1,
    shot: { speed: 14, lift: 0, gravity: 0, radius: 11, damage: 4, frames: 46 },
  },
  golem: {
    name: "Cairn",
    blurb: "Slow to swing, hard to move.",
    width: 58,
    height: 98,
    weight: 1.12,
    power: 1.2,
    reach: 1.15,
    lag: 2,
    runSpeed: 5.6,
    airSpeed: 5.2,
    jumpSpeed: 17.5,
    gravity: 0.98,
    airJumps: 1,
    shot: { speed: 10, lift: 7, gravity: 0.36, radius: 17, damage: 7, frames: 80 },
  },
  moth: {
    name: "Luna",
    blurb: "Three jumps and a long staff.",
    width: 40,
    height: 82,
    weight: 0.98,
    power: 1.05,
    reach: 1.22,
    lag: 1,
    runSpeed: 6.2,
    airSpeed: 6.2,
    jumpSpeed: 14.2,
    gravity: 0.64,
    airJumps: 2,
    shot: { speed: 6.5, lift: 0, gravity: 0, radius: 18, damage: 7, frames: 95 },
  },
};
