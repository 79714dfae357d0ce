import type { Effect } from "../client-sdk/effects.ts";
import { RollroomError, requireInteger } from "../core/errors.ts";
import type { FullState, Game, GameTypes } from "../core/game/game.ts";
import { isTurnGame } from "../core/game/identity.ts";
import { copyFromRules, requirePayload, sendable } from "../core/game/payload.ts";
import { Position } from "../core/game/position.ts";
import { SeededRandom } from "../core/game/random.ts";
import { blameMoves, isSameTurn } from "../core/game/turn-rules.ts";
import type { World } from "../core/game/world.ts";
import { drawKey, worldOf } from "../core/game/world-of.ts";
import { WorldSave } from "../core/game/world-save.ts";
import { MAX_PAYLOAD_BYTES } from "../core/limits.ts";
import { isAddressed, type LogEvent, NEW_MATCH } from "../core/log/match.ts";
import { range } from "../core/numbers.ts";
import { prepareWatched } from "./sync-test/rule-watch.ts";

/** Who sits at a `testTable`, and the state that it starts from. */
export interface TestTableOptions<T extends GameTypes = GameTypes> {
  /** How many seats are taken. `seats.min` by default. */
  seats?: number;
  options?: Partial<T["options"]>;
  players?: readonly Partial<T["player"]>[];
  /** By seat, for `ctx.profiles`. */
  profiles?: readonly unknown[];
  /** Decides `ctx.random`. 1 by default. */
  seed?: number;
  /** Fields that replace those of the state that `init` makes. */
  state?: Partial<FullState<T>>;
}

/** A turn game's rules with no room round them, for unit tests. It applies frames just as a room would. */
export class TestTable<T extends GameTypes = GameTypes> {
  readonly #world: World;
  readonly #random: SeededRandom;
  #moves: { seat: number; data: unknown }[] = [];
  /** Milliseconds since the last step, and until the turn's clock runs out. That is read as the first of them passes. */
  #elapsedMs = 0;
  #leftMs: number | undefined;
  #effects: (Effect & { to?: readonly number[] })[] = [];

  /** @internal */
  constructor(world: World, random: SeededRandom) {
    this.#world = world;
    this.#random = random;
    world.observer.emit = (type, data, { key, to } = {}) => {
      const { frame } = world;
      this.#effects.push({
        id: this.#effects.length,
        type,
        data: copyFromRules(data, "effect's data"),
        key,
        to,
        frame,
        age: 0,
      });
    };
  }

  /** The whole state. A test may change it. */
  get state(): FullState<T> {
    return this.#world.state as FullState<T>;
  }

  /** The seats that have yet to move in this turn. */
  get active(): number[] {
    return this.#position.turn.seats.filter((seat) => !this.#moves.some((move) => move.seat === seat));
  }

  /** The length of this turn's clock, or 0 if it has none. */
  get turnSeconds(): number {
    return this.#position.seconds;
  }

  /** Whether the game has called `ctx.end`. */
  get ended(): boolean {
    return this.#world.table.outcome !== undefined;
  }

  /** What it gave to `ctx.end`. */
  get result(): T["result"] | undefined {
    return this.#world.table.outcome?.result;
  }

  /** What a seat's client would have as its state. Seat -1 is a spectator. */
  view(seat: number): T["state"] {
    return this.#position.seenBy(seat);
  }

  /** The effects of the last step that this seat would get. */
  effects(seat: number): Effect<T["effects"]>[] {
    const addressed = this.#effects.filter(({ to }) => isAddressed(to, [seat]));
    return addressed.map(({ to: _, ...effect }) => effect) as Effect<T["effects"]>[];
  }

  /** Steps once every active seat has moved. Throws `out_of_turn`, or `illegal_move` with the rules' own reason. */
  play(seat: number, move: T["move"]): void {
    const { game } = this.#world;
    if (!this.active.includes(seat)) throw new RollroomError("out_of_turn", `It is not seat ${seat}'s turn.`);
    const data = sendable(move, "move", game.identity.maxMoveBytes ?? MAX_PAYLOAD_BYTES);
    const { problem, fault } = this.#position.judge(seat, data);
    if (problem !== undefined) throw fault ?? new RollroomError("illegal_move", problem);
    this.#moves = [...this.#moves, { seat, data }];
    if (this.active.length === 0) this.#playTurn();
  }

  /** The move that the game's bot would make for this seat. */
  botMove(seat: number): T["move"] | undefined {
    return this.#position.askBot(seat, this.#random);
  }

  /** Lets time pass, for `ctx.elapsedMs`. Each clock that runs out meanwhile times out. */
  wait(ms: number): void {
    let rest = requireInteger("bad_option", "wait's milliseconds", ms, 0, Number.MAX_SAFE_INTEGER);
    while (!this.ended && rest >= this.#clockMs) {
      rest -= this.#clockMs;
      this.timeOut();
    }
    if (!this.ended) this.#pass(rest);
  }

  /** Lets the clock run out: steps with the moves that are in. */
  timeOut(): void {
    if (Number.isFinite(this.#clockMs)) this.#pass(this.#clockMs);
    this.#playTurn();
  }

  /** Steps with a command from this seat. */
  command(seat: number, data: T["command"]): void {
    requirePayload(this.#world.game.rules.command, data, "command");
    this.#apply({ type: "command", seat, data: sendable(data, "command") });
  }

  /** Steps with this seat given up. */
  leave(seat: number): void {
    const { game, table } = this.#world;
    this.#moves = this.#moves.filter((move) => move.seat !== seat);
    this.#apply(game.identity.standIn ? { type: "bot", seat, player: table.players[seat] } : { type: "leave", seat });
  }

  /** A test may change the state at any time, so nothing that the rules said of it is kept. */
  get #position(): Position {
    return new Position(this.#world);
  }

  get #clockMs(): number {
    return this.#leftMs ?? (Math.ceil(1000 * this.turnSeconds) || Number.POSITIVE_INFINITY);
  }

  #pass(ms: number): void {
    this.#leftMs = this.#clockMs - ms;
    this.#elapsedMs += ms;
  }

  /** As in a room, a turn that throws loses the moves that are to blame. */
  #playTurn(): void {
    const turn = {
      type: "turn",
      ...this.#position.turn,
      moves: this.#moves.toSorted((a, b) => a.seat - b.seat),
    } as const;
    try {
      this.#apply(turn);
    } catch (error) {
      const blamed = blameMoves(turn.moves, (move) => !this.#attempt({ ...turn, moves: [move] }, "undo"));
      this.#moves = this.#moves.filter(({ seat }) => !blamed.includes(seat));
      throw error;
    }
  }

  /** Returns what any function of the rules threw. The frame is undone then. */
  #attempt(event: LogEvent, otherwise: "keep" | "undo"): { error: unknown } | undefined {
    const world = this.#world;
    const save = new WorldSave(world).capture();
    const entropy = this.#random.uint32();
    let failure: { error: unknown } | undefined;
    this.#effects = [];
    try {
      world.apply([], [{ type: "entropy", value: entropy }, { type: "elapsed", ms: this.#elapsedMs }, event]);
      this.#position.evaluate();
    } catch (error) {
      failure = { error };
    }
    if (failure || otherwise === "undo") {
      save.restore();
      this.#effects = [];
    }
    return failure;
  }

  /** As in a room, the moves that wait stand while they are legal in the same turn. */
  #apply(event: LogEvent): void {
    if (this.ended) throw new RollroomError("not_allowed", "The match is over.");
    const before = this.#position.turn;
    this.#pass(0);
    const failure = this.#attempt(event, "keep");
    if (failure) throw failure.error;
    const position = this.#position;
    const goesOn = isSameTurn(before, position.turn, Number.isFinite(this.#clockMs));
    if (this.#world.didStep) this.#elapsedMs = 0;
    if (!goesOn) this.#leftMs = undefined;
    this.#moves = this.#moves.filter(
      ({ seat, data }) => goesOn && position.turn.seats.includes(seat) && !position.judge(seat, data).problem,
    );
    if (this.#moves.length > 0 && this.active.length === 0) this.#playTurn();
  }
}

/** Sets a turn game up for a unit test, from its first state or from one that the test gives. */
export async function testTable<T extends GameTypes>(
  game: Game<T>,
  { seats, options, players, profiles, seed = 1, state }: TestTableOptions<NoInfer<T>> = {},
): Promise<TestTable<T>> {
  const { identity } = game;
  if (!isTurnGame(identity))
    throw new RollroomError("bad_option", "testTable is for turn games. Use syncTest or simulate.");
  const { min, max } = identity.seats;
  const roster = range(requireInteger("bad_option", "seats", seats ?? min, min, max)).map((seat) => ({
    seat,
    player: players?.[seat],
    profile: profiles?.[seat],
  }));
  const random = new SeededRandom(seed);
  const prepared = await prepareWatched(game, options);
  const key = drawKey(identity, () => random.uint32());
  const world = worldOf(prepared, {
    game: identity,
    seed,
    key,
    options,
    roster,
    hashEvery: 1,
    ...NEW_MATCH,
  });
  if (state) Object.assign(world.state as object, state);
  return new TestTable(world, random);
}
