import { expect, onTestFinished, test } from "vitest";
import { MIGRATIONS } from "../../records/migrations.ts";
import { golden } from "../golden/files.ts";
import { startServer } from "../support/server.ts";
import { endOf, SERVER } from "./fixtures.ts";
import { harness } from "./harness.ts";

const files = golden("records-");

test("the tables' current version has a golden file, and no migration has changed since its own was made", () => {
  expect(files.map(([name]) => name)).toContain(`records-${MIGRATIONS.length}.json`);
  for (const [, { migrations }] of files) expect(MIGRATIONS.slice(0, migrations.length)).toEqual(migrations);
});

test.each(files)("the tables in %s open whole, and take a further match", async (_, stored) => {
  const server = await startServer(SERVER);
  onTestFinished(server.stop);
  const { state, post, rows } = harness(() => server);
  const db = await server.database();
  const inserts = Object.entries(stored.tables).flatMap(([name, all]) =>
    all.map(Object.values).map((row) => db.prepare(`INSERT INTO ${name} VALUES (${row.map(() => "?")})`).bind(...row)),
  );
  await db.batch([...stored.schema.map((text) => db.prepare(text)), ...inserts]);
  await state({ skippedMs: stored.time - Date.now() });

  for (const { question, answer } of stored.answers) {
    const [path, auth, body] = question;
    const init = body && { method: "POST", body: JSON.stringify(body) };
    const response = await fetch(server.url + path, { headers: { Authorization: `Bearer ${auth}` }, ...init });
    expect({ path, answer: await response.json() }).toMatchObject({ path, answer });
  }
  await post("/test/hook", endOf(["bob", "gone"], { room: "later", startedAt: stored.time - 60_000 }));
  expect(await rows("SELECT user, played FROM ratings WHERE user IN ('bob', 'gone')")).toEqual([
    { user: "bob", played: 3 },
  ]);
});
