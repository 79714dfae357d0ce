import { RollroomError } from "../../core/errors.ts";
import { type LogEvent, sameTurn, type TurnKey } from "../../core/match.ts";
import { judgeMove } from "../../core/turn-rules.ts";
import type { MoveMessage, RoomMessage } from "../../core/wire/messages.ts";
import type { World } from "../../core/world.ts";
import type { Driver, MatchContext } from "./context.ts";
import { NEVER } from "./host.ts";
import type { OpenTurn, SealedMove } from "./match-record.ts";
import type { Referee } from "./referee.ts";
import type { Member } from "./room-record.ts";

/** Stands in `backers` for the referee. No member has this id. */
const REFEREE = 0;

const awaits = (turn: TurnKey, opened: number, seat: number) => turn.opened === opened && turn.seats.includes(seat);

/**
 * Turns moves into frames. Without a referee the room cannot tell whose turn it is, so it keeps open every turn that a
 * member reports, each with its own clock, and logs whichever is completed. A false one is void on honest clients. It
 * neither blocks the true turn nor reveals its moves, since a move waits for every seat that its sender named.
 */
export class TurnDriver implements Driver {
  readonly timer = NEVER;
  readonly #match: MatchContext;
  readonly #referee: Referee | undefined;
  #refereedFrame = -1;
  #changed = false;

  constructor(match: MatchContext, referee: Referee | undefined) {
    this.#match = match;
    this.#referee = referee;
  }

  get alarm(): number {
    return Math.min(...this.#match.record.turns.map((turn) => turn.deadline ?? NEVER));
  }

  /** Shows who has moved, and never what. */
  get view(): RoomMessage {
    const turns = this.#match.record.turns.map((turn) => ({
      opened: turn.opened,
      seats: turn.seats,
      moved: this.#movesFor(turn).map((move) => move.seat),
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
    for (const turn of record.turns) turn.backers = turn.backers.filter((backer) => backer !== id);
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
  move(member: Member, { seat, data, opened, seats }: MoveMessage): void {
    const { record, ledger } = this.#match;
    this.#requireSeats(seats);
    // A move that arrives after the deadline loses to the timeout, even if the alarm is late.
    this.advance();
    const world = this.#referee?.catchUp();
    const key = { opened, seats };
    const known = record.turns.some((turn) => sameTurn(turn, key));
    const open = known || (!this.#referee && opened <= ledger.log.confirmed && !this.#wasPlayed(key));
    if (record.end || !open) throw new RollroomError("out_of_turn", "That turn is over.");
    if (!seats.includes(seat)) throw new RollroomError("out_of_turn", "It is not this seat's turn.");
    if (this.#movesFor(key).some((move) => move.seat === seat)) {
      throw new RollroomError("out_of_turn", "This seat has already moved in this turn.");
    }
    const problem = world && judgeMove(world.game, world.state, seat, data).problem;
    if (problem !== undefined) throw new RollroomError("illegal_move", problem);

    if (!known) this.#back(member.id, key, member.seats);
    record.moves = [...record.moves.filter((move) => move.seat !== seat), { ...key, seat, data }];
    this.#touch();
  }

  advance(): void {
    const { record, context } = this.#match;
    for (let due = this.#findDue(); due; due = this.#findDue()) this.#close(due);
    if (this.#changed && !record.end) context.peers.broadcast(this.view);
    this.#changed = false;
  }

  /** A false turn is logged too, and one that no game could have would spoil the replay. */
  #requireSeats(seats: number[]): void {
    const { max } = this.#match.record.header.game.seats;
    if (seats.every((seat, index) => seat < (seats[index + 1] ?? max))) return;
    throw new RollroomError("bad_message", `A turn's seats must be in rising order, and below ${max}.`);
  }

  #findDue(): OpenTurn | undefined {
    const { record, context } = this.#match;
    const world = this.#referee?.catchUp();
    if (record.end) return undefined;
    if (world && world.frame !== this.#refereedFrame) {
      this.#refereedFrame = world.frame;
      const everySeat = world.table.seats.map((_, seat) => seat);
      this.#referee?.guard(() => this.#back(REFEREE, world.turn, everySeat));
      this.#dropSpoilt(world);
    }
    return record.turns.find(
      (turn) => context.now >= (turn.deadline ?? NEVER) || this.#movesFor(turn).length === turn.seats.length,
    );
  }

  /** A command can make a waiting move illegal. That seat moves again, and the others' moves stand. */
  #dropSpoilt({ game, state }: World): void {
    const { record } = this.#match;
    const legal = record.moves.filter(({ seat, data }) => judgeMove(game, state, seat, data).problem === undefined);
    if (legal.length < record.moves.length) this.#touch();
    record.moves = legal;
  }

  /** Makes `key` the one turn that this backer vouches for, and the turn of the moves that it answers for. */
  #back(backer: number, key: TurnKey, ownSeats: number[]): void {
    const { record } = this.#match;
    const existing = record.turns.find((turn) => sameTurn(turn, key));
    if (existing?.backers.includes(backer)) return;
    for (const turn of record.turns) turn.backers = turn.backers.filter((id) => id !== backer);
    if (existing) existing.backers.push(backer);
    else if (key.seats.length > 0) this.#open(key, backer);
    record.turns = record.turns.filter((turn) => turn.backers.length > 0);
    // A command can change who is active, and the moves already made must survive that.
    for (const move of record.moves) {
      if (ownSeats.includes(move.seat) && move.opened === key.opened) move.seats = key.seats;
    }
    this.#touch();
  }

  /** A turn that only gained or lost some of its seats keeps its clock. */
  #open(key: TurnKey, backer: number): void {
    const { record, context, number } = this.#match;
    const { name, version, turnSeconds } = record.header.game;
    const sibling = record.turns.find((turn) => key.seats.some((seat) => awaits(turn, key.opened, seat)));
    const deadline = turnSeconds > 0 ? (sibling?.deadline ?? context.now + turnSeconds * 1000) : undefined;
    record.turns.push({ ...key, deadline, backers: [backer] });
    const players = record.users.filter(({ seat }) => key.seats.includes(seat));
    context.notify({ type: "turn", notice: { game: { name, version }, match: number, players, deadline } });
  }

  #close(turn: OpenTurn): void {
    const { record, context } = this.#match;
    // At the deadline, a move whose sender has not been back since the active seats changed counts too.
    const played = record.moves.filter((move) => awaits(turn, move.opened, move.seat));
    const moves = played.sort((a, b) => a.seat - b.seat).map(({ seat, data }) => ({ seat, data }));
    record.turns = record.turns.filter((other) => other !== turn);
    // Of the turns that run out together, any may be the true one, so each gets the moves.
    const due = record.turns.filter((other) => context.now >= (other.deadline ?? NEVER));
    record.moves = record.moves.filter(
      (move) => !played.includes(move) || due.some((other) => awaits(other, move.opened, move.seat)),
    );
    this.#log([{ type: "turn", opened: turn.opened, seats: turn.seats, moves }]);
  }

  /** Whether a frame has closed this turn. If that frame was void, a fresh report opens the turn again. */
  #wasPlayed(key: TurnKey): boolean {
    const { ledger } = this.#match;
    let log = ledger.logAt(key.opened);
    for (let frame = key.opened; frame < ledger.log.confirmed; frame++) {
      if (frame >= log.confirmed) log = ledger.logAt(frame);
      if (log.eventsAt(frame).some((event) => event.type === "turn" && sameTurn(event, key))) return true;
    }
    return false;
  }

  /**
   * The seats may have changed since a move was made, with its sender offline and unable to say so. It counts for the
   * newer turn too, if each seat that it no longer waits for is empty, or has itself said that it is not to move.
   */
  #movesFor(key: TurnKey): SealedMove[] {
    const { record, context } = this.#match;
    const placeOf = (wanted: TurnKey) => record.turns.findIndex((turn) => sameTurn(turn, wanted));
    const { backers = [] } = record.turns[placeOf(key)] ?? {};
    const isCovered = (seat: number) =>
      key.seats.includes(seat) ||
      context.room.members.every(({ id, seats }) => !seats.includes(seat) || backers.includes(id));
    return record.moves.filter(
      (move) =>
        awaits(key, move.opened, move.seat) &&
        (sameTurn(move, key) ||
          (placeOf(key) > placeOf(move) && move.seats.includes(move.seat) && move.seats.every(isCovered))),
    );
  }

  /** Each frame draws fresh randomness, so nobody can know a roll before the moves are in. */
  #log(events: LogEvent[]): void {
    const { ledger, context } = this.#match;
    const frame = ledger.log.confirmed;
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
