import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { chromium } from "playwright-core";
import { expect, inject, onTestFinished, test } from "vitest";
import { findTool } from "../support/tools.ts";
import { run, start } from "./shell.ts";

const starter = inject("starter");
const npm = (...args) => run(starter, "npm", ...args);
const executablePath = findTool("chromium", "the starter's page");

const RED = [0xff, 0x6b, 0x6b];
const BLUE = [0x4d, 0xab, 0xf7];

test("the starter type-checks", () => npm("run", "typecheck"));

test("its game's type can be named, as a project that emits declarations requires", () =>
  run(starter, "npx", "tsc", "--declaration"));

test("its sync test passes, and fails once the game calls Math.random", async () => {
  expect(await npm("test")).toMatch(/pass 1/);
  const file = join(starter, "src/game.ts");
  const source = readFileSync(file, "utf8");
  onTestFinished(() => writeFileSync(file, source));
  writeFileSync(file, source.replace("puck.x += puck.vx", "puck.x += Math.random()"));
  await expect(npm("test")).rejects.toThrow("Math.random");
});

test("a deploy's dry run builds the page and binds both objects", async () => {
  const output = await npm("run", "deploy", "--", "--dry-run");
  for (const expected of ["env.Room", "env.Matchmaker", "page.js"]) expect(output).toContain(expected);
});

test.skipIf(!executablePath)("a keyboard and a phone play it, and a reload keeps the seat", async () => {
  const server = await start(starter);
  onTestFinished(server.stop);
  const browser = await chromium.launch({ executablePath, args: ["--disable-gpu"] });
  onTestFinished(() => browser.close());
  const errors = [];
  async function visit(url, options) {
    const page = await browser.newPage(options);
    page.on("pageerror", (error) => errors.push(error.message));
    await page.goto(url);
    await expect.poll(() => page.textContent("#status")).toContain("playing");
    return page;
  }

  const desktop = await visit(server.url, { viewport: { width: 720, height: 560 } });
  const link = await desktop.inputValue("#link");
  const phone = await visit(link, { viewport: { width: 360, height: 640 }, hasTouch: true, isMobile: true });

  await expect.poll(() => heightOf(RED, phone)).toBeLessThan(0.4);
  await desktop.keyboard.down("ArrowUp");
  await expect.poll(() => heightOf(RED, phone)).toBeGreaterThan(0.5);
  await desktop.keyboard.up("ArrowUp");

  await expect.poll(() => heightOf(BLUE, desktop)).toBeLessThan(0.4);
  const finger = await phone.context().newCDPSession(phone);
  await finger.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints: [{ x: 80, y: 560 }] });
  await finger.send("Input.dispatchTouchEvent", { type: "touchMove", touchPoints: [{ x: 80, y: 480 }] });
  await expect.poll(() => heightOf(BLUE, desktop)).toBeGreaterThan(0.5);
  await finger.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });

  await phone.reload();
  await expect.poll(() => phone.textContent("#status")).toBe("Player 2 · playing · 2 in the room");
  await expect.poll(() => heightOf(RED, phone)).toBeGreaterThan(0);
  mkdirSync("test-results", { recursive: true });
  await desktop.screenshot({ path: "test-results/starter-desktop.png" });
  await phone.screenshot({ path: "test-results/starter-phone.png" });

  await desktop.waitForSelector("#again", { timeout: 120_000 });
  await desktop.screenshot({ path: "test-results/starter-ended.png" });
  const { match } = await (await fetch(`${server.url}/rooms/${new URL(link).searchParams.get("room")}`)).json();
  expect(match.end).toMatchObject({ reason: "finished" });
  expect(match.seats.slice(0, 2)).toMatchObject([{ desyncs: 0 }, { desyncs: 0 }]);
  await desktop.click("#again");
  await phone.tap("#again");
  await expect.poll(() => desktop.textContent("#status")).toBe("Player 1 · playing · 2 in the room");
  expect(errors).toEqual([]);
});

/** How far up a page's canvas the top of a puck is drawn, from 0 to 1. */
function heightOf(color, page) {
  return page.evaluate(([red, green, blue]) => {
    const canvas = document.querySelector("canvas");
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    for (let at = 0; at < data.length; at += 4) {
      if (data[at] === red && data[at + 1] === green && data[at + 2] === blue) return 1 - at / data.length;
    }
    return Number.NaN;
  }, color);
}
