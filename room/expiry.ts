import { type GameIdentity, isTurnGame } from "../core/identity.ts";
import type { Clock } from "./host.ts";
import type { RoomSettings } from "./settings.ts";
import type { Row, Stored } from "./storage/row.ts";

/** A crash loses at most this share of the time for which a room may be idle. */
const STORE_EVERY = 0.1;

/** When a room that no member uses is deleted. */
export class Expiry {
  readonly #state: Stored<{ activeAt: number }>;
  readonly #clock: Clock;
  readonly #idleMs: number;
  #storedAt: number;

  constructor(row: Row, clock: Clock, game: GameIdentity, { idleSeconds, turnIdleSeconds }: RoomSettings) {
    this.#state = row.claim({ activeAt: clock.now });
    this.#clock = clock;
    this.#idleMs = 1000 * (isTurnGame(game) ? game.turnSeconds + turnIdleSeconds : idleSeconds);
    this.#storedAt = this.#state.value.activeAt;
  }

  get at(): number {
    return this.#state.value.activeAt + this.#idleMs;
  }

  /** A member has sent something. Storing that every time would cost a row for each input. */
  noteActivity(): void {
    const { now } = this.#clock;
    if (now === this.#state.value.activeAt) return;
    if (now - this.#storedAt < STORE_EVERY * this.#idleMs) this.#state.setLazily({ activeAt: now });
    else {
      this.#state.set({ activeAt: now });
      this.#storedAt = now;
    }
  }
}
