import { launch } from "puppeteer-core";
import { expect, onTestFinished, test } from "vitest";
import { press, sees, useDemo } from "../support/browser.ts";
import { fightBegins, jumpIsSeen } from "./brawler.ts";

// Playwright needs a Firefox of its own making. Puppeteer drives a stock one, over WebDriver BiDi.
const executablePath = process.env.ROLLROOM_FIREFOX;
const demo = executablePath ? useDemo("a match against Firefox") : undefined;

const END = "JSON.stringify([client.state, client.getSnapshot().end])";

test.skipIf(!demo || demo.missing)(
  "Firefox plays the brawler and four in a row against Chromium, and they agree",
  async () => {
    const browser = await launch({ browser: "firefox", executablePath, defaultViewport: { width: 480, height: 320 } });
    onTestFinished(() => browser.close());
    const firefox = await browser.newPage();
    firefox.setDefaultTimeout(60_000);
    firefox.on("pageerror", (error) => demo.errors.push(String(error)));
    const click = (selector) => firefox.locator(selector).click();

    const chromium = await demo.open("/?play=host", { via: await demo.proxy(40), fps: 20 });
    await chromium.getByRole("button", { name: "Add a bot" }).first().click();
    await chromium.getByLabel("Lives").selectOption("2");
    await firefox.goto(chromium.url());
    await click("footer .primary");
    await press(chromium, "Ready");
    await fightBegins(firefox);
    await jumpIsSeen(firefox, chromium);
    await firefox.reload();
    await fightBegins(firefox);
    await chromium.waitForFunction("client.state.fighters.some(({ damage }) => damage > 0)");
    await chromium.evaluate("client.kick(1)");
    await firefox.keyboard.down("d");
    await sees(chromium, "By knockout");
    await firefox.keyboard.up("d");
    await firefox.waitForSelector(".results");
    expect(await firefox.evaluate(END)).toBe(await chromium.evaluate(END));
    expect(await firefox.evaluate("[client.seat, client.getSnapshot().end.refereed]")).toEqual([2, true]);

    await firefox.goto(await firefox.$eval(".links a", ({ href }) => href));
    await firefox.waitForSelector(".scrubber");
    const replayed = await firefox.evaluate(
      "replay.seek(replay.length), JSON.stringify([replay.desyncFrame, replay.state])",
    );
    expect(replayed).toBe(await chromium.evaluate("JSON.stringify([undefined, client.state])"));

    await chromium.goto(`${demo.server.url}/four/`);
    await press(chromium, "Start a game");
    await sees(chromium, "Invite a friend");
    await firefox.goto(chromium.url());
    await click(">>> button.primary");
    await chromium.waitForFunction("client.state");
    for (let discs = 0; discs < 7; discs++) {
      const stored = `window.client?.state?.board.flat().length === ${discs}`;
      await Promise.all([firefox, chromium].map((page) => page.waitForFunction(stored)));
      if ((await chromium.evaluate("client.state.toMove")) === 0) await chromium.locator(".column").first().click();
      else await click(".column:last-child");
    }
    await Promise.all([firefox, chromium].map((page) => page.waitForSelector(".winning")));
    await Promise.all([firefox, chromium].map((page) => page.waitForFunction("client.status === 'ended'")));
    expect(await firefox.evaluate(END)).toBe(await chromium.evaluate(END));
  },
);
