import { build } from "esbuild";
import { type Browser, chromium } from "playwright-core";
import { afterAll, afterEach, beforeAll, expect } from "vitest";
import { findTool } from "../support/tools.ts";

/** One Chromium for a test file. `open` gives a blank page on which the exports of `source` are globals. */
export function usePages(neededFor, source) {
  const executablePath = findTool("chromium", neededFor);
  const errors = [];
  let browser: Browser | undefined;
  let script = "";

  beforeAll(async () => {
    if (!executablePath) return;
    const stdin = { contents: source, resolveDir: process.cwd(), loader: "ts" };
    const footer = { js: "Object.assign(window, exported)" };
    const bundle = await build({ stdin, footer, bundle: true, write: false, globalName: "exported" });
    script = bundle.outputFiles[0].text;
    browser = await chromium.launch({ executablePath });
  }, 60_000);
  afterEach(async () => {
    for (const context of browser?.contexts() ?? []) await context.close();
    expect(errors.splice(0)).toEqual([]);
  }, 60_000);
  afterAll(() => browser?.close(), 60_000);

  async function open(html = "", options = {}) {
    const page = await browser.newPage({ viewport: { width: 640, height: 360 }, ...options });
    page.on("pageerror", (error) => errors.push(error.message));
    page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
    await page.setContent(`<meta name="viewport" content="width=device-width">${html}`);
    await page.addScriptTag({ content: script });
    return page;
  }
  return { open, missing: !executablePath };
}
