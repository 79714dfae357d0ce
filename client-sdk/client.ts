import type { LatePolicy, Netcode } from "../core/definition.ts";
import type { RollroomError } from "../core/errors.ts";
import type { GameTypes } from "../core/game.ts";
import type { MatchEnd } from "../core/match.ts";
import type { Desync } from "../core/wire/messages.ts";
import type { Effect } from "./effects.ts";
import type { Predictor } from "./predictor.ts";
import type { DirectOption, RecorderOption } from "./session/extensions.ts";
import type { Grade, Stats } from "./stats.ts";

export type Status = "connecting" | "lobby" | "loading" | "playing" | "reconnecting" | "ended" | "closed";

/** What a client is told, however it connects. `late` and `options` count only from the room's creator. */
export interface PlayOptions<T extends GameTypes = GameTypes> extends Netcode {
  options?: Partial<T["options"]>;
  player?: Partial<T["player"]>;
  /** False waits in the lobby for `setReady`. */
  ready?: boolean;
  localSeats?: number;
  /** Awaited before each match, once its options and players are known. Frame 0 waits for everyone's. */
  load?(match: { options: T["options"]; players: readonly (T["player"] | undefined)[] }): unknown;
  predictor?: Predictor<T["input"], T["state"], T["player"]>;
  /** Also sends inputs straight to the other browsers. */
  direct?: DirectOption;
  /** Notes when each input arrived, so that the tools can repeat this client's very rollbacks. */
  recorder?: RecorderOption;
  /** For development: roll back this many frames on every tick. */
  forceRollback?: number;
  /** A clock in milliseconds. */
  now?(): number;
}

export interface SeatView<Player = unknown> {
  seat: number;
  player: Player | undefined;
  /** Whether it belongs to this client. */
  local: boolean;
  ready: boolean;
  online: boolean;
  /** The room is playing for it. */
  away: boolean;
  rtt: number | undefined;
  grade: Grade;
}

export interface Turn {
  /** The seats that move in this turn, and those of them whose move is in. */
  active: readonly number[];
  moved: readonly number[];
  /** When its time runs out, on the client's clock, which is `performance.now()` by default. */
  deadline: number | undefined;
}

/** What a page shows besides the game itself. A new object whenever any of it changes. */
export interface ClientSnapshot<T extends GameTypes = GameTypes> {
  status: Status;
  /** The seats that are taken, in order. */
  seats: readonly SeatView<T["player"]>[];
  options: T["options"] | undefined;
  /** Whether this client may call `setOptions`. */
  isHost: boolean;
  /** The seats that a paused game has been waiting for. */
  waitingFor: readonly number[];
  /** These three are for turn games. */
  state: T["state"] | undefined;
  turn: Turn | undefined;
  pendingMove: T["move"] | undefined;
  end: MatchEnd<T["result"]> | undefined;
  /** Why the client is closed, unless it was asked to be. */
  error: RollroomError | undefined;
}

export interface ClientEvents<T extends GameTypes = GameTypes> {
  /** There is a state, for the first time in this match. */
  start: undefined;
  effect: Effect<T["effects"]>;
  cancel: Effect<T["effects"]>;
  /** The state jumped. Whatever was drawn or is sounding from the old one should go. */
  reset: { reason: "resync" | "desync" | "rematch" | "seek" };
  desync: Desync;
  end: MatchEnd<T["result"]>;
  /** If it was fatal, `status` is "closed". */
  error: RollroomError;
}

export interface RenderInfo<State> {
  /** The state one tick earlier. Draw `alpha` of the way from it to the state. */
  previous: State;
  alpha: number;
  /** Whether the past was corrected since the last render. */
  rolledBack: boolean;
}

export interface RunOptions<T extends GameTypes = GameTypes> {
  /** Called for each local seat before each update. */
  input?(localIndex: number): Partial<T["input"]>;
  render?(state: T["state"], info: RenderInfo<T["state"]>): void;
}

/** A view of a match that moves on with `update`: a client's, or a replay's. */
export interface Playback<T extends GameTypes = GameTypes> {
  /** Undefined before the start. References into it hold until the next update. */
  readonly state: T["state"] | undefined;
  /** The state one tick earlier, for interpolation. It is kept from the first time that it is read. */
  readonly previous: T["state"] | undefined;
  readonly alpha: number;
  /** Frames simulated. */
  readonly frame: number;
  readonly stats: Stats;
  /** Runs the ticks now due, rolling back first if needed. Call it at any rate. */
  update(): void;
  /** Updates and renders on every animation frame. Returns a function that stops it. */
  run(options: RunOptions<T>): () => void;
  /** Returns a function that unsubscribes. */
  on<Name extends keyof ClientEvents>(name: Name, listener: (payload: ClientEvents<T>[Name]) => void): () => void;
}

export interface Client<T extends GameTypes = GameTypes> extends Playback<T> {
  readonly room: string;
  /** Takes the same seat again, after a reload. Keep it secret. */
  readonly token: string;
  readonly status: Status;
  /** The first of `localSeats`, or -1 for a spectator. */
  readonly seat: number;
  readonly localSeats: readonly number[];
  /** Each seat's data. */
  readonly players: readonly (T["player"] | undefined)[];
  /** What is in force, after the game's defaults and the room's choices. In a lobby, what is expected. */
  readonly settings: { late: LatePolicy; delay: number; maxRollback: number };
  /** Frames below this are final. */
  readonly confirmedFrame: number;
  /** The move that `play` is storing. */
  readonly pendingMove: T["move"] | undefined;

  /** Fields that are left out are neutral, unless they hold. */
  setInput(input: Partial<T["input"]>, localIndex?: number): void;
  setDelay(frames: number): void;
  /** Lands on one frame for everyone, exactly once. */
  command(data: T["command"], localIndex?: number): void;
  /** Resolves once the move is stored. By default it is for the first local seat that has yet to move. */
  play(move: T["move"], localIndex?: number): Promise<void>;

  setReady(ready: boolean): void;
  setPlayer(data: Partial<T["player"]>, localIndex?: number): void;
  setOptions(options: Partial<T["options"]>): void;
  /** After the end. The next match starts when everyone has asked for it. */
  rematch(): void;

  /** These two fit React's `useSyncExternalStore`, and need no binding. */
  subscribe(listener: () => void): () => void;
  getSnapshot(): ClientSnapshot<T>;

  /** Goes offline, and keeps the seat. */
  close(): void;
  /** Gives the seat up. */
  leave(): void;
}
