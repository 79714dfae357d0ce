import type { LogEvent, Table } from "../../core/log/match.ts";
import { type Clock, NEVER } from "../host.ts";
import { isOnline, type Member, type Roster } from "../membership/members.ts";
import type { Row, Stored } from "../storage/row.ts";

/** When everyone has been offline, as in an outage, the others have this long to follow the first one back. */
const FOLLOW_MS = 15_000;

/** Since when some player has been online, or since when none has. */
interface Watch {
  watchedSince: number | undefined;
  unwatchedSince: number | undefined;
}

/** Decides who is away in a turn game with `standIn`: a member that has been offline for a while, as others wait. */
export class StandIns {
  readonly #graceMs: number;
  readonly #roster: Roster;
  readonly #clock: Clock;
  readonly #state: Stored<Watch>;

  /** In a game without `standIn`, `graceMs` is `NEVER`. Someone who was away before a deploy took it out still returns. */
  constructor(row: Row, graceMs: number, roster: Roster, clock: Clock) {
    this.#state = row.claim<Watch>({ watchedSince: undefined, unwatchedSince: undefined });
    this.#graceMs = graceMs;
    this.#roster = roster;
    this.#clock = clock;
  }

  alarm(table: Table): number {
    return Math.min(...this.#roster.all.map((member) => this.#awayAt(member, table)));
  }

  /**
   * Since when this turn's clock has stood still, if it does. No bot stands in while every player is offline, and that
   * must not cost them a turn that the bot would have played, or one for which only bots are waiting.
   */
  heldSince(toMove: readonly number[], seconds = 0): number | undefined {
    const { all } = this.#roster;
    const isPersonsTurn = all.some(({ seats }) => seats.some((seat) => toMove.includes(seat)));
    const isExcused = all.length === 1 || this.#graceMs < 1000 * seconds;
    return isPersonsTurn && isExcused ? this.#state.value.unwatchedSince : undefined;
  }

  /** The "away" and "back" events that have become due. The caller must log them. */
  takeChanges(table: Table): LogEvent[] {
    const { watchedSince = this.#clock.now, unwatchedSince = this.#clock.now } = this.#state.value;
    const hasStandIns = this.#graceMs < NEVER;
    const isWatched = this.#roster.all.some(isOnline);
    this.#state.set({
      watchedSince: hasStandIns && isWatched ? watchedSince : undefined,
      unwatchedSince: hasStandIns && !isWatched ? unwatchedSince : undefined,
    });
    return this.#roster.all.flatMap((member): LogEvent[] => {
      const { seats } = member;
      if (isOnline(member) && table.seats[seats[0]] === "away") return seats.map((seat) => ({ type: "back", seat }));
      return this.#clock.now < this.#awayAt(member, table) ? [] : seats.map((seat) => ({ type: "away", seat }));
    });
  }

  #awayAt({ seats, offlineSince }: Member, table: Table): number {
    const { watchedSince = NEVER } = this.#state.value;
    if (offlineSince === undefined || table.seats[seats[0]] === "away") return NEVER;
    return Math.max(offlineSince + this.#graceMs, watchedSince + Math.min(this.#graceMs, FOLLOW_MS));
  }
}
