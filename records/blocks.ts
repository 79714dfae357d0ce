import { RollroomError } from "rollroom";
import { type Database, sql } from "./database.ts";
import type { StoredPlayer } from "./matches.ts";

/** As many as `authorize` may give. A further block takes the place of the oldest. */
export const MAX_BLOCKS = 100;

export interface Opponent {
  room: string;
  match: number;
  /** An index into the match's `players`. */
  player: number;
}

/** A player names an opponent by a match that they both were in, and so never has their id. */
export async function setBlock(db: Database, user: string, { room, match, player }: Opponent, isBlocked: boolean) {
  const row = await db.first<{ players: string }>(sql`
    SELECT players FROM plays CROSS JOIN matches ON id = match
    WHERE user = ${user} AND room = ${room} AND number = ${match} AND reason IS NOT NULL ORDER BY match DESC LIMIT 1`);
  if (!row) throw new RollroomError("room_not_found", "You have no such finished match, or it is not recorded yet.");
  const other = (JSON.parse(row.players) as StoredPlayer[])[player]?.user;
  if (other === undefined || other === user) {
    throw new RollroomError("not_allowed", "Only another player who was signed in can be blocked.");
  }
  if (!isBlocked) return db.write(sql`DELETE FROM blocks WHERE user = ${user} AND blocked = ${other}`);
  await db.write(
    sql`INSERT OR IGNORE INTO blocks VALUES (${user}, ${other}, ${Date.now()})`,
    sql`
      DELETE FROM blocks WHERE user = ${user} AND blocked IN (
        SELECT blocked FROM blocks WHERE user = ${user} ORDER BY since DESC LIMIT -1 OFFSET ${MAX_BLOCKS}
      )`,
  );
}
