import type { InputOf } from "./input-layout.ts";
import type { Payload } from "./payload.ts";
import type { Random } from "./random.ts";

/** Whether a seat's player is there, is away for now, or the seat has nobody. */
export type SeatStatus = "playing" | "away" | "empty";
/** What the room does about a late seat: play on for it, or pause everyone. */
export type LatePolicy = "fill" | "wait";
/** Whether every predicted frame is saved for rollback, or only a few. */
export type SavePolicy = "every" | "sparse";

/** The function is typed as a method. Otherwise one that is declared apart would stop the state's type being inferred. */
type ValueOrRule<Value, Given extends unknown[]> = Value | { rule(...given: Given): Value }["rule"];

/** How a tick game trades input delay against rollback. */
export interface Netcode {
  /** Frames between reading an input and using it. `"auto"` chooses from the latency measured before the start. */
  delay?: number | "auto";
  /** How many frames of remote input may be guessed. 0 is lockstep. */
  maxRollback?: number;
  /** What the room does about a late seat: play on for it, or pause everyone. */
  late?: LatePolicy;
  /** Which frames are saved for rollback. Chosen from the state's size by default. */
  save?: SavePolicy;
}

/** What `init` knows of a match besides the rules: who sits where, its options, and its randomness. */
export interface InitContext<Options = unknown, Player = unknown, Content = unknown> {
  /** By seat. */
  readonly seats: readonly SeatStatus[];
  /** Each seat's player data. */
  readonly players: readonly (Player | undefined)[];
  /** By seat, the `profile` that the server's `authorize` gave, if any. Unlike `players`, no page can set it. */
  readonly profiles: readonly unknown[];
  /** The seats that the game's bot plays now. */
  readonly bots: readonly number[];
  /** The match's options, with the schema's defaults. */
  readonly options: Options;
  /** What the game's `content` gave, as a constant. */
  readonly content: Content;
  /** The only randomness that the rules may use. */
  readonly random: Random;
  /**
   * A new id, such as `"bullet:0#12"` for `id("bullet", 0)`. Each scope counts by itself, so a rollback that undoes one
   * player's shot gives no other thing a new id.
   */
  id(...scope: (string | number)[]): string;
}

/** The last argument of `ctx.emit`. */
export interface EmitOptions {
  /** Tells apart effects of one type that happen at about the same time, such as hits on two fighters. */
  key?: string | number;
  /** Wait until the frame is final. The effect then fires late, but is never cancelled. */
  confirmed?: boolean;
  /** The seats that get it, where -1 stands for the spectators. In a secret game, nobody else is even sent it. */
  to?: readonly number[];
}

/** What `step` knows of this frame besides the inputs, and how it causes an effect or ends the match. */
export interface StepContext<
  Options = unknown,
  Player = unknown,
  Command = unknown,
  Result = unknown,
  Effects = Record<string, unknown>,
  Content = unknown,
> extends InitContext<Options, Player, Content> {
  /** How many frames were played before this one. */
  readonly frame: number;
  /** Seats that were taken on this frame. */
  readonly joined: readonly number[];
  /** Seats that were given up on this frame. */
  readonly left: readonly number[];
  /** Those that land on this frame. */
  readonly commands: readonly { seat: number; data: Command }[];
  /** Causes a sound or a spark, once, however often this frame is simulated. */
  emit<Type extends keyof Effects & string>(
    type: Type,
    ...rest: undefined extends Effects[Type]
      ? [data?: Effects[Type], options?: EmitOptions]
      : [data: Effects[Type], options?: EmitOptions]
  ): void;
  /** Ends the match after this frame. */
  end(...result: undefined extends Result ? [result?: Result] : [result: Result]): void;
  /** A fencepost for the desync tools. It does nothing in play. */
  trace(label: string, value?: unknown): void;
}

/** The `ctx` of a turn game's `step`, which also tells of the clock. */
export interface TurnContext<
  Options = unknown,
  Player = unknown,
  Command = unknown,
  Result = unknown,
  Effects = Record<string, unknown>,
  Content = unknown,
> extends StepContext<Options, Player, Command, Result, Effects, Content> {
  /** Seats whose time ran out before they moved. */
  readonly timedOut: readonly number[];
  /** Whether this step is for the turn's clock running out, even if nobody was to move. */
  readonly timeUp: boolean;
  /** Milliseconds on the players' clock since the last step. It is in the log, and leaves out the server's outages. */
  readonly elapsedMs: number;
  /** Begins a new turn after a command, a join or a leave: moves that were waiting are dropped, and the clock restarts. */
  newTurn(): void;
}

/** What a turn game's bot knows besides the state. Its `random` is its own, and shifts no roll of the game's. */
export interface BotContext<Options = unknown, Player = unknown, Content = unknown>
  extends Pick<
    InitContext<Options, Player, Content>,
    "content" | "seats" | "players" | "profiles" | "bots" | "options" | "random"
  > {
  /** How many steps have been played. */
  readonly frame: number;
}

/** For an engine that keeps its own memory, such as a physics library in WebAssembly. */
export interface SnapshotHooks<State> {
  /** Returns bytes that the engine will not touch again. */
  save(state: State): Uint8Array;
  /** Returns a new state. */
  load(bytes: Uint8Array): State;
  /** A 32-bit hash. By default the saved bytes are hashed. */
  hash?(state: State): number;
  /** Frees a state that is no longer needed. */
  dispose?(state: State): void;
}

/** The fields that both kinds of game have. */
interface CommonDefinition<State, Options, Player, Command, Result, Effects, Message, Content> {
  /** Tells this game from others on the server. */
  name: string;
  /** Raise it whenever a tick game's rules change, or the shape of a turn game's state or views. */
  version: number;
  /** How many may play. */
  seats: { min: number; max: number };
  /** The `bot` also plays for whoever is away, until they return, and takes over from whoever leaves. */
  standIn?: boolean;
  /** What the room's creator, and then its host, chooses for a match. */
  options?: Payload<Options>;
  /** What each player says of themselves. */
  player?: Payload<Player>;
  /** What `client.command` sends. */
  command?: Payload<Command>;
  /** What `ctx.end` is given. */
  result?: Payload<Result>;
  /** What `client.say` sends. */
  message?: Payload<Message>;
  /** Lets the players hear the spectators' chat. Without it, spectators talk only among themselves. */
  spectatorChat?: boolean;
  /** Each effect's type with its data, as in `json<{ hit: { x: number } }>()`. */
  effects?: Payload<Effects>;
  /**
   * The classes whose instances the state may hold, as in `{ Vec2, Player }`. The names here are the ones that are sent,
   * so minifying is harmless. A class or function that is listed may itself be a value in the state. For a class
   * that its library does not export, list any instance of it.
   */
  classes?: Record<string, object>;
  /**
   * Objects of your module that the state refers to, as in `{ MOVES }`. Each becomes a `constant`, and a late joiner's
   * state refers to that player's own, so `fighter.move === MOVES.jab` holds for everyone.
   */
  constants?: Record<string, object>;
  /** While the rules run, `Math.sin` and its kin are `math`'s, and `Math.random` draws from `ctx.random`. */
  exactMath?: boolean;
  /** For a state that only its own engine can save. */
  snapshot?: SnapshotHooks<NoInfer<State>>;
  /** Awaited once, before the first `init`. */
  setup?(): unknown;
  /**
   * Loads a match's level or other data, which the rules get as `ctx.content`. Every client, the referee and each replay
   * awaits it, and the room compares the results. It must stand above `init` for its type to be inferred.
   */
  content?(ctx: { readonly options: Options }): Content | PromiseLike<Content>;
  /** Makes the first state. */
  init(ctx: InitContext<Options, Player, Content>): State;
}

/** What `defineGame` takes. */
export interface TickDefinition<State, Fields, Options, Player, Command, Result, Effects, Message, Content>
  extends CommonDefinition<State, Options, Player, Command, Result, Effects, Message, Content> {
  /** Frames a second: 60 by default. */
  tickRate?: number;
  /** The controls of one seat, made by `button`, `int`, `axis` and `angle`. */
  input: Fields;
  /** The game's defaults for input delay and rollback. */
  netcode?: Netcode;
  /**
   * Whether a free seat can be taken mid-match. A function must only read the state. A newcomer reaches `step` a moment
   * after it was asked, when its answer may have changed.
   */
  dropIn?: ValueOrRule<boolean, [state: NoInfer<State>, seat: number]>;
  /** While this is false, the client waits for real inputs instead of guessing. */
  mayPredict?(state: NoInfer<State>): boolean;
  /**
   * A bot's input for this frame. It runs just before `step` on every client, so it obeys the same rules: it may draw
   * from `ctx.random`, and keeps any notes in the state.
   */
  bot?(
    state: NoInfer<State>,
    seat: number,
    ctx: StepContext<Options, Player, Command, Result, Effects, Content>,
  ): Partial<InputOf<NoInfer<Fields>>>;
  /** Changes the state by one frame, given each seat's input. */
  step(
    state: NoInfer<State>,
    inputs: readonly InputOf<Fields>[],
    ctx: StepContext<Options, Player, Command, Result, Effects, Content>,
  ): void;
}

/** What `defineTurnGame` takes. */
export interface TurnDefinition<State, Move, Options, Player, Command, Result, Effects, Message, Content, View>
  extends CommonDefinition<State, Options, Player, Command, Result, Effects, Message, Content> {
  /**
   * Brings the stored state of a match of the older version `from` up to this version, and returns it.
   * Without it, such a match waits.
   */
  migrate?(state: NoInfer<State>, from: number): NoInfer<State>;
  /** Whether a seat can be taken mid-match. With `true`, a secret game gives out a bot's seat only between matches. */
  dropIn?: ValueOrRule<boolean, [state: NoInfer<State>, seat: number]>;
  /** The time to move. A function is asked as each turn begins, even with nobody to move, and may give 0 for no clock. */
  turnSeconds?: ValueOrRule<number, [state: NoInfer<State>]>;
  /**
   * What a seat may see, as JSON, where seat -1 is a spectator. With it the game is secret: only the room has the
   * state, and `client.state` is this view. Write it after `init` and before `bot`, so that its type is inferred.
   */
  view?(state: NoInfer<State>, seat: number): View;
  /** Opens a secret game's replay to everyone once the match is over. */
  reveal?: boolean;
  /** The most that a move may be, in bytes of JSON: 4,096 by default, and up to 65,536. */
  maxMoveBytes?: number;
  /** What `client.play` sends. */
  move?: Payload<Move>;
  /** A bot's move, or undefined to let its time run out. It sees what a person in that seat would. */
  bot?(view: NoInfer<View>, seat: number, ctx: BotContext<Options, Player, Content>): NoInfer<Move> | undefined;
  /** How long a bot seems to think. 1 by default. */
  botSeconds?: number;
  /** With `standIn`, how long a player may be offline before the bot plays for them. 15 by default. */
  standInSeconds?: number;
  /** How long an offline player who is not ready may hold up a start. By default a fixed `turnSeconds`, or a day. */
  lobbySeconds?: number;
  /** The seats that move next. Several move at the same time, unseen by each other. */
  active(state: NoInfer<State>): readonly number[];
  /** True, or the reason why not. */
  legal?(state: NoInfer<State>, seat: number, move: Move): boolean | string;
  /** Changes the state: once for each turn, and with no moves for each command, join and leave. */
  step(
    state: NoInfer<State>,
    moves: readonly (Move | undefined)[],
    ctx: TurnContext<Options, Player, Command, Result, Effects, Content>,
  ): void;
}
