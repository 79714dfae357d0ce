import * as v from "valibot";
import type { MoveId } from "./moves.ts";
import { FIGHTER_IDS, type FighterId } from "./roster.ts";
import { STAGE_IDS } from "./stages.ts";

export const MAX_NAME_LENGTH = 16;
export const BOT_LEVELS = ["easy", "normal", "hard"] as const;

const whole = (min: number, max: number) => v.pipe(v.number(), v.integer(), v.minValue(min), v.maxValue(max));

export const options = v.object({
  stage: v.optional(v.picklist(STAGE_IDS), "shrine"),
  stocks: v.optional(whole(1, 99), 3),
  seconds: v.optional(whole(1, 3600), 180),
});

export const player = v.object({
  name: v.optional(v.pipe(v.string(), v.trim(), v.maxLength(MAX_NAME_LENGTH)), ""),
  fighter: v.optional(v.picklist(FIGHTER_IDS)),
  /** How well a bot fights. */
  level: v.optional(v.picklist(BOT_LEVELS)),
});

export type Options = v.InferOutput<typeof options>;
export type Player = v.InferOutput<typeof player>;

export interface Standing {
  seat: number;
  /** From 1. Fighters who tie share a place. */
  place: number;
  name: string;
  fighter: FighterId;
  stocks: number;
  damage: number;
  knockouts: number;
}

export interface Result {
  /** A seat, or null for a draw. */
  winner: number | null;
  reason: "knockout" | "time" | "forfeit";
  /** Best first. */
  standings: Standing[];
}

interface Spot {
  seat: number;
  x: number;
  y: number;
}

export interface Effects {
  /** 3, 2, 1, and 0 for "fight". */
  count: { count: number };
  jump: Spot & { inAir: boolean };
  land: Spot & { speed: number };
  swing: Spot & { move: MoveId };
  charged: Spot;
  dodge: Spot;
  /** `seat` is the victim, launched at `vx, vy`. */
  hit: Spot & { by: number; damage: number; vx: number; vy: number };
  blocked: Spot;
  shieldBreak: Spot;
  /** A shot ran out, or met the island. */
  fizzle: Spot;
  respawn: Spot;
  knockout: Spot & { by: number | null; stocksLeft: number };
  finish: Pick<Result, "winner" | "reason">;
}
