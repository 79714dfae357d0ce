import { type Game, RollroomError } from "rollroom";
import { createServer, type RoomBindings, type Server, type ServerConfig } from "rollroom/worker";
import { consoleRoutes } from "./console/routes.ts";
import { open, type RecordsBindings } from "./database.ts";
import { doChores } from "./expiry.ts";
import { recordEnd, recordJoin, recordStart } from "./matches.ts";
import type { Ranking } from "./ratings.ts";
import { unlessGone } from "./rooms.ts";
import { addPlayerRoutes } from "./routes.ts";
import { signIn } from "./sign-in.ts";

/** What `createServerWithRecords` takes: all that `createServer` does, and these. */
export interface RecordsConfig<Env extends object = object, Games extends readonly Game[] = readonly Game[]>
  extends Omit<ServerConfig<Env & RecordsBindings & RoomBindings, Games[number]>, "games"> {
  /** Games to referee. */
  games?: Games;
  /** Those of `games` that have ratings, each from `ranking`. */
  rated?: readonly Ranking[];
  /** How long matches and their figures are kept: 90 days by default, and 3 at least. */
  keepDays?: number;
}

type Bindings = RecordsBindings & RoomBindings;

/** `createServer`, with guests, ratings, "my games" and the owner's console at `/console`. It needs the D1 binding `RECORDS`. */
export function createServerWithRecords<
  Env extends object = object,
  const Games extends readonly Game[] = readonly Game[],
>(config: RecordsConfig<Env, Games> = {}): Server<Env & RecordsBindings> {
  const { rated = [], keepDays = 90, ...own } = config as RecordsConfig;
  const identityOf = (name: string) => own.games?.find(({ identity }) => identity.name === name)?.identity;
  const isTurnGame = (name: string) => identityOf(name)?.tickRate === 0;
  const rankingOf = (name?: string) => rated.find(({ game }) => game === name);

  // A match must be remembered for longer than its hook is retried, or it could count twice.
  if (!(keepDays >= 3 && keepDays <= 3650)) {
    throw new RollroomError("bad_option", `keepDays must be from 3 to 3650, not ${keepDays}.`);
  }
  for (const { game } of rated) {
    if (!identityOf(game)) throw new RollroomError("bad_option", `A rated game needs a referee. Add ${game} to games.`);
  }

  /** A ban is not seen at the door while the database is down, so it is enforced again here. */
  async function kickAll(env: Bindings, room: string, banned: string[]): Promise<void> {
    for (const user of banned) await server.room(env, room).kick(user).catch(unlessGone);
  }

  const server: Server<RecordsBindings> = createServer<RecordsBindings>({
    ...own,
    async authorize(access, env) {
      const verdict = own.authorize ? await own.authorize(access, env) : true;
      return signIn(server, env, access, verdict, rankingOf(access.game) !== undefined);
    },
    onJoin: both(own.onJoin, async (join, env) => {
      // Such a room is about to start its match, which records its players.
      if (!isTurnGame(join.game.name) && join.madeBy !== "players" && !join.playing) return;
      await kickAll(env, join.room, await recordJoin(await open(env), join));
    }),
    onMatchStart: both(own.onMatchStart, async (match, env) => {
      await kickAll(env, match.room, await recordStart(await open(env), match, isTurnGame(match.game.name)));
    }),
    onMatchEnd: both(own.onMatchEnd, async (match, env) => {
      const db = await open(env);
      await recordEnd(db, match, isTurnGame(match.game.name), rankingOf(match.game.name));
      await doChores(db, keepDays).catch((error) => console.error("Records could not do its chores.", error));
    }),
  });
  addPlayerRoutes(server);
  server.app.route("/", consoleRoutes(server, rated));
  return server as unknown as Server<Env & RecordsBindings>;
}

type Hook<Notice> = (notice: Notice, env: Bindings) => unknown;

/** The author's hook and ours each run whatever the other does. If either fails, both are called again. */
function both<Notice>(theirs: Hook<Notice> | undefined, ours: Hook<Notice>): Hook<Notice> {
  return async (notice, env) => {
    const copy = structuredClone(notice);
    const outcomes = await Promise.allSettled([ours(notice, env), (async () => theirs?.(copy, env))()]);
    for (const outcome of outcomes) if (outcome.status === "rejected") throw outcome.reason;
  };
}
