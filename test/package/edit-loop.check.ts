// An author's first hour, in order: each test goes on from where the last one stopped.
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { chromium } from "playwright-core";
import { afterAll, afterEach, beforeAll, describe, expect, inject, onTestFinished, test } from "vitest";
import { PHONE, press, sees } from "../support/browser.ts";
import { findTool } from "../support/tools.ts";
import { run, start } from "./shell.ts";

const starter = inject(inject("project"));
const executablePath = findTool("chromium", "the starter's page");
const [RED, BLUE, GREEN] = [0xff6b6b, 0x4dabf7, 0x00ff00];
const TYPES = { ".html": "text/html", ".js": "text/javascript", ".svg": "image/svg+xml" };

const originals = new Map();
const errors = [];
let server;
let browser;
let tabs;
let link;

/** Saves a file with one change to what `rollroom init` wrote, and gives the line of that change. */
function edit(file, from = "", to = "") {
  if (!originals.has(file)) originals.set(file, readFileSync(join(starter, file), "utf8"));
  const source = originals.get(file);
  expect(source).toContain(from);
  writeFileSync(join(starter, file), source.replace(from, to));
  return source.slice(0, source.indexOf(from)).split("\n").length;
}

/** Resolves once every tab has been loaded again and is listening to Vite. Until then it would miss the next save. */
async function save(...change) {
  const reloads = tabs.flatMap((tab) => [
    tab.waitForEvent("domcontentloaded"),
    tab.waitForEvent("console", (message) => message.text() === "[vite] connected."),
  ]);
  const line = edit(...change);
  await Promise.all(reloads);
  return line;
}

async function visit(url, context) {
  const page = await context.newPage();
  page.on("pageerror", (error) => errors.push(error.message));
  await page.goto(url);
  return page;
}

const newContext = (options) => browser.newContext({ viewport: { width: 720, height: 560 }, ...options });
const photograph = (page, name) => page.screenshot({ path: `test-results/starter-${name}.png` });
const status = async () => (await fetch(`${server.url}/rooms/${new URL(link).searchParams.get("room")}`)).json();
const allPlay = (pages = tabs) => Promise.all(pages.map((page) => sees(page, `Room · ${pages.length}/4`)));
const errorsOn = (page) => page.getByRole("alert", { name: "Errors" }).textContent();

/** How far up a page's canvas the top of a colour is drawn, from 0 to 1. */
function heightOf(color, page, index = 0) {
  return page
    .locator("body > canvas, .glass canvas")
    .nth(index)
    .evaluate((canvas, color) => {
      const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
      for (let at = 0; at < data.length; at += 4) {
        if ((data[at] << 16) + (data[at + 1] << 8) + data[at + 2] === color) return 1 - at / data.length;
      }
      return Number.NaN;
    }, color);
}

async function skatesUp(color, player, watcher) {
  await expect.poll(() => heightOf(color, watcher)).toBeLessThan(0.4);
  await player.keyboard.down("ArrowUp");
  await expect.poll(() => heightOf(color, watcher)).toBeGreaterThan(0.5);
  await player.keyboard.up("ArrowUp");
}

describe.skipIf(!executablePath)("a new project", () => {
  beforeAll(async () => {
    mkdirSync("test-results", { recursive: true });
    server = await start(starter, "start", "--", "--host", "127.0.0.1");
    browser = await chromium.launch({ executablePath, args: ["--disable-gpu"] });
  });
  afterEach(() => expect(errors.splice(0)).toEqual([]));
  afterAll(async () => {
    await browser?.close();
    await server?.stop();
    for (const file of originals.keys()) edit(file);
  });

  test("is played in two tabs and on a phone, with a referee, and a reload keeps the seat", async () => {
    const host = await visit(server.url, await newContext());
    await host.getByLabel("Your name").fill("Ann");
    await photograph(host, "entrance");
    await press(host, "Create a room");
    link = await host.getByRole("textbox", { name: "Link to this room" }).inputValue();
    tabs = [host, await visit(link, host.context())];
    await sees(host, "Players 2/4");
    await photograph(host, "lobby");
    for (const tab of tabs) await press(tab, "Ready");
    await allPlay();
    await skatesUp(RED, ...tabs);
    await tabs[1].reload();
    await allPlay();
    await skatesUp(BLUE, tabs[1], host);

    const phone = await visit(link, await newContext(PHONE));
    await press(phone, "Join");
    await allPlay([...tabs, phone]);
    const finger = await phone.context().newCDPSession(phone);
    await expect.poll(() => heightOf(0x69db7c, host)).toBeLessThan(0.4);
    await finger.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints: [{ x: 80, y: 560 }] });
    await finger.send("Input.dispatchTouchEvent", { type: "touchMove", touchPoints: [{ x: 80, y: 480 }] });
    await expect.poll(() => heightOf(0x69db7c, host)).toBeGreaterThan(0.5);
    await photograph(phone, "phone");
    await phone.context().close();
  });

  test("keeps the match when the drawing is saved, and serves public files fresh", async () => {
    const before = (await status()).match;
    await save("src/draw.ts", "#22304a", "#00ff00");
    for (const tab of tabs) await expect.poll(() => heightOf(GREEN, tab)).toBeGreaterThan(0.9);
    // The phone's seat is still there, as it would not be in a new room.
    for (const tab of tabs) await sees(tab, "Room · 3/4");
    expect((await status()).match.number).toBe(before.number);

    await save("public/icon.svg", "A star", "Fresh");
    expect(await (await fetch(`${server.url}/icon.svg`)).text()).toContain("Fresh");
  });

  test("restarts the match in both tabs, at the same link, when the rules are saved", async () => {
    const savedAt = performance.now();
    await save("src/game.ts", "framesLeft: 60 * 60", "framesLeft: 60 * 4");
    await allPlay();
    console.log(`Both tabs were playing ${Math.round(performance.now() - savedAt)} ms after the save.`);
    expect(tabs.map((tab) => tab.url())).toEqual([link, link]);

    await sees(tabs[0], "Match over");
    await photograph(tabs[0], "ended");
    const { match } = await status();
    expect(match.end).toMatchObject({ reason: "finished", frame: 240, refereed: true });
    expect(match.seats.slice(0, 2)).toMatchObject([{ desyncs: 0 }, { desyncs: 0 }]);
    for (const tab of tabs) await press(tab, "Rematch");
    await expect.poll(async () => (await status()).match.number).toBe(2);
  });

  // The rest is the work of the page and of Vite, which are the same whichever wrangler the project has.
  if (inject("project") === "newerStarter") return;

  test("says so when a file does not compile", async () => {
    await save("src/game.ts", "puck.x += puck.vx;", "puck.x += ;");
    for (const tab of tabs) expect(await errorsOn(tab)).toContain("A script did not load");
  });

  test("shows a throw with its frame, file and line", async () => {
    const line = await save("src/game.ts", "puck.x += puck.vx;", "if (ctx.frame === 90) state.pucks[9].x++;");
    // The referee throws too, and its report may be shown first.
    await expect.poll(() => errorsOn(tabs[0])).toMatch(/on frame 90.*Cannot read properties of undefined/);
    const shown = (await errorsOn(tabs[0])).split("on frame 90")[1];
    expect(shown).toContain(`src/game.ts:${line}\nif (ctx.frame === 90) state.pucks[9].x++;`);
    await photograph(tabs[0], "throw");
  });

  test.for([
    ["a forbidden call", "puck.x += Math.random() / 9;", "Math.random gives every client"],
    ["anything else", "puck.x += typeof document === 'object' ? 0.01 : 0;", "This line writes state.pucks[0].x"],
  ])("shows a desync from %s with its frame, field, file and line", async ([, fault, cause]) => {
    const line = await save("src/game.ts", "puck.x += puck.vx;", fault);
    const shown = await errorsOn(tabs[0]);
    expect(shown).toMatch(/Desync by frame 60.*state\.pucks\[0\]\.x is \S+, not \S+/);
    for (const part of [cause, `src/game.ts:${line}\n${fault}`]) expect(shown).toContain(part);
    await photograph(tabs[0], "desync");
  });

  test("has a lab, which draws both screens, reports a desync, and outlives a view that throws", async () => {
    await save("src/game.ts");
    const lab = await visit(`${server.url}/lab`, await newContext({ viewport: { width: 1200, height: 900 } }));
    for (const tab of tabs.splice(0, 2, lab)) await tab.close();
    for (const screen of [0, 1]) await expect.poll(() => heightOf(RED, lab, screen)).toBeGreaterThan(0);
    await lab.getByRole("button", { name: "A desync is caught" }).click();
    await sees(lab, /state\.star\.x is \S+, not \S+/);
    await photograph(lab, "lab");
    const [download] = await Promise.all([lab.waitForEvent("download"), lab.getByText("Download the report").click()]);
    const explained = run(starter, "npx", "rollroom", "desync", "src/game.ts", await download.path());
    await expect(explained).rejects.toThrow("seat 1 did not have what a straight run gives");

    await save("src/draw.ts", "smoother.begin(frame);", "throw new Error('No ink');");
    await sees(lab, "The view threw: No ink");
    await sees(lab, /[1-9]\d* rollbacks/);
    await save("src/draw.ts");
    await lab.close();
  });

  test("builds a page that plays in another site's frame, with no storage and no pads", async () => {
    writeFileSync(join(starter, ".env.production"), `VITE_SERVER=${server.url}\n`);
    onTestFinished(() => rmSync(join(starter, ".env.production")));
    await run(starter, "npm", "run", "build");
    // To a browser, localhost and 127.0.0.1 are two sites.
    const portal = createServer(({ url }, response) => {
      const file = join(starter, "dist/client", new URL(url, server.url).pathname.replace("/games/7", ""));
      const source = `http://127.0.0.1:${portal.address().port}/games/7/index.html`;
      const frame = `<iframe src="${source}" allow="gamepad 'none'" width="690" height="530"></iframe>`;
      response.setHeader("Content-Type", TYPES[extname(file)] ?? "text/html");
      response.end(url.startsWith("/games/") && existsSync(file) ? readFileSync(file) : frame);
    }).listen(0, "127.0.0.1");
    onTestFinished(() => portal.close());
    await once(portal, "listening");

    const page = await visit(`http://localhost:${portal.address().port}`, await newContext());
    const [, frame] = page.frames();
    for (const store of ["localStorage", "sessionStorage"])
      await expect(frame.evaluate(store)).rejects.toThrow("denied");
    await press(frame, "Create a room");
    const code = await frame.locator(".rollroom-invitation code").innerText();
    expect(await frame.getByRole("textbox").count()).toBe(0);
    await press(frame, "Ready");
    const friend = await visit(server.url, await newContext());
    await friend.getByLabel("Room code or link").fill(code);
    await press(friend, "Join");
    await allPlay([frame, friend]);
    await skatesUp(RED, page, friend);
  });
});
