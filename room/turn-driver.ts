import { RollroomError } from "../core/errors.ts";
import type { LogEvent, TurnKey } from "../core/match.ts";
import { judgeMove } from "../core/turn-rules.ts";
import type { MoveMessage, RoomMessage } from "../core/wire/messages.ts";
import type { World } from "../core/world.ts";
import type { Driver, MatchContext } from "./context.ts";
import { NEVER } from "./host.ts";
import type { OpenTurn } from "./match-record.ts";
import { OpenTurns } from "./open-turns.ts";
import type { Referee } from "./referee.ts";
import type { Member } from "./room-record.ts";

/** Stands in `backers` for the referee. No member has this id. */
const REFEREE = 0;

/** Turns moves into frames. Without a referee it logs whichever turn is completed, and a false one is void on clients. */
export class TurnDriver implements Driver {
  readonly timer = NEVER;
  readonly #match: MatchContext;
  readonly #referee: Referee | undefined;
  readonly #open: OpenTurns;
  #refereedFrame = -1;
  #changed = false;

  constructor(match: MatchContext, referee: Referee | undefined) {
    this.#match = match;
    this.#referee = referee;
    this.#open = new OpenTurns(match);
  }

  get alarm(): number {
    return this.#open.alarm;
  }

  /** Shows who has moved, and never what. */
  get view(): RoomMessage {
    const turns = this.#match.record.turns.map((turn) => ({
      opened: turn.opened,
      seats: turn.seats,
      moved: this.#open.movesFor(turn).map((move) => move.seat),
      remaining: turn.deadline && turn.deadline - this.#match.context.now,
    }));
    return { type: "turn", turns };
  }

  isPresent(member: Member): boolean {
    return this.#match.context.peers.of(member) !== undefined;
  }

  join({ seats, players }: Member): void {
    this.#log(seats.map((seat, index) => ({ type: "join", seat, player: players[index] ?? undefined })));
  }

  leave({ id, seats }: Member): void {
    const { record } = this.#match;
    record.moves = record.moves.filter((move) => !seats.includes(move.seat));
    this.#open.withdraw(id);
    this.#log(seats.map((seat) => ({ type: "leave", seat })));
  }

  command(_member: Member, seat: number, data: unknown): void {
    this.#log([{ type: "command", seat, data }]);
  }

  report(member: Member, frame: number, { opened, seats }: TurnKey): void {
    this.#requireSeats(seats);
    const current = frame === this.#match.ledger.log.confirmed && opened <= frame;
    if (current && !this.#referee) this.#back(member.id, { opened, seats }, member.seats);
  }

  /** Throws the reason if the move is refused. */
  move(member: Member, message: MoveMessage): void {
    const { record } = this.#match;
    const { seat, data } = message;
    this.#requireSeats(message.seats);
    // A move that arrives after the deadline loses to the timeout, even if the alarm is late.
    this.advance();
    const world = this.#referee?.catchUp();
    const key = this.#turnOf(message);
    if (record.end || !key) throw new RollroomError("out_of_turn", "That turn is over.");
    if (!key.seats.includes(seat)) throw new RollroomError("out_of_turn", "It is not this seat's turn.");
    if (this.#open.movesFor(key).some((move) => move.seat === seat)) {
      throw new RollroomError("out_of_turn", "This seat has already moved in this turn.");
    }
    const problem = world && judgeMove(world.game, world.state, seat, data).problem;
    if (problem !== undefined) throw new RollroomError("illegal_move", problem);

    if (!this.#open.find(key)) this.#back(member.id, key, member.seats);
    record.moves = [...record.moves.filter((move) => move.seat !== seat), { ...key, seat, data }];
    this.#touch();
  }

  advance(): void {
    const { record, context } = this.#match;
    for (let due = this.#findDue(); due; due = this.#findDue()) this.#log([this.#open.close(due)]);
    if (this.#changed && !record.end) context.peers.broadcast(this.view);
    this.#changed = false;
  }

  /** A false turn is logged too, and one that no game could have would spoil the replay. */
  #requireSeats(seats: number[]): void {
    const { max } = this.#match.record.header.game.seats;
    if (seats.every((seat, index) => seat < (seats[index + 1] ?? max))) return;
    throw new RollroomError("bad_message", `A turn's seats must be in rising order, and below ${max}.`);
  }

  /** The turn that a move is for, if that is still open. A command that it crossed may have changed the seats. */
  #turnOf({ opened, seats, seat, frame }: MoveMessage): TurnKey | undefined {
    const { record, ledger } = this.#match;
    const key = { opened, seats };
    const crossed = frame !== ledger.log.confirmed;
    if (this.#referee) {
      const turn = crossed ? record.turns.find((open) => open.opened === opened) : this.#open.find(key);
      return turn && { opened, seats: turn.seats };
    }
    // Only its sender can tell whether the move has survived what it crossed, and will send it again if so.
    if (crossed && this.#open.allowResend(opened, seat)) this.#touch();
    return crossed || opened > frame ? undefined : key;
  }

  #back(backer: number, key: TurnKey, ownSeats: number[]): void {
    if (this.#open.back(backer, key, ownSeats)) this.#touch();
  }

  #findDue(): OpenTurn | undefined {
    const { record } = this.#match;
    const world = this.#referee?.catchUp();
    if (record.end) return undefined;
    if (world && world.frame !== this.#refereedFrame) {
      this.#refereedFrame = world.frame;
      this.#referee?.guard(() => this.#followReferee(world));
    }
    return this.#open.due;
  }

  /** A command can make a waiting move illegal. That seat moves again, and the others' moves stand. */
  #followReferee({ game, state, table, turn }: World): void {
    const { record } = this.#match;
    const waiting = record.moves.length;
    record.moves = record.moves.filter(({ seat, data }) => judgeMove(game, state, seat, data).problem === undefined);
    const unchanged = this.#open.find(turn);
    if (unchanged && record.moves.length < waiting) this.#open.announce(unchanged);
    this.#back(REFEREE, turn, [...table.seats.keys()]);
  }

  /** Each frame draws fresh randomness, so nobody can know a roll before the moves are in. */
  #log(events: LogEvent[]): void {
    const { ledger, context } = this.#match;
    const frame = ledger.log.confirmed;
    this.#open.doubt();
    ledger.decide(frame, { type: "entropy", value: context.host.entropy() }, ...events);
    ledger.confirm(frame + 1);
    this.#touch();
    if (frame + 1 >= context.host.settings.maxTurns) this.#match.end("too_long");
  }

  #touch(): void {
    this.#changed = true;
    this.#match.save();
  }
}
