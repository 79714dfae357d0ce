import type { EndedMatch, JoinedUser, StartedMatch } from "rollroom/worker";
import { type Database, type Sql, sql } from "./database.ts";
import { hash } from "./hashes.ts";
import type { Skill } from "./openskill.ts";
import { NEWCOMER, pointsOf, type Ranking, rateMatch } from "./ratings.ts";
import type { ListedPlayer } from "./shapes.ts";
import { addCounts, countMatch } from "./stats.ts";

// What the hooks write. A hook may come twice, late, or before an earlier one. Each returns the users in it who are banned.

const MAX_NAME_LENGTH = 32;
const MAX_RESULT_LENGTH = 2000;
const MAX_CAUSE_LENGTH = 500;
/** Someone who gets up and sits down again and again is written down no more often than this. */
const REJOIN_MS = 60_000;

export type StoredPlayer = Omit<ListedPlayer, "you"> & { user?: string };

export interface Fault {
  kind: "crash" | "desync";
  cause: string;
  /** Whether the room made a desync report. */
  hasReport: boolean;
}

export interface MatchRow {
  id: string;
  room: string;
  number: number;
  game: string;
  version: number;
  started_at: number;
  /** JSON of `StoredPlayer[]`. */
  players: string;
  ended_at: number | null;
  reason: string | null;
  result: string | null;
  /** JSON of a `Fault`. */
  fault: string | null;
}

/** All that a write depends on. */
interface Before {
  hasEnded: number;
  users: Record<string, { isErased: number; isBanned: number; skill: Skill | null }>;
}

/** The ids of matches that started before this time are less than it. */
export const idPrefix = (time: number): string => String(Math.floor(time)).padStart(14, "0");

const idOf = ({ startedAt = 0, room, match }: StartedMatch) => `${idPrefix(startedAt)} ${room} ${match}`;

const usersIn = (players: { user?: string }[]) => [...new Set(players.flatMap(({ user }) => user ?? []))];

export function nameIn(player: unknown): string | undefined {
  const name = (player as { name?: unknown } | undefined)?.name;
  return (typeof name === "string" && [...name.trim()].slice(0, MAX_NAME_LENGTH).join("")) || undefined;
}

export function recordJoin(db: Database, { user, room, game, joinedAt }: JoinedUser): Promise<string[]> {
  return transact(db, { game: game.name, users: [user], time: joinedAt }, ({ users }) =>
    users[user].isErased ? [] : [noteSeats([user], room, game.name, joinedAt, REJOIN_MS)],
  );
}

export function recordStart(db: Database, match: StartedMatch, isTurnGame: boolean): Promise<string[]> {
  const { room, game, startedAt = Date.now() } = match;
  return transact(db, subjectOf(match), (before) => {
    if (before.hasEnded) return [];
    const players = storedPlayers(match, before);
    const seats = isTurnGame ? [noteSeats(usersIn(players), room, game.name, startedAt)] : [];
    return [...insertMatch(match, players), ...seats];
  });
}

export function recordEnd(db: Database, match: EndedMatch, isTurnGame: boolean, ranking?: Ranking): Promise<string[]> {
  const { room, game, reason, startedAt, durationMs = 0 } = match;
  const endedAt = startedAt === undefined ? Date.now() : startedAt + durationMs;
  const result = JSON.stringify(match.result) ?? "null";
  return transact(db, subjectOf(match), (before) => {
    if (before.hasEnded) return [];
    const skillOf = (user?: string) => (user !== undefined && before.users[user].skill) || NEWCOMER;
    const skills = ranking && rateMatch(match, ranking, skillOf);
    const players = storedPlayers(match, before);
    const ratings = usersIn(players).flatMap((user) => {
      const skill = skills?.get(user);
      if (!skill) return [];
      const player = players.find((one) => one.user === user) as StoredPlayer;
      player.change = pointsOf(skill) - pointsOf(skillOf(user));
      return sql`
        INSERT INTO ratings VALUES (${user}, ${game.name}, ${player.name}, ${skill.mu}, ${skill.sigma},
          ${pointsOf(skill)}, 1, ${endedAt}, ${before.users[user].isBanned})
        ON CONFLICT DO UPDATE SET name = excluded.name, mu = excluded.mu, sigma = excluded.sigma,
          points = excluded.points, played = played + 1, rated_at = excluded.rated_at`;
    });
    // A result may quote a player.
    const keepsResult =
      result.length <= MAX_RESULT_LENGTH && !Object.values(before.users).some((user) => user.isErased);
    const ending = sql`
      UPDATE matches SET version = ${game.version}, players = ${players}, ended_at = ${endedAt}, reason = ${reason},
        result = ${keepsResult ? result : null}, fault = ${faultOf(match)}
      WHERE id = ${idOf(match)}`;
    const seats = sql`
      DELETE FROM seats
      WHERE user IN (SELECT value FROM json_each(${usersIn(players)})) AND room = ${room} AND seen_at < ${endedAt}`;
    const stats = addCounts(game, endedAt, countMatch(match, isTurnGame));
    return [...insertMatch(match, players), ending, ...ratings, stats, ...(isTurnGame ? [seats] : [])];
  });
}

interface Subject {
  id?: string;
  game: string;
  users: string[];
  /** A user who was erased after this time is left out. */
  time: number;
}

function subjectOf(match: StartedMatch): Subject {
  return { id: idOf(match), game: match.game.name, users: usersIn(match.players), time: match.startedAt ?? 0 };
}

async function transact(db: Database, { id, game, users, time }: Subject, decide: (before: Before) => Sql[]) {
  const hashed = await Promise.all(users.map(async (user) => [user, await hash("erased", user)]));
  const read = sql`
    SELECT json_object(
      'hasEnded', EXISTS (SELECT 1 FROM matches WHERE id = ${id} AND reason IS NOT NULL),
      'users', json_group_object(value ->> 0, json_object(
        'isErased', EXISTS (SELECT 1 FROM erasures WHERE hash = value ->> 1 AND erased_at >= ${time}),
        'isBanned', EXISTS (SELECT 1 FROM bans WHERE user = value ->> 0),
        'skill', json((
          SELECT json_object('mu', mu, 'sigma', sigma, 'played', played)
          FROM ratings WHERE user = value ->> 0 AND game = ${game}
        ))
      ))
    ) FROM json_each(${hashed})`;
  const before = await db.transact(read, decide);
  return users.filter((user) => before.users[user].isBanned);
}

function storedPlayers({ players }: StartedMatch, { users }: Before): StoredPlayer[] {
  return players.map(({ seat, user, player, bot, left }) => {
    const who = user !== undefined && users[user].isErased ? {} : { user, name: nameIn(player) };
    return { seat, ...who, bot: (bot && !left) || undefined, left };
  });
}

/** It changes nothing that is there already. */
function insertMatch(match: StartedMatch, players: StoredPlayer[]): Sql[] {
  const { room, game, startedAt = Date.now() } = match;
  const people = players.filter(({ bot }) => !bot).length;
  return [
    sql`
      INSERT OR IGNORE INTO matches (id, room, number, game, version, started_at, people, players)
      VALUES (${idOf(match)}, ${room}, ${match.match}, ${game.name}, ${game.version}, ${startedAt}, ${people}, ${players})`,
    sql`INSERT OR IGNORE INTO plays SELECT value, ${idOf(match)} FROM json_each(${usersIn(players)})`,
  ];
}

/** A row that is there already is written again only if it is older by more than `freshMs`. */
function noteSeats(users: string[], room: string, game: string, time: number, freshMs = 0): Sql {
  return sql`
    INSERT INTO seats SELECT value, ${room}, ${game}, ${time} FROM json_each(${users}) WHERE true
    ON CONFLICT DO UPDATE SET game = excluded.game, seen_at = excluded.seen_at
      WHERE excluded.seen_at > seen_at + ${freshMs}`;
}

function faultOf({ reason, error, crash, desyncs, telemetry, refereed }: EndedMatch): Fault | undefined {
  const hasReport = desyncs > 0;
  const thrown = error ?? (crash && `A player's page threw: ${crash}`);
  if (thrown) return { kind: "crash", cause: thrown.slice(0, MAX_CAUSE_LENGTH), hasReport };
  if (!hasReport && reason !== "desync") return undefined;
  const seats = telemetry.flatMap((figures, seat) => (figures.desyncs > 0 ? seat : []));
  const who = `The state of ${seats.length > 1 ? "seats" : "seat"} ${seats.join(", ")}`;
  const how = `differed${refereed ? " from the referee's" : ""} ${desyncs > 1 ? `${desyncs} times` : "once"}`;
  const outcome = reason === "desync" ? "which ended the match" : "and was repaired";
  return {
    kind: "desync",
    cause: hasReport ? `${who} ${how}, ${outcome}.` : "The players' results differed.",
    hasReport,
  };
}
