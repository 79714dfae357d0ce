import { dirname, join } from "node:path";
import { chromium } from "playwright-core";
import { beforeAll, expect, inject, onTestFinished, test } from "vitest";
import { coveredByResult, PHONE, press, sees } from "../support/browser.ts";
import { findTool } from "../support/tools.ts";
import { installTemplate, run, start } from "./shell.ts";

const project = join(dirname(inject("bare")), "five");
const executablePath = findTool("chromium", "the turn template's page");

beforeAll(() => installTemplate(inject("bare"), project, "turns"));

test("the turn template type-checks, passes its tests and builds", async () => {
  await run(project, "npm", "run", "typecheck");
  expect(await run(project, "npm", "test")).toMatch(/pass 5/);
  expect(await run(project, "npm", "run", "deploy", "--", "--dry-run")).toContain("env.Room");
});

test.skipIf(!executablePath)("two pages play against the clock to a win, and resign the rematch", async () => {
  const server = await start(project, "start", "--", "--port", "0");
  onTestFinished(server.stop);
  const browser = await chromium.launch({ executablePath, args: ["--disable-gpu"] });
  onTestFinished(() => browser.close());
  const [desktop, phone] = [await browser.newPage(), await browser.newPage(PHONE)];
  const errors = [];
  for (const page of [desktop, phone]) page.on("pageerror", (error) => errors.push(error.message));
  const photograph = async (moment) => {
    await desktop.screenshot({ path: `test-results/turns-${moment}-desktop.png` });
    await phone.screenshot({ path: `test-results/turns-${moment}-phone.png` });
  };

  await desktop.goto(server.url);
  await desktop.getByLabel("Your name").fill("Ann");
  await press(desktop, "Create a room");
  await press(desktop, "Ready");
  await phone.goto(desktop.url());
  await phone.getByLabel("Your name").fill("Bob");
  await press(phone, "Join");
  await press(phone, "Ready");
  await sees(desktop, /^(Your move|Bob is thinking)$/);
  const [first, second] = (await desktop.getByText("Your move").isVisible()) ? [desktop, phone] : [phone, desktop];
  await expect.poll(() => second.locator(".active time").textContent()).toMatch(/^2:5\d$/);
  expect(await second.locator(".player:not(.active) time").textContent()).toBe("3:00");

  for (let stone = 3; stone < 7; stone++) {
    await press(first, `Row ${stone}, column ${stone}`);
    await press(second, `Row ${stone}, column ${stone + 1}`);
  }
  await sees(first, "Your move");
  await photograph("playing");
  await press(first, "Row 7, column 7");
  await sees(first, "You win!");
  await sees(second, /^(Ann|Bob) wins$/);
  expect(await second.locator(".marked").count()).toBe(5);
  expect(await coveredByResult(second, "#board button", "turns-result")).toEqual([]);
  await photograph("result");

  for (const page of [first, second]) await press(page, "Rematch");
  first.on("dialog", (question) => question.accept());
  await press(first, "Resign");
  await sees(second, "You win!");
  expect(errors).toEqual([]);
});
