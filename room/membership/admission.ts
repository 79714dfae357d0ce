import { RollroomError } from "../../core/errors.ts";
import { describeMismatch, type GameIdentity, isTurnGame, mismatchError } from "../../core/game/identity.ts";
import type { Hello } from "../../core/wire/messages.ts";
import type { RoomHost } from "../host.ts";
import { REPLACED } from "../peers/peers.ts";
import { findOutdated, matchWaits } from "../versions.ts";
import type { Member, Members } from "./members.ts";

// The checks that a hello must pass. Each throws the reason for a refusal, and changes nothing.

const badToken = () => new RollroomError("bad_token", "This room has no seat for that token. Join without one.");

export const roomNotFound = () => new RollroomError("room_not_found", "There is no room with that code.");

export const audienceFull = () => new RollroomError("room_full", "This room has all the spectators that it can take.");

export function requireAllowedGame(allowGames: readonly string[] | undefined, name: string): void {
  if (!allowGames || allowGames.includes(name)) return;
  throw new RollroomError(
    "game_not_allowed",
    `This server does not host ${JSON.stringify(name)}. It is not in createServer's games.`,
  );
}

export function requireMayCreate({ allowGames, games }: Pick<RoomHost, "allowGames" | "games">, hello: Hello): void {
  if (hello.returning) throw badToken();
  if (!hello.create) throw roomNotFound();
  requireAllowedGame(allowGames, hello.game.name);
  const outdated = findOutdated(games, hello.game);
  if (outdated) throw outdated;
}

/** `claimed` is the game of the peer's hello. A turn game's room is older than a page only while its match waits. */
export function requireSameGame(game: GameIdentity, claimed: GameIdentity): void {
  if (!describeMismatch(game, claimed)) return;
  const mismatch = mismatchError("room", game, claimed);
  throw isTurnGame(game) && mismatch.outdated === "room" ? matchWaits() : mismatch;
}

/** The member that holds the hello's token, or else that is this user's. Undefined for a newcomer. */
export function findReturning(members: Members, hello: Hello, user: string | undefined): Member | undefined {
  const { token, returning, localSeats, offlineMs } = hello;
  if (!/^[\w-]{16,}$/.test(token)) throw badToken();
  const holder = members.withScreen.find((member) => member.token === token);
  // A browser keeps its tokens when another user signs in on it.
  if (holder && (holder.user ?? user) === (user ?? holder.user)) return holder;
  // A user may run a shared screen and play too.
  const isOwn = (member: Member) => member.user === user && member.seats.length > 0 === localSeats > 0;
  const own = user === undefined || holder ? undefined : members.withScreen.find(isOwn);
  // A page that only reconnects must not take the seat back from the device that its user has moved to.
  if (own && returning && offlineMs !== undefined) throw new RollroomError(REPLACED.code, REPLACED.message);
  if (own) return own;
  const removal = members.removalOf(token);
  if (removal) throw new RollroomError(removal.code, removal.message);
  if (returning || holder) throw badToken();
  return undefined;
}

/** Holds a visitor to what `authorize` was told. A token counts too, since it brings back all the seats that it holds. */
export function requireSeatsAsDeclared(seatless: boolean | undefined, seats: number): void {
  if (seatless === undefined || seatless === (seats === 0)) return;
  const problem = seatless ? "A spectator or a shared screen cannot have a seat." : "A player must have a seat.";
  throw new RollroomError("not_allowed", `${problem} Connect as this device did before, or without its token.`);
}
