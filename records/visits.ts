import { DAY_MS, type Database, sql } from "./database.ts";

// The rooms that a user has come to without a seat, as a spectator or a shared screen. No hook tells of those, and a ban
// must find them.

/** A visit is written down again only after this long, so that a reconnection costs no row. */
export const REVISIT_MS = DAY_MS;

/** Returns false if the user has been banned meanwhile. One statement does both, so a ban either finds the row or is seen. */
export async function recordVisit(db: Database, user: string, room: string): Promise<boolean> {
  const written = await db.first(sql`
    INSERT INTO visits SELECT ${user}, ${room}, ${Date.now()} WHERE NOT EXISTS (SELECT 1 FROM bans WHERE user = ${user})
    ON CONFLICT DO UPDATE SET seen_at = excluded.seen_at RETURNING 1`);
  return written !== undefined;
}
