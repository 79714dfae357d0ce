import { SeededRandom } from "../../core/game/random.ts";
import type { TurnEvent } from "../../core/log/match.ts";
import { type Clock, NEVER } from "../host.ts";
import { isOnline, type Roster } from "../membership/members.ts";
import type { Row, Stored } from "../storage/row.ts";
import type { MatchState } from "./match-state.ts";
import type { OpenTurn } from "./open-turn.ts";

/** With no player connected, bots move in this many turns running, and then wait for one. */
const MAX_UNWATCHED_TURNS = 32;
/** After this many turns for each bot in which only bots were to move and none did, they are stuck. */
const MAX_EMPTY_TURNS = 10;

interface Dependencies {
  /** How long a bot seems to think. */
  pauseMs: number;
  /** With `standIn`, only a bot's removal empties a seat, so the rules may not expect it, and go on giving it turns. */
  passesForEmptySeats: boolean;
  open: OpenTurn;
  state: MatchState;
  clock: Clock;
  roster: Roster;
  entropy(): number;
  logFault(error: unknown): void;
}

/** Makes the moves of the seats that a turn game's bot plays. */
export class TurnBots {
  readonly #deps: Dependencies;
  /** Both counts change with a step, and are stored with it. */
  readonly #state: Stored<{ unwatchedTurns: number; emptyTurns: number }>;

  constructor(row: Row, deps: Dependencies) {
    this.#deps = deps;
    this.#state = row.claim({ unwatchedTurns: 0, emptyTurns: 0 });
  }

  /** A bot that is waiting for a player still moves at the deadline, since a timeout could cost it the game. */
  get dueAt(): number {
    const { open, pauseMs } = this.#deps;
    if (open.turn.stalled || this.#toMove.length === 0) return NEVER;
    const mayPlay = this.#isWatched || this.#state.value.unwatchedTurns < MAX_UNWATCHED_TURNS;
    return Math.min(open.turn.deadline ?? NEVER, mayPlay ? open.turn.openedAt + pauseMs : NEVER);
  }

  get areStuck(): boolean {
    return this.#state.value.emptyTurns >= MAX_EMPTY_TURNS * Math.max(1, this.#deps.state.bots.length);
  }

  advance(): void {
    const { open, clock } = this.#deps;
    const watched = this.#isWatched;
    if (watched) this.#state.setLazily({ unwatchedTurns: 0 });
    if (clock.now < this.dueAt) return;
    if (!watched) this.#state.setLazily({ unwatchedTurns: this.#state.value.unwatchedTurns + 1 });
    for (const seat of this.#toMove) {
      const data = this.#isVacated(seat) ? undefined : this.#ask(seat);
      open.seal(data === undefined ? { seat, timedOut: true } : { seat, data });
    }
  }

  /** Call it for each turn that is played. */
  noteTurn({ seats, moves }: TurnEvent): void {
    const { bots } = this.#deps.state;
    const isEmpty = moves.length === 0 && seats.every((seat) => bots.includes(seat));
    if (seats.length > 0) this.#state.setLazily({ emptyTurns: isEmpty ? this.#state.value.emptyTurns + 1 : 0 });
  }

  /** A bot that fails changes no state, so its seat only times out. */
  #ask(seat: number): unknown {
    const { state, entropy, logFault } = this.#deps;
    try {
      return state.present.position.askBot(seat, new SeededRandom(entropy()));
    } catch (error) {
      logFault(error);
      return undefined;
    }
  }

  #isVacated(seat: number): boolean {
    return this.#deps.passesForEmptySeats && this.#deps.state.table.seats[seat] === "empty";
  }

  get #isWatched(): boolean {
    return this.#deps.roster.all.some(isOnline);
  }

  /** A bot stands in for a player only so that the others need not wait, and so not while they are all offline. */
  get #toMove(): number[] {
    const { open, roster, state } = this.#deps;
    const waitedFor = this.#isWatched ? [] : roster.all.flatMap(({ seats }) => seats);
    return open.toMove.filter(
      (seat) => this.#isVacated(seat) || (state.bots.includes(seat) && !waitedFor.includes(seat)),
    );
  }
}
