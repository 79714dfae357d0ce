// Runs each sample in the docs that is whole. test/docs/README.md says what is asked of it.
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { build } from "esbuild";
import { chromium } from "playwright-core";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { wasmImports } from "../../devtools/engines/plugins.ts";
import { PHONE, press, sees } from "../support/browser.ts";
import { startServer } from "../support/server.ts";
import { findTool } from "../support/tools.ts";
import { cartBytes } from "../wasm/assemble.ts";
import { run } from "./shell.ts";

const executablePath = findTool("chromium", "the docs' examples");
const samples = JSON.parse(await run(".", "npm", "run", "--silent", "check:docs", "--", "--whole"));
const named = (platform) =>
  samples.filter((sample) => sample.platform === platform).map((sample) => [`${sample.page}:${sample.line}`, sample]);

// Inside the checkout, where a sample finds the packages that it imports.
mkdirSync("test-results", { recursive: true });
const scratch = mkdtempSync(resolve("test-results/examples-"));
afterAll(() => rmSync(scratch, { recursive: true }));

/** Writes a sample beside the files that it may import, and gives its path. */
function write({ page, file, code }, url = "", ending = "") {
  const folder = mkdtempSync(join(scratch, "sample-"));
  writeFileSync(join(folder, "game.ts"), readFileSync("test/docs/game.ts"));
  writeFileSync(join(folder, "cart.wasm"), cartBytes());
  for (const other of samples) if (other.page === page) writeFileSync(join(folder, basename(other.file)), other.code);
  writeFileSync(join(folder, basename(file)), code.replaceAll("https://my-game.example", url) + ending);
  return join(folder, basename(file));
}

async function bundle(entry) {
  const options = { bundle: true, write: false, format: "esm", jsx: "automatic", tsconfig: "tsconfig.json" };
  return (await build({ entryPoints: [entry], ...options, plugins: [wasmImports()] })).outputFiles[0].text;
}

/** The entry of a server that lists the turn game which a sample defines, if it defines one. */
function writeTurnServer(sample) {
  const [rules, name] = /^.*?\bconst (\w+) = defineTurnGame\(.*?\n\}\);/s.exec(sample.code) ?? [];
  if (!rules) return undefined;
  const code = `${rules}
    import { createServer } from "rollroom/worker";
    const server = createServer({ games: [${name}] });
    export const { Room, Matchmaker } = server;
    export default server.app;`;
  return write({ ...sample, code });
}

test("the README and each guide open with an example that is whole", () => {
  const guides = readdirSync("docs/guides").map((file) => `docs/guides/${file}`);
  const opensWhole = (page) => {
    const line = readFileSync(page, "utf8").split("\n").indexOf("```ts") + 2;
    return samples.some((sample) => sample.page === page && sample.line === line);
  };
  // The porting guide shows a diff, which test/porting runs.
  expect(["README.md", ...guides].filter((page) => !opensWhole(page))).toEqual(["docs/guides/porting.md"]);
});

test.for(named("worker"))("the server at %s answers", async ([, sample]) => {
  const server = await startServer({ entry: write(sample) });
  onTestFinished(server.stop);
  const [, mountedAt = ""] = /\.route\("([^"]+?)\/?"/.exec(sample.code) ?? [];
  expect(await (await fetch(`${server.url}${mountedAt}/rooms/absent`)).json()).toMatchObject({
    code: "room_not_found",
  });
});

describe.skipIf(!executablePath)("in a browser", () => {
  const assets = mkdtempSync(join(scratch, "assets-"));
  let server;
  let browser;
  beforeAll(async () => {
    writeFileSync(
      join(assets, "index.html"),
      '<!doctype html><link rel="icon" href="data:,"><script type="module" src="/sample.js"></script>',
    );
    server = await startServer({ assets, entry: "test/direct/plain-server.ts" });
    browser = await chromium.launch({ executablePath, args: ["--disable-gpu"] });
  });
  afterAll(async () => {
    await browser?.close();
    await server?.stop();
  });

  test("the party game is played on a screen and three phones", async () => {
    const part = (name) => write(samples.find(({ file }) => file.endsWith(`party.md/${name}`)));
    const own = await startServer({ entry: part("server.ts"), assets });
    onTestFinished(own.stop);
    const body = await bundle(part("page.ts"));
    expect(body).not.toContain("A bad name for a boat");
    async function visit(path, options) {
      const page = await browser.newPage(options);
      onTestFinished(() => page.close());
      await page.route("**/sample.js", (route) => route.fulfill({ contentType: "text/javascript", body }));
      await page.goto(own.url + path);
      return page;
    }
    const screen = await visit("/?screen");
    await press(screen, "Create a room");
    const link = new URL(await screen.getByRole("textbox", { name: "Link to this room" }).inputValue());
    const phones = [];
    for (const name of ["One", "Two", "Three"]) {
      const phone = await visit(link.search, PHONE);
      await phone.getByLabel("Your name").fill(name);
      await press(phone, "Join");
      await sees(screen, name);
      phones.push(phone);
    }
    const answer = async (phone, text) => {
      await phone.getByLabel("Your answer").fill(text);
      await press(phone, "Answer");
    };
    for (const phone of phones) await press(phone, "Ready");
    await answer(phones[0], "Unsinkable II");
    await phones[0].getByLabel("Your answer").waitFor({ state: "detached" });
    await press(phones[1], "Skip");
    for (const page of [screen, ...phones]) await sees(page, "What the cat is thinking");
    for (const [index, text] of ["Fish", "Sleep", "Doom"].entries()) await answer(phones[index], text);
    await sees(screen, "Doom");
    expect(await screen.locator("main").textContent()).not.toMatch(/Unsinkable|Three/);
    for (const [index, text] of ["Doom", "Doom", "Fish"].entries()) await press(phones[index], text);
    await sees(screen, "Doom, by Three: 2");
    await sees(screen, "Three wins");
  });

  // A remoteGame needs a server of its own, as above.
  test.for(named("browser").filter(([, { code }]) => !code.includes("remoteGame<")))("%s runs", async ([, sample]) => {
    const [, component] = /^export function ([A-Z]\w*)/m.exec(sample.code) ?? [];
    const hasClient = /^const client = /m.test(sample.code);
    const entry = hasClient && writeTurnServer(sample);
    const own = entry && (await startServer({ assets, entry }));
    if (own) onTestFinished(own.stop);
    const { url } = own || server;
    const ending = [
      component && `import { StrictMode } from "react"; import { createRoot } from "react-dom/client";`,
      component &&
        `createRoot(document.body.appendChild(document.createElement("div"))).render(<StrictMode><${component} /></StrictMode>);`,
      hasClient && "window.client = client;",
      "window.finished = true;",
    ];
    const body = await bundle(write(sample, url, ending.filter(Boolean).join("\n")));
    const context = await browser.newContext({ viewport: { width: 640, height: 480 } });
    onTestFinished(() => context.close());
    const errors = [];
    context.on("weberror", (thrown) => errors.push(thrown.error().message));
    context.on("console", (message) => message.type() === "error" && errors.push(message.text()));
    await context.route("**/sample.js", (route) => route.fulfill({ contentType: "text/javascript", body }));
    const open = async (address) => {
      const page = await context.newPage();
      await page.goto(address);
      return page;
    };
    const reaches = (page, expression, value) =>
      expect.poll(async () => (errors.length > 0 ? errors : page.evaluate(expression))).toBe(value);

    const first = await open(url);
    const hasLobby = sample.code.includes("mountLobby(");
    if (hasLobby) await press(first, "Create a room");
    await reaches(first, "window.finished", true);
    if (component) await reaches(first, "/lobby|1 here/.test(document.body.textContent)", true);
    if (sample.code.includes("mountLab("))
      await first
        .getByText(/[1-9]\d* rollbacks?/)
        .first()
        .waitFor();
    if (hasClient) {
      const isOnline = (await first.evaluate("client.room")) !== "local";
      const tabs = isOnline ? [first, await open(first.url())] : [first];
      const asksReady = hasLobby || sample.code.includes("toggleReady(");
      for (const tab of asksReady ? tabs : []) await press(tab, "Ready");
      for (const tab of tabs) await reaches(tab, "window.client?.status", "playing");
      await first.reload();
      await reaches(first, "window.client?.status", "playing");
      expect(await first.evaluate("client.seat")).toBe(0);
    }
    expect(errors).toEqual([]);
  });
});
