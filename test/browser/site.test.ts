import { build } from "esbuild";
import { describe, expect, onTestFinished, test } from "vitest";
import { GAMES } from "../../demo/site/games.ts";
import { PHONE, press, sees, useDemo } from "../support/browser.ts";
import { builtDemo } from "../support/built-demo.ts";
import { startServer } from "../support/server.ts";
import { each, fightBegins, fighters, forfeit, hide, jumpIsSeen } from "./brawler.ts";

const demo = useDemo("the brawler's site", { settings: { fillSeconds: 0 } });
const until = (page, condition) => page.waitForFunction(`client.state.fighters${condition}`);

describe.skipIf(demo.missing)("the brawler's site", () => {
  test("a bot fight is kept as it was set up, can be paused and muted, and has a replay", async () => {
    const page = await demo.open("/?play=bot", { fps: 20 });
    await page.getByLabel("Bot's fighter").selectOption("moth");
    await page.getByLabel("Lives").selectOption("1");
    await page.reload();
    await sees(page, "Luna bot");
    expect(await page.getByLabel("Lives").inputValue()).toBe("1");
    await press(page, "Fight");
    await fightBegins(page);
    await until(page, "[0].damage > 0");

    await page.keyboard.press("Escape");
    await sees(page, "Paused");
    const frames = await page.evaluate(async () => {
      const seen = [];
      while (seen.length < 6) seen.push(await new Promise(requestAnimationFrame).then(() => client.frame));
      return seen.slice(2);
    });
    expect(new Set(frames).size).toBe(1);
    await press(page, "Back to the fight");
    await page.waitForFunction(`client.frame > ${frames[0]}`);

    const show = await hide(page);
    await show();
    await sees(page, "Paused");
    await page.keyboard.press("Escape");

    await press(page, "Sound");
    await page.keyboard.down("KeyA");
    await sees(page, "Luna bot wins");
    expect(await page.evaluate("document.activeElement.textContent")).toBe("Luna bot wins");
    const last = await page.evaluate("client.state");
    await page.getByText("Watch the replay").click();
    await page.getByRole("button", { name: "Sound", pressed: false }).waitFor();
    await page.getByLabel("Position").press("End");
    await sees(page, "Luna bot wins");
    expect(await page.evaluate("replay.state")).toEqual(last);
  });

  test("a lone visitor fights a bot online, the next one drops in, and Back asks before it forfeits", async () => {
    const first = await demo.open("/", { fps: 20 });
    await press(first, "Fight now");
    await fightBegins(first);
    expect((await fighters(first)).map(({ name }) => name)).toEqual(["Kit", "Cairn bot"]);

    // Reading the controls costs nothing while only bots are waiting, and ends when a person comes.
    await press(first, "Controls");
    await sees(first, "Paused");
    const { clock, frame } = await first.evaluate("({ clock: client.state.clock, frame: client.frame })");
    await first.waitForFunction(`client.frame > ${frame + 30}`);
    expect(await first.evaluate("client.state.clock")).toBe(clock);

    const second = await demo.open("/?play=now", { fps: 20 });
    await sees(first, "Here comes Luna!");
    await first.getByRole("dialog").waitFor({ state: "hidden" });
    await fightBegins(second);
    expect(second.url()).toBe(first.url());
    await jumpIsSeen(second, first);
    expect(await second.evaluate("[client.match, client.seat]")).toEqual([1, 2]);

    await first.goBack();
    await press(first, "Keep fighting");
    expect(first.url()).toBe(second.url());
    await jumpIsSeen(first, second);
    await first.goBack();
    await press(first, "Forfeit");
    await sees(first, "Fight now");
    await until(second, "[0].stocks === 0");

    await first.goBack();
    await sees(first, "Fight or watch?");
    await press(first, "Fight");
    await first.waitForFunction("client.status === 'playing'");
    // The bot may have taken all but one life, and then the fight is closed.
    if (await first.evaluate("client.seat >= 0")) await until(second, "[0].stocks > 0");
    expect((await fighters(second))[0].stocks).toBeLessThan(3);
  });

  test("a fight that is too far along is not offered to a stranger, and a friend sits down after it", async () => {
    const first = await demo.open("/?play=now", { fps: 15 });
    await fightBegins(first);
    const second = await demo.open("/?play=now", { fps: 15 });
    await fightBegins(second);
    await second.keyboard.down("KeyA");
    await first.waitForFunction("client.state.comings.mostStocks === 0");
    await press(second, "Leave");
    await sees(second, "Fight now");
    await second.close();
    // The pause keeps the bot from ending the fight.
    await press(first, "Controls");
    await sees(first, "Paused");

    const stranger = await demo.open("/?play=now", { fps: 15 });
    const friend = await demo.open(first.url(), { fps: 15 });
    await press(friend, "Fight");
    await sees(friend, "You are in the next one");
    await fightBegins(stranger);
    expect(stranger.url()).not.toBe(first.url());
    await press(first, "Back to the fight");
    await first.keyboard.down("KeyA");
    await friend.waitForFunction("client.seat >= 0");
    await sees(friend, "Lobby");
  });

  test("two share a keyboard, keep their choices, and go from the results back to the lobby", async () => {
    const page = await demo.open("/?play=couch", { fps: 20 });
    await page.getByRole("radiogroup", { name: "Player 2" }).getByLabel("Kit").check();
    await page.getByLabel("Name").first().fill("Kit");
    await page.getByLabel("Lives").selectOption("1");
    await page.goto(`${demo.server.url}/?play=bot`);
    expect(await page.getByLabel("Name").inputValue()).toBe("");
    await page.goBack();
    expect(await page.getByLabel("Name").first().inputValue()).toBe("Kit");
    await press(page, "Fight");
    await sees(page.locator(".hints"), "Player 2");
    await fightBegins(page);

    await press(page, "Pause");
    await page.keyboard.press("Slash");
    await page.keyboard.press("Space");
    await page.getByRole("dialog").waitFor({ state: "hidden" });
    await page.keyboard.press("KeyH");
    await until(page, "[1].damage > 0");
    expect(await page.evaluate("client.state.shotsFired")).toBe(1);
    await page.keyboard.down("ArrowRight");
    await sees(page, "Kit (red) wins");
    expect(await page.locator(".standings .name").allTextContents()).toEqual(["Kit (red)", "Kit (blue)"]);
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
    const linkTops = await page.locator(".masthead a").evaluateAll((links) => links.map(({ offsetTop }) => offsetTop));
    expect(new Set(linkTops).size).toBe(1);
    await page.getByText("Create a room").tap();
    await sees(page, "Your fighter");
    await page.getByRole("radiogroup").getByText("Luna").tap();
    await page.waitForFunction("client.players[0].fighter === 'moth'");
    // The second half of a double tap would add another bot.
    await page.evaluate(() => {
      const add = [...document.querySelectorAll(".seats button")][0];
      const tap = (detail) => add.dispatchEvent(new MouseEvent("click", { bubbles: true, detail }));
      for (const detail of [1, 2]) tap(detail);
    });
    await page.getByRole("button", { name: "Remove Cairn bot" }).tap();
    await page.waitForFunction("client.getSnapshot().seats.every(({ seat }) => seat !== 1)");
    expect(await page.evaluate("client.getSnapshot().seats.length")).toBe(1);
    expect(await overhanging()).toEqual([]);
    const opponent = await demo.open(page.url(), { beside: page });
    await each([page, opponent], (tab) => press(tab, "Ready"));
    await each([page, opponent], fightBegins);
    expect(await overhanging()).toEqual([]);
    for (const button of await page.locator(".toolbar button").all()) {
      expect((await button.boundingBox()).height).toBeGreaterThanOrEqual(44);
    }
    await press(page, "Controls");
    await sees(page, "Drag on the left");
    await press(page, "Back to the fight");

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
    await forfeit(opponent);
    expect(await (await page.waitForFunction("window.statusAfterTap")).jsonValue()).toBe("ended");
    await page.getByRole("button", { name: "Lobby" }).tap();
    await sees(page, "Your fighter");
  });

  test("the front page leads to every game, and to the manual", async () => {
    const page = await demo.open("/", { reducedMotion: "reduce" });
    await sees(page, "The games");
    const names = GAMES.map(({ name }) => name);
    expect(await page.locator("nav a").allTextContents()).toEqual([...names, "Lab", "Manual"]);
    expect(await page.locator(".game").count()).toBe(names.length);
    const links = ["Read the manual", "build your own game"].map((name) => page.getByRole("link", { name }));
    const targets = await Promise.all(links.map((link) => link.getAttribute("href")));
    expect(targets).toEqual(["/manual/", "/manual/guides/first-game"]);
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

  test("an old replay opens, and an old page, an unknown room or page, and a file that is no replay each say so", async () => {
    const page = await demo.open("/?room=nosuchroom", { reducedMotion: "reduce" });
    await sees(page, "No room has that code.");
    await sees(page, "The link may have been cut short");
    expect((await page.goto(`${demo.server.url}/no/such/page`)).status()).toBe(404);
    await page.getByRole("link", { name: "Play a game" }).click();
    await sees(page, "Fight now");
    expect(demo.errors.splice(0)).toEqual([expect.stringContaining("404"), expect.stringContaining("404")]);
    await page
      .locator("[type=file]")
      .setInputFiles({ name: "a", mimeType: "text/plain", buffer: Buffer.from("Hello") });
    await sees(page, "There is no replay to show");
    await page.goBack();
    await page.locator("[type=file]").setInputFiles("test/brawler/version-1.rollroom");
    await page.getByLabel("Position").fill("10");
    await page.goto(`${demo.server.url}/?replay=&shared`);
    await sees(page, "Open the file again");

    await page.routeWebSocket(/rooms/, (socket) => {
      const server = socket.connectToServer();
      socket.onMessage((hello) => server.send(hello.replace(/"version":\d+/, '"version":0')));
    });
    await page.goto(`${demo.server.url}/?play=host`);
    await sees(page, "This page is out of date");
  });

  test("a server that cannot be reached leaves the fight offline", async () => {
    const page = await demo.open("/", { reducedMotion: "reduce" });
    await page.clock.install();
    await page.context().setOffline(true);
    await press(page, "Create a room");
    while (!(await page.getByText("The server cannot be reached.").isVisible())) await page.clock.fastForward(5000);
    await press(page, "Fight a bot offline");
    await sees(page, "Against bots");
    demo.errors.length = 0;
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
  // The demo's server hosts only the demo's games.
  const server = await startServer({ assets: await builtDemo(), entry: "test/direct/plain-server.ts" });
  onTestFinished(server.stop);
  const page = await demo.open("/four/", { via: server });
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
