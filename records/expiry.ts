import { DAY_MS, type Database, HOUR_MS, sql } from "./database.ts";
import { takeCensus } from "./leaderboard.ts";
import { idPrefix } from "./matches.ts";

/** Rows of one table that are deleted at a time. */
const BATCH = 500;
/** For a rating that is not played on, and a block. */
const PLAYER_MS = 366 * DAY_MS;
/** Well past the last retry of a hook. */
const ERASURE_MS = 7 * DAY_MS;
/** A census waits this long for each rating that it read, so that it costs the same each day whatever their number. */
const CENSUS_MS_PER_RATING = 1000;

/** Does the chores that are due. The end of a match calls it, so that the server needs no schedule. */
export async function doChores(db: Database, keepDays: number): Promise<void> {
  const now = Date.now();
  const due = await db.all<{ name: string }>(sql`
    UPDATE chores SET due_at = ${now + HOUR_MS} WHERE due_at <= ${now} RETURNING name`);
  if (due.some(({ name }) => name === "expiry")) await expire(db, now, now - keepDays * DAY_MS);
  if (due.some(({ name }) => name === "census")) await reviewPlayers(db, now);
}

async function expire(db: Database, now: number, cutoff: number): Promise<void> {
  const old = await db.all<{ id: string }>(sql`
    SELECT id FROM matches WHERE id < ${idPrefix(cutoff)} AND coalesce(ended_at, started_at) < ${cutoff}
    ORDER BY id LIMIT ${BATCH}`);
  const ids = old.map(({ id }) => id);
  await db.write(
    sql`
      DELETE FROM plays WHERE (user, match) IN (
        SELECT player.value ->> 'user', matches.id FROM matches, json_each(players) AS player
        WHERE matches.id IN (SELECT value FROM json_each(${ids}))
      )`,
    sql`DELETE FROM matches WHERE id IN (SELECT value FROM json_each(${ids}))`,
    sql`DELETE FROM seats WHERE (user, room) IN (SELECT user, room FROM seats WHERE seen_at < ${cutoff} LIMIT ${BATCH})`,
    // If more are left, the next match to end goes on.
    sql`UPDATE chores SET due_at = 0 WHERE name = 'expiry' AND (${ids.length} = ${BATCH} OR changes() = ${BATCH})`,
    sql`DELETE FROM visits WHERE (user, room) IN (SELECT user, room FROM visits WHERE seen_at < ${cutoff} LIMIT ${BATCH})`,
    sql`UPDATE chores SET due_at = 0 WHERE name = 'expiry' AND changes() = ${BATCH}`,
    sql`DELETE FROM stats WHERE hour < ${cutoff}`,
    sql`DELETE FROM transfers WHERE expires_at < ${now}`,
    sql`DELETE FROM erasures WHERE erased_at < ${now - ERASURE_MS}`,
  );
}

/** These read whole tables, which saves each rated match the writes to further indexes. */
async function reviewPlayers(db: Database, now: number): Promise<void> {
  await db.write(
    sql`DELETE FROM ratings WHERE rated_at < ${now - PLAYER_MS}`,
    sql`DELETE FROM blocks WHERE since < ${now - PLAYER_MS}`,
    takeCensus(),
    sql`
      UPDATE chores SET due_at = max(due_at, ${now} + ${CENSUS_MS_PER_RATING} * (SELECT count(*) FROM ratings))
      WHERE name = 'census'`,
  );
}
