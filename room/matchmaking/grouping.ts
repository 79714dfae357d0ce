import { NEVER } from "../host.ts";
import type { Ticket } from "./ticket.ts";

export interface Group {
  tickets: Ticket[];
  seats: number;
  /** When to stop waiting for more. */
  dueAt: number;
}

/** Packs tickets of one kind into rooms. Each, oldest first, goes to the first room that has seats for it. */
export function formGroups(queue: Iterable<Ticket>, fillMs: number): Group[] {
  const groups: Group[] = [];
  for (const ticket of queue) {
    const { min, max } = ticket.seats;
    let group = groups.find(({ seats }) => seats + ticket.localSeats <= max);
    if (!group) {
      group = { tickets: [], seats: 0, dueAt: NEVER };
      groups.push(group);
    }
    group.tickets.push(ticket);
    group.seats += ticket.localSeats;
    if (group.seats >= min) group.dueAt = Math.min(group.dueAt, ticket.since + (group.seats === max ? 0 : fillMs));
  }
  return groups;
}
