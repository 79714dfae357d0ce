import type { ListedRoom } from "../../core/wire/matchmaking.ts";

/** A room renews its advert this often. */
export const RENEW_MS = 60_000;
/** An advert that is not renewed lapses after this. It allows for an alarm that is a minute late. */
export const LEASE_MS = 150_000;

/** Where an advert goes: to the list of a game and version, or to the quick match of a game and region. */
export type AdvertTarget = { game: string; version: number } | { game: string; region: string };

/** What a room that has a seat for a newcomer says of itself. */
export interface Advert {
  listing: Omit<ListedRoom, "code">;
  /** How many seats a newcomer could take now. One that 0.1 stored has none, and offers all but the people's. */
  openSeats?: number;
  /** Equal to the kind of the tickets that may join. */
  kind: string;
  /** The user ids of those who are in the room. */
  present: readonly string[];
  /** The hashes of the users whom those avoid. An earlier release's advert has none. */
  avoidedUsers?: readonly number[];
  /** The user ids of those who were kicked from it. */
  banned: readonly string[];
}

/** An advert as a matchmaker keeps it. */
export interface StoredAdvert extends Advert {
  /** The room's key. */
  room: string;
  lapsesAt: number;
}
