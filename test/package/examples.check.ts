// Runs each sample in the docs that is whole. test/docs/README.md says what is asked of it.
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { build } from "esbuild";
import { chromium } from "playwright-core";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { press } from "../support/browser.ts";
import { startServer } from "../support/server.ts";
import { findTool } from "../support/tools.ts";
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
  for (const other of samples) if (other.page === page) writeFileSync(join(folder, basename(other.file)), other.code);
  writeFileSync(join(folder, basename(file)), code.replaceAll("https://my-game.example", url) + ending);
  return join(folder, basename(file));
}

test("the opening examples are among those that are whole", () => {
  const pages = samples.map(({ page }) => basename(page, ".md"));
  expect(pages).toEqual(expect.arrayContaining(["README", "first-game", "page", "turns", "lab", "rooms"]));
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
  let server;
  let browser;
  beforeAll(async () => {
    const assets = mkdtempSync(join(scratch, "assets-"));
    writeFileSync(
      join(assets, "index.html"),
      '<!doctype html><link rel="icon" href="data:,"><script type="module" src="/sample.js"></script>',
    );
    server = await startServer({ assets });
    browser = await chromium.launch({ executablePath, args: ["--disable-gpu"] });
  });
  afterAll(async () => {
    await browser?.close();
    await server?.stop();
  });

  test.for(named("browser"))("%s runs", async ([, sample]) => {
    const [, component] = /^export function ([A-Z]\w*)/m.exec(sample.code) ?? [];
    const hasClient = /^const client = /m.test(sample.code);
    const ending = [
      component && `import { StrictMode } from "react"; import { createRoot } from "react-dom/client";`,
      component &&
        `createRoot(document.body.appendChild(document.createElement("div"))).render(<StrictMode><${component} /></StrictMode>);`,
      hasClient && "window.client = client;",
      "window.finished = true;",
    ];
    const { outputFiles } = await build({
      entryPoints: [write(sample, server.url, ending.filter(Boolean).join("\n"))],
      ...{ bundle: true, write: false, format: "esm", jsx: "automatic", tsconfig: "tsconfig.json" },
    });
    const context = await browser.newContext({ viewport: { width: 640, height: 480 } });
    onTestFinished(() => context.close());
    const errors = [];
    context.on("weberror", (thrown) => errors.push(thrown.error().message));
    context.on("console", (message) => message.type() === "error" && errors.push(message.text()));
    await context.route("**/sample.js", (route) =>
      route.fulfill({ contentType: "text/javascript", body: outputFiles[0].text }),
    );
    const open = async (url) => {
      const page = await context.newPage();
      await page.goto(url);
      return page;
    };
    const reaches = (page, expression, value) =>
      expect.poll(async () => (errors.length > 0 ? errors : page.evaluate(expression))).toBe(value);

    const first = await open(server.url);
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
      for (const tab of hasLobby ? tabs : []) await press(tab, "Ready");
      for (const tab of tabs) await reaches(tab, "window.client?.status", "playing");
      await first.reload();
      await reaches(first, "window.client?.status", "playing");
      expect(await first.evaluate("client.seat")).toBe(0);
    }
    expect(errors).toEqual([]);
  });
});
