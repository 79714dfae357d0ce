import * as v from "valibot";
import { RollroomError } from "../../core/errors.ts";
import { gameIdentity, payload } from "../../core/schemas.ts";
import type { Seek } from "../../core/wire/matchmaking.ts";
import { PROTOCOL, type WireData } from "../../core/wire/messages.ts";

export const TICKET_FORMAT = 1;
/** A ticket is hardly longer than its message, and must fit an attachment of 16 KiB at two bytes a character. */
const MAX_LENGTH = 7000;

/** One client's place in the queue. */
export interface Ticket {
  format: number;
  /** Equal for those who may play together. */
  kind: string;
  seats: { min: number; max: number };
  localSeats: number;
  since: number;
}

const seek: v.GenericSchema<unknown, Seek> = v.pipe(
  v.object({
    type: v.literal("seek"),
    protocol: v.literal(PROTOCOL),
    game: gameIdentity,
    localSeats: v.pipe(v.number(), v.integer(), v.minValue(1)),
    options: payload(),
    late: v.optional(v.picklist(["fill", "wait"])),
  }),
  v.check(({ game, localSeats }) => localSeats <= game.seats.max, "more local seats than the game has"),
);

export function readTicket(data: WireData, now: number): Ticket {
  if (typeof data !== "string") throw new RollroomError("bad_message", "A matchmaker takes only text.");
  const tooLarge = () => new RollroomError("too_large", `A game and its options may be ${MAX_LENGTH} characters.`);
  if (data.length > MAX_LENGTH) throw tooLarge();
  const { game, localSeats, options, late } = parseSeek(data);
  const kind = JSON.stringify([game, options ?? {}, late ?? "fill"], withSortedKeys);
  if (kind.length > MAX_LENGTH) throw tooLarge();
  return { format: TICKET_FORMAT, kind, seats: game.seats, localSeats, since: now };
}

function parseSeek(text: string): Seek {
  const result = v.safeParse(v.pipe(v.string(), v.parseJson(), seek), text, { abortEarly: true });
  if (result.success) return result.output;
  const [issue] = result.issues;
  const where = v.getDotPath(issue) ?? "the top";
  if (where === "protocol") {
    throw new RollroomError("protocol_mismatch", `The server speaks protocol ${PROTOCOL}. Reload the page.`);
  }
  throw new RollroomError("bad_message", `Invalid message at ${where}: ${issue.message.slice(0, 200)}`);
}

function withSortedKeys(_key: string, value: unknown): unknown {
  if (typeof value !== "object" || value === null || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
}
