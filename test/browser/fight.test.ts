import { readFileSync } from "node:fs";
import { openReplay } from "rollroom";
import { describe, expect, test } from "vitest";
import { brawler } from "../../demo/brawler/rules/index.ts";
import { press, sees, useDemo } from "../support/browser.ts";
import { each, fightBegins, fighters, gather, recordBanners, startFight } from "./brawler.ts";

const demo = useDemo("the brawler's fights");
const REACH = 130;

/** Turns or steps toward the other fighter, and swings when near. Every key is let go before the next look. */
async function attack(page, key) {
  const { seat, state } = await page.evaluate("({ seat: client.seat, state: client.state })");
  const gap = state.fighters[1 - seat].x - state.fighters[seat].x;
  const toward = gap > 0 ? "KeyD" : "KeyA";
  if (Math.abs(gap) > REACH) await page.keyboard.press(toward, { delay: 60 });
  else if (Math.sign(gap) !== state.fighters[seat].facing) await page.keyboard.press(toward);
  else await page.keyboard.press(key, { delay: 30 });
}

async function fightToKnockout([red, blue], onceBothAreHurt) {
  const undecided = () => red.evaluate("!client.state.result");
  // Shots cannot miss from where the two start, however slow the machine is.
  await each([red, blue], async (page, seat) => {
    while ((await fighters(page))[1 - seat].damage === 0)
      await page.keyboard.press("KeyL", { delay: 300 + 200 * seat });
  });
  await onceBothAreHurt();
  while (await undecided()) await attack(red, "KeyK");
}

const endOf = (page) => page.evaluate("({ state: client.state, end: client.getSnapshot().end })");

describe.skipIf(demo.missing)("the brawler online", () => {
  test("two pages fight to a knockout over a slow network, agree, and have a replay and a rematch", async () => {
    const pages = await gather(demo, ["Ember", "Slate"], { via: await demo.proxy(50) });
    const [red, blue] = pages;
    await red.getByLabel("Lives").selectOption("1");
    await expect.poll(() => blue.getByLabel("Lives").inputValue(), { timeout: 30_000 }).toBe("1");
    expect(await blue.getByLabel("Lives").isDisabled()).toBe(true);
    await sees(blue, /Your input delay: [1-9]/);
    await each(pages, (page) => page.evaluate("window.desyncs = []; client.on('desync', (d) => desyncs.push(d)); 0"));

    await startFight(pages);
    await fightToKnockout(pages, () => press(red, "Network"));
    await each(pages, (page) => sees(page, "By knockout"));
    const [ours, theirs] = await each(pages, endOf);
    expect(ours).toEqual(theirs);
    expect(ours.end).toMatchObject({ reason: "finished", refereed: true });
    for (const page of pages) {
      expect(await page.evaluate("client.stats.rollbacks")).toBeGreaterThan(0);
      expect(await page.evaluate("client.stats.rtt")).toBeGreaterThan(90);
      expect(await page.evaluate("desyncs")).toEqual([]);
    }
    await sees(red, /[1-9]\d* rollbacks/);

    const [download] = await Promise.all([red.waitForEvent("download"), red.getByText("Download it").click()]);
    const plainRun = await openReplay(brawler, readFileSync(await download.path()));
    plainRun.seek(plainRun.length);
    expect(plainRun.state).toEqual(ours.state);

    const [viewer] = await Promise.all([red.context().waitForEvent("page"), red.getByText("Watch the replay").click()]);
    await press(viewer, "Pause");
    await viewer.getByLabel("Position").fill("200");
    await press(viewer, "One frame back");
    plainRun.seek(199);
    expect(await viewer.evaluate("replay.state")).toEqual(plainRun.state);
    await press(viewer, "Home");
    await viewer.locator("[type=file]").setInputFiles(await download.path());
    await viewer.getByLabel("Position").fill(String(plainRun.length));
    expect(await viewer.evaluate("replay.state")).toEqual(ours.state);
    await viewer.close();

    await press(red, "Rematch");
    await sees(blue, "Ember wants a rematch.");
    await press(blue, "Rematch");
    await each(pages, (page) => page.waitForFunction("client.status === 'playing' && !client.state.result"));
  });

  test("a seat survives a reload, a closed tab, a cut link and a second tab, with a spectator looking on", async () => {
    const via = await demo.proxy(0);
    const [red, blue] = await gather(demo, ["Ember", "Slate"], { via });
    const link = blue.url();
    await startFight([red, blue]);
    const hurt = async (shooter, victim) => {
      const before = (await fighters(red))[victim].damage;
      while ((await fighters(red))[victim].damage === before) await shooter.keyboard.press("KeyL", { delay: 100 });
    };

    await blue.reload();
    await fightBegins(blue);
    await hurt(blue, 0);

    await blue.close();
    await sees(red, "Slate is away");
    const reopened = await demo.open(link, { via, beside: blue });
    await fightBegins(reopened);
    await hurt(reopened, 0);

    const banners = await recordBanners(red);
    via.cut();
    await hurt(red, 1);
    expect(await banners()).toContain("Connection lost. Reconnecting…");

    const spectator = await demo.open(link);
    await sees(spectator, "The match has started");
    await spectator.getByRole("link", { name: "Watch" }).click();
    await fightBegins(spectator);

    // A window that a page opens starts with a copy of its session storage, as a duplicated tab does.
    const [twin] = await Promise.all([reopened.waitForEvent("popup"), reopened.evaluate("void open(location.href)")]);
    await sees(reopened, "You are playing in another tab");
    await fightBegins(twin);
    await press(twin, "Leave");
    await twin.close();
    await sees(red, "You win!");
    await sees(spectator, "Ember wins");
    await sees(spectator, "By forfeit");
    expect(await endOf(spectator)).toEqual(await endOf(red));
  });

  test("four fight in one room, a fifth is told that it is full, and names stay text", async () => {
    const names = ["<img src=x>", "<svg onload=f()>", "Slate", "Ember"];
    const pages = await gather(demo, names, { viewport: { width: 360, height: 240 } });
    const markup = () => pages[0].locator("main :is(img, svg)").count();
    expect(await markup()).toBe(0);

    const fifth = await demo.open("/", { reducedMotion: "reduce" });
    const code = await pages[0].locator("code").textContent();
    await fifth.getByLabel("Room code").fill(` ${code.toUpperCase().replaceAll("-", " ")}`);
    await press(fifth, "Join");
    await sees(fifth, "This room is full");
    await fifth.close();

    await startFight(pages);
    await each(pages, async (page, seat) => {
      // Each one's key is seen on the next one's page.
      const witness = pages[(seat + 1) % 4];
      await witness.evaluate(
        `void client.on("effect", (e) => (window.saw ||= e.type === "jump" && e.data.seat === ${seat}))`,
      );
      while (!(await witness.evaluate("window.saw"))) await page.keyboard.press("Space", { delay: 200 });
    });
    for (const page of pages.slice(1)) {
      await press(page, "Leave");
      await page.waitForFunction("client.status === 'closed'");
      await page.goto("about:blank");
    }
    await sees(pages[0], "You win!");
    expect((await pages[0].locator(".standings .name").allTextContents()).sort()).toEqual(names.toSorted());
    expect(await markup()).toBe(0);
  });
});
