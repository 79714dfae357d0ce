import { type Database, type Sql, sql } from "./database.ts";
import type { Leaderboard, Standing } from "./shapes.ts";

const TOP = 100;

interface RatingRow {
  user: string;
  name: string | null;
  points: number;
  played: number;
}

export const bestPlayers = (db: Database, game: string) =>
  db.all<RatingRow>(sql`
    SELECT user, name, points, played FROM ratings WHERE game = ${game} AND NOT banned
    ORDER BY points DESC, user LIMIT ${TOP}`);

export async function leaderboard(db: Database, game: string, reader: string | undefined): Promise<Leaderboard> {
  function standing({ user, name, points, played }: RatingRow, place: number): Standing {
    return { place, name: name ?? undefined, points, played, you: user === reader || undefined };
  }
  const top = (await bestPlayers(db, game)).map((row, index) => standing(row, index + 1));
  const you = top.find(({ you }) => you);
  if (you || reader === undefined) return { top, you };

  // To count everyone who is ahead would read a row for each of them.
  const own = await db.first<RatingRow & { counts: string | null }>(sql`
    SELECT user, name, points, played, counts FROM ratings LEFT JOIN censuses USING (game)
    WHERE user = ${reader} AND game = ${game}`);
  if (!own) return { top };
  const counts = Object.entries<number>(JSON.parse(own.counts ?? "{}"));
  const ahead = counts.reduce((sum, [points, players]) => sum + (Number(points) > own.points ? players : 0), 0);
  return { top, you: standing(own, Math.max(top.length, ahead) + 1) };
}

/** Counts how many players have each number of points. It reads every rating. */
export const takeCensus = (): Sql => sql`
  REPLACE INTO censuses SELECT game, json_group_object(CAST(points AS TEXT), players)
  FROM (SELECT game, points, count(*) AS players FROM ratings WHERE NOT banned GROUP BY game, points) GROUP BY game`;
