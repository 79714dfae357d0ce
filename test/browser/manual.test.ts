import { execFile } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { PHONE, photograph, useDemo } from "../support/browser.ts";

const assets = mkdtempSync(join(tmpdir(), "rollroom-manual-"));
beforeAll(() => promisify(execFile)(process.execPath, ["scripts/manual/build.js", join(assets, "manual")]));
afterAll(() => rmSync(assets, { recursive: true }));
const site = useDemo("the manual", { assets, entry: "test/direct/plain-server.ts" });

describe.skipIf(site.missing)("the manual's site", () => {
  test("lists every page, and each link of each leads somewhere", async () => {
    const page = await site.open("/manual/", { viewport: { width: 1366, height: 768 } });
    await photograph(page, "manual-home");
    const listed = await page.locator(".VPSidebar a").evaluateAll((links) => links.map(({ pathname }) => pathname));
    const files = readdirSync(join(assets, "manual"), { recursive: true }).filter((file) => file.endsWith(".html"));
    const pages = files.filter((file) => !/^(index|404)\./.test(file)).map((file) => `/manual/${file.slice(0, -5)}`);
    expect(listed.sort()).toEqual(pages.sort());

    const html = files.map((file) => readFileSync(join(assets, "manual", file), "utf8")).join("");
    const targets = new Set(Array.from(html.matchAll(/(?:href|src)="(\/manual\/[^".][^"#]*)/g), ([, path]) => path));
    expect([...targets].some((path) => path.startsWith("/manual/source/"))).toBe(true);
    for (const path of targets) expect((await fetch(site.server.url + path)).status, path).toBe(200);

    await page.getByRole("link", { name: "Build your own game" }).click();
    await page.getByRole("heading", { name: "Your first game" }).waitFor();
  });

  test("finds the right section first", async () => {
    const page = await site.open("/manual/", { viewport: { width: 1366, height: 768 } });
    await page.getByRole("button", { name: "Search" }).click();
    for (const [words, section] of [
      ["Chess clock", "guides/turns#a-chess-clock"],
      ["teams", "guides/players#teams"],
      ["leaderboard", "guides/players#the-leaderboard-and-a-players-games"],
      ["moderation", "guides/tables#chat-and-moderation"],
      ["Phaser", "guides/phaser#"],
      ["maxRollback", "reference/netcode#the-prediction-window-maxrollback"],
    ]) {
      await page.getByRole("searchbox").fill(words);
      const first = () => page.locator("a.result").first().getAttribute("href");
      await expect.poll(first, { timeout: 15_000 }).toContain(`/manual/${section}`);
    }
    await photograph(page, "manual-search");
  });

  test("has no sample that scrolls sideways on a phone", async () => {
    for (const guide of ["first-game", "phaser", "libraries"]) {
      const page = await site.open(`/manual/guides/${guide}`, PHONE);
      const overflows = await page
        .locator("pre, html")
        .evaluateAll((all) => all.map(({ scrollWidth, clientWidth }) => scrollWidth - clientWidth));
      expect([overflows.length > 2, Math.max(...overflows)]).toEqual([true, 0]);
      await photograph(page, `manual-phone-${guide}`);
    }
  });
});
