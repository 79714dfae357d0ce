import { messageOf, RollroomError } from "../core/errors.ts";
import type { Game } from "../core/game/game.ts";
import { describeMismatch, type GameIdentity, isTurnGame } from "../core/game/identity.ts";
import { requireSameGame } from "./membership/admission.ts";
import type { Membership } from "./membership/membership.ts";
import { KEYS } from "./storage/format.ts";
import type { Store } from "./storage/store.ts";
import type { TurnRules } from "./turns/turn-match.ts";
import { findOutdated, matchWaits, tickRulesFor, turnRulesFor } from "./versions.ts";

/** A room's game as the server has it now, which a deploy may have changed or taken away since the room was stored. */
export class DeployedGame {
  /** A turn game's is the server's, which may be newer than the stored one. */
  readonly identity: GameIdentity;
  readonly hasChanged: boolean;
  /** The game itself, if the server referees it. */
  readonly rules: Game | undefined;
  readonly turnRules: TurnRules | undefined;
  /** Set if new matches may no longer use this version. A match that is running may finish, and no other starts. */
  readonly outdated: RollroomError | undefined;
  readonly #games: readonly Game[];
  #lacksRules = false;

  constructor(games: readonly Game[], stored: GameIdentity, isRunning: boolean) {
    const turnRules = isTurnGame(stored) ? turnRulesFor(games, stored, isRunning) : undefined;
    const identity = turnRules?.game.identity ?? stored;
    this.#games = games;
    this.turnRules = turnRules;
    this.identity = identity;
    this.hasChanged = describeMismatch(stored, identity) !== undefined;
    this.rules = isTurnGame(identity) ? turnRules?.game : tickRulesFor(games, identity);
    this.outdated = !isTurnGame(identity) || turnRules?.isSuperseded ? findOutdated(games, identity) : undefined;
  }

  /** Whether no rules on the server can go on with this turn game. The room then waits for a deploy, with nobody in it. */
  get lacksRules(): boolean {
    return this.#lacksRules;
  }

  /** Calls `openMatch` if the rules can take up the room. If a turn game's cannot, it returns why, and the room waits. */
  takeUp(membership: Membership, openMatch: () => void): RollroomError | undefined {
    try {
      if (isTurnGame(this.identity)) this.#requirePlaces(membership);
      openMatch();
      return undefined;
    } catch (cause) {
      if (!isTurnGame(this.identity)) throw cause;
      this.#lacksRules = true;
      const message = `A room of ${this.identity.name} waits for a deploy. ${messageOf(cause)}`;
      return new RollroomError("needs_referee", message, { cause });
    }
  }

  /**
   * Notes whether a turn's clock stands still for want of a deploy, and calls `restart` once it no longer does. The
   * mark is a row of its own, so that a room that waits stays just as it was stored.
   */
  markClock(store: Store, restart: () => void): void {
    const wasSuspended = store.get(KEYS.waiting) !== undefined;
    const isSuspended = this.#lacksRules || this.turnRules?.isSuperseded === true;
    if (isSuspended && !wasSuspended) store.commit(KEYS.waiting, new Uint8Array(1));
    if (isSuspended || !wasSuspended) return;
    restart();
    store.delete(KEYS.waiting);
  }

  /** Throws unless a page with this game may come in. */
  requireOpenTo(page: GameIdentity, hasMatch: boolean): void {
    if (this.#lacksRules) {
      const outdated = findOutdated(this.#games, page);
      if (page.name !== this.identity.name) requireSameGame(this.identity, page);
      throw outdated?.outdated === "page" ? outdated : matchWaits();
    }
    if (this.outdated && !hasMatch) {
      requireSameGame(this.identity, page);
      throw this.outdated;
    }
  }

  requireRules(): void {
    if (this.#lacksRules) throw matchWaits();
  }

  #requirePlaces({ members, bots }: Membership): void {
    const { version, seats } = this.identity;
    if (!this.turnRules)
      throw new Error(`No game in createServer's games has its version, ${version}, or migrates it.`);
    if (bots.all.length > 0 && !this.identity.bots) throw new Error("It has bots, and the rules have no bot.");
    const taken = [...members.all.flatMap((member) => member.seats), ...bots.all.map(({ seat }) => seat)];
    if (taken.some((seat) => seat >= seats.max)) throw new Error("Someone has a seat that the rules do not.");
  }
}
