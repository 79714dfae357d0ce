import { MAX_SEATS } from "../../core/limits.ts";
import type { Hello, Problem } from "../../core/wire/messages.ts";
import type { SeatedUser } from "../host.ts";
import type { Row, Stored } from "../storage/row.ts";
import type { Bot } from "./bots.ts";

/** A user, or else the holder of a token, with one seat or several. It is replaced on each change, so compare members by `id`. */
export interface Member {
  /** Public, unlike the token. */
  readonly id: number;
  /** That of the device that came last. It is empty while the server keeps the seat for a user who has yet to come. */
  readonly token: string;
  /** Set once it has been taken up with no token, by its user. */
  readonly moved?: true;
  /** These two are what `authorize` returned. */
  readonly user?: string;
  readonly profile?: unknown;
  /** The hashes of the users that it avoids. They are kept only in a room that quick match may fill. */
  readonly avoidedUsers?: readonly number[];
  /** Set if quick match sent it. */
  readonly matched?: true;
  /** Empty for a shared screen. */
  readonly seats: readonly number[];
  /** The data of each of `seats`. JSON turns an absent one into null. */
  readonly players: readonly unknown[];
  readonly ready: boolean;
  /** The last round of loading that it finished. */
  readonly loaded: number;
  /** The hash of the content that it loaded then. */
  readonly content?: number;
  /** The last match that it was in. */
  readonly match: number;
  /** The bots whose seats it took when it dropped in. They get them back if it leaves before it has played. */
  readonly displaced?: readonly Bot[];
  readonly maxRollback: number;
  readonly link?: { rtt: number; jitter: number };
  readonly offlineSince?: number;
}

/** The members, for a part that may read them and not change them. */
export interface Roster {
  /** Those with seats, the longest seated first. */
  readonly all: readonly Member[];
}

/** Takes a member's seats away, and tells it why. */
export type Expel = (memberId: number, problem: Problem) => void;

export const isOnline = (member: Member): boolean => member.offlineSince === undefined;

export const countSeats = (members: readonly Member[]): number =>
  members.reduce((count, { seats }) => count + seats.length, 0);

export const usersOf = ({ seats, user, profile, players }: Member): SeatedUser[] =>
  seats.map((seat, index) => ({ seat, user, profile, player: players[index] ?? undefined }));

export const isSameJson = (a: unknown, b: unknown): boolean => JSON.stringify(a) === JSON.stringify(b);

const REMOVALS_REMEMBERED = MAX_SEATS;

interface State {
  nextMember: number;
  members: readonly Member[];
  /** Recently removed members, so that one that comes back can be told why. */
  removed: readonly { token: string; problem: Problem }[];
}

/** Who holds the room's seats. */
export class Members implements Roster {
  readonly #state: Stored<State>;

  constructor(row: Row) {
    this.#state = row.claim<State>({ nextMember: 1, members: [], removed: [] });
  }

  get all(): readonly Member[] {
    const { members } = this.#state.value;
    // A shared screen can only be the first member.
    return members[0]?.seats.length === 0 ? members.slice(1) : members;
  }

  /** The seated members, and before them the shared screen, if there is one. */
  get withScreen(): readonly Member[] {
    return this.#state.value.members;
  }

  /** Whether nobody has ever taken a seat. */
  get untouched(): boolean {
    return this.#state.value.nextMember === 1;
  }

  get(id: number | undefined): Member | undefined {
    return this.withScreen.find((member) => member.id === id);
  }

  /** Why the holder of this token lost its seats, if it did so lately. */
  removalOf(token: string): Problem | undefined {
    return this.#state.value.removed.find((removed) => removed.token === token)?.problem;
  }

  /** What the next newcomer will be. It is no member until it is added. */
  draft(newcomer: Omit<Member, "id">): Member {
    return { id: this.#state.value.nextMember, ...newcomer };
  }

  add(member: Member): void {
    this.#state.set({ nextMember: member.id + 1, members: [...this.withScreen, member] });
  }

  markOnline(id: number, maxRollback: number): void {
    this.#update({ offlineSince: undefined, maxRollback }, id);
  }

  /** The member's user has come with this hello, from a device that did not have the seat. */
  moveTo({ id, token: last, seats }: Member, { token, player, ready }: Hello): void {
    this.#update({ token, moved: true }, id);
    if (last === "") this.#update({ players: seats.map(() => player), ready }, id);
  }

  /** For what `authorize` has said of a member. */
  describe(id: number, about: Pick<Member, "user" | "profile" | "avoidedUsers">): void {
    this.#update(about, id);
  }

  markOffline(id: number, now: number): void {
    this.#update({ offlineSince: now }, id);
  }

  noteLink(id: number, rtt: number, jitter: number): void {
    this.#update({ link: { rtt, jitter } }, id);
  }

  noteLoaded(id: number, round: number, content: number | undefined): void {
    this.#update({ loaded: round, content }, id);
  }

  setPlayer({ id, players }: Member, index: number, data: unknown): void {
    this.#update({ players: players.with(index, data) }, id);
  }

  setReady(id: number, ready: boolean): void {
    this.#update({ ready }, id);
  }

  /** Takes back the Ready of everyone but `except`. */
  unready(except?: Member): void {
    for (const { id, ready } of this.withScreen) if (ready && id !== except?.id) this.setReady(id, false);
  }

  /** Everyone is in the match that is starting. */
  enter(match: number): void {
    this.#update({ match });
  }

  remove({ id, token }: Member, problem: Problem): void {
    this.#state.set({
      members: this.withScreen.filter((member) => member.id !== id),
      removed: [...this.#state.value.removed, { token, problem }].slice(-REMOVALS_REMEMBERED),
    });
  }

  /** Without an id, it changes every member. What changes nothing costs no write. */
  #update(change: Partial<Member>, id?: number): void {
    const before = this.get(id);
    if (before && isSameJson(before, { ...before, ...change })) return;
    const changed = (member: Member) => ((id ?? member.id) === member.id ? { ...member, ...change } : member);
    this.#state.set({ members: this.withScreen.map(changed) });
  }
}
