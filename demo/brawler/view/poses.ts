import { lerp } from "rollroom";
import { DODGE } from "../rules/actions.ts";
import { FIGHTERS, type Fighter } from "../rules/index.ts";
import { CHARGE_AT, type MoveId, timingOf } from "../rules/moves.ts";
import { clamp, easeOut, TURN } from "./paint.ts";

/** A body facing right. Angles are in radians: 0 is forward, and negative is up. */
export const STANCE = {
  /** Of the whole body, about its middle. */
  spin: 0,
  stretch: 1,
  crouch: 2,
  shift: 0,
  lean: 0.08,
  arm: 0.7,
  weapon: -0.75,
  offArm: 2,
  frontX: 12,
  frontY: 0,
  backX: -12,
  backY: 0,
};

export type Pose = typeof STANCE;
type Keyframe = Partial<Pose>;

const LUNGE = { shift: 10, crouch: 8, frontX: 28, backX: -24 };
const COIL = { shift: -6, crouch: 9, frontX: 16, backX: -18 };
const TUCK = { frontX: 12, frontY: -14, backX: -8, backY: -10 };
const LEAP = { frontX: 13, frontY: -15, backX: -9, backY: 2, arm: 1.9, weapon: 2.5, offArm: -0.9, stretch: 1.06 };
const FALL = { frontX: 9, frontY: 0, backX: -15, backY: -9, arm: -0.3, weapon: -1.1, offArm: -2.5, lean: -0.08 };
const GUARD = { ...COIL, lean: 0.2, arm: 0.3, weapon: -1.6, offArm: 0.2 };
const REEL = { lean: -0.6, arm: -0.5, weapon: -1.2, offArm: -2.4, frontX: 24, frontY: -14, backX: 6, backY: -3 };

/** Each move winds up to its first keyframe, snaps to its second, and follows through to its third. */
const KEYFRAMES: Record<MoveId, [Keyframe, Keyframe, Keyframe]> = {
  jab: [
    { ...COIL, lean: -0.2, arm: 2.4, weapon: -0.1 },
    { ...LUNGE, lean: 0.3, arm: 0, weapon: 0, offArm: 2.9 },
    { ...LUNGE, lean: 0.35, arm: 0.05, weapon: 0.03, offArm: 3 },
  ],
  upper: [
    { ...COIL, crouch: 13, lean: 0.4, arm: 1, weapon: 0.3 },
    { crouch: -3, stretch: 1.08, lean: -0.15, arm: -0.7, weapon: -0.9 },
    { crouch: -3, stretch: 1.08, lean: -0.35, arm: -1.1, weapon: -2.2 },
  ],
  spin: [
    { ...TUCK, spin: -0.5, arm: -1.4, weapon: -2 },
    { ...TUCK, spin: 0, arm: 0, weapon: 0, offArm: 3.1 },
    { ...TUCK, spin: TURN, arm: 0, weapon: 0, offArm: 3.1 },
  ],
  smash: [
    { ...COIL, crouch: 11, lean: -0.4, arm: -2.7, weapon: -2.5, offArm: -0.1 },
    { ...LUNGE, lean: 0.45, arm: -0.1, weapon: -0.2, offArm: 3.2 },
    { ...LUNGE, crouch: 12, lean: 0.65, arm: 0.6, weapon: 0.35, offArm: 3.5 },
  ],
  rise: [
    { ...COIL, crouch: 15, stretch: 0.88, lean: 0.45, arm: 1.8, weapon: -0.2 },
    { ...LEAP, stretch: 1.18, lean: -0.2, arm: -0.7, weapon: -1.45, offArm: 1.9 },
    { ...LEAP, stretch: 1.05, lean: -0.3, arm: -0.8, weapon: -1.55, offArm: 1.9 },
  ],
  dive: [
    { ...TUCK, spin: -0.5, arm: -2.4, weapon: -1.9, offArm: -1.8 },
    { ...TUCK, spin: 0.8, stretch: 1.1, arm: 0.6, weapon: 0.77, offArm: -2.6, backX: -18 },
    { ...TUCK, spin: 0.7, arm: 0.6, weapon: 0.87, offArm: -2.6, backX: -18 },
  ],
  shoot: [
    { ...COIL, lean: -0.3, arm: 1.4, weapon: 0.3, offArm: -2.7 },
    { ...LUNGE, shift: 4, lean: 0.3, arm: 2.4, weapon: 2.9, offArm: 0 },
    { ...LUNGE, shift: 2, lean: 0.15, arm: 2.4, weapon: 2.9, offArm: -0.2 },
  ],
};

function mix(from: Keyframe, to: Keyframe, amount: number): Pose {
  const [start, pose] = [from, to].map((keyframe) => ({ ...STANCE, ...keyframe }));
  for (const joint of Object.keys(pose) as (keyof Pose)[]) pose[joint] = lerp(start[joint], pose[joint], amount);
  return pose;
}

/** Frames into the action, with the fraction that a fast display shows between ticks. */
export function progressOf(fighter: Fighter, alpha: number): number {
  const charging = fighter.charge > 0 && fighter.frame === CHARGE_AT;
  return fighter.frame + (fighter.hitStop > 0 || charging ? 0 : alpha);
}

/** A function of the state alone, so a rollback leaves no animation to put right. */
export function poseOf(fighter: Fighter, alpha: number, seconds: number): Pose {
  const frame = progressOf(fighter, alpha);
  switch (fighter.action) {
    case "attack":
      return attackPose(fighter, frame);
    case "block":
      return mix({}, GUARD, easeOut(frame / 3));
    case "dodge": {
      const roll = (Math.sign(fighter.vx * fighter.facing) || -1) * TURN * easeOut(frame / DODGE.frames);
      const curl = mix({ ...TUCK, crouch: 10, lean: 0.7, arm: 1.6, weapon: 2.8 }, {}, clamp(frame / 6 - 3));
      return { ...curl, spin: roll };
    }
    case "stun": {
      const tumbles = !fighter.grounded && fighter.frame + fighter.stun > 26;
      return { ...STANCE, ...REEL, spin: tumbles ? -frame * 0.35 : -0.2 };
    }
    case "dizzy":
      return { ...STANCE, crouch: 9, lean: 0.35 + 0.3 * Math.sin(frame / 7), arm: 1.5, weapon: 0.4, offArm: 1.6 };
    default:
      return fighter.grounded ? groundPose(fighter, seconds) : mix(LEAP, FALL, clamp(0.5 + fighter.vy / 14));
  }
}

function attackPose(fighter: Fighter, frame: number): Pose {
  const [windUp, strike, follow] = KEYFRAMES[fighter.move];
  const { strikes, recovers, ends } = timingOf(fighter);
  if (frame < strikes) return mix({}, windUp, easeOut(frame / Math.min(strikes - 1, CHARGE_AT)));
  if (frame < recovers) return mix(strike, follow, (frame - strikes) / (recovers - strikes));
  const rest = { ...(fighter.grounded ? {} : FALL), spin: follow.spin === TURN ? TURN : 0 };
  return mix(follow, rest, ((frame - recovers) / (ends - recovers)) ** 2);
}

function groundPose({ x, vx, facing, kind, seat }: Fighter, seconds: number): Pose {
  const breath = Math.sin(seconds * 4 + seat);
  const stride = (x * facing) / 21;
  const [swing, lift] = [Math.sin(stride), Math.cos(stride)];
  const idle = { crouch: 3 + 1.5 * breath, weapon: STANCE.weapon + 0.05 * breath };
  const run = {
    crouch: 2 + 3 * Math.abs(swing),
    lean: 0.42,
    arm: 2.3,
    weapon: 3 + 0.1 * swing,
    offArm: 1.2 + swing,
    frontX: 22 * swing,
    frontY: -13 * Math.max(lift, 0),
    backX: -22 * swing,
    backY: -13 * Math.max(-lift, 0),
  };
  return mix(idle, run, clamp(Math.abs(vx) / FIGHTERS[kind].runSpeed));
}
