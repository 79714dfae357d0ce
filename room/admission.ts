import { RollroomError } from "../core/errors.ts";
import { describeMismatch, type GameIdentity } from "../core/identity.ts";
import { range } from "../core/numbers.ts";
import type { Hello } from "../core/wire/messages.ts";
import type { RoomHost } from "./host.ts";
import { type Member, type RoomRecord, STORAGE_FORMAT } from "./room-record.ts";
import type { RoomSettings } from "./settings.ts";

/** What a prediction window must cover besides the deadline: two legs, and a heartbeat to notice the silence. */
const WINDOW_MARGIN_MS = 300;
const GATHER_MS = 5000;

export const safeWindow = (settings: RoomSettings, game: GameIdentity): number =>
  Math.ceil(((settings.deadlineMs + WINDOW_MARGIN_MS) * game.tickRate) / 1000);

const badToken = () => new RollroomError("bad_token", "This room has no seat for that token. Join without one.");

export const roomNotFound = () => new RollroomError("room_not_found", "There is no room with that code.");

export function requireAllowedGame(allowGames: readonly string[] | undefined, name: string): void {
  if (!allowGames || allowGames.includes(name)) return;
  throw new RollroomError("game_not_allowed", `This server does not host ${JSON.stringify(name)}.`);
}

/** The record of the room that this hello would create. Throws if it may not. */
export function foundRoom(host: RoomHost, hello: Hello, now: number): RoomRecord {
  const { game } = hello;
  if (hello.returning) throw badToken();
  if (!hello.create) throw roomNotFound();
  requireAllowedGame(host.allowGames, game.name);
  // Otherwise claiming another version would be a way round the referee.
  const mismatches = host.games
    .filter(({ identity }) => identity.name === game.name)
    .map(({ identity }) => describeMismatch(identity, game));
  if (mismatches.length > 0 && !mismatches.includes(undefined)) {
    throw new RollroomError("game_mismatch", `The server has ${mismatches[0]}. Reload the page.`);
  }
  return {
    format: STORAGE_FORMAT,
    epoch: 0,
    game,
    options: hello.options,
    late: hello.late ?? "fill",
    phase: "lobby",
    round: 0,
    match: 0,
    activeAt: now,
    nextMember: 1,
    members: [],
    removed: [],
  };
}

export function requireSameGame(room: RoomRecord, hello: Hello): void {
  const mismatch = describeMismatch(room.game, hello.game);
  if (mismatch) throw new RollroomError("game_mismatch", `The room has ${mismatch}. Reload the page.`);
}

/** The member that holds this token, if any. Throws if there should be one. */
export function findReturning(room: RoomRecord, { token, returning }: Hello): Member | undefined {
  if (!/^[\w-]{16,}$/.test(token)) throw badToken();
  const member = room.members.find((seated) => seated.token === token);
  const removal = room.removed.find((removed) => removed.token === token);
  if (removal) throw new RollroomError(removal.problem.code, removal.problem.message);
  if (returning && !member) throw badToken();
  return member;
}

/** Seats all of the hello's players, or throws and seats none. */
export function seatNewcomer(
  host: RoomHost,
  room: RoomRecord,
  hello: Hello,
  user: string | undefined,
  now: number,
): Member {
  const free = range(room.game.seats.max).filter((seat) => !room.members.some(({ seats }) => seats.includes(seat)));
  if (free.length < hello.localSeats) {
    throw new RollroomError(
      "room_full",
      `This room has ${free.length} free seats, and ${hello.localSeats} were needed.`,
    );
  }
  if (room.phase === "playing" && !room.game.dropIn) {
    throw new RollroomError("match_started", "The match has started. Spectate, or join when it is over.");
  }
  if (room.nextMember === 1) {
    // A spectator may have created the room, and have asked for nothing.
    room.options ??= hello.options;
    room.gather = hello.gather;
    room.waitUntil = hello.gather && now + GATHER_MS;
  }
  const seats = free.slice(0, hello.localSeats);
  const member: Member = {
    id: room.nextMember++,
    token: hello.token,
    user,
    seats,
    players: seats.map(() => hello.player),
    ready: hello.ready,
    loaded: 0,
    match: room.phase === "playing" ? room.match : 0,
    maxRollback: safeWindow(host.settings, room.game),
    lastCommand: 0,
    lastMove: 0,
  };
  room.members.push(member);
  return member;
}
