// Writes the golden file of the tables' current version, if it is missing. Never replace one.
// Run it with: npx tsx test/records/record-golden.ts

import { existsSync, writeFileSync } from "node:fs";
import "../../scripts/build-console.js";
import { MIGRATIONS } from "../../records/migrations.ts";
import { startServer } from "../support/server.ts";
import { endOf, newCredential, SECRET, SERVER } from "./fixtures.ts";

const path = new URL(`../golden/data/records-${MIGRATIONS.length}.json`, import.meta.url);
if (existsSync(path)) process.exit();

const server = await startServer(SERVER);
const db = await server.database();
const rows = async (query) => (await db.prepare(query).all()).results;
async function call(path, auth, body?) {
  const post = body && { method: "POST", body: JSON.stringify(body) };
  const response = await fetch(server.url + path, { headers: { Authorization: `Bearer ${auth}` }, ...post });
  if (!response.ok) throw new Error(`${path}: ${await response.text()}`);
  return response.json();
}
const [guest, owner] = [newCredential(), encodeURIComponent(SECRET)];
const id = await call("/records/id", guest);
const named = (end) => ({
  ...end,
  players: end.players.map((one) => ({ ...one, player: { name: `Zoë ${one.seat}` } })),
});
const ends = [
  endOf([id, "bob"]),
  endOf(["cheat", id]),
  endOf(["bob", "gone"]),
  endOf([id, "bob"], { reason: "game_error", result: undefined, error: "It threw." }),
  endOf([id, "bob"], { reason: undefined }),
].map(named);
for (const end of ends) await call("/test/hook", "", end);
await call("/records/block", guest, { room: ends[1].room, match: 1, player: 0, blocked: true });
await call("/console/ban", owner, { user: "cheat" });
await call("/console/erase", owner, { user: "gone" });
await db.prepare("INSERT INTO visits VALUES (?, 'watched', ?)").bind(id, Date.now()).run();
await call("/test/chores", "", {});
const code = await call("/records/offer-transfer", guest, {});

const schema = await rows("SELECT type, name, sql FROM sqlite_schema WHERE sql NOT NULL AND name NOT GLOB '_*cf_*'");
const tables = {};
for (const { type, name } of schema) if (type === "table") tables[name] = await rows(`SELECT * FROM ${name}`);
const questions = [
  ...["id", "leaderboard?game=duel", "finished?game=duel"].map((route) => [`/records/${route}`, guest]),
  ...["matches", "faults", "stats?days=2", "bans", `export?user=${id}`].map((route) => [`/console/${route}`, owner]),
  ["/records/accept-transfer", "", { code }],
];
const answers = [];
for (const question of questions) answers.push({ question, answer: await call(...question) });
const contents = { time: Date.now(), migrations: MIGRATIONS, schema: schema.map(({ sql }) => sql), tables, answers };
writeFileSync(path, `${JSON.stringify(contents, null, 1)}\n`);
await server.stop();
