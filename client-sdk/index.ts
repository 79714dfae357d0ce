export { type ErrorCode, RollroomError } from "../core/errors.ts";
export type {
  BotContext,
  InitContext,
  LatePolicy,
  Netcode,
  SavePolicy,
  SeatStatus,
  SnapshotHooks,
  StepContext,
  TickDefinition,
  TurnContext,
  TurnDefinition,
} from "../core/game/definition.ts";
export { angle, axis, button, type Field, int } from "../core/game/fields.ts";
export type { Game, GameTypes, Types } from "../core/game/game.ts";
export type { GameIdentity } from "../core/game/identity.ts";
export type { InputOf } from "../core/game/input-layout.ts";
export { json, type Payload } from "../core/game/payload.ts";
export type { Random } from "../core/game/random.ts";
export type { EndReason, MatchEnd, MatchPlayer } from "../core/log/match.ts";
export { math } from "../core/math/namespace.ts";
export { constant, type OpaqueHooks, opaque } from "../core/state/index.ts";
export type { ListedRoom, Party } from "../core/wire/matchmaking.ts";
export type { Desync } from "../core/wire/messages.ts";
export * from "./browser/index.ts";
export type {
  Client,
  ClientEvents,
  ClientSnapshot,
  Playback,
  PlayOptions,
  RenderInfo,
  RunOptions,
  SeatView,
  Status,
  Step,
  Turn,
  Update,
} from "./client.ts";
export { type ConnectOptions, connect } from "./connect.ts";
export { defineGame, defineTurnGame, remoteGame } from "./define-game.ts";
export { type DirectOptions, direct, fetchIceServers, type SeatAtServer } from "./direct/direct.ts";
export type { Effect } from "./effects.ts";
export { type Hybrid, type HybridOptions, hybrid } from "./hybrid/hybrid.ts";
export {
  joinByLink,
  keepSeat,
  type LinkedClient,
  type LinkOptions,
  rememberedToken,
  type SecondTab,
} from "./link/join-by-link.ts";
export { type ListRoomsOptions, listRooms } from "./list-rooms.ts";
export { connectLocal, type LocalClient, type LocalOptions } from "./local/connect-local.ts";
export type { PredictedSeat, PredictionStats, Predictor, SeatPredictor } from "./predictor.ts";
export { type QuickMatchOptions, quickMatch } from "./quick-match.ts";
export { type FetchReplayOptions, fetchReplay } from "./replay/fetch-replay.ts";
export type { Replay } from "./replay/player.ts";
export { openReplay } from "./replay/player.ts";
export { createRecorder, type Recorder } from "./replay/recorder.ts";
export type { ServerOptions } from "./server-address.ts";
export type { DirectStats, Grade, Stats } from "./stats.ts";
