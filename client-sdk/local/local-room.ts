import type { GameIdentity } from "../../core/identity.ts";
import { isTurnGame } from "../../core/identity.ts";
import { type LogEvent, sameTurn, type TurnEvent } from "../../core/match.ts";
import { range } from "../../core/numbers.ts";
import {
  type ClientMessage,
  KEEP_ALIVE,
  type MemberView,
  type RoomMessage,
  type RoomView,
  type WireData,
} from "../../core/wire/messages.ts";
import { type DownRecord, downlink, type UpRecord, uplink } from "../../core/wire/records.ts";

const PREDICTION_WINDOW = 8;

/** Stands in for a room with one client in it. With nobody to wait for or to doubt, it confirms whatever it is told. */
export class LocalRoom {
  readonly #game: GameIdentity;
  readonly #reply: (data: WireData) => void;
  readonly #entropy: () => number;
  readonly #now: () => number;
  readonly #member: MemberView = { id: 1, seats: [], players: [], ready: false, online: true };
  readonly #room: RoomView = { phase: "lobby", round: 0, late: "fill", members: [this.#member], quietMs: 0 };
  #frame = 0;
  #inputs: number[] = [];
  #events: LogEvent[] = [];
  #turn: (TurnEvent & { deadline: number }) | undefined;

  constructor(game: GameIdentity, reply: (data: WireData) => void, entropy: () => number, now: () => number) {
    this.#game = game;
    this.#reply = reply;
    this.#entropy = entropy;
    this.#now = now;
  }

  /** When the turn's time runs out. */
  get deadline(): number {
    return this.#turn?.deadline ?? Number.POSITIVE_INFINITY;
  }

  receive(data: WireData): void {
    if (data === KEEP_ALIVE.request) this.#reply(KEEP_ALIVE.response);
    else if (typeof data === "string") this.#hear(JSON.parse(data));
    else for (const record of uplink.decode(data)) this.#read(record);
  }

  wake(): void {
    if (this.#now() >= this.deadline) this.#closeTurn();
  }

  #read(record: UpRecord): void {
    if (record.type === "ping") this.#send({ type: "pong", id: record.id });
    else if (record.type === "vote") this.#send({ type: "hash", frame: record.frame, hash: record.hash });
    else if (record.type === "input") {
      this.#inputs = record.values;
      this.#confirm(1);
    } else if (record.type === "hold") this.#confirm(record.frames);
  }

  #hear(message: ClientMessage): void {
    const member = this.#member;
    switch (message.type) {
      case "hello":
        member.seats = range(message.localSeats);
        member.players = member.seats.map(() => message.player);
        member.ready = message.ready;
        this.#room.options = message.options;
        this.#tell({
          type: "welcome",
          epoch: 0,
          member: member.id,
          seats: member.seats,
          maxRollback: PREDICTION_WINDOW,
          lastCommand: 0,
          lastMove: 0,
        });
        break;
      case "ready":
        member.ready = message.ready;
        break;
      case "player":
        member.players[message.index] = message.data;
        break;
      case "options":
        this.#room.options = message.data;
        break;
      case "loaded":
        if (this.#room.phase === "loading" && message.round === this.#room.round) this.#start();
        return;
      case "outcome":
        this.#room.phase = "ended";
        this.#turn = undefined;
        member.ready = false;
        this.#tell({ type: "ended", end: { reason: "finished", ...message.outcome, refereed: false } });
        break;
      default:
        this.#play(message);
        return;
    }
    if (member.ready) this.#room.round++;
    if (member.ready) this.#room.phase = "loading";
    else if (this.#room.phase === "loading") this.#room.phase = "lobby";
    this.#tell({ type: "room", room: this.#room });
  }

  #start(): void {
    const { options, round } = this.#room;
    const roster = this.#member.players.map((player, seat) => ({ seat, player }));
    const header = { game: this.#game, seed: this.#entropy(), options, roster, hashEvery: this.#game.tickRate || 1 };
    this.#frame = 0;
    this.#events = [];
    this.#room.phase = "playing";
    this.#tell({ type: "room", room: this.#room });
    this.#tell({ type: "begin", match: round, header, from: 0, resumed: false, startsIn: 0 });
    this.#tell({ type: "live" });
  }

  #play(message: ClientMessage): void {
    const turn = this.#turn;
    if (message.type === "active" && message.seats.length > 0 && !(turn && sameTurn(turn, message))) {
      const { opened, seats } = message;
      const moves = turn?.opened === opened ? turn.moves.filter(({ seat }) => seats.includes(seat)) : [];
      const goesOn = turn?.opened === opened && seats.some((seat) => turn.seats.includes(seat));
      const deadline = goesOn
        ? turn.deadline
        : this.#now() + (this.#game.turnSeconds * 1000 || Number.POSITIVE_INFINITY);
      this.#turn = { type: "turn", opened, seats, moves, deadline };
      this.#advanceTurn();
    } else if (message.type === "move") {
      const open = turn && sameTurn(turn, message) && message.frame === this.#frame;
      if (open) turn.moves.push({ seat: message.seat, data: message.data });
      this.#advanceTurn();
      const problem = open ? undefined : ({ code: "out_of_turn", message: "That turn is over." } as const);
      this.#tell({ type: "done", of: "move", id: message.id, problem });
    } else if (message.type === "command") {
      this.#decide({ type: "command", seat: message.seat, data: message.data });
      this.#tell({ type: "done", of: "command", id: message.id });
    }
  }

  #advanceTurn(): void {
    if (!this.#turn) return;
    const { opened, seats, moves, deadline } = this.#turn;
    const remaining = this.#game.turnSeconds ? deadline - this.#now() : undefined;
    if (moves.length === seats.length) this.#closeTurn();
    else this.#tell({ type: "turn", turns: [{ opened, seats, moved: moves.map(({ seat }) => seat), remaining }] });
  }

  #closeTurn(): void {
    const turn = this.#turn as TurnEvent;
    this.#turn = undefined;
    this.#decide(turn);
  }

  #decide(event: LogEvent): void {
    const turnGame = isTurnGame(this.#game);
    if (turnGame) this.#events.push({ type: "entropy", value: this.#entropy() });
    this.#events.push(event);
    this.#send({ type: "events", frame: this.#frame, events: this.#events });
    if (turnGame) this.#confirm(1);
  }

  #confirm(frames: number): void {
    const from = this.#frame;
    const frame = from + frames;
    this.#frame = frame;
    this.#events = [];
    const inputs = this.#inputs.map(
      (value, seat): DownRecord => ({ type: "inputs", seat, from, runs: [frames, value] }),
    );
    this.#send(...inputs, { type: "confirm", frame }, { type: "durable", frame });
  }

  #send(...records: DownRecord[]): void {
    this.#reply(downlink.encode(records));
  }

  #tell(message: RoomMessage): void {
    this.#reply(JSON.stringify(message));
  }
}
