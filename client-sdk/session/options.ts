import { RollroomError, requireInteger } from "../../core/errors.ts";
import { checkNetcode, type Game } from "../../core/game/game.ts";
import { isTurnGame } from "../../core/game/identity.ts";
import { requirePayload, sendable } from "../../core/game/payload.ts";
import { MAX_CHAT_BYTES, MAX_COMMAND_BYTES, MAX_ROLLBACK } from "../../core/limits.ts";
import { range } from "../../core/numbers.ts";
import type { Compression } from "../../core/wire/compression.ts";
import type { PlayOptions } from "../client.ts";
import type { EngineTap } from "../engine/engine.ts";

/** The author's options, and what the session's host adds to them. */
export interface SessionOptions extends PlayOptions {
  room: string;
  token: string;
  /** The token has a seat already. */
  returning?: boolean;
  create?: boolean;
  spectate?: boolean;
  host?: boolean;
  /** How many seats a new room is to wait a moment for. */
  gather?: number;
  /** The seat to take in it. */
  seat?: number;
  listed?: boolean;
  now(): number;
  /** By default, the platform's streams. */
  compression?: Compression;
  taps?: EngineTap[];
}

/**
 * A copy of a payload that is fit to send. Schemas apply their defaults when it is read, on every client alike.
 * @internal
 */
export function checkedPayload(
  { rules, identity }: Game,
  kind: "options" | "player" | "command" | "move" | "message",
  data: unknown,
): unknown {
  // A move that fails its schema is an illegal move, and is reported as one.
  if (kind !== "move") requirePayload(rules[kind], data, kind);
  const limits = { command: MAX_COMMAND_BYTES, message: MAX_CHAT_BYTES, move: identity.maxMoveBytes };
  return sendable(data, kind, limits[kind as keyof typeof limits]);
}

/** Fills in the game's defaults, and throws on anything that is out of range. */
export function resolveOptions(game: Game, given: SessionOptions): SessionOptions {
  const { netcode = {} } = game.rules;
  checkNetcode("bad_option", given);
  requireInteger("bad_option", "localSeats", given.localSeats ?? 1, 1, game.identity.seats.max);
  requireInteger("bad_option", "forceRollback", given.forceRollback ?? 0, 0, MAX_ROLLBACK);
  if (given.host && !given.spectate)
    throw new RollroomError("bad_option", "host is for a shared screen. Add spectate: true.");
  if (given.recorder && isTurnGame(game.identity))
    throw new RollroomError("bad_option", "A turn game's client has no log to record. The server has its replay.");
  return {
    ...given,
    options: given.options === undefined ? undefined : (checkedPayload(game, "options", given.options) as object),
    player: given.player === undefined ? undefined : (checkedPayload(game, "player", given.player) as object),
    bots: given.bots ? botPlayers(game, given.bots) : undefined,
    taps: [...(given.taps ?? []), ...(given.recorder ? [given.recorder.tap] : [])],
    delay: given.delay ?? netcode.delay ?? "auto",
    maxRollback: given.maxRollback ?? netcode.maxRollback,
    late: given.late ?? netcode.late,
    save: given.save ?? netcode.save,
  };
}

/** They travel in the hello, so together they may be as large as one player's data. */
function botPlayers(game: Game, bots: NonNullable<PlayOptions["bots"]>): object[] {
  const { name, seats } = game.identity;
  const count = requireInteger(
    "bad_option",
    "bots",
    Array.isArray(bots) ? bots.length : (bots as number),
    0,
    seats.max,
  );
  if (count > 0 && !game.identity.bots) throw new RollroomError("bad_option", `${name} has no bot function.`);
  const players = range(count).map((index) =>
    Array.isArray(bots) ? checkedPayload(game, "player", bots[index]) : null,
  );
  return sendable(players, "list of bots") as object[];
}
