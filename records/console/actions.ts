import { RollroomError } from "rollroom";
import { type Database, sql } from "../database.ts";
import { hash } from "../hashes.ts";
import type { MatchRow } from "../matches.ts";
import { asSeenBy } from "../my-games.ts";
import { type Context, roomAsOf, unlessEmpty } from "../rooms.ts";

// One request may call only so many objects, so a ban and an erasure each take a number of rooms at a time.

const ROOMS_AT_A_TIME = 50;
/** A player may still be sitting where one of their last matches ended. */
const RECENT_MATCHES = 20;

/** A match whose room is still there. */
export async function keptMatch(context: Context, id: string): Promise<MatchRow> {
  const row = await context.db.first<MatchRow>(sql`SELECT * FROM matches WHERE id = ${id}`);
  if (row && (await roomAsOf(context, row.room, row.started_at))) return row;
  throw new RollroomError("room_not_found", "That match's room has expired, or was erased.");
}

/** Call it again with the `next` that it gives, until it gives none. */
export async function ban({ server, env, db }: Context, user: string, after = ""): Promise<{ next?: string }> {
  await db.write(
    sql`INSERT OR IGNORE INTO bans VALUES (${user}, ${Date.now()})`,
    sql`UPDATE ratings SET banned = 1 WHERE user = ${user} AND NOT banned`,
  );
  const rooms = await db.all<{ room: string }>(sql`
    SELECT room FROM (
      SELECT room FROM seats WHERE user = ${user}
      UNION SELECT room FROM visits WHERE user = ${user}
      UNION SELECT room FROM plays CROSS JOIN matches ON id = match WHERE user = ${user} AND ended_at IS NULL
      UNION SELECT * FROM (
        SELECT room FROM plays CROSS JOIN matches ON id = match WHERE user = ${user}
        ORDER BY match DESC LIMIT ${RECENT_MATCHES}
      )
    ) WHERE room > ${after} ORDER BY room LIMIT ${ROOMS_AT_A_TIME}`);
  await Promise.all(rooms.map(({ room }) => server.room(env, room).kick(user).catch(unlessEmpty)));
  return { next: rooms.at(ROOMS_AT_A_TIME - 1)?.room };
}

export function unban(db: Database, user: string): Promise<void> {
  return db.write(sql`DELETE FROM bans WHERE user = ${user}`, sql`UPDATE ratings SET banned = 0 WHERE user = ${user}`);
}

/** It is for handing to the user, so it has nobody else's id. */
export async function exportUser(db: Database, user: string) {
  const matches = await db.all<MatchRow>(sql`
    SELECT matches.* FROM plays CROSS JOIN matches ON id = match WHERE user = ${user} ORDER BY match`);
  return {
    user,
    ban: await db.first(sql`SELECT since FROM bans WHERE user = ${user}`),
    ratings: await db.all(
      sql`SELECT game, name, mu, sigma, points, played, rated_at FROM ratings WHERE user = ${user}`,
    ),
    seats: await db.all(sql`SELECT game, room, seen_at FROM seats WHERE user = ${user}`),
    visits: await db.all(sql`SELECT room, seen_at FROM visits WHERE user = ${user}`),
    blocks: await db.all(sql`SELECT since FROM blocks WHERE user = ${user}`),
    matches: matches.map((row) => ({ game: row.game, startedAt: row.started_at, ...asSeenBy(user, row) })),
  };
}

/** Call it again while it gives a `next`. A ban stays, since it would otherwise be lifted. */
export async function erase(context: Context, user: string): Promise<{ next?: string }> {
  const { server, env, db } = context;
  await db.write(sql`REPLACE INTO erasures VALUES (${await hash("erased", user)}, ${Date.now()})`);
  const places = await db.all<{ room: string; time: number; id: string | null }>(sql`
    SELECT room, seen_at AS time, NULL AS id FROM seats WHERE user = ${user}
    UNION ALL SELECT room, started_at, id FROM plays CROSS JOIN matches ON id = match WHERE user = ${user}
    LIMIT ${ROOMS_AT_A_TIME}`);
  // The rooms go first, since these rows are the only way to find them again after a failure.
  await Promise.all(
    places.map(async ({ room, time }) => (await roomAsOf(context, room, time)) && server.room(env, room).erase()),
  );
  const ids = places.flatMap(({ id }) => id ?? []);
  const rooms = places.flatMap(({ id, room }) => (id === null ? room : []));
  await db.write(
    sql`
      UPDATE matches SET result = NULL, ended_at = coalesce(ended_at, ${Date.now()}), players = (
        SELECT json_group_array(json(iif(value ->> 'user' = ${user}, json_remove(value, '$.user', '$.name'), value)))
        FROM json_each(players)
      ) WHERE id IN (SELECT value FROM json_each(${ids}))`,
    sql`DELETE FROM plays WHERE user = ${user} AND match IN (SELECT value FROM json_each(${ids}))`,
    sql`DELETE FROM seats WHERE user = ${user} AND room IN (SELECT value FROM json_each(${rooms}))`,
    sql`DELETE FROM visits WHERE user = ${user}`,
    sql`DELETE FROM ratings WHERE user = ${user}`,
    sql`DELETE FROM blocks WHERE user = ${user} OR blocked = ${user}`,
    sql`DELETE FROM transfers WHERE user = ${user}`,
  );
  return { next: places.length === ROOMS_AT_A_TIME ? "more" : undefined };
}
