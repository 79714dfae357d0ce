import type { Access, Authorized, RoomBindings, Server, ServerConfig } from "rollroom/worker";
import { MAX_BLOCKS } from "./blocks.ts";
import { type Database, open, type RecordsBindings, sql } from "./database.ts";
import { guestId } from "./guests.ts";
import { NEWCOMER, strengthOf } from "./ratings.ts";
import { REVISIT_MS, recordVisit } from "./visits.ts";

/** A database that has not answered by now is done without, so that it never keeps a player from a match. */
const PATIENCE_MS = 1000;
/**
 * Each seat or visit is a row, guests cost nothing to make, and any code can be visited. This leaves room for a school
 * that has one address.
 */
const ENTRIES_PER_MINUTE = 240;

type Env = RoomBindings & RecordsBindings;
type Verdict = Awaited<ReturnType<NonNullable<ServerConfig["authorize"]>>>;

interface Known {
  isBanned: number;
  /** Whether the database knows already that the user comes to this room. */
  isExpected: number;
  mu: number | null;
  /** JSON of a list of ids. */
  avoid: string;
}

const UNKNOWN: Known = { isBanned: 0, isExpected: 0, mu: null, avoid: "[]" };

/** Adds to the author's verdict: a guest's id where it gave none, and then the user's ban, rating and blocks. */
export async function signIn(
  server: Pick<Server, "limit">,
  env: Env,
  access: Access,
  verdict: Verdict,
  isRated: boolean,
) {
  const who = await identify(verdict, access.auth);
  if (!who) return verdict;
  const patience = scheduler.wait(PATIENCE_MS);
  const ifPrompt = <Answer>(ask: (db: Database) => Promise<Answer>) =>
    Promise.race([
      open(env)
        .then(ask)
        .catch((error) => void console.error("Records could not sign a user in.", error)),
      patience,
    ]);
  const known = await ifPrompt((db) => lookUp(db, who.user, access));
  const { isBanned, isExpected, mu, avoid } = known ?? UNKNOWN;
  if (isBanned) return false;
  if (access.action === "connect" && !isExpected) {
    if (who.guest || access.seatless) await server.limit(env, access.request, "seats and visits", ENTRIES_PER_MINUTE);
    if (access.seatless && (await ifPrompt((db) => recordVisit(db, who.user, access.room))) === false) return false;
  }
  return {
    ...who,
    rating: who.rating ?? (isRated ? strengthOf(mu ?? NEWCOMER.mu) : undefined),
    avoid: [...new Set<string>([...(who.avoid ?? []), ...JSON.parse(avoid)])].slice(0, MAX_BLOCKS),
  };
}

async function identify(verdict: Verdict, auth: string | undefined): Promise<Authorized | undefined> {
  if (!verdict) return undefined;
  if (verdict !== true) return typeof verdict === "string" ? { user: verdict } : verdict;
  const user = await guestId(auth);
  return user === undefined ? undefined : { user, guest: true };
}

/** A user also avoids those who blocked them, since a room knows only the blocks that a player had on coming in. */
function lookUp(db: Database, user: string, access: Access): Promise<Known | undefined> {
  const { action, room, game } = access;
  const seatless = access.action === "connect" && access.seatless;
  const blocks = action === "quick-match" || action === "connect" ? MAX_BLOCKS : 0;
  return db.first<Known>(sql`
    SELECT
      EXISTS (SELECT 1 FROM bans WHERE user = ${user}) AS isBanned,
      iif(${Number(seatless)},
        EXISTS (SELECT 1 FROM visits WHERE user = ${user} AND room = ${room} AND seen_at > ${Date.now() - REVISIT_MS}),
        EXISTS (SELECT 1 FROM seats WHERE user = ${user} AND room = ${room})
      ) AS isExpected,
      (SELECT mu FROM ratings WHERE user = ${user} AND game = ${game}) AS mu,
      (SELECT json_group_array(other) FROM (
        SELECT * FROM (SELECT blocked AS other FROM blocks WHERE user = ${user} LIMIT ${blocks})
        UNION ALL SELECT * FROM (SELECT user FROM blocks WHERE blocked = ${user} ORDER BY since DESC LIMIT ${blocks})
      )) AS avoid`);
}
