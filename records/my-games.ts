import type { RoomStatus } from "rollroom/worker";
import { DAY_MS, type Database, NEWEST, PAGE_SIZE, pageOf, sql } from "./database.ts";
import { type MatchRow, nameIn, type StoredPlayer } from "./matches.ts";
import { type Context, roomAsOf } from "./rooms.ts";
import type { FinishedGame, OpenGame, Page } from "./shapes.ts";

/** The rooms are asked whose turn it is, so a move writes nothing to the database and the answer is never stale. */
export async function openGames(context: Context, user: string, game: string, after = ""): Promise<Page<OpenGame>> {
  const { db } = context;
  const rows = await db.all<{ room: string; seen_at: number }>(sql`
    SELECT room, seen_at FROM seats WHERE user = ${user} AND room > ${after} AND game = ${game}
    ORDER BY room LIMIT ${PAGE_SIZE + 1}`);
  const { items, next } = pageOf(rows, ({ room }) => room);
  const found = items.map(async ({ room, seen_at }) => {
    const status = await roomAsOf(context, room, seen_at);
    const open = status && describeRoom(room, status, user);
    // A game that its player still looks at does not expire from the list, however long it lasts.
    const upkeep = open
      ? sql`UPDATE seats SET seen_at = ${Date.now()} WHERE user = ${user} AND room = ${room}`
      : sql`DELETE FROM seats WHERE user = ${user} AND room = ${room} AND seen_at = ${seen_at}`;
    if (!open || Date.now() - seen_at > DAY_MS) await db.write(upkeep).catch(console.error);
    return open ?? [];
  });
  return { items: (await Promise.all(found)).flat(), next };
}

function describeRoom(room: string, status: RoomStatus, user: string): OpenGame | undefined {
  const { phase, closed, members, bots = [], match } = status;
  const own = members.find((member) => member.user === user && member.seats.length > 0);
  if (!own || closed) return undefined;
  const people = members.flatMap((member) =>
    member.seats.map((seat, index) => ({
      seat,
      name: nameIn(member.players[index]),
      you: member === own || undefined,
    })),
  );
  const players = [...people, ...bots.map(({ seat, player }) => ({ seat, name: nameIn(player), bot: true }))];
  const yourTurn = own.seats.some((seat) => match?.turn?.seats.includes(seat));
  return { room, phase, players: players.sort((a, b) => a.seat - b.seat), yourTurn, deadline: match?.turn?.deadline };
}

/** The latest to start comes first. */
export async function finishedGames(db: Database, user: string, game: string, after = NEWEST) {
  const rows = await db.all<MatchRow>(sql`
    SELECT matches.* FROM plays CROSS JOIN matches ON id = match
    WHERE user = ${user} AND match < ${after} AND game = ${game} AND reason IS NOT NULL
    ORDER BY match DESC LIMIT ${PAGE_SIZE + 1}`);
  const { items, next } = pageOf(rows, ({ id }) => id);
  return { items: items.map((row) => asSeenBy(user, row)), next };
}

export function asSeenBy(reader: string, row: MatchRow): FinishedGame {
  const players: StoredPlayer[] = JSON.parse(row.players);
  return {
    room: row.room,
    match: row.number,
    endedAt: row.ended_at as number,
    reason: row.reason as string,
    result: JSON.parse(row.result ?? "null") ?? undefined,
    players: players.map(({ user, ...player }) => ({ ...player, you: user === reader || undefined })),
  };
}
