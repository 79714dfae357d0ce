import { readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { chromium } from "playwright-core";
import { beforeAll, expect, inject, onTestFinished, test } from "vitest";
import { PHONE, press, sees } from "../support/browser.ts";
import { findTool } from "../support/tools.ts";
import { installTemplate, run, start } from "./shell.ts";

const project = join(dirname(inject("bare")), "tricks");
const executablePath = findTool("chromium", "the card template's page");

beforeAll(() => installTemplate(inject("bare"), project, "cards"));

test("the card template type-checks, passes its tests and builds", async () => {
  await run(project, "npm", "run", "typecheck");
  expect(await run(project, "npm", "test")).toMatch(/pass 4/);
  expect(await run(project, "npm", "run", "deploy", "--", "--dry-run")).toContain("env.Room");
});

test.skipIf(!executablePath)(
  "its page plays a match against the bot, and shows an error that only the server hits",
  async () => {
    const server = await start(project, "start", "--", "--port", "0");
    onTestFinished(server.stop);
    const browser = await chromium.launch({ executablePath, args: ["--disable-gpu"] });
    onTestFinished(() => browser.close());
    const page = await browser.newPage(PHONE);
    const errors = [];
    page.on("pageerror", (error) => errors.push(error.message));
    await page.goto(server.url);
    for (const name of ["Create a room", "Add a bot", "Ready"]) await press(page, name);
    const hand = page.getByRole("region", { name: "Your hand" }).getByRole("button");
    for (let left = 5; left > 0; left--) {
      await expect.poll(() => hand.count()).toBe(left);
      if (left === 3) await page.screenshot({ path: "test-results/cards.png" });
      await hand.first().click();
    }
    await sees(page, /^(You win!|Bot \d wins)$/);
    expect(errors).toEqual([]);

    const file = join(project, "src/game.ts");
    const rules = readFileSync(file, "utf8");
    const line = rules.slice(0, rules.indexOf("  legal: ")).split("\n").length;
    const typo = "legal: (state) => state.hnads[0].length > 0,";
    const reloaded = page.waitForEvent("console", (message) => message.text() === "[vite] connected.");
    writeFileSync(file, rules.replace(/legal: .*/, typo).replace(/bot: .*/, "bot: () => undefined,"));
    await reloaded;
    // The bot is back, and the match starts by itself.
    await hand.first().click();
    const shown = await page.getByRole("alert", { name: "Errors" }).textContent();
    expect(shown).toMatch(/The server threw.*legal threw.*Cannot read properties of undefined/);
    expect(shown).toContain(`src/game.ts:${line}\n${typo}`);
    await page.screenshot({ path: "test-results/cards-server-error.png" });
  },
);
