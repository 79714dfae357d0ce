import { RollroomError } from "../../../core/errors.ts";
import type { Game } from "../../../core/game.ts";
import type { AnyInput } from "../../../core/input-layout.ts";
import { viaJson } from "../../../core/payload.ts";
import { findEmptySeatFault, judgeMove } from "../../../core/turn-rules.ts";
import { warn } from "../../../core/warnings.ts";
import type { MoveMessage, RoomMessage } from "../../../core/wire/messages.ts";
import type { DownRecord } from "../../../core/wire/records.ts";
import type { World } from "../../../core/world.ts";
import { copyState } from "../../../core/world-save.ts";
import type { Stats } from "../../stats.ts";
import type { Driver } from "../driver.ts";
import type { Link } from "../link.ts";
import type { Roster } from "../lobby/roster.ts";
import { MatchSync } from "../log/match-sync.ts";
import { endOfLog, type Pacer } from "../log/pacer.ts";
import type { Notifier } from "../notifier.ts";
import type { SessionOptions } from "../options.ts";
import { errorOf } from "../problems.ts";
import { RequestQueue } from "../request-queue.ts";
import { TurnTracker } from "./turn-tracker.ts";

type Move = Omit<MoveMessage, "type" | "id">;

const TURN_PACER: Pacer = { target: (engine, _caughtUp, end) => endOfLog(engine, end) };

/** Drives a turn game: it runs each frame as it arrives, tells the room whose turn it is, and sends moves. */
export class TurnDriver implements Driver {
  readonly needsUpdates = false;
  readonly alpha = 1;
  readonly match: MatchSync<Pacer>;
  /** A fresh copy each turn, so that a UI library sees that it changed. */
  state: unknown;

  readonly #game: Game;
  readonly #now: () => number;
  readonly #link: Link;
  readonly #roster: Roster;
  readonly #events: Notifier;
  readonly #turns = new TurnTracker();
  readonly #moves: RequestQueue<MoveMessage>;
  #pending: { data: unknown; resolve(): void; reject(error: RollroomError): void } | undefined;
  #faultedMatch: number | undefined;
  /** What `state` is a copy of. Clearing it has the state copied, and the turn reported, again. */
  #shown: { world: World; frame: number; reported: boolean } | undefined;

  constructor(game: Game, options: SessionOptions, link: Link, roster: Roster, events: Notifier, stats: Stats) {
    this.#game = game;
    this.#now = options.now;
    this.#link = link;
    this.#roster = roster;
    this.#events = events;
    this.match = new MatchSync({ ...options, stats }, link, roster, events, () => TURN_PACER);
    this.#moves = new RequestQueue(link, roster, this.match);
  }

  get previous(): unknown {
    return this.state;
  }

  get pendingMove(): unknown {
    return this.#pending?.data;
  }

  get snapshot(): Driver["snapshot"] {
    return { state: this.state, turn: this.match.end ? undefined : this.#turns.turn };
  }

  receiveMessage(message: RoomMessage): void {
    this.match.receiveMessage(message);
    if (message.type === "welcome") this.#moves.welcome(message.lastMove);
    else if (message.type === "desync") this.#shown = undefined;
    else if (message.type === "turn") {
      this.#turns.receive(message.turns, this.#now());
      this.#events.changed();
    } else if (message.type === "done" && message.of === "move") {
      this.#moves.answer(message.id, message.problem && errorOf(message.problem));
    }
  }

  receiveRecord(record: Exclude<DownRecord, { type: "pong" }>): void {
    this.match.receiveRecord(record);
  }

  dropped(): void {
    this.match.dropped();
  }

  advance(loaded: boolean): void {
    const { match } = this;
    // The room may not have heard the last report of whose turn it is.
    if (match.advance(loaded)) this.#shown = undefined;
    const engine = match.runner?.engine;
    if (!engine) return;
    // An update does a limited amount of work, and nobody else will call another.
    do match.update();
    while (engine.settled < endOfLog(engine, match.end));
    this.#show(engine.world);
  }

  send(): void {
    this.#moves.send();
  }

  close(error: RollroomError): void {
    this.#finishMove(error);
    this.match.close();
  }

  update(): void {
    this.match.update();
  }

  /** A turn game has no input fields, so this only refuses an input that names one. */
  setInput(input: Partial<AnyInput>): void {
    this.#game.layout.pack(input);
  }

  play(data: unknown, seat: number | undefined): Promise<void> {
    const move = this.#judge(data, seat === undefined ? this.#roster.localSeats : [seat]);
    if (move instanceof RollroomError) throw move;
    if (this.#pending) throw new RollroomError("out_of_turn", "The last move is still on its way. Await it first.");
    return new Promise((resolve, reject) => {
      this.#pending = { data: viaJson(data, "move"), resolve, reject };
      this.#events.changed();
      this.#sendMove(this.#moves.nextId(), move);
    });
  }

  #show(world: World): void {
    const { frame } = world;
    if (this.#shown?.world !== world || this.#shown.frame !== frame) {
      this.#shown = { world, frame, reported: false };
      this.state = this.#copyOf(world);
      this.#turns.key = world.turn;
      if (frame === 0) this.#checkFirstTurn(world);
      this.#events.changed();
    }
    const { key } = this.#turns;
    if (this.#shown.reported || !key || !this.match.live || !this.#roster.isSeated) return;
    this.#shown.reported = true;
    // Other players decide how often this is sent, so it must not go ahead of this player's own moves.
    this.#link.request({ type: "active", frame, ...key }, "active");
  }

  #copyOf(world: World): unknown {
    return this.#game.rules.snapshot ? world.state : copyState(world);
  }

  /** With a clock the match goes on by itself, so only the author needs to know. */
  #checkFirstTurn(world: World): void {
    const fault = findEmptySeatFault(this.#game, world.table, world.turn.seats);
    if (!fault || this.#faultedMatch === this.match.number) return;
    this.#faultedMatch = this.match.number;
    warn(fault);
    if (this.#game.identity.turnSeconds === 0) this.#events.emit("error", fault);
  }

  /** The move as the room wants it, for the first of these seats that may move, or else the reason to refuse it. */
  #judge(data: unknown, seats: readonly number[]): Move | RollroomError {
    const { key } = this.#turns;
    const seat = this.#turns.firstToMove(seats);
    if (seat === undefined || !key || !this.#shown)
      return new RollroomError("out_of_turn", "It is not this player's turn.");
    // The page may have changed its copy, say by sorting a hand, so the move is judged on a fresh one.
    const { problem, fault } = judgeMove(this.#game, this.#copyOf(this.#shown.world), seat, data);
    if (problem !== undefined) return new RollroomError("illegal_move", problem, fault && { cause: fault });
    return { seat, data, frame: this.#shown.frame, ...key };
  }

  /** A move that was refused only because it crossed another frame, such as a command's, is judged and sent again. */
  #sendMove(id: number, move: Move): void {
    this.#moves.add({ type: "move", id, ...move }, (error) => {
      const crossed = move.frame < (this.#shown?.frame ?? 0) && move.opened === this.#turns.key?.opened;
      const outcome = error?.code === "out_of_turn" && crossed ? this.#judge(move.data, [move.seat]) : error;
      if (outcome === undefined || outcome instanceof RollroomError) this.#finishMove(outcome);
      else this.#sendMove(id, outcome);
    });
  }

  #finishMove(error: RollroomError | undefined): void {
    if (error) this.#pending?.reject(error);
    else this.#pending?.resolve();
    this.#pending = undefined;
    this.#events.changed();
  }
}
