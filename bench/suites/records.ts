import { setTimeout as sleep } from "node:timers/promises";
import { WebSocket } from "ws";
import { connect, quickMatch } from "../../client-sdk/index.ts";
import type { Game } from "../../core/game/game.ts";
import { SECRET, SERVER } from "../../test/records/fixtures.ts";
import { duel, race, raceWith } from "../../test/records/games.ts";
import { startServer } from "../../test/support/server.ts";
import { atMost, type Row, type Suite } from "../row.ts";

const DAY_MS = 86_400_000;
const SPAN_MS = 89 * DAY_MS;
/** How many are playing now is load, and not storage, so it is the same at both sizes. */
const RUNNING = 200;
const CHUNK = 50_000;
/** Long enough for the hooks of what has just happened. */
const SETTLE_MS = 1500;

/** The tests' server on real local D1, whose own counts of rows it adds up. */
async function start() {
  const server = await startServer(SERVER);
  async function call(path: string, auth: string, body?: object) {
    const post = body && { method: "POST", body: JSON.stringify(body) };
    const response = await fetch(server.url + path, { headers: { Authorization: `Bearer ${auth}` }, ...post });
    if (!response.ok) throw new Error(`${path}: ${await response.text()}`);
    return response.json();
  }
  async function meter(work: () => Promise<unknown>): Promise<{ rowsRead: number; rowsWritten: number }> {
    await call("/test/state", "", { rowsRead: 0, rowsWritten: 0 });
    await work();
    return call("/test/state", "", {});
  }
  await call("/test/chores", "", {});
  const db = await server.database();
  return { server, call, meter, run: (query: string) => db.prepare(query).run() };
}

type Bench = Awaited<ReturnType<typeof start>>;

/** Matches of two over 89 days, one in a hundred with a fault. Each player has twenty, a rating, a seat and a block. */
async function fill({ run, call }: Bench, matches: number): Promise<void> {
  const [players, now] = [matches / 10, Date.now()];
  const each = (from: number, to: number) =>
    `WITH RECURSIVE n(i) AS (SELECT ${from} UNION ALL SELECT i + 1 FROM n WHERE i + 1 < ${to})`;
  const time = `(${now - SPAN_MS} + i * ${Math.floor(SPAN_MS / matches)})`;
  const id = `printf('%014d room%d 1', ${time}, i)`;
  const [one, other] = [0, 1].map((seat) => `'u' || ((i + ${seat}) % ${players})`);
  const isOver = `i < ${matches - RUNNING}`;
  for (let from = 0; from < matches; from += CHUNK) {
    const chunk = each(from, Math.min(matches, from + CHUNK));
    await run(`${chunk} INSERT INTO matches SELECT ${id}, 'room' || i, 1, 'race', 1, ${time}, 2,
      json_array(json_object('seat', 0, 'user', ${one}), json_object('seat', 1, 'user', ${other})),
      iif(${isOver}, ${time} + 1, NULL), iif(${isOver}, 'finished', NULL), NULL, iif(i % 100, NULL, '{}') FROM n`);
    await run(`${chunk} INSERT INTO plays SELECT ${one}, ${id} FROM n UNION ALL SELECT ${other}, ${id} FROM n`);
    await run(`${chunk} INSERT OR IGNORE INTO stats SELECT ${time} / 3600000 * 3600000, 'race', 1, '{}' FROM n`);
  }
  const everyone = each(0, players);
  await run(`${everyone} INSERT INTO ratings
    SELECT 'u' || i, 'race', NULL, 25, 3, 2500 - 2000 * i / ${players}, 20, ${now}, 0 FROM n`);
  await run(`${everyone} INSERT INTO seats SELECT 'u' || i, 'room' || i, 'race', ${now} FROM n`);
  await run(`${everyone} INSERT INTO blocks SELECT ${one}, ${other}, ${now} FROM n`);
  await run(`${everyone} INSERT INTO bans SELECT 'u' || i, ${now} FROM n WHERE i % 100 = 99`);
  await run("UPDATE chores SET due_at = 0");
  await call("/test/chores", "", {});
}

async function rowsReadByPage(matches: number): Promise<Record<string, number>> {
  const bench = await start();
  await fill(bench, matches);
  const [middling, last] = [matches / 20, matches / 10 - 2].map((rank) => `u${rank}`);
  const player = (path: string, user = middling) => [`${path}?game=race`, `account ${user}`];
  const owner = (path: string) => [`/console/${path}`, encodeURIComponent(SECRET)];
  const halfWay = String(Date.now() - SPAN_MS / 2).padStart(14, "0");
  const pages = {
    "Signing in": player("/short-code"),
    "The leaderboard, for the best player": player("/records/leaderboard", "u0"),
    "The leaderboard, for the last": player("/records/leaderboard", last),
    "Open games": player("/records/open"),
    "Finished games": player("/records/finished"),
    "Console: now": owner("now"),
    "Console: matches, half way down": owner(`matches?after=${halfWay}`),
    "Console: faults": owner("faults"),
    "Console: 90 days of trends": owner("stats?days=90"),
    "Console: bans": owner("bans"),
    "Console: leaderboards": owner("leaderboards"),
    "Console: a user": owner(`user?user=${middling}`),
    "Console: a user's matches": owner(`user-matches?user=${middling}`),
    "Console: a user's export": owner(`export?user=${middling}`),
  };
  const read: Record<string, number> = {};
  for (const [name, [path, auth]] of Object.entries(pages)) {
    read[name] = (await bench.meter(() => bench.call(path, auth))).rowsRead;
  }
  await bench.server.stop();
  return read;
}

/** Two real clients play, from their first socket to the last hook. */
async function rowsWritten(): Promise<Row[]> {
  const { server, meter, run, call } = await start();
  async function play(game: Game, how: typeof quickMatch | typeof connect, options = {}, bobs = game): Promise<void> {
    const enter = (user: string) =>
      how(user === "bob" ? bobs : game, { url: server.url, WebSocket, auth: `account ${user}`, ...options });
    const clients = await Promise.all(["ann", "bob"].map(enter));
    const timer = setInterval(() => {
      for (const client of clients) client.update();
    }, 10);
    await sleep(2 * SETTLE_MS);
    if (game === race) clients[0].setInput({ win: true });
    else await clients.find(({ seat }) => seat === 0)?.play("win");
    await sleep(SETTLE_MS);
    clearInterval(timer);
    if (clients.some(({ status }) => status !== "ended")) throw new Error("A match did not end.");
    for (const client of clients) client.close();
  }
  const row = async (name: string, work: () => Promise<unknown>) => {
    return { name, value: (await meter(work)).rowsWritten, unit: "rows written" };
  };
  const faulty = raceWith((state, frame) => void (frame === 5 && state.laps++));
  const rows = [
    atMost(10, await row("A rated tick match of two newcomers", () => play(race as Game, quickMatch))),
    atMost(10, await row("Their next", () => play(race as Game, quickMatch))),
    atMost(
      10,
      await row("A tick match of two friends", () => play(race as Game, connect, { room: "a", create: true })),
    ),
    await row("A rated tick match with a desync", () => play(race as Game, quickMatch, {}, faulty as Game)),
    await row("A rated turn match of two", () => play(duel as Game, quickMatch)),
  ];
  await run("UPDATE chores SET due_at = 0");
  rows.push(await row("The hourly chores, with nothing to expire", () => call("/test/chores", "", {})));
  await call("/test/state", "", { skippedMs: 91 * DAY_MS });
  rows.push(await row("The chores that expire those five matches", () => call("/test/chores", "", {})));
  const watcher = { url: server.url, WebSocket, auth: "account cat", room: "b", create: true, spectate: true };
  rows.push(await row("A spectator", async () => (await connect(race as Game, watcher)).close()));
  await server.stop();
  return rows;
}

export const records: Suite = async () => {
  const written = await rowsWritten();
  const [few, many] = [await rowsReadByPage(10_000), await rowsReadByPage(1_000_000)];
  const ratios = Object.keys(few).map((name) =>
    atMost(10, {
      name: `${name}: ${many[name]} rows read, over ${few[name]}`,
      value: many[name] / few[name],
      unit: "x",
    }),
  );
  return [...written, ...ratios];
};
