import type { Row, Stored } from "../storage/row.ts";

export interface Bot {
  readonly seat: number;
  readonly player?: unknown;
}

/** The seats that belong to bots. A bot has no socket and no token: the game's rules play it. */
export class Bots {
  readonly #state: Stored<{ bots: readonly Bot[] }>;

  constructor(row: Row) {
    this.#state = row.claim<{ bots: readonly Bot[] }>({ bots: [] });
  }

  /** In the order of their seats. */
  get all(): readonly Bot[] {
    return this.#state.value.bots;
  }

  has(seat: number): boolean {
    return this.all.some((bot) => bot.seat === seat);
  }

  add(bots: readonly Bot[]): void {
    this.#state.set({ bots: [...this.all, ...bots].sort((a, b) => a.seat - b.seat) });
  }

  remove(seats: readonly number[]): void {
    this.#state.set({ bots: this.all.filter(({ seat }) => !seats.includes(seat)) });
  }
}
