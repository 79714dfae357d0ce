import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";
import { expect, inject, test } from "vitest";
import { run } from "./shell.ts";

const bare = inject("bare");
const installed = join(bare, "node_modules/rollroom");
const tool = (name, ...args) => run(bare, resolve("node_modules/.bin", name), ...args);

test("publint has nothing to say", async () => {
  expect(await tool("publint", installed, "--strict", "--pack", "false")).toContain("All good");
});

test("attw finds every entry point's types", async () => {
  await run(bare, "tar", "-czf", "installed.tgz", "-C", "node_modules", "--exclude=rollroom/node_modules", "rollroom");
  const report = await tool("attw", "installed.tgz", "--profile", "esm-only", "--no-definitely-typed");
  for (const entry of [
    "",
    "/ui",
    "/react",
    "/wasm",
    "/phaser",
    "/worker",
    "/records",
    "/records/client",
    "/devtools",
    "/vite",
  ])
    expect(report).toContain(`"rollroom${entry}"`);
});

test.each([
  ["rollroom", "NodeNext", ["ES2022", "DOM"], []],
  ["rollroom", "Preserve", ["ES2022", "DOM"], []],
  ["rollroom/ui", "NodeNext", ["ES2022", "DOM"], []],
  ["rollroom/react", "NodeNext", ["ES2022", "DOM"], []],
  ["rollroom/wasm", "NodeNext", ["ES2022", "DOM"], []],
  ["rollroom/devtools", "NodeNext", ["ES2022", "DOM"], []],
  ["rollroom/records/client", "NodeNext", ["ES2022", "DOM"], []],
  ["rollroom/worker", "Preserve", ["ES2022"], ["@cloudflare/workers-types"]],
])("the declarations of %s are whole under %s, with only %j and the types %j", async (entry, module, lib, types) => {
  const compilerOptions = { module, lib, types, strict: true, skipLibCheck: false, noEmit: true };
  writeFileSync(join(bare, "tsconfig.json"), JSON.stringify({ compilerOptions, files: ["use.ts"] }));
  writeFileSync(join(bare, "use.ts"), `export * from "${entry}";`);
  const files = await tool("tsc", "--listFiles");
  expect(files).toContain("node_modules/rollroom/dist/");
  expect(files).not.toContain("@types/node");
  expect(files.includes("workers-types")).toBe(types.length > 0);
});

test("members marked @internal are left out of the declarations", () => {
  const declared = readFileSync(join(installed, "dist/core/game/game.d.ts"), "utf8");
  expect(declared).toContain("readonly identity:");
  expect(declared).not.toContain("readonly rules:");
});

test("every script has a source map that holds its source", () => {
  const scripts = readdirSync(join(installed, "dist"), { recursive: true }).filter((file) => file.endsWith(".js"));
  expect(scripts.length).toBeGreaterThan(100);
  for (const script of scripts.map((file) => join(installed, "dist", file))) {
    const [, name] = readFileSync(script, "utf8").match(/^\/\/# sourceMappingURL=(.+)$/m) ?? [];
    expect(name && existsSync(join(dirname(script), name)), script).toBe(true);
    const { sources, sourcesContent } = JSON.parse(readFileSync(join(dirname(script), name), "utf8"));
    expect(sourcesContent.filter(Boolean), script).toHaveLength(sources.length);
  }
});

/** The files that are left in a page's bundle when it uses just these exports. */
async function shipped(names) {
  const stdin = { contents: `export { ${names} } from "rollroom";`, resolveDir: bare };
  const { metafile } = await build({ stdin, bundle: true, format: "esm", write: false, metafile: true });
  const inputs = Object.entries(Object.values(metafile.outputs)[0].inputs);
  return inputs.flatMap(([file, { bytesInOutput }]) => (bytesInOutput > 0 ? file : [])).join("\n");
}

test("a page ships only what it imports", async () => {
  expect(await shipped("lerp")).toMatch(/^\S+smoother\.js$/);
  const basic = await shipped("defineGame, button, connect");
  const full = await shipped("connect, hybrid, direct, openReplay, keyboard, connectLocal");
  for (const part of ["/hybrid/", "/direct/", "/replay/", "/browser/", "/local/"]) {
    expect(full).toContain(part);
    expect(basic).not.toContain(part);
  }
  // `defineGame` imports `math` on demand, for `exactMath`, and a bundle of one file must take that in.
  expect(await shipped("connect")).not.toContain("/math/");
  expect(basic).not.toMatch(/hono|partyserver|valibot/);
});

test("records need no other package, and a server without them ships none of it", async () => {
  const server = async (entry) => {
    const stdin = { contents: `export * from "${entry}";`, resolveDir: bare };
    const options = { bundle: true, format: "esm", write: false, external: ["cloudflare:*"] };
    return (await build({ stdin, ...options })).outputFiles[0].text;
  };
  expect(existsSync(join(bare, "node_modules/openskill"))).toBe(false);
  expect(await server("rollroom/records")).toMatch(/uPlot.*CREATE TABLE|CREATE TABLE.*uPlot/s);
  expect(await server("rollroom/worker")).not.toContain("dist/records/");
});

test("the lobby adds at most 11 kB to a page, besides the QR code and the room list, which are loaded apart", async () => {
  const gzipped = async (contents) => {
    const external = ["lean-qr/nano", "*/open-rooms.js"];
    const options = { bundle: true, minify: true, format: "esm", write: false, external };
    const { outputFiles } = await build({ stdin: { contents, resolveDir: bare }, ...options });
    return gzipSync(outputFiles[0].contents, { level: 9 }).length;
  };
  const page = 'export { defineGame, joinByLink, listRooms, quickMatch } from "rollroom";';
  const added = (await gzipped(`${page} export { mountLobby } from "rollroom/ui";`)) - (await gzipped(page));
  console.log(`The lobby adds ${added} bytes.`);
  expect(added).toBeLessThanOrEqual(11_000);
});

test("the devtools load in Node, and bundle for a browser", async () => {
  const names = await run(bare, "node", "--eval", 'import("rollroom/devtools").then((all) => console.log(all))');
  expect(names).toContain("syncTest");
  const stdin = { contents: 'export * from "rollroom/devtools";', resolveDir: bare };
  const { outputFiles } = await build({ stdin, bundle: true, format: "esm", platform: "browser", write: false });
  expect(outputFiles[0].text).toContain("mountLab");
});
