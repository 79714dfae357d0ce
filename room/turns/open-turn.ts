import type { Position } from "../../core/game/position.ts";
import { isSameTurn, type Verdict } from "../../core/game/turn-rules.ts";
import type { TurnKey } from "../../core/log/match.ts";
import { type Clock, NEVER } from "../host.ts";
import type { Row, Stored } from "../storage/row.ts";
import type { ShownTurn } from "./view-delivery.ts";

/** After an outage, a player who was connected has this long to return. It is more than a client waits between tries. */
const RETURN_MS = 45_000;

/** An alarm that is this late did not find the server running. */
const MISSED_ALARM_MS = 10_000;

export interface Turn extends TurnKey {
  /** When its clock started, and when that runs out. */
  openedAt: number;
  deadline?: number;
  /** The whole length of its clock. */
  seconds?: number;
  /** The rules threw when its time ran out. It has no clock, and no bot moves, until it is tried again. */
  stalled?: boolean;
}

/** A move that nobody is shown until its turn closes. */
export interface SealedMove {
  /** Names its turn. */
  readonly opened: number;
  readonly seat: number;
  readonly data?: unknown;
  /** A bot has given up on this turn, which need not wait for its clock. */
  readonly timedOut?: boolean;
}

/** The room restarted under these players. Their clock stands still until they are back, or have had time to be. */
interface Outage {
  seats: number[];
  until: number;
  /** When it began, for a page that has been reloaded and cannot say. It is 0 if the room does not know either. */
  since: number;
  /** Time up to here has been given back already. */
  creditedTo: number;
}

interface Dependencies {
  clock: Clock;
  /** Tells the server's hook that these seats are to move. */
  announce(seats: readonly number[], deadline: number | undefined): void;
  /** The server has a newer version that cannot take this match, so a player may have no page with which to move. */
  isSuperseded: boolean;
  /** Since when the clock of a turn with these seats to move has stood still for want of any player, if it does. */
  heldSince(toMove: readonly number[], seconds: number | undefined): number | undefined;
}

/** The turn that a match is waiting for: its clock, and the moves that are in. */
export class OpenTurn {
  readonly #deps: Dependencies;
  readonly #clock: Stored<{ turn: Turn | undefined; steppedAt: number }>;
  readonly #pending: Stored<{ moves: readonly SealedMove[]; outage: Outage | undefined }>;
  /** The move that completes a turn is never stored by itself, so this can be ahead of the stored list. */
  #moves: readonly SealedMove[];

  /** The clock changes with each step, and goes in `stateRow`. A move that waits is not worth rewriting the state for. */
  constructor(stateRow: Row, matchRow: Row, deps: Dependencies) {
    this.#deps = deps;
    this.#clock = stateRow.claim({ turn: undefined as Turn | undefined, steppedAt: deps.clock.now });
    this.#pending = matchRow.claim({ moves: [] as readonly SealedMove[], outage: undefined as Outage | undefined });
    this.#moves = this.#pending.value.moves;
  }

  get turn(): Turn {
    return this.#clock.value.turn as Turn;
  }

  get moves(): readonly SealedMove[] {
    return this.#moves;
  }

  /** The active seats whose move is not in. */
  get toMove(): number[] {
    return this.turn.seats.filter((seat) => !this.#moves.some((move) => move.seat === seat));
  }

  get timesOutAt(): number {
    return this.#isSuspended ? NEVER : Math.max(this.turn.deadline ?? NEVER, this.#pausedUntil);
  }

  /** Whether it has all its moves, or has run out of time. */
  get isDue(): boolean {
    return (this.turn.seats.length > 0 && this.toMove.length === 0) || this.#deps.clock.now >= this.timesOutAt;
  }

  /** What `ctx.elapsedMs` is for a step now. An alarm can be late, and that is not the player's time either. */
  get elapsedMs(): number {
    const { now } = this.#deps.clock;
    if (this.#isSuspended || now < this.#pausedUntil) return 0;
    return Math.max(0, Math.floor(Math.min(now, this.turn.deadline ?? NEVER) - this.#clock.value.steppedAt));
  }

  /** What the peers are shown. It never says what anyone played. */
  get shown(): ShownTurn {
    const { opened, seats, seconds, deadline } = this.turn;
    const moved = this.#moves.map(({ seat }) => seat);
    return this.#isSuspended ? { opened, seats, moved } : { opened, seats, moved, seconds, deadline };
  }

  /** Takes up the clock of a match from before format 3, which kept a list of the turns that clients had reported. */
  inherit(turns: readonly Turn[], { opened, seats }: TurnKey, seconds: number): void {
    const old = turns.find((turn) => turn.opened === opened && `${turn.seats}` === `${seats}`);
    if (this.#clock.value.turn || !old) return;
    const { deadline, openedAt = this.#deps.clock.now } = old;
    this.#clock.set({
      turn: { opened, seats, openedAt, deadline, seconds: seconds || undefined },
      steppedAt: openedAt,
    });
  }

  /** Call it after each frame that called `step`, before `follow`. */
  noteStep(): void {
    const { now } = this.#deps.clock;
    if (now >= this.#pausedUntil) this.#clock.set({ steppedAt: now });
  }

  /**
   * Brings the turn into line with the rules, after a frame or a deploy. A turn that only gained or lost some of its
   * seats keeps its clock, and the moves that are still legal. Returns the seats whose moves are not.
   */
  follow(position: Position, seconds: number, isResumed: boolean): number[] {
    const { opened, seats } = position.turn;
    const before = this.#clock.value.turn;
    const isStillWanted = (move: SealedMove) => move.opened === opened && seats.includes(move.seat);
    const wanted = this.#moves.filter(isStillWanted);
    const legal = wanted.filter(({ seat, data, timedOut }) => {
      const { problem, fault } = timedOut ? ({} as Verdict) : position.judge(seat, data);
      // A `legal` that a deploy has broken says nothing against a move that it once allowed.
      return !problem || (isResumed && fault);
    });
    if (legal.length < this.#moves.length) this.#moves = legal;

    // With nobody to move and no clock, there is nothing to restart.
    const staysIdle = before?.opened === opened && before.seats.length + seats.length + seconds === 0;
    if (!before || before.stalled || !(staysIdle || isSameTurn(before, position.turn, before.deadline !== undefined))) {
      this.restart(position.turn, seconds);
    } else if (`${before.seats}` !== `${seats}` || legal.length < wanted.length) {
      this.#clock.set({ turn: { ...before, seats } });
      this.#announce();
    }
    return wanted.filter((move) => !legal.includes(move)).map(({ seat }) => seat);
  }

  /** Stops the clock and the bots, until `follow` or `restart`. */
  stall(): void {
    const { opened, seats, openedAt } = this.turn;
    this.#moves = [];
    this.#clock.set({ turn: { opened, seats, openedAt, stalled: true } });
  }

  /** Starts the clock from its whole length. */
  restart({ opened, seats }: TurnKey, seconds: number): void {
    const { now } = this.#deps.clock;
    const timed = seconds > 0 && { seconds, deadline: now + Math.ceil(1000 * seconds) };
    this.#clock.set({ turn: { opened, seats, openedAt: now, ...timed }, steppedAt: now });
    this.#announce();
  }

  /** Replaces any move that the seat has made. */
  seal(move: Omit<SealedMove, "opened">): void {
    this.#moves = [...this.#moves.filter(({ seat }) => seat !== move.seat), { ...move, opened: this.turn.opened }];
  }

  drop(seats: readonly number[]): void {
    this.#moves = this.#moves.filter(({ seat }) => !seats.includes(seat));
  }

  /**
   * The room may have restarted, and these seats' players were connected when it stopped. After a new version's deploy,
   * they were back at once, and were told to reload.
   */
  noteOutage(seats: number[], isNewVersion: boolean): void {
    const { now } = this.#deps.clock;
    const awaited = this.#pending.value.outage?.seats ?? [];
    const wasDown = seats.length > 0 || (awaited.length > 0 && now > this.timesOutAt + MISSED_ALARM_MS);
    if (!wasDown) return;
    const since = isNewVersion && awaited.length === 0 && now < this.timesOutAt ? now : 0;
    this.#pending.set({ outage: { seats: [...awaited, ...seats], until: now + RETURN_MS, since, creditedTo: 0 } });
  }

  /**
   * Gives a player who is back the time that an outage took. Only their page knows when that began. Its word is taken
   * because the room did restart, and because it can win back no more than the time since the last step.
   */
  noteReturn(seats: readonly number[], offlineMs: number | undefined): void {
    const { now } = this.#deps.clock;
    const { outage } = this.#pending.value;
    if (!outage?.seats.includes(seats[0])) return;
    const { steppedAt } = this.#clock.value;
    const wasToMove = now < outage.until && this.toMove.some((seat) => seats.includes(seat));
    const lostAt = offlineMs === undefined ? outage.since : now - offlineMs;
    const lost = wasToMove ? now - Math.max(lostAt, steppedAt, outage.creditedTo) : 0;
    const others = outage.seats.filter((seat) => !seats.includes(seat));
    this.#pending.set({ outage: { ...outage, seats: others, creditedTo: wasToMove ? now : outage.creditedTo } });
    this.#giveBack(lost);
  }

  get heldSince(): number | undefined {
    return this.#deps.heldSince(this.toMove, this.turn.seconds);
  }

  /** The clock has stood still since this time, and now runs again. */
  release(heldSince: number): void {
    this.#giveBack(this.#deps.clock.now - Math.max(heldSince, this.#clock.value.steppedAt));
  }

  /** Stores the moves that wait. Stored ones of a turn that has closed can stay, since they name it. */
  store(): void {
    const { outage } = this.#pending.value;
    // Whoever has not returned by now is not awaited after another outage.
    if (outage?.seats.length && this.#deps.clock.now >= outage.until) this.#pending.set({ outage: undefined });
    const isOfThisTurn = ({ opened }: SealedMove) => opened === this.turn.opened;
    if (this.#moves.length > 0 || this.#pending.value.moves.some(isOfThisTurn))
      this.#pending.set({ moves: this.#moves });
  }

  #giveBack(lostMs: number): void {
    if (lostMs <= 0) return;
    const { deadline } = this.turn;
    const steppedAt = this.#clock.value.steppedAt + lostMs;
    this.#clock.set({ turn: { ...this.turn, deadline: deadline && deadline + lostMs }, steppedAt });
  }

  get #isSuspended(): boolean {
    return (this.#deps.isSuperseded && this.turn.seats.length > 0) || this.heldSince !== undefined;
  }

  /** 0 unless the turn is waiting for someone whom an outage cut off. */
  get #pausedUntil(): number {
    const { outage } = this.#pending.value;
    const { toMove } = this;
    return outage?.seats.some((seat) => toMove.includes(seat)) ? outage.until : 0;
  }

  #announce(): void {
    this.#deps.announce(this.toMove, this.shown.deadline);
  }
}
