import type { Client, ClientSnapshot, SeatView, Types } from "rollroom";
import { type brawler, FIGHTER_IDS, FIGHTERS, type Player } from "./rules/index.ts";

export type Brawler = Types<typeof brawler>;
export type BrawlerClient = Client<Brawler>;
export type Snapshot = ClientSnapshot<Brawler>;
export type Seat = SeatView<Player>;

/** Who a seat's player will be in the fight, once the rules have filled in what they did not choose. */
export function entrant({ seat, player }: Pick<Seat, "seat" | "player">) {
  const fighter = player?.fighter ?? FIGHTER_IDS[seat % FIGHTER_IDS.length];
  return { fighter, name: player?.name || FIGHTERS[fighter].name };
}

export function namesOf(seats: readonly Seat[]): string {
  return new Intl.ListFormat("en").format(seats.map((seat) => entrant(seat).name));
}
