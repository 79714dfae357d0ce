import { hashState } from "../../core/state/index.ts";
import { NEVER } from "../host.ts";
import type { StoredAdvert } from "./advert.ts";
import { SeatIndex } from "./seat-index.ts";
import { avoids, type Ticket } from "./ticket.ts";

/** A room sends a new advert when someone sits down. If none has come after this long, the visitor has not either. */
const PROMISE_MS = 3000;

/** A room's advert, less the seats that have been promised since it came. The room's next advert replaces it. */
interface Vacancy {
  advert: StoredAdvert;
  free: number;
  keptOut: Set<string | undefined>;
  /** The hashes of the users who are there or on their way. */
  present: (number | undefined)[];
  /** The hashes of the users whom those avoid. */
  avoided: Set<number | undefined>;
}

const admits = ({ advert, keptOut, present, avoided }: Vacancy, ticket: Ticket) =>
  !keptOut.has(ticket.user) &&
  !avoided.has(ticket.userHash) &&
  !ticket.avoidedRooms?.includes(advert.room) &&
  !present.some((user) => avoids(ticket, user));

/** Matches the free seats of running matches with those who asked to drop into one. */
export class Backfill {
  readonly #vacancies = new Map<string, Vacancy>();
  readonly #byFreeSeats = new SeatIndex<Vacancy>();
  readonly #waiting = new SeatIndex<Ticket>();
  /** When the seats promised in each vacancy are free again, the soonest first. */
  readonly #promises = new Map<Vacancy, number>();

  /** When to call `lapsed`. */
  get timer(): number {
    const [soonest = NEVER] = this.#promises.values();
    return soonest;
  }

  /** The advert of a room whose promised seats were not taken. It is to be posted again. */
  lapsed(now: number): StoredAdvert | undefined {
    const [vacancy] = this.#promises.keys();
    return now >= this.timer ? vacancy.advert : undefined;
  }

  /** Promises the ticket a seat in the fullest room that takes it, and returns that room. Otherwise the ticket waits. */
  add(ticket: Ticket, now: number): string | undefined {
    const { kind, localSeats, seats } = ticket;
    const [vacancy] = this.#byFreeSeats
      .firstOfEach(kind, localSeats, seats.max, (candidate) => {
        if (now < candidate.advert.lapsesAt) return admits(candidate, ticket);
        this.withdraw(candidate.advert.room);
        return false;
      })
      .sort((a, b) => a.free - b.free);
    if (vacancy) this.#promise(vacancy, ticket, now);
    else this.#waiting.add(kind, localSeats, ticket);
    return vacancy?.advert.room;
  }

  remove(ticket: Ticket): void {
    this.#waiting.delete(ticket);
  }

  /** Returns the waiting tickets that have been promised the room's seats, the oldest first. */
  post(advert: StoredAdvert, now: number): Ticket[] {
    const { room, kind, listing, present, banned } = advert;
    const vacancy = {
      advert,
      free: advert.openSeats ?? listing.seats.max - listing.seats.taken,
      keptOut: new Set([...present, ...banned]),
      present: present.map((user) => hashState(user)),
      avoided: new Set(advert.avoidedUsers),
    };
    const promised: Ticket[] = [];
    this.withdraw(room);
    this.#vacancies.set(room, vacancy);
    this.#byFreeSeats.add(kind, vacancy.free, vacancy);
    for (;;) {
      const [ticket] = this.#waiting
        .firstOfEach(kind, 1, vacancy.free, (candidate) => admits(vacancy, candidate))
        .sort((a, b) => a.since - b.since);
      if (!ticket) return promised;
      this.#promise(vacancy, ticket, now);
      promised.push(ticket);
    }
  }

  withdraw(room: string): void {
    const vacancy = this.#vacancies.get(room);
    if (!vacancy) return;
    this.#byFreeSeats.delete(vacancy);
    this.#promises.delete(vacancy);
    this.#vacancies.delete(room);
  }

  #promise(vacancy: Vacancy, ticket: Ticket, now: number): void {
    this.#promises.delete(vacancy);
    this.#promises.set(vacancy, now + PROMISE_MS);
    vacancy.present.push(ticket.userHash);
    for (const user of ticket.avoidedUsers ?? []) vacancy.avoided.add(user);
    this.#waiting.delete(ticket);
    this.#byFreeSeats.delete(vacancy);
    vacancy.free -= ticket.localSeats;
    if (ticket.user !== undefined) vacancy.keptOut.add(ticket.user);
    this.#byFreeSeats.add(vacancy.advert.kind, vacancy.free, vacancy);
  }
}
