import { createServerWithRecords, ranking } from "rollroom/records";
import { open } from "../../records/database.ts";
import { doChores } from "../../records/expiry.ts";
import { recordEnd, recordStart } from "../../records/matches.ts";
import { duel, melee, race, wreck } from "./games.ts";

/** What tests set and read at /test/state. The rooms share this isolate. */
const state = {
  /** "up", "down", "silent", "deployed", or "mute": it does each batch, and never answers. */
  database: "up",
  skippedMs: 0,
  rowsRead: 0,
  rowsWritten: 0,
  /** The calls that the database has failed or left unanswered. */
  held: 0,
  /** The ids of the author's own onMatchEnd calls. */
  ends: [],
};
const now = Date.now;
Date.now = () => now() + state.skippedMs;

/** The real local D1, with a meter and a switch. */
function instrument(d1) {
  async function run(statements, isBatch = false) {
    const { database } = state;
    if (database === "down" || database === "silent") {
      state.held++;
      await (database === "down" ? Promise.reject(new Error("D1 is down.")) : scheduler.wait(600_000));
    }
    const results = await d1.batch(statements);
    for (const { meta } of results) {
      state.rowsRead += meta.rows_read;
      state.rowsWritten += meta.rows_written;
      if (database === "deployed") meta.served_by = "v3-prod";
    }
    if (database === "mute" && isBatch) await scheduler.wait(600_000 + state.held++);
    return results;
  }
  function wrap(real) {
    const all = async () => (await run([real]))[0];
    return {
      real,
      bind: (...values) => wrap(real.bind(...values)),
      all,
      run: all,
      raw: async () => (await all()).results.map(Object.values),
      first: async (column) => (await all()).results[0][column],
    };
  }
  const batch = (statements) =>
    run(
      statements.map(({ real }) => real),
      true,
    );
  return { prepare: (text) => wrap(d1.prepare(text)), batch };
}
let database;
const instrumented = (env) => ({ ...env, RECORDS: (database ??= instrument(env.RECORDS)) });

const byWinner = { place: (seat, { winner }) => (seat === winner ? 1 : 2) };
const server = createServerWithRecords({
  games: [duel, race, melee, wreck],
  rated: [ranking(duel, byWinner), ranking(race, byWinner)],
  settings: { fillSeconds: 0, relayAfter: 1 },
  authorize: ({ auth }) => (auth?.startsWith("account ") ? auth.slice(8) : true),
  onMatchEnd: ({ id }) => state.ends.push(id),
});

server.app.post("/test/state", async (c) => c.json(Object.assign(state, await c.req.json())));
server.app.post("/test/hook", async (c) => {
  const [match, db] = [await c.req.json(), await open(c.env)];
  await (match.reason ? recordEnd(db, match, true, ranking(duel, byWinner)) : recordStart(db, match, true));
  return c.json(null);
});
server.app.post("/test/chores", async (c) => c.json((await doChores(await open(c.env), 90)) ?? null));

export const { Matchmaker } = server;
export class Room extends server.Room {
  constructor(ctx, env) {
    super(ctx, instrumented(env));
  }
}
export default { fetch: (request, env, ctx) => server.app.fetch(request, instrumented(env), ctx) };
