import { RollroomError, requireInteger, warn } from "../../core/errors.ts";
import type { SeatStatus } from "../../core/game/definition.ts";
import type { Game, GameTypes } from "../../core/game/game.ts";
import { isTurnGame } from "../../core/game/identity.ts";
import { type AnyInput, NEUTRAL, release } from "../../core/game/input-layout.ts";
import { faithfulCopy, requirePayload } from "../../core/game/payload.ts";
import { Position } from "../../core/game/position.ts";
import { type Random, SeededRandom } from "../../core/game/random.ts";
import type { Verdict } from "../../core/game/turn-rules.ts";
import type { World } from "../../core/game/world.ts";
import { drawKey } from "../../core/game/world-of.ts";
import { type LogEvent, type MatchHeader, NEW_MATCH, sendsInputs } from "../../core/log/match.ts";
import { range } from "../../core/numbers.ts";
import { releaseCopy } from "../../core/state/index.ts";
import { randomInputs } from "../random-input.ts";

/** What is played. The functions may read the state, but must not change it. In a secret game they get the seat's view. */
export interface ScriptOptions<T extends GameTypes = GameTypes> {
  /** Decides the match's seed and the random inputs. 1 by default. */
  seed?: number;
  /** How many seats are taken at the start. All by default. */
  seats?: number;
  /** How many of those seats are bots'. In a game with a `bot` it is half by default. */
  bots?: number;
  /** The match's options and each seat's player data, as they would be given to `connect`. */
  options?: Partial<T["options"]>;
  players?: readonly Partial<T["player"]>[];
  /** By seat, for `ctx.profiles`. */
  profiles?: readonly unknown[];
  /** In place of random inputs. */
  input?(frame: number, seat: number, state: T["state"]): Partial<T["input"]>;
  command?(frame: number, seat: number, state: T["state"]): T["command"] | undefined;
  /** A turn game needs it, unless it has a `bot`. An illegal move is drawn again, and `undefined` lets the seat's time run out. */
  move?(state: T["state"], seat: number, random: Random): T["move"] | undefined;
  /** Whether seats leave, go away and come back, and in a drop-in game join. On unless `input` is given. */
  absences?: boolean;
}

export interface PlayedFrame {
  inputs: number[];
  events: LogEvent[];
}

const STALLED =
  "active named nobody, so the match waits for a command for good. For a timed pause, make turnSeconds a function of the state.";

/** Asks a function of the options, which is given the state as this seat's page has it. */
function askWithState<T>(world: World, seat: number, question: (state: unknown) => T): T {
  if (!isTurnGame(world.game.identity)) return question(world.state);
  const state = new Position(world).seenBy(seat);
  try {
    return question(state);
  } finally {
    releaseCopy(state, world.game.classes);
  }
}

const UNTIMED_MS = 60_000;
const MOVE_ATTEMPTS = 1000;
// Chances a frame or a turn, for each seat.
const CHANCE_TO_GO = 1 / 600;
const CHANCE_TO_LEAVE_TURNS = 1 / 100;
const CHANCE_TO_RETURN = 1 / 30;

/** Stands in for the room and the players of one match: it writes the log. */
export class Script {
  readonly header: MatchHeader;
  readonly #game: Game;
  readonly #options: ScriptOptions;
  readonly #random: SeededRandom;
  readonly #clock: SeededRandom;
  readonly #input: NonNullable<ScriptOptions["input"]>;
  #last: number[];
  /** In a turn game, what comes before the next turn. Each is a frame of its own, as in a room. */
  #asides: LogEvent[] | undefined;

  constructor(game: Game, options: ScriptOptions, seed: number) {
    const { identity } = game;
    const { max } = identity.seats;
    checkScript(game, options);
    const seated = range(options.seats ?? max);
    const people = seated.length - (options.bots ?? (identity.bots ? seated.length >> 1 : 0));
    this.#game = game;
    this.#options = options;
    this.#random = new SeededRandom(seed);
    this.#clock = new SeededRandom(seed + 1);
    this.header = {
      game: identity,
      seed: this.#random.uint32(),
      ...(identity.secret && { key: drawKey(identity, () => this.#random.uint32()) }),
      options: faithfulCopy(options.options, "options"),
      roster: seated.map((seat) => ({
        seat,
        player: this.#player(seat),
        ...(seat >= people ? { bot: true } : this.#profile(seat)),
      })),
      hashEvery: 1,
      ...NEW_MATCH,
    };
    const generators = range(max).map(() => randomInputs(game, this.#random.uint32()));
    this.#input = options.input ?? ((frame, seat) => generators[seat](frame) as AnyInput);
    this.#last = generators.map(() => NEUTRAL);
  }

  /** Undefined if the match can go no further. */
  next(world: World): PlayedFrame | undefined {
    const { identity, layout } = this.#game;
    if (isTurnGame(identity)) {
      this.#asides ??= this.#happenings(world);
      const event = this.#asides.shift() ?? this.#turn(world);
      // A person takes some of the clock, and a timeout takes all of it.
      const clockMs = Math.ceil(1000 * new Position(world).seconds) || UNTIMED_MS;
      const timedOut = event?.type === "turn" && event.moves.length < Math.max(1, event.seats.length);
      const ms = timedOut ? clockMs : this.#clock.int(0, Math.floor(clockMs / 10));
      return event && { inputs: this.#last, events: [{ type: "elapsed", ms }, event] };
    }
    const { frame, state, table } = world;
    this.#last = this.#last.map((last, seat) =>
      sendsInputs(table, seat) ? layout.pack(this.#input(frame, seat, state), last) : release(layout.shape, last),
    );
    return { inputs: this.#last, events: this.#happenings(world) };
  }

  #happenings(world: World): LogEvent[] {
    const withAbsences = this.#options.absences ?? !this.#options.input;
    return world.table.seats.flatMap((status, seat) => {
      const commands = sendsInputs(world.table, seat) ? this.#command(world, seat) : [];
      const absence = withAbsences ? this.#absence(world.table.bots?.includes(seat) ? "bot" : status, seat) : [];
      // A room never logs a player's command on the frame of their leave.
      const clash = commands.length > 0 && !isTurnGame(this.#game.identity);
      return clash ? commands : [...commands, ...absence];
    });
  }

  #player(seat: number): unknown {
    return faithfulCopy(this.#options.players?.[seat], "player");
  }

  #profile(seat: number): { profile: unknown } {
    return { profile: faithfulCopy(this.#options.profiles?.[seat], "profile") };
  }

  #command(world: World, seat: number): LogEvent[] {
    const { command } = this.#options;
    const data = command && askWithState(world, seat, (state) => command(world.frame, seat, state));
    if (data === undefined) return [];
    requirePayload(this.#game.rules.command, data, "command");
    return [{ type: "command", seat, data: faithfulCopy(data, "command") }];
  }

  #absence(status: SeatStatus | "bot", seat: number): LogEvent[] {
    const { identity } = this.#game;
    const turns = isTurnGame(identity);
    const toGo = turns ? CHANCE_TO_LEAVE_TURNS : CHANCE_TO_GO;
    if (!this.#random.chance(status === "playing" || status === "bot" ? toGo : CHANCE_TO_RETURN)) return [];
    if (status === "away") return [{ type: "back", seat }];
    if (status === "empty" || status === "bot")
      return identity.dropIn ? [{ type: "join", seat, player: this.#player(seat), ...this.#profile(seat) }] : [];
    // The first seat never leaves, since a room ends a match that everyone has left.
    const leaves =
      seat > 0 &&
      (turns ? !identity.standIn || this.#random.chance(0.3) : this.#random.chance(identity.dropIn ? 0.5 : 0.2));
    if (leaves) return [identity.standIn ? { type: "bot", seat, player: this.#player(seat) } : { type: "leave", seat }];
    return turns && !identity.standIn ? [] : [{ type: "away", seat }];
  }

  /** With no clock, a turn that waits for an empty seat never ends. */
  #turn(world: World): LogEvent | undefined {
    const { table, frame, bots } = world;
    const position = new Position(world);
    const { turn } = position;
    const { move } = this.#options;
    const seated = turn.seats.filter((seat) => table.seats[seat] !== "empty");
    const hasClock = position.seconds > 0;
    const stalls = turn.seats.length === 0 && !hasClock;
    if (stalls && !this.#options.command && !this.#game.identity.dropIn) warn(new RollroomError("game_error", STALLED));
    if (seated.length < turn.seats.length && !hasClock && frame > 0) return undefined;
    this.#asides = undefined;
    const moves = seated.map((seat) => ({
      seat,
      data:
        move && !bots.includes(seat)
          ? drawLegalMove(
              seat,
              () => askWithState(world, seat, (state) => move(state, seat, this.#random)),
              (data) => position.judge(seat, data),
            )
          : position.askBot(seat, this.#random),
    }));
    return { type: "turn", ...turn, moves: moves.filter(({ data }) => data !== undefined) };
  }
}

export function checkScript(game: Game, options: ScriptOptions): void {
  const { identity, rules } = game;
  const { move, players = [], seats } = options;
  const { min, max } = identity.seats;
  if (isTurnGame(identity) && !move && !identity.bots) {
    throw new RollroomError(
      "bad_option",
      `${identity.name} is a turn game: give a move function that plays it, as move(state, seat, random).`,
    );
  }
  for (const player of players) requirePayload(rules.player, player, "player");
  requireInteger("bad_option", "seats", seats ?? max, min, max);
  requireInteger("bad_option", "bots", options.bots ?? 0, 0, identity.bots ? (seats ?? max) - 1 : 0);
}

/** Undefined if that is what `draw` gives. */
export function drawLegalMove(seat: number, draw: () => unknown, judge: (move: unknown) => Verdict): unknown {
  let problem: string | undefined;
  let fault: RollroomError | undefined;
  for (let attempt = 0; attempt < MOVE_ATTEMPTS; attempt++) {
    const move = faithfulCopy(draw(), "move");
    if (move === undefined) return undefined;
    const verdict = judge(move);
    if (verdict.problem === undefined) return move;
    if (verdict.fault) warn(verdict.fault);
    problem = verdict.problem;
    fault ??= verdict.fault;
  }
  if (fault) throw fault;
  const message = `The move function gave seat ${seat} no legal move in ${MOVE_ATTEMPTS} tries. The last: ${problem}`;
  throw new RollroomError("bad_option", message);
}
