import type { GameIdentity } from "../../core/game/identity.ts";
import type { RoomView } from "../../core/wire/messages.ts";
import { type Clock, NEVER } from "../host.ts";
import type { Row, Stored } from "../storage/row.ts";
import { type Advert, type AdvertTarget, RENEW_MS } from "./advert.ts";
import { kindOf } from "./kind.ts";

interface State {
  listed: true | undefined;
  /** The region whose quick match may fill the free seats. */
  backfill: string | undefined;
}

interface Dependencies {
  game: GameIdentity;
  clock: Clock;
  /** The room as it is now. */
  describeRoom(): { view: RoomView; openSeats: number } & Pick<Advert, "present" | "avoidedUsers" | "banned">;
  advertise?(board: AdvertTarget, advert: Advert | undefined): void;
}

/** Keeps a room on the list of open rooms, or on offer to quick match, for as long as a newcomer could take a seat. */
export class Advertiser {
  readonly #deps: Dependencies;
  readonly #row: Pick<Row, "revision">;
  readonly #state: Stored<State>;
  /** What each board was last sent, as text. A room that has just woken does not know, so it sends again. */
  readonly #sent = new Map<string, string | undefined>();
  #revision = -1;
  #dropInBasis: unknown;
  #renewAt = NEVER;

  constructor(row: Row, deps: Dependencies) {
    this.#deps = deps;
    this.#row = row;
    this.#state = row.claim<State>({ listed: undefined, backfill: undefined });
  }

  get alarm(): number {
    return this.#renewAt;
  }

  /** Takes the wishes of the room's creator, and of its first member. */
  enlist({ listed, backfill }: { listed?: boolean; backfill?: string }): void {
    if (listed) this.#state.set({ listed });
    if (backfill !== undefined) this.#state.set({ backfill });
  }

  /** A match's state opens and closes seats with no change to the room, so its `dropInBasis` is watched too. */
  advance(isClosing: boolean, dropInBasis: unknown): void {
    const { listed, backfill } = this.#state.value;
    if (!listed && backfill === undefined) return;
    const { game, clock } = this.#deps;
    const renews = clock.now >= this.#renewAt;
    const hasChanged = this.#revision !== this.#row.revision || this.#dropInBasis !== dropInBasis;
    if (!renews && !isClosing && !hasChanged) return;
    this.#revision = this.#row.revision;
    this.#dropInBasis = dropInBasis;

    const advert = isClosing ? undefined : this.#compose();
    const isRunning = advert?.listing.phase === "loading" || advert?.listing.phase === "playing";
    if (listed) this.#send({ game: game.name, version: game.version }, advert, renews);
    if (backfill !== undefined)
      this.#send({ game: game.name, region: backfill }, isRunning ? advert : undefined, renews);
    if (![...this.#sent.values()].some(Boolean)) this.#renewAt = NEVER;
    else if (renews || this.#renewAt === NEVER) this.#renewAt = clock.now + RENEW_MS;
  }

  /** There is no advert if the room would refuse a newcomer, or if nobody is there to play with. */
  #compose(): Advert | undefined {
    const { game, describeRoom } = this.#deps;
    const { view, openSeats, ...users } = describeRoom();
    const { phase, members, bots = [], options, late, locked } = view;
    const taken = members.reduce((count, { seats }) => count + seats.length, 0);
    if (locked || openSeats === 0 || !members.some(({ online }) => online)) return undefined;
    const seats = { taken, bots: bots.length, max: game.seats.max };
    const listing = { phase, seats, options, host: members[0].players[0] ?? undefined };
    return { listing, openSeats, kind: kindOf(game, options, late), ...users };
  }

  #send(board: AdvertTarget, advert: Advert | undefined, renews: boolean): void {
    const [name, text] = [JSON.stringify(board), advert && JSON.stringify(advert)];
    const isKnown = this.#sent.has(name) && this.#sent.get(name) === text;
    if (isKnown && !(renews && advert)) return;
    this.#sent.set(name, text);
    this.#deps.advertise?.(board, advert);
  }
}
