import type { StepContext } from "rollroom";
import { type Input, noInput, type Press } from "./input.ts";
import type { MoveId } from "./moves.ts";
import type { Effects, Options, Player, Result } from "./payloads.ts";
import { FIGHTERS, type FighterId } from "./roster.ts";
import type { StageId } from "./stages.ts";

export const TICK_RATE = 60;
export const FULL_SHIELD = 100;

export type Context = StepContext<Options, Player, unknown, Result, Effects>;

/** "out" is off the stage: waiting to return, or for good when no stocks are left. */
export type Action = "free" | "attack" | "block" | "dodge" | "stun" | "dizzy" | "out";

/** Who a fighter is, and what outlasts a knockout. */
export interface Entrant {
  seat: number;
  name: string;
  kind: FighterId;
  stocks: number;
  knockouts: number;
  /** The frame on which the last stock was lost. */
  eliminatedAt: number;
  away: boolean;
  /** Only a bot has one. */
  mind?: Mind;
}

/** What a bot means to do, and for how many frames before it thinks again. */
export type Plan = Partial<Input> & { frames: number };

/** What a bot remembers. It is in the state, so that it rolls back with the rest. */
export interface Mind {
  /** From harmless at 0 to sharp at 1. */
  skill: number;
  plan: Plan;
  threatened: boolean;
  last: Input;
}

export type Fighter = Entrant & Life;
export type Life = ReturnType<typeof newLife>;

/** All that starts afresh with each stock. */
export function newLife(kind: FighterId, x: number, y: number) {
  return {
    /** The point between the feet. */
    x,
    y,
    vx: 0,
    vy: 0,
    facing: x > 0 ? -1 : 1,
    grounded: y === 0,
    damage: 0,
    shield: FULL_SHIELD,

    action: "free" as Action,
    /** Frames since the action began. */
    frame: 0,
    move: "jab" as MoveId,
    /** Frames for which the smash has been held. */
    charge: 0,
    /** One bit for each seat that the current move has hit. */
    struck: 0,
    lastHitBy: null as number | null,

    // Landing gives these back.
    airJumps: FIGHTERS[kind].airJumps,
    canRise: true,
    canDodge: true,

    // Frames left of each.
    hitStop: 0,
    stun: 0,
    invulnerable: 0,
    dodgeCooldown: 0,
    shotCooldown: 0,
    coyote: 0,
    hopWindow: 0,

    /** Last frame's input, to tell a press from a hold. */
    held: noInput(),
    /** A press that came a little early, and the frames for which it is still good. */
    queued: null as Press | null,
    queuedFor: 0,
  };
}

export interface Shot {
  id: number;
  seat: number;
  kind: FighterId;
  x: number;
  y: number;
  vx: number;
  vy: number;
  framesLeft: number;
}

export interface State {
  stage: StageId;
  phase: "countdown" | "fight" | "over";
  /** Frames left in the countdown, or between the last blow and the results. */
  wait: number;
  /** Frames left to fight. */
  clock: number;
  /** One for each seat that has been taken, in seat order. */
  fighters: Fighter[];
  shots: Shot[];
  shotsFired: number;
  result: Result | null;
  /** Versions 1 and 2 have none of it. */
  comings?: Comings;
}

/** What the fight keeps for people who come, go and look away. */
export interface Comings {
  /** The most lives that a newcomer may have. */
  mostStocks: number;
  /** Frames left of a pause. */
  pause: number;
}

export function begin(fighter: Fighter, action: Action): void {
  fighter.action = action;
  fighter.frame = 0;
  fighter.charge = 0;
}

export function middleOf(fighter: Fighter): number {
  return fighter.y - FIGHTERS[fighter.kind].height / 2;
}

/** What every effect says of the fighter that it is about. */
export function spotOf({ seat, x, y }: Fighter) {
  return { seat, x, y };
}
