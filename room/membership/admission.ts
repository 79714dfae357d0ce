import { RollroomError } from "../../core/errors.ts";
import { describeMismatch, type GameIdentity, mismatchError } from "../../core/identity.ts";
import { range } from "../../core/numbers.ts";
import type { Hello, Phase } from "../../core/wire/messages.ts";
import type { RoomHost } from "../host.ts";
import type { Member, Members, Roster } from "./members.ts";

// The checks that a hello must pass. Each throws the reason for a refusal, and changes nothing.

const badToken = () => new RollroomError("bad_token", "This room has no seat for that token. Join without one.");

export const roomNotFound = () => new RollroomError("room_not_found", "There is no room with that code.");

export function requireAllowedGame(allowGames: readonly string[] | undefined, name: string): void {
  if (!allowGames || allowGames.includes(name)) return;
  throw new RollroomError("game_not_allowed", `This server does not host ${JSON.stringify(name)}.`);
}

export function requireMayCreate({ allowGames, games }: Pick<RoomHost, "allowGames" | "games">, hello: Hello): void {
  const { game } = hello;
  if (hello.returning) throw badToken();
  if (!hello.create) throw roomNotFound();
  requireAllowedGame(allowGames, game.name);
  // A refereed game must match the server's, or claiming another version would be a way round the referee.
  const known = games.map(({ identity }) => identity).filter(({ name }) => name === game.name);
  if (known.length > 0 && known.every((identity) => describeMismatch(identity, game))) {
    const newest = known.reduce((best, identity) => (identity.version > best.version ? identity : best));
    throw mismatchError("server", newest, game);
  }
}

export function requireSameGame(game: GameIdentity, hello: Hello): void {
  if (describeMismatch(game, hello.game)) throw mismatchError("room", game, hello.game);
}

/** The member that holds the hello's token, or undefined for a newcomer. */
export function findReturning(members: Members, { token, returning }: Hello): Member | undefined {
  if (!/^[\w-]{16,}$/.test(token)) throw badToken();
  const removal = members.removalOf(token);
  if (removal) throw new RollroomError(removal.code, removal.message);
  const member = members.all.find((seated) => seated.token === token);
  if (returning && !member) throw badToken();
  return member;
}

/** The seats that a newcomer gets: as many as it asked for. */
export function chooseSeats(roster: Roster, game: GameIdentity, phase: Phase, wanted: number): number[] {
  const free = range(game.seats.max).filter((seat) => !roster.all.some(({ seats }) => seats.includes(seat)));
  if (free.length < wanted) {
    throw new RollroomError("room_full", `This room has ${free.length} free seats, and ${wanted} were needed.`);
  }
  if (phase === "playing" && !game.dropIn) {
    throw new RollroomError("match_started", "The match has started. Spectate, or join when it is over.");
  }
  return free.slice(0, wanted);
}
