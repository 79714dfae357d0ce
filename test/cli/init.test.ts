import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, relative } from "node:path";
import { syncTest } from "rollroom/devtools";
import { expect, onTestFinished, test } from "vitest";
import { dispatch } from "../../devtools/cli/dispatch.ts";
import { starterFiles } from "../../devtools/cli/starter-files.ts";
import { game } from "../../starter/src/game.ts";

// Packing, installing and serving need a build and the registry, and are left to `npm run check:package`.
const SPEC = 'git+file:///a "quoted" $& path';
const init = (folder, ...flags) => dispatch(["init", folder, "--rollroom", SPEC, ...flags], () => {});
const read = (...path) => readFileSync(join(...path), "utf8");
const DATE = /\d{4}-\d\d-\d\d/;
const undated = (config) => config.replace(DATE, "");
const filesIn = (folder) =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => !entry.isDirectory())
    .map((entry) => relative(folder, join(entry.parentPath, entry.name)))
    .sort();

function scratch() {
  const folder = mkdtempSync(join(tmpdir(), "rollroom-init-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

test("it writes every file of the template, beside what is there", async () => {
  const folder = scratch();
  writeFileSync(join(folder, "notes.md"), "mine");
  await init(folder);
  const expected = filesIn("starter")
    .filter((file) => !/^(turns|cards|phaser)/.test(file))
    .map((file) => file.replace("gitignore", ".gitignore"));
  expect(filesIn(folder)).toEqual([...expected, "notes.md"].sort());
  expect(JSON.parse(read(folder, "package.json")).dependencies).toEqual({ rollroom: SPEC });
});

test("the card template has its own files and React, and an unknown template writes nothing", async () => {
  const folder = scratch();
  await expect(init(folder, "--template", "poker")).rejects.toThrow("There are action, turns, cards and phaser.");
  expect(filesIn(folder)).toEqual([]);
  await init(folder, "--template", "Cards");
  expect(filesIn(folder)).toEqual(expect.arrayContaining([...filesIn("starter/cards"), "wrangler.toml"]));
  expect(read(folder, "src/game.ts")).toBe(read("starter/cards/src/game.ts"));
  expect(Object.keys(JSON.parse(read(folder, "package.json")).dependencies)).toEqual([
    "react",
    "react-dom",
    "valibot",
    "rollroom",
  ]);
});

test.each(["turns", "cards", "phaser"])("the %s template writes every file of its folder, and a server", (template) => {
  const written = [...starterFiles("game", SPEC, template).keys()];
  expect(written).toEqual(expect.arrayContaining([...filesIn(join("starter", template)), "server/index.ts"]));
});

test.each([
  ["My Game 2", "my-game-2"],
  ["Crème brûlée", "creme-brulee"],
  ['a"\nmain = "$&<img>', "a-main-img"],
  ["--_", "my-game"],
  ["ゲーム", "my-game"],
  [`${"x".repeat(53)} y`, "x".repeat(53)],
])("a folder called %j gives a project called %s", async (folderName, name) => {
  const folder = join(scratch(), "new", folderName);
  await init(folder);
  expect(JSON.parse(read(folder, "package.json")).name).toBe(name);
  const [first, ...rest] = undated(read(folder, "wrangler.toml")).split("\n");
  expect(first).toBe(`name = "${name}"`);
  expect(rest).toEqual(undated(read("starter/wrangler.toml")).split("\n").slice(1));
});

test.each([
  ["20.19.0", "pinned"],
  ["22.18.9", "pinned"],
  ["22.19.0", "newest"],
  ["24.0.0", "newest"],
])("on Node %s every template gets the %s wrangler, with its plugin and its date", (node, tools) => {
  const toolsOf = (read) => {
    const { wrangler, "@cloudflare/vite-plugin": plugin } = JSON.parse(read("package.json")).devDependencies;
    return { wrangler, plugin, date: read("wrangler.toml").match(DATE)[0] };
  };
  // This repository's own tools are the last that run on Node 20.
  const sets = { pinned: toolsOf((file) => read(file)), newest: toolsOf((file) => read("starter", file)) };
  expect(sets.newest).not.toEqual(sets.pinned);
  for (const template of ["action", "turns", "cards", "phaser"]) {
    const files = starterFiles("game", SPEC, template, node);
    expect(toolsOf((file) => files.get(file))).toEqual(sets[tools]);
  }
});

test("the next steps can be pasted into a shell", async () => {
  const folder = scratch();
  expect((await init(join(folder, "Ann's $HOME"))).text).toContain(`cd '${folder}/Ann'\\''s $HOME'\n`);
});

test.each([
  ["a file of the same name", "tsconfig.json", (path) => writeFileSync(path, "mine")],
  ["a folder of the same name", "wrangler.toml", (path) => mkdirSync(path)],
  ["a file where a folder must go", "src", (path) => writeFileSync(path, "mine")],
  ["a broken link", "tsconfig.json", (path) => symlinkSync("nowhere", path)],
  ["a broken link where a folder must go", "src", (path) => symlinkSync("nowhere", path)],
])("%s is named, and nothing is written", async (_, name, create) => {
  const folder = scratch();
  create(join(folder, name));
  await expect(init(folder)).rejects.toMatchObject({
    code: "bad_option",
    message: expect.stringContaining(join(folder, name)),
  });
  expect(readdirSync(folder)).toEqual([name]);
});

test("the starter's game is short and deterministic, and its page and server shorter", async () => {
  const lines = (file) => read("starter", file).trimEnd().split("\n").length;
  expect(lines("src/game.ts")).toBeLessThanOrEqual(40);
  expect(lines("src/page.ts")).toBeLessThanOrEqual(15);
  expect(lines("server/index.ts")).toBeLessThanOrEqual(10);
  const { matches } = await syncTest(game, { frames: 3600, rollback: 2 });
  expect(matches).toMatchObject([{ ended: true }]);
});
