import { readFileSync } from "node:fs";
import { openReplay } from "rollroom";
import { describe, expect, test } from "vitest";
import { brawler, livingDamage } from "../../demo/brawler/rules/index.ts";
import { FULL_CHARGE } from "../../demo/brawler/rules/moves.ts";
import { photograph, press, sees, useDemo } from "../support/browser.ts";
import {
  each,
  fightBegins,
  fighters,
  forfeit,
  gather,
  hide,
  jumpIsSeen,
  recordBanners,
  startFight,
} from "./brawler.ts";

const demo = useDemo("the brawler's fights");
const REACH = 130;

/**
 * Closes in and swings until the match is decided. To keep it short, the second seat stops once it has landed a hit.
 * Keys are let go before each look, so that nobody runs far blind.
 */
async function brawl(page, seat) {
  for (;;) {
    const state = await page.evaluate("client.state");
    if (state.result) return;
    const [me, rival] = [state.fighters[seat], state.fighters[1 - seat]];
    const gap = rival.x - me.x;
    const toward = gap > 0 ? "KeyD" : "KeyA";
    if (me.grounded && me.y < 0) await page.keyboard.press("KeyS", { delay: 60 });
    else if (seat === 1 && rival.damage > 0) await page.waitForTimeout(200);
    else if (Math.abs(gap) > REACH || Math.sign(gap) !== me.facing) await page.keyboard.press(toward, { delay: 60 });
    else await page.keyboard.press(seat === 0 ? "KeyK" : "KeyJ", { delay: 60 });
  }
}

const endOf = (page) => page.evaluate("({ state: client.state, end: client.getSnapshot().end })");

describe.skipIf(demo.missing)("the brawler online", () => {
  test("two pages fight to a knockout over a slow network, agree, and have a replay and a rematch", async () => {
    const pages = await gather(demo, ["Ember", "Slate"], { via: await demo.proxy(50) });
    const [red, blue] = pages;
    await red.getByLabel("Lives").selectOption("1");
    await expect.poll(() => blue.getByLabel("Lives").inputValue()).toBe("1");
    expect(await blue.getByLabel("Lives").isDisabled()).toBe(true);
    await sees(blue, /Your input delay: [1-9]/);
    await each(pages, (page) => page.evaluate("window.desyncs = []; client.on('desync', (d) => desyncs.push(d)); 0"));

    await startFight(pages);
    await press(red, "Network");
    // From where they start, the fox's shot cannot miss, however slow the machine is.
    while ((await fighters(blue))[1].damage === 0) await red.keyboard.press("KeyL", { delay: 100 });
    const photographs = red
      .waitForFunction("client.state.result || client.state.fighters[0].damage > 0")
      .then(() => each(pages, (page, seat) => photograph(page, `two-page-fight-${seat}`)));
    await Promise.all([each(pages, brawl), photographs]);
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
    expect(download.suggestedFilename()).toBe(`${await red.evaluate("client.roomKey")}-replay-1.rollroom`);
    const plainRun = await openReplay(brawler, readFileSync(await download.path()));
    plainRun.seek(plainRun.length);
    expect(plainRun.state).toEqual(ours.state);

    const [viewer] = await Promise.all([red.context().waitForEvent("page"), red.getByText("Watch the replay").click()]);
    const replayLink = viewer.url();
    await press(viewer, "Pause");
    await viewer.getByLabel("Position").fill("200");
    await press(viewer, "One frame back");
    plainRun.seek(199);
    expect(await viewer.evaluate("replay.state")).toEqual(plainRun.state);
    await press(viewer, "Home");
    await viewer.locator("[type=file]").setInputFiles(await download.path());
    await viewer.getByLabel("Position").waitFor();
    await viewer.reload();
    await viewer.getByLabel("Position").fill(String(plainRun.length));
    expect(await viewer.evaluate("replay.state")).toEqual(ours.state);
    await sees(viewer, `${ours.end.result.standings[0].name} wins`);
    await sees(viewer, "By knockout");
    await viewer.goto("about:blank");

    // A guest who asked for a rematch is asked again when the host changes it.
    await press(blue, "Rematch");
    await sees(red, "Slate wants a rematch.");
    await press(blue, "Cancel rematch");
    await press(red, "Lobby");
    await red.getByLabel("Lives").selectOption("5");
    await sees(blue, /^The host changed the match: .* · 5 lives · 3 min$/);
    await press(blue, "Rematch");
    await red.waitForFunction("client.getSnapshot().seats[1].ready");
    await red.getByLabel("Lives").selectOption("2");
    await sees(blue, "The host changed the match. Still ready?");
    await red.waitForFunction("client.getSnapshot().seats.every(({ ready }) => !ready)");
    await each(pages, (page) => press(page, "Ready"));
    await each(pages, (page) => page.waitForFunction("client.status === 'playing' && !client.state.result"));

    await viewer.goto(replayLink);
    await viewer.getByLabel("Position").waitFor();
    expect(await viewer.evaluate("replay.length")).toBe(plainRun.length);
  });

  test("a seat survives a reload, a closed tab, a cut link and a second tab, with a spectator looking on", async () => {
    const via = await demo.proxy(0);
    const [red, blue] = await gather(demo, ["Ember", "Slate"], { via, fps: 15 });
    const link = blue.url();
    await startFight([red, blue]);

    await blue.addInitScript(recordBanners);
    await blue.reload();
    await fightBegins(blue);
    expect(await blue.evaluate("banners")).toContain("Catching up…");
    await jumpIsSeen(blue, red);

    await blue.close();
    await sees(red, "Slate is away");
    const reopened = await demo.open(link, { via, beside: blue });
    await fightBegins(reopened);
    await jumpIsSeen(reopened, red);

    await red.evaluate(recordBanners);
    via.cut();
    await expect.poll(() => red.evaluate("banners")).toContain("Connection lost. Reconnecting…");
    await jumpIsSeen(red, reopened);

    await red.evaluate("client.lock()");
    const spectator = await demo.open(link, { fps: 15 });
    await sees(spectator, "Fight or watch?");
    await press(spectator, "Fight");
    await sees(spectator, "This room is full");
    await spectator.reload();
    await press(spectator, "Watch");
    await fightBegins(spectator);
    await spectator.reload();
    await fightBegins(spectator);
    expect(await spectator.evaluate("client.seat")).toBe(-1);

    // A window that a page opens starts with a copy of its session storage, as a duplicated tab does.
    const [twin] = await Promise.all([reopened.waitForEvent("popup"), reopened.evaluate("void open(location.href)")]);
    await sees(twin, "This room is full");
    // On localhost it is another player. It takes the seat over only as if it had been that seat's tab before a reload.
    await twin.evaluate("void Object.assign(sessionStorage, opener.sessionStorage)");
    await twin.reload();
    await sees(reopened, "You are playing in another tab");
    await fightBegins(twin);
    await press(red, "Leave");
    await sees(red, "Leave this fight?");
    await forfeit(twin);
    await sees(red, "You win!");
    expect(await red.getByText("Leave this fight?").isVisible()).toBe(false);
    await sees(spectator, "Ember wins");
    await sees(spectator, "By forfeit");
    expect(await endOf(spectator)).toEqual(await endOf(red));
  });

  test("two friends fight two bots, and agree", async () => {
    const pages = await gather(demo, ["Ember", "Slate"], { via: await demo.proxy(30), fps: 15 });
    const [host, guest] = pages;
    for (const name of ["Luna bot", "Kit bot"]) {
      await host.getByRole("button", { name: "Add a bot" }).first().click();
      await sees(guest, name);
    }
    await host.getByRole("button", { name: "Remove Slate" }).dblclick({ delay: 100 });
    await sees(host, "Remove Slate?");
    await photograph(host, "brawler-remove");
    await press(host, "Cancel");
    await host.getByLabel("Bot's level").last().selectOption("hard");
    await host.evaluate("client.setOptions((old) => ({ ...old, seconds: 4 }))");
    await guest.waitForFunction("client.getSnapshot().options.seconds === 4");
    await startFight(pages);
    await each(pages, (page) => sees(page, "On time"));
    const [ours, theirs] = await each(pages, endOf);
    expect(ours).toEqual(theirs);
    expect(ours.end.refereed).toBe(true);
    expect(ours.state.fighters.map(({ mind }) => mind?.skill)).toEqual([undefined, undefined, 0.6, 1]);
    const damage = Math.max(...ours.state.fighters.map(livingDamage));
    expect(damage).toBeGreaterThan(0);
    await sees(host, `· ${damage}%`);
  });

  test("a gamepad plays, a sound that rollback undoes fades out, and a hidden tab is away until it returns", async () => {
    const pages = await gather(demo, ["Ember", "Slate"], { via: await demo.proxy(60) });
    const [red, blue] = pages;
    await startFight(pages);
    await blue.evaluate(() => {
      window.heard = [];
      window.desyncs = [];
      const { start, stop } = AudioBufferSourceNode.prototype;
      let call: unknown;
      AudioBufferSourceNode.prototype.start = function (...values) {
        call = ["started", this];
        start.apply(this, values);
      };
      AudioBufferSourceNode.prototype.stop = function (when) {
        call = [when > this.context.currentTime ? "faded" : "cut", this];
        stop.call(this, when);
      };
      // The page subscribed first, so it has dealt with each event by now.
      for (const name of ["effect", "cancel"]) {
        client.on(name, ({ type }) => {
          if (type === "charged" && call) heard.push(call);
          call = undefined;
        });
      }
      client.on("desync", (desync) => desyncs.push(desync));
    });
    // Chromium cannot emulate a pad. This one lets go of B just short of a full charge, which the other page cannot know.
    await red.evaluate((lastMoment) => {
      navigator.getGamepads = () => {
        const { action, charge, held } = client.state.fighters[0];
        const down = action === "free" ? !held.heavy : held.heavy && charge < lastMoment;
        return [{ mapping: "standard", axes: [0, 0], buttons: [{ value: 0 }, { value: Number(down) }] }];
      };
    }, FULL_CHARGE - 4);
    await blue.waitForFunction("heard.some(([what]) => what === 'faded')");
    const fadedSound = "heard.find(([what]) => what === 'faded')[1]";
    expect(await blue.evaluate(`heard.filter(([, source]) => source === ${fadedSound}).map(([what]) => what)`)).toEqual(
      ["started", "faded"],
    );
    await red.evaluate("navigator.getGamepads = () => []; 0");

    const show = await hide(red);
    await sees(blue, "Ember is away. The fight goes on.");
    const leftAt = await red.evaluate("client.frame");
    await blue.waitForFunction(`client.confirmedFrame > ${leftAt + 90}`);
    await show();
    await jumpIsSeen(red, blue);
    const backAt = await blue.evaluate("client.frame");
    await each(pages, (page) => page.waitForFunction(`client.confirmedFrame > ${backAt + 90}`));
    expect(await blue.evaluate("[client.state.fighters[0].away, desyncs]")).toEqual([false, []]);
  });

  test("four fight in one room, a fifth is told that it is full, and names stay text", async () => {
    const names = ["<img src=x>", "<svg onload=f()>", "Slate", "Ember"];
    const pages = await gather(demo, names, { fps: 15 });
    const markup = () => pages[0].locator("main :is(img, svg)").count();
    expect(await markup()).toBe(0);

    const fifth = await demo.open("/", { reducedMotion: "reduce" });
    const code = await pages[0].locator("code").textContent();
    await fifth.getByLabel("Room code").fill(` ${code.toUpperCase().replaceAll("-", " ")}`);
    await press(fifth, "Join");
    await sees(fifth, "This room is full");
    await fifth.close();

    await startFight(pages);
    await each(pages, (page, seat) => jumpIsSeen(page, pages[(seat + 1) % 4]));
    for (const [index, page] of pages.slice(1).entries()) {
      await forfeit(page);
      await pages[0].waitForFunction(`client.getSnapshot().seats.length === ${3 - index}`);
      await page.close();
    }
    await sees(pages[0], "You win!");
    expect((await pages[0].locator(".standings .name").allTextContents()).sort()).toEqual(names.toSorted());
    expect(await markup()).toBe(0);
  });
});
