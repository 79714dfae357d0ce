import { RollroomError } from "../../../core/errors.ts";
import { viaJson } from "../../../core/game/payload.ts";
import { type MatchEnd, SPECTATOR } from "../../../core/log/match.ts";
import { ByteWriter } from "../../../core/wire/bytes.ts";
import type { Hello, MoveMessage, RoomMessage, TurnView, ViewMessage } from "../../../core/wire/messages.ts";
import type { DownRecord } from "../../../core/wire/records.ts";
import type { Turn } from "../../client.ts";
import type { DrivenGame, Driver, MatchProgress } from "../driver.ts";
import type { Link } from "../link.ts";
import type { Notifier } from "../notifier.ts";
import type { SessionOptions } from "../options.ts";
import { errorOf } from "../problems.ts";
import { RequestQueue } from "../request-queue.ts";
import type { RoomInfo } from "../room-info.ts";

let nextEffectId = 1;

/** A message about the match, with what came before it in `snapshot` records, and the time at which it arrived. */
interface Arrival {
  message: Extract<RoomMessage, { type: "view" | "turn" | "live" | "ended" }>;
  world: Uint8Array;
  at: number;
}

/** Drives a turn game. It never runs the rules: it shows the views that the room sends, and sends one move at a time. */
export class TurnDriver implements Driver, MatchProgress {
  readonly match = this;
  readonly alpha = 1;
  number: number | undefined;
  live = false;
  end: MatchEnd | undefined;
  frame = 0;
  /** One for each local seat, or the spectator's. */
  views: unknown[] = [];
  /** The first of them, before the last step. */
  previous: unknown;

  readonly #game: DrivenGame;
  readonly #room: RoomInfo;
  readonly #events: Notifier;
  readonly #now: () => number;
  readonly #moves: RequestQueue<MoveMessage>;
  readonly #world = new ByteWriter();
  /** What has arrived of the match, and waits for the page to load it. */
  #inbox: Arrival[] = [];
  /** The welcome said that a match will follow. */
  #promised = false;
  #away: number[] = [];
  /** `opened` names the turn, in a move. */
  #turn: { opened: number; shown: Turn } | undefined;
  #pending: { data: unknown; resolve(): void; reject(error: RollroomError): void } | undefined;

  constructor(game: DrivenGame, options: SessionOptions, link: Link, room: RoomInfo, events: Notifier) {
    this.#now = options.now;
    this.#moves = new RequestQueue(link, room, this);
    this.#game = game;
    this.#room = room;
    this.#events = events;
  }

  get state(): unknown {
    return this.views[0];
  }

  get pendingMove(): unknown {
    return this.#pending?.data;
  }

  /** The page may sort or change the turn that it is given. */
  get snapshot(): Driver["snapshot"] {
    return { state: this.state, turn: this.end ? undefined : structuredClone(this.#turn?.shown) };
  }

  get expected(): boolean {
    return this.#promised || this.live || this.#inbox.length > 0;
  }

  get nextIsArriving(): boolean {
    return this.#inbox.some(({ message }) => message.type === "view" && message.match !== this.number);
  }

  get finished(): boolean {
    return this.end !== undefined;
  }

  /** The room sends a view only once it is stored. */
  get confirmedFrame(): number {
    return this.frame;
  }

  get durable(): number {
    return this.frame;
  }

  get resume(): Hello["resume"] {
    return this.number === undefined ? undefined : { match: this.number, from: this.frame, confirmed: this.frame };
  }

  isAway(seat: number): boolean {
    return this.#away.includes(seat);
  }

  receiveMessage(message: RoomMessage): void {
    const { type } = message;
    if (type === "welcome") {
      this.#promised = message.match !== undefined;
      this.#moves.welcome(message.lastMove);
    } else if (type === "done" && message.of === "move") {
      this.#moves.answer(message.id, message.problem && errorOf(message.problem));
    } else if (type === "view" || type === "turn" || type === "live" || type === "ended") {
      this.#inbox.push({ message, world: this.#world.finish(), at: this.#now() });
    }
  }

  receiveRecord(record: DownRecord): void {
    if (record.type === "snapshot") this.#world.raw(record.bytes);
  }

  dropped(): void {
    this.#inbox = [];
    this.#world.finish();
    this.live = false;
  }

  advance(loaded: boolean): void {
    if (!loaded && this.nextIsArriving) return;
    for (const { message, world, at } of this.#inbox.splice(0)) {
      if (message.type === "view") this.#show(message, world);
      if (message.type === "live") this.live = true;
      else if (message.type !== "ended") this.#showTurn(message.turn, at);
      else if (!this.end) {
        this.end = message.end;
        this.#events.emit("end", this.end);
      }
      this.#events.changed();
    }
  }

  send(): void {
    this.#moves.send();
  }

  close(error: RollroomError): void {
    this.#finishMove(error);
    this.#dispose([this.previous, this.state], []);
  }

  play(data: unknown, asked: number | undefined): Promise<void> {
    const { shown: turn, opened = 0 } = this.#turn ?? {};
    const seats = asked === undefined ? this.#room.localSeats : [asked];
    const seat = seats.find((one) => turn?.active.includes(one) && !turn.moved.includes(one));
    if (seat === undefined) throw new RollroomError("out_of_turn", "It is not your turn.");
    if (this.#pending) throw new RollroomError("out_of_turn", "The last move is still on its way. Await it first.");
    return new Promise((resolve, reject) => {
      this.#pending = { data: viaJson(data, "move"), resolve, reject };
      this.#events.changed();
      this.#moves.add({ type: "move", id: this.#moves.nextId(), seat, data, opened }, (error) =>
        this.#finishMove(error),
      );
    });
  }

  #finishMove(error: RollroomError | undefined): void {
    if (error) this.#pending?.reject(error);
    else this.#pending?.resolve();
    this.#pending = undefined;
    this.#events.changed();
  }

  /** Frees the opaque values of these states, but for those that are `kept`. */
  #dispose(states: unknown[], kept: unknown[]): void {
    const { view } = this.#game.rules;
    for (const state of new Set(states))
      if (!view && state !== undefined && !kept.includes(state)) this.#game.freeState?.(state);
  }

  #showTurn({ opened, seats, moved, seconds, remaining }: TurnView, at: number): void {
    const deadline = remaining === undefined ? undefined : at + remaining;
    this.#turn = { opened, shown: { active: seats, moved, seconds, deadline } };
  }

  #show({ match, frame, away, views = {}, effects: sent }: ViewMessage, world: Uint8Array): void {
    const { isSeated, localSeats } = this.#room;
    const events = this.#events;
    const isNewMatch = match !== this.number;
    const [older, before] = [this.previous, this.views[0]];
    const whole = world.length > 0 ? this.#game.readState?.(world) : undefined;
    const kept = isNewMatch ? [] : this.views;
    this.views = (isSeated ? localSeats : [SPECTATOR]).map((seat, index) =>
      world.length > 0 ? whole : seat in views ? views[seat] : kept[index],
    );
    const [after] = this.views;

    // Only a step has a list of effects. A view without one is the present, sent to a new socket.
    if (sent) {
      const effects = sent.map((effect) => ({
        data: undefined,
        ...effect,
        id: nextEffectId++,
        frame: frame - 1,
        age: 0,
      }));
      this.previous = before;
      for (const effect of effects) events.emit("effect", effect);
      events.emit("step", { frame, before, after, effects });
    } else if (isNewMatch || frame !== this.frame) {
      this.previous = after;
      if (this.number !== undefined) events.emit("reset", { reason: isNewMatch ? "rematch" : "resync" });
      if (isNewMatch && after !== undefined) events.emit("start", undefined);
    }
    this.#dispose([older, before], [this.previous, after]);
    if (isNewMatch) this.end = undefined;
    this.number = match;
    this.frame = frame;
    this.#away = away;
  }
}
