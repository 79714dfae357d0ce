import { type Clock, NEVER } from "../host.ts";
import type { Row, Stored } from "../storage/row.ts";
import { isOnline, type Member, type Members } from "./members.ts";

/** Long enough to reload a page. */
const GRACE_MS = 10_000;

/** Which member runs the table. The role passes on when its holder has left, or has been offline for a while. */
export class HostRole {
  readonly #members: Pick<Members, "withScreen" | "get">;
  readonly #clock: Clock;
  readonly #state: Stored<{ hostId: number | undefined }>;

  constructor(row: Row, members: Pick<Members, "withScreen" | "get">, clock: Clock) {
    this.#members = members;
    this.#clock = clock;
    this.#state = row.claim<{ hostId: number | undefined }>({ hostId: undefined });
  }

  /** Until the role has been given to anyone, it is the longest seated member's. */
  get holder(): Member | undefined {
    return this.#members.get(this.#state.value.hostId) ?? this.#members.withScreen[0];
  }

  get alarm(): number {
    const offlineSince = this.holder?.offlineSince;
    return offlineSince !== undefined && this.#members.withScreen.some(isOnline) ? offlineSince + GRACE_MS : NEVER;
  }

  giveTo({ id }: Member): void {
    this.#state.set({ hostId: id });
  }

  advance(): void {
    if (this.#clock.now >= this.alarm) this.giveTo(this.#members.withScreen.find(isOnline) as Member);
  }
}
