import type { Client, ClientSnapshot, SeatView, Types } from "rollroom";
import { type brawler, entrant, type Player } from "./rules/index.ts";

export type Brawler = Types<typeof brawler>;
export type BrawlerClient = Client<Brawler>;
export type Snapshot = ClientSnapshot<Brawler>;
export type Seat = SeatView<Player>;
type Named = { seat: number; name: string };

const COLOURS = ["red", "blue", "yellow", "green"];

/** A name that tells its owner from the others: two who are called the same get their colours. */
export function distinctName({ seat, name }: Named, everyone: readonly Named[]): string {
  return everyone.some((other) => other.seat !== seat && other.name === name) ? `${name} (${COLOURS[seat]})` : name;
}

/** The names of some of a room's seats, as a phrase. */
export function namesOf(some: readonly Seat[], { seats }: Snapshot): string {
  const named = (view: Seat) => ({ seat: view.seat, name: entrant(view).name });
  return new Intl.ListFormat("en").format(some.map((view) => distinctName(named(view), seats.map(named))));
}

export const isReady = ({ seats }: Snapshot): boolean => seats.some(({ local, ready }) => local && ready);
