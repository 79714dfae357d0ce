import { mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { chromium } from "playwright-core";
import { expect, inject, onTestFinished, test } from "vitest";
import { buildStandalone } from "../../scripts/build-standalone.js";
import { photograph, press } from "../support/browser.ts";
import { readSample } from "../support/docs.ts";
import { startServer } from "../support/server.ts";
import { findTool } from "../support/tools.ts";

const executablePath = findTool("chromium", "the game in one file");

/** The colour of the canvas's middle row at `x`. */
const colorAt = (page, x) =>
  page.evaluate((x) => document.querySelector("canvas").getContext("2d").getImageData(x, 100, 1, 1).data.join(), x);

test.skipIf(!executablePath)("the guide's one file plays, with a reload and a late joiner", async () => {
  const [assets, source] = ["site", "server"].map((name) => mkdtempSync(join(inject("runFolder"), name)));
  const entry = join(source, "server.ts");
  writeFileSync(entry, readSample("one-file", "server"));
  const server = await startServer({ entry });
  onTestFinished(server.stop);
  const [, html] = readFileSync("docs/guides/one-file.md", "utf8").match(/```html\n([\s\S]*?)```/);
  writeFileSync(join(assets, "index.html"), html.replace("https://my-game.example", server.url));
  await buildStandalone(join(assets, "rollroom.js"));
  // The files are on another origin, as on a static host.
  const host = await startServer({ entry, assets });
  onTestFinished(host.stop);

  const browser = await chromium.launch({ executablePath, args: ["--disable-gpu"] });
  onTestFinished(() => browser.close());
  const [errors, scripts] = [[], new Set()];
  async function open(address) {
    const page = await browser.newPage({ viewport: { width: 480, height: 480 } });
    page.on("pageerror", (error) => errors.push(error.message));
    page.on("request", (request) => request.resourceType() === "script" && scripts.add(request.url()));
    await page.goto(address);
    return page;
  }
  const ann = await open(host.url);
  await press(ann, "Create a room");
  await ann.waitForURL(/room=/);
  const bob = await open(ann.url());
  await press(bob, "Join");
  for (const page of [ann, bob]) await press(page, "Ready");
  const [TOMATO, GOLD] = ["255,99,71,255", "255,215,0,255"];
  await expect.poll(() => colorAt(bob, 20)).toBe(TOMATO);
  await ann.keyboard.down("ArrowLeft");
  await expect.poll(() => colorAt(bob, 0)).toBe(TOMATO);

  await bob.reload();
  const cat = await open(ann.url());
  await press(cat, "Join");
  for (const page of [ann, bob, cat]) {
    await expect.poll(() => colorAt(page, 0)).toBe(TOMATO);
    await expect.poll(() => colorAt(page, 120)).toBe(GOLD);
  }
  await photograph(cat, "one-file");
  expect([errors, [...scripts]]).toEqual([[], [`${host.url}/rollroom.js`]]);
});
