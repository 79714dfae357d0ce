import { sameTurn, type TurnEvent, type TurnKey } from "../core/match.ts";
import type { MatchContext } from "./context.ts";
import { NEVER } from "./host.ts";
import type { OpenTurn, SealedMove } from "./match-record.ts";

/** Long enough for a client to hear of a frame and answer. */
const GRACE_MS = 2000;

const awaits = (turn: TurnKey, opened: number, seat: number) => turn.opened === opened && turn.seats.includes(seat);
const isCurrent = (turn: OpenTurn | undefined) => turn !== undefined && !turn.doubted;
/** A timeout under seats that have just changed would be void, so it waits for word of them. */
const closesAt = ({ deadline = NEVER, doubted }: OpenTurn) => deadline + (doubted ? GRACE_MS : 0);

/**
 * The turns that may be the true one, and the sealed moves that wait for them. Without a referee the room cannot tell
 * whose turn it is, so it keeps open every turn that a member reports, each with its own clock. A false one neither
 * blocks the true turn nor reveals its moves, since a move waits for every seat that its sender named.
 */
export class OpenTurns {
  readonly #match: MatchContext;

  constructor(match: MatchContext) {
    this.#match = match;
  }

  get alarm(): number {
    return Math.min(...this.#match.record.turns.map(closesAt));
  }

  /** One that has all its moves, or has run out of time. */
  get due(): OpenTurn | undefined {
    const { record, context } = this.#match;
    return record.turns.find(
      (turn) => context.now >= closesAt(turn) || this.movesFor(turn).length === turn.seats.length,
    );
  }

  find(key: TurnKey): OpenTurn | undefined {
    return this.#match.record.turns.find((turn) => sameTurn(turn, key));
  }

  /**
   * The seats may have changed since a move was made, with its sender offline and unable to say so. It counts for the
   * turn as it is now too, if each seat that it no longer waits for is empty, or has itself said that it is not to move.
   */
  movesFor(key: TurnKey): SealedMove[] {
    const { record, context } = this.#match;
    const turn = this.find(key);
    const isCovered = (seat: number) =>
      key.seats.includes(seat) ||
      context.room.members.every(({ id, seats }) => !seats.includes(seat) || turn?.backers.includes(id));
    const carriesOver = (move: SealedMove) =>
      isCurrent(turn) && !isCurrent(this.find(move)) && move.seats.every(isCovered);
    return record.moves.filter(
      (move) => awaits(key, move.opened, move.seat) && (sameTurn(move, key) || carriesOver(move)),
    );
  }

  /** Makes `key` the one turn that this backer vouches for, and the turn of its moves. False if it was already. */
  back(backer: number, key: TurnKey, ownSeats: number[]): boolean {
    const { record } = this.#match;
    const existing = this.find(key);
    if (isCurrent(existing) && existing?.backers.includes(backer)) return false;
    this.withdraw(backer);
    if (existing) Object.assign(existing, { backers: [...existing.backers, backer], doubted: false });
    else if (key.seats.length > 0) this.#open(key, backer);
    record.turns = record.turns.filter((turn) => turn.backers.length > 0);
    // A command can change who is active, and the moves already made must survive that.
    for (const move of record.moves) {
      if (ownSeats.includes(move.seat) && move.opened === key.opened) move.seats = key.seats;
    }
    return true;
  }

  /** A move that came in time must not lose to the clock for being sent back. Returns whether a deadline moved. */
  allowResend(opened: number, seat: number): boolean {
    const { record, context } = this.#match;
    const until = context.now + GRACE_MS;
    const pressing = record.turns.filter((turn) => awaits(turn, opened, seat) && (turn.deadline ?? NEVER) < until);
    for (const turn of pressing) turn.deadline = until;
    return pressing.length > 0;
  }

  withdraw(backer: number): void {
    for (const turn of this.#match.record.turns) turn.backers = turn.backers.filter((id) => id !== backer);
  }

  /** For each frame that is logged. If the last one brought word of a turn, the rest are over, whoever backs them. */
  doubt(): void {
    const { record } = this.#match;
    if (record.turns.some(isCurrent)) record.turns = record.turns.filter(isCurrent);
    for (const turn of record.turns) turn.doubted = true;
  }

  /** Takes the turn away, with its moves. */
  close(turn: OpenTurn): TurnEvent {
    const { record, context } = this.#match;
    // At the deadline, a move whose sender has not been back since the active seats changed counts too.
    const played = record.moves.filter((move) => awaits(turn, move.opened, move.seat));
    const moves = played.sort((a, b) => a.seat - b.seat).map(({ seat, data }) => ({ seat, data }));
    record.turns = record.turns.filter((other) => other !== turn);
    // Of the turns that run out together, any may be the true one, so each gets the moves.
    const overdue = record.turns.filter((other) => context.now >= (other.deadline ?? NEVER));
    record.moves = record.moves.filter(
      (move) => !played.includes(move) || overdue.some((other) => awaits(other, move.opened, move.seat)),
    );
    return { type: "turn", opened: turn.opened, seats: turn.seats, moves };
  }

  /** Tells the server's hook who has yet to move. */
  announce({ opened, seats, deadline }: OpenTurn): void {
    const { record, context, number } = this.#match;
    const { name, version } = record.header.game;
    const toMove = seats.filter((seat) => !record.moves.some((move) => move.seat === seat && move.opened === opened));
    if (toMove.length === 0) return;
    const players = record.users.filter(({ seat }) => toMove.includes(seat));
    context.notify({ type: "turn", notice: { game: { name, version }, match: number, players, deadline } });
  }

  /** A turn that only gained or lost some of its seats keeps its clock. */
  #open(key: TurnKey, backer: number): void {
    const { record, context } = this.#match;
    const { turnSeconds } = record.header.game;
    const sibling = record.turns.find((turn) => key.seats.some((seat) => awaits(turn, key.opened, seat)));
    const deadline = turnSeconds > 0 ? (sibling?.deadline ?? context.now + turnSeconds * 1000) : undefined;
    const turn = { ...key, deadline, backers: [backer] };
    record.turns.push(turn);
    this.announce(turn);
  }
}
