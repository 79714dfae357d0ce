import { gameError, type RollroomError } from "../errors.ts";
import { botSeats, type LogEvent, type MatchHeader, STATUS_AFTER, type Table, type TurnEvent } from "../log/match.ts";
import { withExactMath } from "../math/exact-math.ts";
import { range } from "../numbers.ts";
import { constant, Instances, StateSave, sharesObjects } from "../state/index.ts";
import { eventsKeepingDataOf, hasPlayersData, rosterKeepingDataOf, runWithoutBadData, sendersIn } from "./blame.ts";
import { contentFor } from "./content.ts";
import type { EmitOptions, SeatStatus, TurnContext } from "./definition.ts";
import type { Game } from "./game.ts";
import { isTurnGame } from "./identity.ts";
import { type AnyInput, NEUTRAL } from "./input-layout.ts";
import { passingOverOldNames } from "./old-names.ts";
import { checkedResult, copyFromRules, parsePayload, requirePayload, viaJson } from "./payload.ts";
import { nextId, type RandomGenerator, SeededRandom } from "./random.ts";
import { StepContract } from "./step-contract.ts";
import { activeSeats, judgeMove } from "./turn-rules.ts";
import { WorldSave } from "./world-save.ts";

export interface StepObserver {
  emit?(type: string, data: unknown, options: EmitOptions | undefined): void;
  trace?(label: string, value: unknown): void;
  /** The rules threw on what this seat sent, so the frame was run without it. */
  dropped?(seat: number, error: RollroomError): void;
}

type Mutable<T> = { -readonly [Key in keyof T]: T[Key] };

/** A constant, so that a state may keep it in two places. */
const NONE: readonly never[] = /* @__PURE__ */ constant([]);

/** A match at one frame. `apply` is the only code that turns a frame of the log into state. */
export class World {
  readonly game: Game;
  readonly header: MatchHeader;
  readonly random: SeededRandom;
  /** How many ids each scope of `ctx.id` has given. */
  readonly ids = new Map<string, number>();
  /** Whether two references to one object hash differently from two equal objects. */
  readonly hashesSharing: boolean;
  readonly instances: Instances;
  /** Where an engine keeps the state of a frame ago. It is a save of its own, since a page might change it. */
  readonly previous: StateSave;
  readonly contract = new StepContract();
  /** Frames applied so far. */
  frame = 0;
  state: unknown;
  table: Table;
  observer: StepObserver = {};
  /** Whether the last frame called `step`. In a turn game, one that only changes who plays a seat does not. */
  didStep = false;

  readonly #context: Mutable<TurnContext>;
  readonly #firstRandomWords: Int32Array;
  /** What `init` threw on the data of each seat that it was then run without. The observer is told on frame 0. */
  readonly #blamedByInit: ReadonlyMap<number, unknown> | undefined;
  #beforeTrial: WorldSave | undefined;
  readonly #noProfiles: readonly undefined[];
  #botSeats: { table: Table; seats: readonly number[] } | undefined;
  readonly #unpacked: { packed: number; input: AnyInput }[];

  /**
   * A game with a `setup` or `content` must have been through `prepare`. For `generator`, see `worldOf`. A world that
   * is `resumed` runs no `init`, and has no state until one is loaded into it.
   */
  constructor(game: Game, header: MatchHeader, generator?: RandomGenerator, resumed = false) {
    const { rules, layout } = game;
    const seats = range(header.game.seats.max);
    this.game = game;
    this.header = header;
    this.instances = new Instances(game.classes);
    this.previous = new StateSave(game.classes, { instances: this.instances, isLazy: true });
    this.random = new SeededRandom(generator ?? header.seed);
    this.#firstRandomWords = this.random.words.slice();
    this.table = this.#firstTable(header.roster);
    this.#noProfiles = constant(seats.map(() => undefined));
    this.#unpacked = seats.map(() => ({ packed: NEUTRAL, input: layout.unpack(NEUTRAL) }));
    this.#context = {
      seats: this.table.seats,
      players: this.table.players,
      profiles: this.profiles,
      bots: this.bots,
      options: constant(requirePayload(rules.options, header.options ?? {}, "options")),
      content: contentFor(game, header),
      random: this.random,
      id: (...scope) => nextId(this.ids, scope),
      frame: 0,
      joined: NONE,
      left: NONE,
      commands: NONE,
      timedOut: NONE,
      timeUp: false,
      elapsedMs: 0,
      newTurn: () => this.#beginTurn(),
      emit: (type, data?, options?) => this.observer.emit?.(type, data, options),
      trace: (label, value) => this.observer.trace?.(label, value),
      end: (result?) => this.#end(result),
    };
    // A turn game's room tries the start itself, since it has the views to try as well.
    if (!resumed && isTurnGame(game.identity)) this.#init(header.roster);
    else if (!resumed) {
      const init = (kept: readonly number[]) => this.#init(rosterKeepingDataOf(kept, header.roster));
      this.#blamedByInit = runWithoutBadData(sendersIn(header.roster), init, () => {});
    }
    // In a match that 0.1 stored, a plain state that began as a tree is hashed by value even if it shares objects later.
    this.hashesSharing =
      header.hashesSharing ?? (!rules.snapshot && (rules.classes !== undefined || sharesObjects(this.state)));
  }

  keepPrevious(): void {
    passingOverOldNames(this, () => this.previous.capture(this.state));
  }

  /** Whether every client hashes the world as it is now. */
  get atCheckpoint(): boolean {
    return this.frame % this.header.hashEvery === 0 || this.frame === this.table.outcome?.frame;
  }

  /** The match's options, as the rules get them. */
  get options(): unknown {
    return this.#context.options;
  }

  get profiles(): readonly unknown[] {
    return this.table.profiles ?? this.#noProfiles;
  }

  /** The seats that the game's bot plays now. */
  get bots(): readonly number[] {
    const { game, table } = this;
    if (!table.bots) return NONE;
    if (this.#botSeats?.table !== table) this.#botSeats = { table, seats: constant(botSeats(game.identity, table)) };
    return this.#botSeats.seats;
  }

  /** Applies one frame: every seat's packed input, and its events. After the end, frames are only counted. */
  apply(inputs: ArrayLike<number>, events: readonly LogEvent[]): void {
    if (!this.table.outcome) {
      const carriesData =
        (events.length > 0 && events.some(hasPlayersData)) ||
        (this.frame === 0 && sendersIn(this.header.roster).length > 0);
      // A turn game's room undoes a frame that throws, and never logs it.
      if (carriesData && !isTurnGame(this.game.identity)) this.#runWarily(inputs, events);
      else this.#run(inputs, events);
    }
    this.frame++;
  }

  /** Swaps in another state, and frees the opaque values that only the old one had. */
  replaceState(state: unknown): void {
    this.instances.find(this.state);
    this.instances.keepOnly(this.instances.find(state));
    this.state = state;
  }

  /** Frees the opaque values. The rest of the state stays readable. */
  dispose(): void {
    this.previous.release();
    this.instances.close(this.state);
    if (this.game.classes.root) this.state = undefined;
  }

  #firstTable(roster: MatchHeader["roster"]): Table {
    const sitting = range(this.header.game.seats.max).map((seat) => roster.find((entry) => entry.seat === seat));
    return constant({
      seats: sitting.map((entry): SeatStatus => (entry ? "playing" : "empty")),
      players: sitting.map((entry) => entry && this.#readPlayer(entry.player)),
      turnOpened: 0,
      ...(this.game.identity.bots && { bots: roster.filter(({ bot }) => bot).map(({ seat }) => seat) }),
      ...(roster.some(({ profile }) => profile !== undefined) && {
        profiles: sitting.map((entry) => viaJson(entry?.profile, "profile")),
      }),
    });
  }

  /** Begins the match, or begins it again. */
  #init(roster: MatchHeader["roster"]): void {
    this.table = this.#firstTable(roster);
    this.random.words.set(this.#firstRandomWords);
    this.random.streams.clear();
    this.ids.clear();
    this.#showTable();
    this.replaceState(this.game.rules.init(this.#context));
  }

  #showTable(): void {
    const context = this.#context;
    context.seats = this.table.seats;
    context.players = this.table.players;
    context.profiles = this.profiles;
    context.bots = this.bots;
  }

  #run(inputs: ArrayLike<number>, events: readonly LogEvent[]): void {
    const context = this.#context;
    context.joined = context.left = context.commands = context.timedOut = NONE;
    context.timeUp = false;
    context.elapsedMs = 0;
    this.random.freshEntropy = undefined;
    for (let index = 0; index < events.length; index++) this.#applyEvent(events[index]);
    context.frame = this.frame;
    this.#showTable();
    // Each rule swaps `Math` for itself, which costs more than most bots do. So a frame with bots swaps it once for all.
    if (this.game.rules.exactMath && context.bots.length > 0) this.#stepExactly(inputs, events);
    else this.#step(inputs, events);
  }

  /** Runs a frame that carries what players sent, as frame 0 does the data of those who begin the match. */
  #runWarily(inputs: ArrayLike<number>, events: readonly LogEvent[]): void {
    const { observer } = this;
    const isFirst = this.frame === 0;
    const starters = isFirst ? sendersIn(this.header.roster).filter((seat) => !this.#blamedByInit?.has(seat)) : [];
    const senders = new Set([...starters, ...events.filter(hasPlayersData).map((event) => event.seat)]);
    // `init` may have copied a player's data into the state, so frame 0 is undone by running `init` again.
    const save = isFirst ? undefined : this.#saveBeforeTrial();
    let isUndone = false;
    /** These are held back until the frame is known to stand. */
    let effects: Parameters<NonNullable<StepObserver["emit"]>>[] = [];
    const run = (kept: readonly number[]) => {
      if (isUndone && isFirst) this.#init(rosterKeepingDataOf(kept, this.header.roster));
      this.#run(inputs, eventsKeepingDataOf(kept, events));
    };
    const undo = () => {
      isUndone = true;
      effects = [];
      save?.restore();
    };
    let blamed: [seat: number, cause: unknown][];
    this.observer = {
      ...observer,
      emit: (type, data, options) => effects.push([type, copyFromRules(data, "effect's data"), options]),
    };
    try {
      blamed = [...((isFirst && this.#blamedByInit) || []), ...runWithoutBadData([...senders], run, undo)];
    } finally {
      this.observer = observer;
    }
    for (const effect of effects) observer.emit?.(...effect);
    for (const [seat, cause] of blamed) {
      const message = `Frame ${this.frame} was run without what seat ${seat} sent, on which the game threw`;
      observer.dropped?.(seat, gameError(message, cause));
    }
  }

  #saveBeforeTrial(): WorldSave {
    this.#beforeTrial ??= new WorldSave(this);
    return this.#beforeTrial.capture(false);
  }

  #step(inputs: ArrayLike<number>, events: readonly LogEvent[]): void {
    const { identity, rules, classes } = this.game;
    const actions = isTurnGame(identity) ? this.#readMoves(events) : this.#readInputs(inputs);
    this.didStep = actions !== undefined;
    if (!actions) return;
    // This step may drop an opaque value that no save has met.
    this.instances.find(this.state);
    this.contract.check(rules.step(this.state, actions, this.#context), this.state, classes);
  }

  #stepExactly(inputs: ArrayLike<number>, events: readonly LogEvent[]): void {
    withExactMath(undefined, () => this.#step(inputs, events));
  }

  #applyEvent(event: LogEvent): void {
    const context = this.#context;
    if (event.type === "turn") return;
    if (event.type === "entropy") {
      this.random.stir(event.value);
    } else if (event.type === "elapsed") {
      context.elapsedMs = event.ms;
    } else if (event.type === "command") {
      const { value, problem } = parsePayload(this.game.rules.command, event.data, "command");
      if (problem === undefined) context.commands = [...context.commands, { seat: event.seat, data: value }];
    } else {
      this.#changeSeat(event);
    }
  }

  #changeSeat(event: Exclude<Extract<LogEvent, { seat: number }>, { type: "command" }>): void {
    const context = this.#context;
    const { table } = this;
    const { type, seat } = event;
    const seats = [...table.seats];
    const players = [...table.players];
    let { bots, profiles } = table;
    seats[seat] = STATUS_AFTER[type] as SeatStatus;
    if (type === "join" || type === "bot") {
      players[seat] = this.#readPlayer(event.player);
      // When a person and a bot change places, the seat stays in the game, so nobody has joined it.
      const takesOver = type === "bot" ? table.seats[seat] !== "empty" : bots?.includes(seat);
      if (!takesOver) context.joined = [...context.joined, seat];
    } else if (type === "leave") {
      players[seat] = undefined;
      context.left = [...context.left, seat];
    }
    bots &&= [...bots.filter((other) => other !== seat), ...(type === "bot" ? [seat] : [])];
    // A bot that takes over from a player keeps their profile, with the rest of their place in the game.
    if (type === "join" || type === "leave") {
      const profile = type === "join" ? viaJson(event.profile, "profile") : undefined;
      if (profiles || profile !== undefined) profiles = (profiles ?? seats.map(() => undefined)).with(seat, profile);
    }
    this.table = constant({ ...table, seats, players, ...(bots && { bots }), ...(profiles && { profiles }) });
  }

  #readInputs(inputs: ArrayLike<number>): AnyInput[] {
    const { bots } = this.#context;
    return this.#unpacked.map((last, seat) => {
      const given = this.table.seats[seat] === "empty" ? NEUTRAL : inputs[seat];
      const packed = bots.length > 0 && bots.includes(seat) ? this.#askBot(seat) : given;
      if (packed !== last.packed) {
        last.packed = packed;
        last.input = this.game.layout.unpack(packed);
      }
      // A copy, because games keep last frame's input in their state.
      return { ...last.input };
    });
  }

  /** Its input is packed like a person's, so a bot can do nothing that a person could not. */
  #askBot(seat: number): number {
    const { rules, layout } = this.game;
    return layout.pack((rules.bot?.(this.state, seat, this.#context) ?? {}) as AnyInput);
  }

  /** Undefined for a frame that the rules are not to step for. */
  #readMoves(events: readonly LogEvent[]): unknown[] | undefined {
    const { joined, left, commands } = this.#context;
    const moves: unknown[] = this.table.seats.map(() => undefined);
    const turn = events.find((event) => event.type === "turn");
    if (!turn) return joined.length + left.length + commands.length > 0 ? moves : undefined;
    if (!events.some(({ type }) => type === "elapsed") && this.#isVoid(turn)) return undefined;
    for (const { seat, data } of turn.moves) moves[seat] = requirePayload(this.game.rules.move, data, "move");
    this.#context.timedOut = turn.seats.filter((seat) => !turn.moves.some((move) => move.seat === seat));
    this.#context.timeUp = turn.moves.length < Math.max(1, turn.seats.length);
    this.#beginTurn();
    return moves;
  }

  /** Rooms of formats 1 and 2 could log any turn that a client claimed, and left it to the readers to judge. */
  #isVoid({ opened, seats, moves }: TurnEvent): boolean {
    const { game, state, table } = this;
    if (opened !== table.turnOpened || `${seats}` !== `${activeSeats(game, state, table)}`) return true;
    return moves.some(({ seat, data }) => judgeMove(game, state, seat, data).problem !== undefined);
  }

  #beginTurn(): void {
    this.table = { ...this.table, turnOpened: this.frame + 1 };
  }

  /** Data that fails the schema can only come from an altered client, and reads as none. */
  #readPlayer(data: unknown): unknown {
    return parsePayload(this.game.rules.player, data, "player").value;
  }

  #end(result: unknown): void {
    if (this.table.outcome) return;
    const checked = checkedResult(this.game.rules.result, result);
    this.table = { ...this.table, outcome: { frame: this.frame + 1, result: checked } };
  }
}
