import * as v from "valibot";
import { RollroomError } from "../../core/errors.ts";
import type { Game } from "../../core/game/game.ts";
import { MAX_NAME_LENGTH, MAX_SEATS } from "../../core/limits.ts";
import { hashState } from "../../core/state/index.ts";
import { MAX_AVOIDED_ROOMS, type Party, type Seek } from "../../core/wire/matchmaking.ts";
import { PROTOCOL, protocolMismatch, type WireData } from "../../core/wire/messages.ts";
import { gameIdentity, payload } from "../../core/wire/schemas.ts";
import { resolveGame } from "../versions.ts";
import { kindOf } from "./kind.ts";
import type { Coordinates } from "./location.ts";

export const TICKET_FORMAT = 2;
/** A ticket is hardly longer than its message, and must fit an attachment of 16 KiB at two bytes a character. */
const MAX_LENGTH = 7000;

/** What the Worker knows of a client before it has said anything. */
export interface Seeker {
  /** What `authorize` returned. */
  user?: string;
  rating?: number;
  /** The hashes of its user's id and of those that it avoids. The ids themselves would not fit an attachment. */
  userHash?: number;
  avoidedUsers?: number[];
  coordinates?: Coordinates;
  /** The name of the queue that it is in. */
  region?: string;
}

export const hashUsers = (users: readonly string[] | undefined) => users?.map((user) => hashState(user));

export function toSeeker(known: { user?: string; rating?: number; avoid?: readonly string[] }, region: string): Seeker {
  const { user, rating, avoid } = known;
  const userHash = user === undefined ? undefined : hashState(user);
  return { user, rating, userHash, avoidedUsers: hashUsers(avoid), region };
}

/** One client's place in the queue. */
export interface Ticket extends Seeker {
  format: number;
  /** Equal for those who may play together. */
  kind: string;
  seats: { min: number; max: number };
  localSeats: number;
  since: number;
  /** When its group stops waiting, and bots fill the missing seats. */
  botsAt?: number;
  bots?: number;
  backfill?: boolean;
  party?: Party;
  avoidedRooms?: string[];
}

export const avoids = ({ avoidedUsers }: Seeker, userHash: number | undefined): boolean =>
  userHash !== undefined && avoidedUsers?.includes(userHash) === true;

const count = (least: number) => v.pipe(v.number(), v.integer(), v.minValue(least), v.maxValue(MAX_SEATS));

const seek: v.GenericSchema<unknown, Seek> = v.object({
  type: v.literal("seek"),
  protocol: v.literal(PROTOCOL),
  game: gameIdentity,
  localSeats: count(1),
  options: payload(),
  late: v.optional(v.picklist(["fill", "wait"])),
  botsAfter: v.optional(v.pipe(v.number(), v.finite(), v.minValue(0))),
  bots: v.optional(count(0)),
  backfill: v.optional(v.boolean()),
  party: v.optional(
    v.object({ code: v.pipe(v.string(), v.minLength(1), v.maxLength(MAX_NAME_LENGTH)), size: count(1) }),
  ),
  avoid: v.optional(v.pipe(v.array(v.pipe(v.string(), v.maxLength(MAX_NAME_LENGTH))), v.maxLength(MAX_AVOIDED_ROOMS))),
});

export function readTicket(data: WireData, seeker: Seeker, games: readonly Game[], now: number): Ticket {
  if (typeof data !== "string") throw new RollroomError("bad_message", "A matchmaker takes only text.");
  const tooLarge = () => new RollroomError("too_large", `A game and its options may be ${MAX_LENGTH} characters.`);
  if (data.length > MAX_LENGTH) throw tooLarge();
  const asked = parseSeek(data);
  const { localSeats, options, late, botsAfter, bots, backfill, party, avoid } = asked;
  const game = resolveGame(games, asked.game);
  const misfit = findMisfit({ ...asked, game });
  // A client that has the rules checks these itself, so only a remoteGame's author can get them wrong.
  if (misfit) throw new RollroomError(asked.game.remote ? "bad_option" : "bad_message", `Invalid search: ${misfit}.`);
  const kind = kindOf(game, options, late);
  if (kind.length > MAX_LENGTH) throw tooLarge();
  const botsAt = botsAfter === undefined ? undefined : now + botsAfter;
  return {
    ...seeker,
    format: TICKET_FORMAT,
    kind,
    seats: game.seats,
    localSeats,
    since: now,
    botsAt,
    bots,
    backfill,
    party,
    avoidedRooms: avoid,
  };
}

function findMisfit({ game, localSeats, botsAfter, bots, backfill, party }: Seek): string | undefined {
  if (localSeats > game.seats.max) return "more local seats than the game has";
  if (party && (party.size < localSeats || party.size > game.seats.max)) return "a party's size that does not fit";
  if ((botsAfter !== undefined || bots) && !game.bots) return "botsAfter or bots in a game with no bot";
  return backfill && !game.dropIn ? "backfill in a game without dropIn" : undefined;
}

function parseSeek(text: string): Seek {
  const result = v.safeParse(v.pipe(v.string(), v.parseJson(), seek), text, { abortEarly: true });
  if (result.success) return result.output;
  const [issue] = result.issues;
  const where = v.getDotPath(issue) ?? "the top";
  if (where === "protocol") throw protocolMismatch(Number(issue.input));
  throw new RollroomError("bad_message", `Invalid message at ${where}: ${issue.message.slice(0, 200)}`);
}
