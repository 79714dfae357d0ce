import { DAY_MS, type Database, NEWEST, PAGE_SIZE, pageOf, type Sql, sql } from "../database.ts";
import type { MatchRow } from "../matches.ts";
import { type Context, roomAsOf } from "../rooms.ts";
import type { Page } from "../shapes.ts";
import type { Ban, Now, ShownMatch, ShownUser, StatsRow } from "./shapes.ts";

const MAX_COUNTED = 10_000;
const MAX_STATS_ROWS = 20_000;
const LIMIT = PAGE_SIZE + 1;

function show(row: MatchRow): ShownMatch {
  const { id, room, number, game, version } = row;
  return {
    id,
    room,
    number,
    game,
    version,
    startedAt: row.started_at,
    reason: row.reason ?? undefined,
    isRunning: row.ended_at === null,
    players: JSON.parse(row.players),
    fault: row.fault ? JSON.parse(row.fault) : undefined,
  };
}

async function matchPage(db: Database, query: Sql): Promise<Page<ShownMatch>> {
  return pageOf((await db.all<MatchRow>(query)).map(show), ({ id }) => id);
}

export const allMatches = (db: Database, after = NEWEST) =>
  matchPage(db, sql`SELECT * FROM matches WHERE id < ${after} ORDER BY id DESC LIMIT ${LIMIT}`);

export const faultyMatches = (db: Database, after = NEWEST) =>
  matchPage(
    db,
    sql`
      SELECT * FROM matches INDEXED BY faulty_matches WHERE fault IS NOT NULL AND id < ${after}
      ORDER BY id DESC LIMIT ${LIMIT}`,
  );

export const matchesOf = (db: Database, user: string, after = NEWEST) =>
  matchPage(
    db,
    sql`
      SELECT matches.* FROM plays CROSS JOIN matches ON id = match WHERE user = ${user} AND match < ${after}
      ORDER BY match DESC LIMIT ${LIMIT}`,
  );

export async function runningMatches(context: Context, after = NEWEST): Promise<Now> {
  const { db } = context;
  const { items, next } = await matchPage(
    db,
    sql`
      SELECT * FROM matches INDEXED BY running_matches WHERE ended_at IS NULL AND id < ${after}
      ORDER BY id DESC LIMIT ${LIMIT}`,
  );
  const shown = await Promise.all(items.map((match) => withLive(context, match).catch(() => [match])));
  const [totals] = await db.all<{ matches: number; people: number }>(sql`
    SELECT count(*) AS matches, total(people) AS people
    FROM (SELECT people FROM matches INDEXED BY running_matches WHERE ended_at IS NULL LIMIT ${MAX_COUNTED})`);
  return { items: shown.flat(), next, ...totals, isCapped: totals.matches === MAX_COUNTED };
}

/** A room that is erased calls no hook, so its match is found to be over only here. */
async function withLive(context: Context, match: ShownMatch): Promise<ShownMatch[]> {
  const status = await roomAsOf(context, match.room, match.startedAt);
  if (status?.match?.number === match.number && !status.match.end) {
    const online = status.members.filter((member) => member.online).length;
    return [{ ...match, live: { online, spectators: status.spectators } }];
  }
  await context.db.write(sql`UPDATE matches SET ended_at = ${Date.now()} WHERE id = ${match.id} AND ended_at IS NULL`);
  return [];
}

export async function statsOf(db: Database, days: number): Promise<StatsRow[]> {
  const rows = await db.all<Omit<StatsRow, "counts"> & { counts: string }>(sql`
    SELECT * FROM stats WHERE hour > ${Date.now() - days * DAY_MS} ORDER BY hour DESC LIMIT ${MAX_STATS_ROWS}`);
  return rows.map((row) => ({ ...row, counts: JSON.parse(row.counts) }));
}

export async function aboutUser(db: Database, user: string): Promise<ShownUser> {
  const ban = await db.first<Ban>(sql`SELECT since FROM bans WHERE user = ${user}`);
  const ratings = await db.all<ShownUser["ratings"][number]>(sql`
    SELECT game, name, points, played FROM ratings WHERE user = ${user}`);
  return { bannedAt: ban?.since, ratings };
}

export async function bannedUsers(db: Database, after = ""): Promise<Page<Ban>> {
  const rows = await db.all<Ban>(sql`SELECT * FROM bans WHERE user > ${after} ORDER BY user LIMIT ${LIMIT}`);
  return pageOf(rows, ({ user }) => user);
}
