import { RollroomError, requireInteger } from "../../core/errors.ts";
import type { Game, GameTypes } from "../../core/game.ts";
import { isTurnGame } from "../../core/identity.ts";
import { type AnyInput, NEUTRAL, release } from "../../core/input-layout.ts";
import type { LogEvent, MatchHeader } from "../../core/match.ts";
import { range } from "../../core/numbers.ts";
import { requirePayload, viaJson } from "../../core/payload.ts";
import { type Random, SeededRandom } from "../../core/random.ts";
import { judgeMove } from "../../core/turn-rules.ts";
import type { World } from "../../core/world.ts";
import { randomInputs } from "../random-input.ts";

/** What is played. The functions may read the state, but must not change it. */
export interface ScriptOptions<T extends GameTypes = GameTypes> {
  /** Decides the match's seed and the random inputs. 1 by default. */
  seed?: number;
  /** How many seats are taken at the start. All by default. */
  seats?: number;
  /** The match's options and each seat's player data, as they would be given to `connect`. */
  options?: Partial<T["options"]>;
  players?: readonly Partial<T["player"]>[];
  /** In place of random inputs. */
  input?(frame: number, seat: number, state: T["state"]): Partial<T["input"]>;
  command?(frame: number, seat: number, state: T["state"]): T["command"] | undefined;
  /** A turn game needs it. An illegal move is drawn again, and `undefined` lets the seat's time run out. */
  move?(state: T["state"], seat: number, random: Random): T["move"] | undefined;
  /** Whether seats go away and come back, and in a drop-in game leave and join. On unless `input` is given. */
  absences?: boolean;
}

export interface PlayedFrame {
  inputs: number[];
  events: LogEvent[];
}

const MOVE_ATTEMPTS = 1000;
// Chances a frame, for each seat.
const CHANCE_TO_GO = 1 / 600;
const CHANCE_TO_RETURN = 1 / 30;

/** Stands in for the room and the players of one match: it writes the log. */
export class Script {
  readonly header: MatchHeader;
  readonly #game: Game;
  readonly #options: ScriptOptions;
  readonly #random: SeededRandom;
  readonly #input: NonNullable<ScriptOptions["input"]>;
  #last: number[];

  constructor(game: Game, options: ScriptOptions, seed: number) {
    const { identity, rules } = game;
    const { min, max } = identity.seats;
    if (isTurnGame(identity) && !options.move) {
      throw new RollroomError("bad_option", `${identity.name} is a turn game: give a move function that plays it.`);
    }
    for (const player of options.players ?? []) requirePayload(rules.player, player, "player");
    const seated = range(requireInteger("bad_option", "seats", options.seats ?? max, min, max));
    this.#game = game;
    this.#options = options;
    this.#random = new SeededRandom(seed);
    this.header = {
      game: identity,
      seed: this.#random.uint32(),
      options: viaJson(options.options, "options"),
      roster: seated.map((seat) => ({ seat, player: this.#player(seat) })),
      hashEvery: 1,
    };
    const generators = range(max).map(() => randomInputs(game, this.#random.uint32()));
    this.#input = options.input ?? ((frame, seat) => generators[seat](frame) as AnyInput);
    this.#last = generators.map(() => NEUTRAL);
  }

  next(world: World): PlayedFrame {
    const { identity, layout } = this.#game;
    const { frame, state, table } = world;
    const playing = range(table.seats.length).filter((seat) => table.seats[seat] === "playing");
    const commands = playing.flatMap((seat) => this.#command(world, seat));
    if (isTurnGame(identity)) return { inputs: this.#last, events: [...commands, this.#turn(world)] };

    this.#last = this.#last.map((last, seat) =>
      playing.includes(seat) ? layout.pack(this.#input(frame, seat, state), last) : release(layout.shape, last),
    );
    const absences = (this.#options.absences ?? !this.#options.input) ? this.#absences(world) : [];
    return { inputs: this.#last, events: [...commands, ...absences] };
  }

  #player(seat: number): unknown {
    return viaJson(this.#options.players?.[seat], "player");
  }

  #command({ frame, state }: World, seat: number): LogEvent[] {
    const data = this.#options.command?.(frame, seat, state);
    if (data === undefined) return [];
    requirePayload(this.#game.rules.command, data, "command");
    return [{ type: "command", seat, data: viaJson(data, "command") }];
  }

  #absences({ table }: World): LogEvent[] {
    const { dropIn } = this.#game.identity;
    return table.seats.flatMap((status, seat): LogEvent[] => {
      if (!this.#random.chance(status === "playing" ? CHANCE_TO_GO : CHANCE_TO_RETURN)) return [];
      if (status === "away") return [{ type: "back", seat }];
      if (status === "empty") return dropIn ? [{ type: "join", seat, player: this.#player(seat) }] : [];
      // The first seat never leaves, since a room ends a match that everyone has left.
      return [{ type: dropIn && seat > 0 && this.#random.chance(0.5) ? "leave" : "away", seat }];
    });
  }

  #turn({ turn, state }: World): LogEvent {
    const moves = turn.seats.map((seat) => ({ seat, data: this.#legalMove(state, seat) }));
    return { type: "turn", ...turn, moves: moves.filter(({ data }) => data !== undefined) };
  }

  #legalMove(state: unknown, seat: number): unknown {
    let problem: string | undefined;
    for (let attempt = 0; attempt < MOVE_ATTEMPTS; attempt++) {
      const move = viaJson(this.#options.move?.(state, seat, this.#random), "move");
      problem = move === undefined ? undefined : judgeMove(this.#game, state, seat, move).problem;
      if (problem === undefined) return move;
    }
    const message = `The move function gave seat ${seat} no legal move in ${MOVE_ATTEMPTS} tries. The last: ${problem}`;
    throw new RollroomError("bad_option", message);
  }
}
