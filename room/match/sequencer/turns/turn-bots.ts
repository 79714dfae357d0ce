import { type Clock, NEVER } from "../../../host.ts";
import { isOnline, type Roster } from "../../../membership/members.ts";
import type { Row, Stored } from "../../../storage/row.ts";
import type { Authority } from "../../authority/authority.ts";
import type { OpenTurn, OpenTurns } from "./open-turns.ts";

/** With no player connected, bots move in this many turns running, and then wait for one. */
const MAX_UNWATCHED_TURNS = 32;
/** A longer pause is left to the alarm, so that the room can sleep through it. */
const MAX_TIMER_MS = 10_000;

interface Dependencies {
  /** How long a bot seems to think. */
  pauseMs: number;
  open: Pick<OpenTurns, "state" | "movesFor" | "addMove">;
  clock: Clock;
  roster: Roster;
  authority: Pick<Authority, "botSeats" | "askBot">;
}

/** Makes the moves of the seats that a turn game's bot plays. */
export class TurnBots {
  readonly #deps: Dependencies;
  readonly #state: Stored<{ unwatchedTurns: number }>;

  constructor(row: Row, deps: Dependencies) {
    this.#deps = deps;
    this.#state = row.claim({ unwatchedTurns: 0 });
  }

  /** A player who is connected brings the room back after a crash, so then a timer will do, and saves a write. */
  get timer(): number {
    return this.#isWatched && this.#deps.pauseMs <= MAX_TIMER_MS ? this.#dueAt : NEVER;
  }

  get alarm(): number {
    return this.timer === NEVER ? this.#dueAt : NEVER;
  }

  advance(): void {
    const { open, clock, authority } = this.#deps;
    const watched = this.#isWatched;
    if (watched) this.#state.setLazily({ unwatchedTurns: 0 });
    if (clock.now < this.#dueAt) return;
    const [turn] = open.state.turns;
    if (!watched) this.#state.set({ unwatchedTurns: this.#state.value.unwatchedTurns + 1 });
    for (const seat of this.#toMove(turn)) {
      const data = authority.askBot(seat);
      open.addMove({ opened: turn.opened, seats: turn.seats, seat, data, timedOut: data === undefined || undefined });
    }
  }

  get #isWatched(): boolean {
    return this.#deps.roster.all.some(isOnline);
  }

  /** A bot that is waiting for a player still moves at the deadline, since a timeout could cost it the game. */
  get #dueAt(): number {
    const { open, pauseMs } = this.#deps;
    const [turn] = open.state.turns;
    if (!turn || this.#toMove(turn).length === 0) return NEVER;
    const mayPlay = this.#isWatched || this.#state.value.unwatchedTurns < MAX_UNWATCHED_TURNS;
    return Math.min(turn.deadline ?? NEVER, mayPlay ? (turn.openedAt ?? 0) + pauseMs : NEVER);
  }

  /** A bot stands in for a player only so that the others need not wait, and so not while they are all offline. */
  #toMove(turn: OpenTurn): number[] {
    const { open, roster, authority } = this.#deps;
    const moved = open.movesFor(turn).map(({ seat }) => seat);
    const waitedFor = this.#isWatched ? [] : roster.all.flatMap(({ seats }) => seats);
    return authority.botSeats().filter((seat) => turn.seats.includes(seat) && ![...moved, ...waitedFor].includes(seat));
  }
}
