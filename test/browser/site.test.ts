import { build } from "esbuild";
import { describe, expect, test } from "vitest";
import { PHONE, press, sees, useDemo } from "../support/browser.ts";
import { each, fightBegins, fighters } from "./brawler.ts";

const demo = useDemo("the brawler's site", { settings: { fillSeconds: 0 } });
const until = (page, condition) => page.waitForFunction(`client.state.fighters${condition}`);

describe.skipIf(demo.missing)("the brawler's site", () => {
  test("one click starts a fight with a bot that lands hits, and it can be paused and muted", async () => {
    const page = await demo.open("/", { fps: 20 });
    await press(page, "Fight now");
    await fightBegins(page);
    await until(page, "[0].damage > 0");

    await press(page, "Pause");
    const frames = await page.evaluate(async () => {
      const seen = [];
      while (seen.length < 6) seen.push(await new Promise(requestAnimationFrame).then(() => client.frame));
      return seen.slice(2);
    });
    expect(new Set(frames).size).toBe(1);
    await press(page, "Back to the fight");
    await page.waitForFunction(`client.frame > ${frames[0]}`);

    await press(page, "Sound");
    await press(page, "Leave");
    await press(page, "Bot fight");
    await page.getByRole("button", { name: "Sound", pressed: false }).waitFor();
  });

  test("a visitor who is fighting the bot meets one who asked for a quick match", async () => {
    const seeker = await demo.open("/?play=quick", { fps: 20 });
    await sees(seeker, "Looking for an opponent");
    const pages = [seeker, await demo.open("/?play=now", { fps: 20 })];
    await each(pages, (page) => page.waitForURL(/room=/));
    await each(pages, (page) => page.waitForFunction("client.confirmedFrame > 0"));
    expect(pages[0].url()).toBe(pages[1].url());
    expect((await each(pages, (page) => page.evaluate("client.seat"))).sort()).toEqual([0, 1]);
  });

  test("two share a keyboard, and go from the results back to the lobby", async () => {
    const page = await demo.open("/?play=couch", { fps: 20 });
    await page.getByRole("radiogroup", { name: "Player 2" }).getByLabel("Luna").check();
    await page.getByLabel("Lives").selectOption("1");
    await press(page, "Fight");
    await fightBegins(page);

    await press(page, "Pause");
    await page.keyboard.press("Slash");
    await page.keyboard.press("Space");
    await page.getByRole("dialog").waitFor({ state: "hidden" });
    await page.keyboard.press("KeyH");
    await until(page, "[1].damage > 0");
    expect(await page.evaluate("client.state.shotsFired")).toBe(1);
    await page.keyboard.down("ArrowRight");
    await sees(page, "Kit wins");
    expect(await page.locator(".standings .name").allTextContents()).toEqual(["Kit", "Luna"]);
    await press(page, "Lobby");
    await press(page, "Fight");
    await page.waitForFunction("client.status === 'playing' && !client.state.result");
  });

  test("a phone fits every screen on the way to a fight, and plays it by touch", async () => {
    const page = await demo.open("/", { ...PHONE, reducedMotion: "reduce", fps: 15 });
    const overhanging = () =>
      page.locator("body :is(a, button, input, select, canvas)").evaluateAll((elements) => {
        const outside = elements.filter((element) => element.getBoundingClientRect().right > 360);
        return outside.map((element) => element.outerHTML);
      });
    await sees(page, "Fight now");
    expect(await overhanging()).toEqual([]);
    await page.getByText("Create a room").tap();
    await sees(page, "Your fighter");
    expect(await overhanging()).toEqual([]);
    const opponent = await demo.open(page.url(), { beside: page });
    await each([page, opponent], (tab) => press(tab, "Ready"));
    await each([page, opponent], fightBegins);
    expect(await overhanging()).toEqual([]);

    while ((await fighters(opponent))[1].damage === 0) await page.locator(".rollroom-touch").getByText("Shoot").tap();
    const [{ x }] = await fighters(opponent);
    const finger = await page.context().newCDPSession(page);
    await finger.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints: [{ x: 70, y: 560 }] });
    await finger.send("Input.dispatchTouchEvent", { type: "touchMove", touchPoints: [{ x: 140, y: 560 }] });
    await until(opponent, `[0].x > ${x + 50}`);
    await finger.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });

    // A thumb that is still tapping lands on "Home" at the very moment that the results appear.
    await page.setViewportSize({ width: 640, height: 320 });
    await page.evaluate(() => {
      new MutationObserver((_, observer) => {
        const home = [...document.querySelectorAll(".results button")].at(-1);
        if (!home) return;
        observer.disconnect();
        const { x, y, width, height } = home.getBoundingClientRect();
        document.elementFromPoint(x + width / 2, y + height / 2).click();
        window.statusAfterTap = client.status;
      }).observe(document.body, { childList: true, subtree: true });
    });
    await press(opponent, "Leave");
    expect(await (await page.waitForFunction("window.statusAfterTap")).jsonValue()).toBe("ended");
    await page.getByRole("button", { name: "Lobby" }).tap();
    await sees(page, "Your fighter");
  });

  test("the landing page's fight stands still for a visitor who wants less motion", async () => {
    for (const [reducedMotion, moves] of [
      ["reduce", false],
      ["no-preference", true],
    ]) {
      const page = await demo.open("/", { reducedMotion });
      await page.waitForFunction("document.querySelector('canvas').getContext('2d').getImageData(9, 9, 1, 1).data[3]");
      const changed = await page.evaluate(async () => {
        const picture = () => document.querySelector("canvas").toDataURL();
        const before = picture();
        for (let frame = 0; frame < 5; frame++) await new Promise(requestAnimationFrame);
        return picture() !== before;
      });
      expect(changed).toBe(moves);
      await page.close();
    }
  });

  test("an old page, an unknown room and a file that is no replay each get a screen that says so", async () => {
    const page = await demo.open("/?room=nosuchroom", { reducedMotion: "reduce" });
    await sees(page, "There is no such room");
    await page.getByRole("link", { name: "Home" }).click();
    await page
      .locator("[type=file]")
      .setInputFiles({ name: "a", mimeType: "text/plain", buffer: Buffer.from("Hello") });
    await sees(page, "There is no replay to show");
    await page.goBack();
    await sees(page, "Fight now");

    await page.routeWebSocket(/rooms/, (socket) => {
      const server = socket.connectToServer();
      socket.onMessage((hello) => server.send(hello.replace(/"version":\d+/, '"version":0')));
    });
    await page.goto(`${demo.server.url}/?play=host`);
    await sees(page, "This page is out of date");
  });
});

test.skipIf(demo.missing)("clients in two Web Workers play a match to the same end", async () => {
  const contents = `
    import { connect, defineGame, int } from "rollroom";
    const game = defineGame({
      name: "sums", version: 1, seats: { min: 2, max: 2 }, input: { add: int(0, 7) },
      init: () => ({ sums: [0, 0] }),
      step(state, inputs, ctx) {
        inputs.forEach(({ add }, seat) => (state.sums[seat] += add));
        if (state.sums.every((sum) => sum >= 100)) ctx.end(state.sums);
      },
    });
    onmessage = async ({ data: url }) => {
      const client = await connect(game, { url, room: "workers" });
      client.run({ input: () => ({ add: 1 + (client.frame % 7) }) });
      client.on("end", (end) => postMessage({ end, state: client.state }));
    };`;
  const bundle = await build({
    stdin: { contents, resolveDir: process.cwd() },
    tsconfig: "tsconfig.json",
    bundle: true,
    write: false,
  });
  const page = await demo.open("/four/");
  const [first, second] = await page.evaluate((script) => {
    const play = () =>
      new Promise((onmessage, onerror) => {
        const worker = new Worker(URL.createObjectURL(new Blob([script], { type: "text/javascript" })));
        Object.assign(worker, { onmessage, onerror }).postMessage(location.origin);
      }).then(({ data }) => data);
    return Promise.all([play(), play()]);
  }, bundle.outputFiles[0].text);
  expect(first).toEqual(second);
  expect(first.end).toMatchObject({ reason: "finished", result: first.state.sums });
});
