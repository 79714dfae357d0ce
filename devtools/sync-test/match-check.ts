import { type ErrorCode, messageOf, RollroomError, warn } from "../../core/errors.ts";
import type { Game } from "../../core/game/game.ts";
import { isTurnGame } from "../../core/game/identity.ts";
import { copyFromRules } from "../../core/game/payload.ts";
import { Position } from "../../core/game/position.ts";
import { isPromise, notSynchronous } from "../../core/game/step-contract.ts";
import type { World } from "../../core/game/world.ts";
import { worldOf } from "../../core/game/world-of.ts";
import { constantsOf, decodeImage, encodeWorld, hashWorld, loadWorld, WorldSave } from "../../core/game/world-save.ts";
import { type MatchHeader, SPECTATOR } from "../../core/log/match.ts";
import { NO_CLASSES } from "../../core/state/classes.ts";
import { hasUnfrozenConstants } from "../../core/state/constant.ts";
import { checkState, hashState, NamedConstants } from "../../core/state/index.ts";
import { type CallWatch, locate } from "./call-watch.ts";
import { CONSTANT_CHANGED, collectFenceposts, describeFencepost, describeFields, type Fencepost } from "./describe.ts";
import { describeHazard } from "./hazards.ts";
import type { PlayedFrame } from "./script.ts";
import type { StateWatch } from "./state-watch.ts";

/** What the straight run made of `init` or of a frame, which every other way of getting there must match. */
interface Expectation {
  hash: number;
  encoded: Uint8Array;
  fenceposts: Fencepost[];
}

const OUTSIDE = "Keep all that the rules change in the state: look for a variable or an object outside it.";
const IN_PACKAGE = "If the package only times itself with it, name the call in the allow option (--allow).";
const UNSAVED = "Check that snapshot.save and snapshot.load keep everything. The state's path counts saved bytes.";
const UNSAVED_OPAQUE =
  "Check that the save and load hooks keep everything, and share no memory with the bytes. An index into such a value counts bytes.";
const SAME_CONSTANT = "If the rules compare an object of the module with ===, list it in the game's constants.";
const SHARED = "An object that the state shares with the module outlives the match: put a copy of it in the state.";
const FOR_A_COPY = "gave another result for a decoded copy of the state.";
const IGNORED =
  "step never changed the state, and what it returned is ignored. Change the state that it is given, as in state.x += 1.";
const LATER = "Look for an await in a function that they call, and count frames in its place.";
const NEIGHBOUR =
  "A server runs many matches in one module, so a variable there that init sets is overwritten by the next match.";

/** How much of a match is kept, to be played again after it. */
const MAX_KEPT_BYTES = 16 << 20;

/**
 * Plays one match three ways at once: straight on, with a rollback on every frame, and from its encoding. Then it plays
 * it again, as a page's next match.
 */
export class MatchCheck {
  readonly #game: Game;
  readonly #watch: CallWatch;
  readonly #depth: number;
  readonly #name: string;
  readonly #stateWatch: StateWatch;
  readonly #worlds: World[] = [];
  /** The last frames, each with the rolling world as it was before it. */
  readonly #history: { before: WorldSave; played: PlayedFrame; expected: Expectation }[] = [];
  /** From `init` on. */
  readonly #kept: { played?: PlayedFrame; expected: Expectation }[] = [];
  #keptBytes = 0;
  /** The state's hash after `init`, until a frame changes it. */
  #firstStateHash: number | undefined;
  #latest!: Expectation;
  #place = "In init";

  constructor(game: Game, watch: CallWatch, stateWatch: StateWatch, depth: number, name: string) {
    this.#game = game;
    this.#watch = watch;
    this.#stateWatch = stateWatch;
    this.#depth = depth;
    this.#name = name;
  }

  /** The world that is never saved or restored. */
  get straight(): World {
    return this.#worlds[0];
  }

  get hash(): number {
    return this.#latest.hash;
  }

  start(header: MatchHeader): void {
    this.#create(header);
    this.#expect([]);
    if (!this.#game.classes.root) this.#firstStateHash = this.#stateHash;
    this.#create(header);
    this.#create(header);
    for (const world of this.#worlds.slice(1)) this.#compare(world, [], this.#latest, "a second call");
    this.#askAsReferee();
  }

  advance(played: PlayedFrame): void {
    const [straight, rolling, joining] = this.#worlds;
    const previous = this.#latest;
    this.#askReaders();
    const expected = this.#expect(this.#apply(straight, played), played);
    if (this.#firstStateHash !== undefined && this.#firstStateHash !== this.#stateHash)
      this.#firstStateHash = undefined;

    const reused = this.#history.length === this.#depth ? this.#history.shift()?.before : undefined;
    const before = this.#guard(() => (reused ?? new WorldSave(rolling)).capture());
    this.#history.push({ before, played, expected });
    this.#compare(rolling, this.#apply(rolling, played), expected, "a second run");
    this.#guard(() => this.#history[0].before.restore());
    if (this.#game.classes.hasOpaque && !this.#game.classes.root) {
      // If `load` kept a view of the saved bytes, this step spoils them.
      this.#apply(rolling, this.#history[0].played);
      this.#guard(() => this.#history[0].before.restore());
    }
    const how = `a rollback to frame ${rolling.frame}`;
    for (const past of this.#history) {
      this.#guard(() => past.before.capture());
      this.#compare(rolling, this.#apply(rolling, past.played), past.expected, how);
    }

    this.#guard(() => loadWorld(joining, previous.encoded));
    this.#judgeAgain(joining, played);
    this.#compare(
      joining,
      this.#apply(joining, played),
      expected,
      "a copy decoded as for a late joiner",
      SAME_CONSTANT,
    );
    this.#askAsReferee();
    this.#compareAnswers(joining);
  }

  /** A reducer whose result is not shaped like the state, such as a part of it, shows only over a whole match. */
  warnOfIgnoredResults(): void {
    if (this.#firstStateHash !== undefined && this.straight.contract.returnedObject) {
      warn(new RollroomError("bad_game", IGNORED));
    }
  }

  /** Long arrays are searched only now and then, so all are searched once more at the end. */
  checkLastState(): void {
    this.#checkTypedNames(0);
  }

  /** For after a wait. Outside Node, nothing else shows an `await` in a function that the rules called. */
  checkUntouched(): void {
    const world = this.straight;
    if (this.#guard(() => hashWorld(world)) === this.#latest.hash) return;
    const lines = describeFields(this.#game, this.#latest.encoded, encodeWorld(world));
    const problem = `the state changed after the rules had returned:\n  ${lines.join("\n  ")}\n${LATER}`;
    throw new RollroomError("nondeterministic", `In ${this.#name}, ${problem}`);
  }

  /** Two faults show only when the match is played a second time. */
  playAgain(): void {
    // A write to something outside the state that is the same each time is now there too early.
    this.#replay("playing the match again", SHARED);
    // A variable that `init` sets is the same for all the worlds of one match, so it takes another match to change it.
    this.#replay("playing it while another match began", NEIGHBOUR, (index) => {
      if (Number.isInteger(Math.log2(index))) this.#beginNeighbour(index);
    });
  }

  dispose(): void {
    for (const world of this.#worlds) world.dispose();
  }

  get #stateHash(): number {
    return hashState(this.straight.state, this.#game.classes);
  }

  #replay(how: string, hint: string, before?: (index: number) => void): void {
    const world = this.#create(this.straight.header);
    for (const [index, { played, expected }] of this.#kept.entries()) {
      before?.(index);
      this.#compare(world, played ? this.#apply(world, played) : [], expected, how, hint);
    }
  }

  /** Starts a match with another seed, and now and then with the fewest players and the default options. */
  #beginNeighbour(index: number): void {
    const { header } = this.straight;
    const smallest = { roster: header.roster.slice(0, header.game.seats.min), options: undefined };
    try {
      const varied = { ...header, ...(Math.log2(index) % 2 === 1 && smallest), seed: (header.seed + index) >>> 0 };
      this.#worlds.push(worldOf(this.#game, varied));
    } catch {
      // The game may need the options that it was given. This match is not the one under test.
    }
  }

  /** Each client asks these at other moments, so one that changes the state is a desync. */
  #askReaders(): void {
    const { straight } = this;
    const { rules, identity } = this.#game;
    const { mayPredict, dropIn } = rules;
    if (mayPredict) this.#askReader("mayPredict", () => [mayPredict.call(rules, straight.state)]);
    if (typeof dropIn !== "function" || isTurnGame(identity)) return;
    this.#askReader("dropIn", () => straight.table.seats.map((_, seat) => dropIn.call(rules, straight.state, seat)));
  }

  #askReader(name: string, ask: () => unknown[]): void {
    if (this.#guard(ask).some(isPromise)) warn(notSynchronous(name));
    const expected = { ...this.#latest, fenceposts: [] };
    this.#compare(this.straight, [], expected, `calling ${name}`, `${name} must only read the state.`);
  }

  /**
   * Asks what the room does after every frame, the last included. A view must be JSON that fits, and be the same for
   * the same state.
   */
  #askAsReferee(): void {
    const { straight } = this;
    if (!isTurnGame(this.#game.identity)) return;
    const position = new Position(straight);
    this.#guard(() => [position.turn, position.seconds]);
    if (!this.#game.rules.view) return;
    const seats = [SPECTATOR, ...straight.table.seats.flatMap((status, seat) => (status === "empty" ? [] : seat))];
    const [first, second] = [1, 2].map(() => this.#guard(() => seats.map((seat) => position.viewText(seat)).join()));
    if (first !== second) throw this.#failure("nondeterministic", `view gave two results for one state. ${OUTSIDE}`);
  }

  /** A room that wakes from hibernation has a decoded state, of which the rules must say the same. */
  #compareAnswers(decoded: World): void {
    if (!isTurnGame(this.#game.identity)) return;
    const [first, second] = [this.straight, decoded].map((world) => this.#guard(() => this.#answersOf(world)));
    if (first === second) return;
    throw this.#failure("nondeterministic", `active, turnSeconds or view ${FOR_A_COPY} ${OUTSIDE} ${SAME_CONSTANT}`);
  }

  #judgeAgain(decoded: World, { events }: PlayedFrame): void {
    const position = new Position(decoded);
    for (const { seat, data } of events.flatMap((event) => (event.type === "turn" ? event.moves : []))) {
      if (this.#guard(() => position.judge(seat, data)).problem === undefined) continue;
      throw this.#failure("nondeterministic", `legal ${FOR_A_COPY} ${OUTSIDE} ${SAME_CONSTANT}`);
    }
  }

  #answersOf(world: World): string {
    const { turn, seconds, views } = new Position(world).evaluate();
    return JSON.stringify([turn, seconds, ...(views ?? [])]);
  }

  #create(header: MatchHeader): World {
    this.#place = "In init";
    this.#guard(() => this.#worlds.push(worldOf(this.#game, header)));
    return this.#worlds[this.#worlds.length - 1];
  }

  #apply(world: World, { inputs, events }: PlayedFrame): Fencepost[] {
    const fenceposts = collectFenceposts(world);
    world.observer.emit = (_type, data) => void copyFromRules(data, "effect's data");
    // A match would go on without the command, but here it came from the author's own script.
    world.observer.dropped = (_seat, { cause }) => {
      throw cause;
    };
    this.#place = `On frame ${world.frame}`;
    this.#guard(() => world.apply(inputs, events));
    return fenceposts;
  }

  #expect(fenceposts: Fencepost[], played?: PlayedFrame): Expectation {
    const world = this.straight;
    const hash = this.#guard(() => hashWorld(world));
    // This comes first, because the other checks would show the saves what they have missed.
    this.#checkTypedNames(world.frame);
    if (!this.#game.classes.root) this.#checkState(world);
    const expected = { hash, encoded: this.#guard(() => encodeWorld(world)), fenceposts };
    if (hasUnfrozenConstants) this.#checkConstants(expected.encoded);
    if (this.#keptBytes < MAX_KEPT_BYTES) this.#kept.push({ played, expected });
    this.#keptBytes += expected.encoded.length;
    this.#latest = expected;
    return expected;
  }

  /** Every run shares a named constant, whose hash is worked out once. Only a copy of it shows that it was changed. */
  #checkConstants(encoded: Uint8Array): void {
    const game = this.#game;
    const hashWith = (named: NamedConstants) => hashState(decodeImage(encoded, game, named).state, game.classes);
    if (this.#guard(() => hashWith(new NamedConstants(NO_CLASSES)) === hashWith(constantsOf(this.straight)))) return;
    throw this.#failure("nondeterministic", `${CONSTANT_CHANGED}. ${OUTSIDE}`);
  }

  #checkTypedNames(frame: number): void {
    const { classes } = this.#game;
    if (!classes.root) this.#guard(() => this.#stateWatch.checkTypedNames(this.straight.state, classes, frame));
  }

  #checkState({ state }: World): void {
    this.#guard(() => checkState(state, this.#game.classes));
    this.#guard(() => this.#stateWatch.checkSeals(state, this.#game.classes));
    this.#guard(() => this.#stateWatch.checkFills(state, this.#game.classes));
    for (const problem of this.#stateWatch.findNaNs(state, this.#game.classes))
      warn(this.#failure("bad_state", problem));
  }

  /** `hint` is a cause that only this way of getting there can reveal. */
  #compare(world: World, fenceposts: Fencepost[], expected: Expectation, how: string, hint?: string): void {
    if (this.#guard(() => hashWorld(world)) === expected.hash) return;
    const fencepost = describeFencepost(expected.fenceposts, fenceposts);
    const lines = [
      ...describeFields(this.#game, expected.encoded, encodeWorld(world)),
      ...(fencepost ? [fencepost] : []),
    ];
    const { root, hasOpaque } = this.#game.classes;
    const cure = [OUTSIDE, ...(root ? [UNSAVED] : [hint, hasOpaque && UNSAVED_OPAQUE])].filter(Boolean).join(" ");
    throw this.#failure("nondeterministic", `${how} gave another result:\n  ${lines.join("\n  ")}\n${cure}`);
  }

  /** Runs the game's own code, and adds the frame to whatever goes wrong in it. */
  #guard<T>(action: () => T): T {
    let result!: T;
    const calls = this.#watch.during(() => {
      try {
        result = action();
      } catch (cause) {
        if (cause instanceof RollroomError) throw this.#failure(cause.code, cause.message, { cause });
        throw this.#failure("game_error", `the game threw: ${messageOf(cause)}\n  at ${locate(cause)}`, { cause });
      }
    });
    if (calls.length === 0) return result;
    const lines = calls.map(({ name, caller }) => `\n  ${describeHazard(name)}\n    at ${caller}`);
    const hint = calls.some(({ caller }) => caller.includes("node_modules")) ? `\n${IN_PACKAGE}` : "";
    throw this.#failure("nondeterministic", `the game called what it must not:${lines.join("")}${hint}`);
  }

  #failure(code: ErrorCode, problem: string, options?: ErrorOptions): RollroomError {
    return new RollroomError(code, `${this.#place} of ${this.#name}, ${problem}`, options);
  }
}
