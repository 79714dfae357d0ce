export type { InitContext, SeatStatus, StepContext, TurnContext } from "../core/definition.ts";
export { type ErrorCode, RollroomError } from "../core/errors.ts";
export { angle, axis, button, int } from "../core/fields.ts";
export { defineGame, defineTurnGame, type Game, type Types } from "../core/game.ts";
export * as math from "../core/math/index.ts";
export { json } from "../core/payload.ts";
export type { Random } from "../core/random.ts";
export type { Predictor, SeatPredictor } from "./predictor.ts";
export type { Stats } from "./stats.ts";
