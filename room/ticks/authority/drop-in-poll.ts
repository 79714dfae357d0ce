import type { Member } from "../../membership/members.ts";
import type { TickContext } from "../context.ts";

/** It also bounds how often a member can make the room change its advert. */
const COUNT_EVERY_MS = 250;

type Dependencies = Pick<TickContext, "clock" | "roster" | "isPresent">;

/** Which seats the game's `dropIn` function closes, by the word of most members who are present. */
export class DropInPoll {
  readonly #deps: Dependencies;
  /** By member id. */
  readonly #answers = new Map<number, ReadonlySet<number>>();
  #closedSeats: readonly number[] | undefined;
  #countAt = 0;

  constructor(deps: Dependencies) {
    this.#deps = deps;
  }

  get closedSeats(): readonly number[] | undefined {
    return this.#closedSeats;
  }

  answer({ id }: Member, closedSeats: readonly number[]): void {
    this.#answers.set(id, new Set(closedSeats));
  }

  advance(): void {
    const { clock, roster, isPresent } = this.#deps;
    if (this.#answers.size === 0 || clock.now < this.#countAt) return;
    this.#countAt = clock.now + COUNT_EVERY_MS;
    for (const id of this.#answers.keys()) if (!roster.all.some((member) => member.id === id)) this.#answers.delete(id);
    const present = roster.all.filter(isPresent);
    const answers = present.flatMap(({ id }) => this.#answers.get(id) ?? []);
    // A client answers again on each new socket, and after a restart not all are back at once.
    if (answers.length === 0 || (!this.#closedSeats && answers.length < present.length)) return;
    const named = new Set(answers.flatMap((seats) => [...seats]));
    this.#closedSeats = [...named].filter(
      (seat) => 2 * answers.filter((seats) => seats.has(seat)).length > present.length,
    );
  }
}
