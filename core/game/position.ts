import { gameError, RollroomError } from "../errors.ts";
import { MAX_TURN_SECONDS, MAX_VIEW_BYTES } from "../limits.ts";
import { SPECTATOR, type TurnKey } from "../log/match.ts";
import { StateSave } from "../state/index.ts";
import { passingOverOldNames } from "./old-names.ts";
import { sendable, sendableText } from "./payload.ts";
import type { Random } from "./random.ts";
import { isPromise, notSynchronous } from "./step-contract.ts";
import { activeSeats, judgeMove, type Verdict } from "./turn-rules.ts";
import type { World } from "./world.ts";

/** A world's copy for its positions. The first save makes the copy, and the second puts it right after each call. */
interface Scratch {
  copier: StateSave;
  restorer: StateSave;
  position: Position;
}

/** Saves that are used again cost a fifth of new ones. */
const scratches = /* @__PURE__ */ new WeakMap<object, Scratch>();

/**
 * What a turn game's rules say of a world at one frame. It is good until that world changes.
 *
 * Only `step`, `init` and `migrate` may change the state. Every other function of the rules is asked through here, and
 * gets a copy that is put right again before the next call. So a `view` may sort a hand or turn its own cards face up,
 * and neither the match nor another seat's view is any different for it.
 */
export class Position {
  readonly #world: World;
  #turn: TurnKey | undefined;

  constructor(world: World) {
    this.#world = world;
  }

  /** The turn that the game is waiting for. */
  get turn(): TurnKey {
    const { game, table } = this.#world;
    this.#turn ??= {
      opened: table.turnOpened,
      seats: table.outcome ? [] : this.#ask((state) => activeSeats(game, state, table)),
    };
    return this.#turn;
  }

  /** The length of the clock for a turn that begins here, or 0 for none. A fixed one runs only if someone is to move. */
  get seconds(): number {
    const { game, table } = this.#world;
    const { turnSeconds } = game.rules;
    if (table.outcome) return 0;
    if (typeof turnSeconds !== "function") return this.turn.seats.length > 0 ? game.identity.turnSeconds : 0;
    const seconds = this.#ask((state) => turnSeconds.call(game.rules, state));
    if (typeof seconds === "number" && seconds >= 0 && seconds <= MAX_TURN_SECONDS) return seconds;
    throw new RollroomError("game_error", `turnSeconds must give 0 to ${MAX_TURN_SECONDS}, not ${seconds}.`);
  }

  /** The mistake of a game whose first turn waits for a seat that nobody has, or can take. */
  get emptySeatFault(): RollroomError | undefined {
    const { game, table, frame } = this.#world;
    if (frame > 0 || game.identity.dropIn) return undefined;
    const empty = this.turn.seats.find((seat) => table.seats[seat] === "empty");
    if (empty === undefined) return undefined;
    const cure = "A player who leaves the lobby leaves a gap, so have init choose who starts from ctx.seats.";
    return new RollroomError("game_error", `The first turn waits for seat ${empty}, which is empty. ${cure}`);
  }

  judge(seat: number, move: unknown): Verdict {
    return this.#ask((state) => judgeMove(this.#world.game, state, seat, move));
  }

  /** A secret game's view for a seat, as JSON. */
  viewText(seat: number): string {
    const { rules } = this.#world.game;
    return this.#ask((state) => sendableText(rules.view?.(state, seat) ?? null, "view", MAX_VIEW_BYTES));
  }

  /**
   * Asks the rules everything that follows from a step, so that one which throws can be undone. In a secret game, that
   * is every view, whoever is connected.
   */
  evaluate(): { turn: TurnKey; seconds: number; views?: Map<number, string> } {
    const { game, table } = this.#world;
    const viewers = [SPECTATOR, ...table.seats.flatMap((status, seat) => (status === "empty" ? [] : seat))];
    const views = game.rules.view && new Map(viewers.map((seat) => [seat, this.viewText(seat)]));
    return { turn: this.turn, seconds: this.seconds, views };
  }

  /** What a seat's page has as its state: its view, or a copy of the whole. With snapshot hooks it is no copy. */
  seenBy(seat: number): unknown {
    const { game, state } = this.#world;
    if (game.rules.view) return JSON.parse(this.viewText(seat));
    return game.classes.root ? state : this.#copyInto(new StateSave(game.classes, { isRare: true }));
  }

  /** Whether a newcomer may take this seat now. It is empty, or a bot's, and `wasBots` if a bot has ever held it. */
  mayDropIn(seat: number, wasBots: boolean): boolean {
    const { game, table } = this.#world;
    const { dropIn, view } = game.rules;
    if (seat >= table.seats.length) return false;
    if (typeof dropIn === "function") return Boolean(this.#ask((state) => dropIn.call(game.rules, state, seat)));
    // Otherwise anyone could take a bot's seat, or the one that the host has cleared of a bot, and read its hand.
    return Boolean(dropIn) && !(view && wasBots);
  }

  /** The bot's legal move for a seat, or undefined if it lets its time run out. Anything else throws. */
  askBot(seat: number, random: Random): unknown {
    const { game, table, frame, options, bots } = this.#world;
    const { rules } = game;
    const ctx = {
      seats: table.seats,
      players: table.players,
      profiles: this.#world.profiles,
      options,
      content: game.content?.value,
      bots,
      frame,
      random,
    };
    const ask = (seen: unknown) => {
      let given: unknown;
      try {
        given = rules.bot?.(seen, seat, ctx);
      } catch (cause) {
        throw gameError(`The bot threw for seat ${seat}`, cause);
      }
      if (isPromise(given)) throw notSynchronous("bot");
      return given === undefined ? undefined : sendable(given, "bot's move", game.identity.maxMoveBytes);
    };
    const move = rules.view ? ask(this.seenBy(seat)) : this.#ask(ask);
    const { problem, fault } = move === undefined ? ({} as Verdict) : this.judge(seat, move);
    if (problem === undefined) return move;
    const message = `The bot's move for seat ${seat}, ${JSON.stringify(move)}, is illegal: ${problem}`;
    throw new RollroomError("illegal_move", message, fault && { cause: fault });
  }

  get #scratch(): Scratch {
    const { classes } = this.#world.game;
    const known = scratches.get(this.#world);
    if (known?.position === this) return known;
    const { copier = new StateSave(classes, { isRare: true }), restorer = new StateSave(classes, { isLazy: true }) } =
      known ?? {};
    scratches.delete(this.#world);
    try {
      restorer.capture(this.#copyInto(copier));
    } catch (error) {
      // A rule froze a part of the old copy, so this starts again with new saves.
      if (known) return this.#scratch;
      throw error;
    }
    const scratch = { copier, restorer, position: this };
    scratches.set(this.#world, scratch);
    return scratch;
  }

  #copyInto(save: StateSave): unknown {
    return passingOverOldNames(this.#world, () => save.capture(this.#world.state).copy);
  }

  #ask<T>(question: (state: unknown) => T): T {
    const { copier, restorer } = this.#scratch;
    const copy = copier.readable;
    try {
      return question(copy);
    } finally {
      // An engine that has room for only one state has loaded the copy into the live one.
      if (copy === this.#world.state) copier.restore();
      copier.release();
      restorer.restore();
      // If the rule has frozen a part of the copy, that is of no more use.
      if (restorer.hasReplaced) scratches.delete(this.#world);
    }
  }
}
