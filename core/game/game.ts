import { type ErrorCode, messageOf, RollroomError, requireInteger, requireOneOf, warn } from "../errors.ts";
import {
  MAX_DELAY,
  MAX_MOVE_BYTES,
  MAX_NAME_LENGTH,
  MAX_ROLLBACK,
  MAX_SEATS,
  MAX_TICK_RATE,
  MAX_TURN_BYTES,
  MAX_TURN_SECONDS,
} from "../limits.ts";
import { loadExactMath, withExactMath } from "../math/exact-math.ts";
import { Classes, sealContent } from "../state/index.ts";
import type {
  BotContext,
  InitContext,
  Netcode,
  SnapshotHooks,
  TickDefinition,
  TurnContext,
  TurnDefinition,
} from "./definition.ts";
import type { GameIdentity } from "./identity.ts";
import { type Fields, InputLayout, type InputOf } from "./input-layout.ts";
import type { Payload } from "./payload.ts";
import { Sequence } from "./random.ts";
import { notSynchronous } from "./step-contract.ts";

/** Everything that is inferred from a definition, in one bundle. */
export interface GameTypes {
  /** What a page has. */
  state: unknown;
  /** One seat's input. */
  input: unknown;
  /** What `client.play` takes. */
  move: unknown;
  /** A match's options. */
  options: unknown;
  /** A player's data. */
  player: unknown;
  /** What `client.command` takes. */
  command: unknown;
  /** What `ctx.end` takes. */
  result: unknown;
  /** Each effect's data, by its type. */
  effects: unknown;
  /** What `client.say` takes. */
  message?: unknown;
  /** In a turn game, the state as the rules have it. `state` is what a client has, which may be a view of it. */
  fullState?: unknown;
}

/** The state as the rules have it, secrets included. */
export type FullState<T extends GameTypes> = "fullState" extends keyof T ? T["fullState"] : T["state"];

/** A definition of either kind with its types erased, as the library runs it. */
export interface Rules
  extends Partial<Record<"options" | "player" | "command" | "move" | "result" | "message", Payload>> {
  netcode?: Netcode;
  classes?: object;
  constants?: object;
  exactMath?: boolean;
  snapshot?: SnapshotHooks<unknown>;
  setup?(): unknown;
  content?(ctx: { options: unknown }): unknown;
  init(ctx: InitContext): unknown;
  step(state: unknown, inputsOrMoves: readonly unknown[], ctx: TurnContext): unknown;
  mayPredict?(state: unknown): boolean;
  bot?(state: unknown, seat: number, ctx: BotContext): unknown;
  view?(state: unknown, seat: number): unknown;
  turnSeconds?: number | ((state: unknown) => number);
  botSeconds?: number;
  standIn?: boolean;
  standInSeconds?: number;
  migrate?(state: unknown, from: number): unknown;
  dropIn?: boolean | ((state: unknown, seat: number) => boolean);
  active?(state: unknown): readonly number[];
  legal?(state: unknown, seat: number, move: unknown): boolean | string;
}

/** What a game's `content` gave for one set of options. */
export interface LoadedContent {
  /** The options, as JSON. */
  key: string;
  value: unknown;
  hash: number;
}

/** A game, as `defineGame` or `defineTurnGame` gives it. The page, the server and the tools all take this one value. */
export interface Game<T extends GameTypes = GameTypes> {
  /** Its name, version and shape. */
  readonly identity: GameIdentity;
  /** @internal */
  readonly rules: Rules;
  /** @internal */
  readonly layout: InputLayout;
  /** @internal */
  readonly classes: Classes;
  /** @internal The game brings this, so that a session carries no hashing of its own. */
  sealContent(content: unknown): number;
  /** @internal Only on the copy of a game that `prepare` makes. */
  readonly content?: LoadedContent;
  /** Only for `typeof`, as in `Types<typeof game>["state"]`: there is no such value. */
  readonly "~types"?: T;
}

/** The types of a game: `Types<typeof game>["state"]`, `["input"]`, `["result"]` and so on. */
export type Types<G extends Game> = NonNullable<G["~types"]>;

/** Defines a game that runs at a fixed tick rate, with rollback or in lockstep. */
export function defineGame<
  State,
  F extends Fields,
  Options = unknown,
  Player = unknown,
  Command = unknown,
  Result = unknown,
  Effects = Record<string, unknown>,
  Message = unknown,
  Content = unknown,
>(
  definition: TickDefinition<State, F, Options, Player, Command, Result, Effects, Message, Content>,
): Game<{
  state: State;
  input: InputOf<F>;
  move: never;
  options: Options;
  player: Player;
  command: Command;
  result: Result;
  effects: Effects;
  message: Message;
}> {
  const tickRate = requireInteger("bad_game", "tickRate", definition.tickRate ?? 60, 1, MAX_TICK_RATE);
  checkNetcode("bad_game", definition.netcode ?? {});
  if ((definition as Rules).view) {
    throw new RollroomError("bad_game", "A tick game runs on every client, so it cannot have a view. Use a turn game.");
  }
  return build(definition, ["init", "step"], definition.input ?? {}, { tickRate, turnSeconds: 0 });
}

/** Defines a game whose frames wait for people instead of a clock. */
export function defineTurnGame<
  State,
  // biome-ignore lint/suspicious/noExplicitAny: a game that declares no move type must still be able to read its moves
  Move = any,
  Options = unknown,
  Player = unknown,
  Command = unknown,
  Result = unknown,
  Effects = Record<string, unknown>,
  Message = unknown,
  Content = unknown,
  View = State,
>(
  definition: TurnDefinition<State, Move, Options, Player, Command, Result, Effects, Message, Content, View>,
): Game<{
  state: View;
  fullState: State;
  input: never;
  move: Move;
  options: Options;
  player: Player;
  command: Command;
  result: Result;
  effects: Effects;
  message: Message;
}> {
  return build(definition, ["init", "step", "active"], {}, turnTraits(definition));
}

export function checkNetcode(code: ErrorCode, { delay, maxRollback, late, save }: Netcode): void {
  if (delay !== undefined && delay !== "auto") requireInteger(code, "delay", delay, 0, MAX_DELAY);
  if (maxRollback !== undefined) requireInteger(code, "maxRollback", maxRollback, 0, MAX_ROLLBACK);
  if (late !== undefined) requireOneOf(code, "late", late, ["fill", "wait"]);
  if (save !== undefined) requireOneOf(code, "save", save, ["every", "sparse"]);
}

const setups = new WeakMap<Rules, Promise<unknown>>();
const finishedSetups = new WeakSet<Rules>();

/** Whether the game's `setup` has finished, if it has one. */
export const isSetUp = (game: Game): boolean => !game.rules.setup || finishedSetups.has(game.rules);

/** Runs the game's `setup` once. A failed one, such as a lost download, is tried again next time. */
export function setUp(game: Game): Promise<unknown> {
  let setup = setups.get(game.rules);
  if (!setup) {
    setup = Promise.resolve()
      .then(() => game.rules.setup?.())
      .then(() => finishedSetups.add(game.rules))
      .catch((cause) => {
        setups.delete(game.rules);
        throw new RollroomError("setup_failed", `The game's setup failed: ${messageOf(cause)}`, { cause });
      });
    setups.set(game.rules, setup);
  }
  return setup;
}

function build<T extends GameTypes>(
  definition: Pick<GameIdentity, "name" | "version" | "seats"> & { dropIn?: unknown; spectatorChat?: boolean },
  required: (keyof Rules)[],
  fields: Fields,
  traits: Omit<GameIdentity, "name" | "version" | "seats" | "dropIn" | "input">,
): Game<T> {
  const { name, version, seats } = definition;
  const dropIn = Boolean(definition.dropIn);
  const rules = definition as unknown as Rules;
  if (typeof name !== "string" || name.length === 0 || name.length > MAX_NAME_LENGTH) {
    throw new RollroomError("bad_game", `A game needs a name of 1 to ${MAX_NAME_LENGTH} characters.`);
  }
  const bots = rules.bot || rules.standIn ? { bots: true, ...(rules.standIn && { standIn: true }) } : undefined;
  for (const method of bots ? [...required, "bot" as const] : required) {
    if (typeof rules[method] !== "function") throw new RollroomError("bad_game", `${name} needs a ${method} function.`);
  }
  requireSynchronous(rules);
  requireInteger("bad_game", "version", version, 0, Number.MAX_SAFE_INTEGER);
  const min = requireInteger("bad_game", "seats.min", seats?.min, 1, MAX_SEATS);
  const max = requireInteger("bad_game", "seats.max", seats.max, min, MAX_SEATS);
  const layout = new InputLayout(fields);
  const classes = new Classes(rules.classes, rules);
  const chat = definition.spectatorChat && { spectatorChat: true };
  return {
    identity: { name, version, seats: { min, max }, dropIn, ...traits, input: layout.shape, ...bots, ...chat },
    rules: rules.exactMath ? madeExact(rules) : rules,
    layout,
    classes,
    sealContent: (content) => sealContent(content, classes),
  };
}

/** The functions of a definition that are its rules, as opposed to those that load or save. */
export const RULE_NAMES = [
  "init",
  "step",
  "active",
  "legal",
  "mayPredict",
  "bot",
  "view",
  "turnSeconds",
  "dropIn",
  "migrate",
] as const;

/** Only a rule that is given `ctx` may draw with `Math.random`: clients call the others at different moments. */
function madeExact(rules: Rules): Rules {
  const exact = Object.create(rules);
  exact.setup = () => loadExactMath().then(() => rules.setup?.());
  for (const name of RULE_NAMES) {
    const rule = rules[name] as ((...values: unknown[]) => unknown) | undefined;
    if (typeof rule !== "function") continue;
    exact[name] = (...values: unknown[]) => {
      const random = (values.at(-1) as Partial<InitContext> | undefined)?.random;
      return withExactMath(random instanceof Sequence ? () => random.float() : undefined, () =>
        rule.apply(rules, values),
      );
    };
  }
  return exact;
}

function requireSynchronous(rules: Rules): void {
  const { init, step, active, legal, bot, view, turnSeconds, dropIn, migrate, mayPredict, snapshot } = rules;
  const kindOf = (method: unknown) => (typeof method === "function" ? method.constructor.name : "");
  const hooks = { "snapshot.save": snapshot?.save, "snapshot.load": snapshot?.load, "snapshot.hash": snapshot?.hash };
  for (const [name, method] of Object.entries({
    init,
    active,
    legal,
    bot,
    view,
    turnSeconds,
    dropIn,
    migrate,
    ...hooks,
  })) {
    // `active` may yield its seats.
    if ((name === "active" ? /Async/ : /Async|Generator/).test(kindOf(method))) throw notSynchronous(name);
  }
  // An async step works so long as it awaits nothing, which `StepContract` sees to.
  if (kindOf(step).includes("Generator")) throw notSynchronous("step");
  if (kindOf(mayPredict).startsWith("Async")) warn(notSynchronous("mayPredict"));
}

interface TurnFields {
  seats: { max: number };
  turnSeconds?: unknown;
  lobbySeconds?: number;
  standInSeconds?: number;
  botSeconds?: number;
  maxMoveBytes?: number;
  view?: unknown;
  reveal?: boolean;
}

/** Checks the fields that only a turn game has, and gives its identity's share of them. What is unused is left out. */
function turnTraits(definition: TurnFields) {
  const { seats, lobbySeconds, standInSeconds, botSeconds = 0, maxMoveBytes, view, reveal } = definition;
  const timedByState = typeof definition.turnSeconds === "function";
  const turnSeconds = timedByState ? undefined : (definition.turnSeconds as number | undefined);
  for (const [name, seconds] of Object.entries({ lobbySeconds, standInSeconds })) {
    if (seconds !== undefined) requireInteger("bad_game", name, seconds, 1, MAX_TURN_SECONDS);
  }
  if (
    turnSeconds !== undefined &&
    !(typeof turnSeconds === "number" && turnSeconds > 0 && turnSeconds <= MAX_TURN_SECONDS)
  ) {
    throw new RollroomError(
      "bad_game",
      `turnSeconds must be above 0 and at most ${MAX_TURN_SECONDS}, not ${turnSeconds}.`,
    );
  }
  if (!(botSeconds >= 0 && botSeconds <= MAX_TURN_SECONDS)) {
    throw new RollroomError("bad_game", `botSeconds must be from 0 to ${MAX_TURN_SECONDS}, not ${botSeconds}.`);
  }
  if (view !== undefined && typeof view !== "function") throw new RollroomError("bad_game", "view must be a function.");
  if (maxMoveBytes !== undefined) {
    const most = Math.min(MAX_MOVE_BYTES, Math.floor(MAX_TURN_BYTES / seats?.max));
    requireInteger("bad_game", "With these seats, maxMoveBytes", maxMoveBytes, 1, most);
  }
  return {
    tickRate: 0,
    turnSeconds: turnSeconds ?? 0,
    ...(timedByState && { timedByState }),
    ...(lobbySeconds && { lobbySeconds }),
    ...(maxMoveBytes && { maxMoveBytes }),
    ...(view && { secret: true, ...(reveal && { reveal: true }) }),
  };
}
