import { gameError, warn } from "../errors.ts";
import { range } from "../numbers.ts";
import type { World } from "./world.ts";

/**
 * The seats that a tick game's `dropIn` function would refuse a newcomer now, or undefined if it has no such function.
 * Taken seats are asked about too, since the room frees a seat before the game hears that its player has left.
 */
export function closedSeats({ game: { rules }, state, table }: World): number[] | undefined {
  const { dropIn } = rules;
  if (typeof dropIn !== "function") return undefined;
  return range(table.seats.length).filter((seat) => {
    try {
      return !dropIn.call(rules, state, seat);
    } catch (cause) {
      warn(gameError("dropIn threw", cause));
      return true;
    }
  });
}
