import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, inject, test } from "vitest";
import { run } from "./shell.ts";

const SAMPLES = [
  ["const mine = await connect(game, { url });", false],
  ["mine.setReady(true);", false],
  ["mine.setRaedy(true);", true],
  ["mine.setInput({ jmup: true });", true],
  ["await conect(game);", true],
  ['import { conect } from "rollroom";', true],
  ["game.layout;", true],
  ['createServer<{ KV: KVNamespace }>({ authorize: (_, env) => env.KV.get("a") });', false],
  ['createServer<{ KV: KVNamespace }>({ authorize: (_, env) => env.KV.gte("a") });', true],
  ["createServer({ orgins: [] });", true],
  ["const = 1;", true],
];

test("the check of the docs names the line of each typo, and no other", async () => {
  const page = join(inject("bare"), "typos.md");
  writeFileSync(page, SAMPLES.map(([code]) => `\`\`\`ts\n${code}\n\`\`\`\n`).join(""));
  const failure = await run(".", "npm", "run", "check:docs", "--", page).catch((error) => error);
  expect(failure).toBeInstanceOf(Error);
  const named = new Set(Array.from(failure.message.matchAll(/typos\.md:(\d+):/g), ([, line]) => Number(line)));
  expect([...named]).toEqual(SAMPLES.flatMap(([, isWrong], index) => (isWrong ? 3 * index + 2 : [])));
});
