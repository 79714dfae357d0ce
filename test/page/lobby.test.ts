import { describe, expect, test } from "vitest";
import { PHONE, photograph, press, sees } from "../support/browser.ts";
import { useSite } from "./site.ts";

const site = useSite(
  "the lobby",
  `export * from "rollroom";
   export * from "rollroom/ui";
   export { tallyGame } from "./test/support/games.ts";`,
  { settings: { fillSeconds: 0 } },
);
const HOSTILE = "<img src=x onerror=f()>";

/** Mounts the lobby round a tick game that seat 1 wins when anyone sends a command. */
function mount(page, options = {}, rules = {}) {
  return page.evaluate(
    ([options, rules]) => {
      const step = (_state, _inputs, ctx) => ctx.commands.length > 0 && ctx.end({ winner: 1, scores: [4, 9, 4] });
      const game = tallyGame({ tickRate: 20, seats: { min: 2, max: 3 }, bot: () => ({}), step, ...rules });
      const controls = bindControls(game, keyboard({ jump: "Space" }));
      window.mounted = new AbortController();
      mountLobby(document.body, game, { ...options, signal: mounted.signal }).then(
        (client) => (window.client = client).run({ input: controls.read }),
        (error) => (window.rejected = error.code),
      );
    },
    [options, rules],
  );
}

async function enter(address, name, options = {}, { rules, ...device } = {}) {
  const page = await site.open(address, device);
  await mount(page, options, rules);
  await page.getByLabel("Your name").fill(name);
  await page.keyboard.press("Enter");
  return page;
}
const linkOf = (page) => page.getByRole("textbox", { name: "Link to this room" }).inputValue();
const seatsOf = (page) => page.getByRole("listitem").locator(".grow").allInnerTexts();
const shows = (page, ...seats) => expect.poll(() => seatsOf(page)).toEqual(seats);

describe.skipIf(site.missing)("the lobby", () => {
  test("takes two players from a pasted link, through options, chat and a match, to a rematch", async () => {
    const options = { chat: true, optionChoices: { laps: { label: "Laps", values: [3, 5] } } };
    const host = await enter("/", "Ann $&", options);
    await sees(host, "Waiting for 1 more");
    await press(host, "Copy");
    await host.getByRole("textbox", { name: "Chat" }).press("Control+KeyV");
    expect(await host.getByRole("textbox", { name: "Chat" }).inputValue()).toBe(host.url());
    await host.getByRole("textbox", { name: "Chat" }).clear();
    const guest = await site.open("/", PHONE);
    await mount(guest, options);
    await guest.getByLabel("Your name").fill(HOSTILE);
    await photograph(guest, "lobby-entrance");
    for (const [pasted, refusal] of [
      ["what?!*/", "That is not a room code."],
      ["nowhere", "No room has that code."],
    ]) {
      await guest.getByLabel("Room code or link").fill(pasted);
      await press(guest, "Join");
      await sees(guest, refusal);
      await press(guest, "Back");
    }
    await guest.getByLabel("Room code or link").fill(`Come and play: ${await linkOf(host)}!`);
    await press(guest, "Join");

    // The game binds Space, which must still press the lobby's buttons.
    await guest.getByRole("button", { name: "Ready", exact: true }).press("Space");
    await shows(host, "Ann $&\nyou · host · Not ready", `${HOSTILE}\nReady`);
    expect(guest.url()).toBe(host.url());
    expect(await guest.getByLabel("Laps").isDisabled()).toBe(true);
    await host.getByLabel("Laps").selectOption("5");
    await sees(guest, "The host changed the options");
    await shows(host, "Ann $&\nyou · host · Not ready", `${HOSTILE}\nNot ready`);

    await guest.getByRole("textbox", { name: "Chat" }).pressSequentially("<b>good luck</b>\n");
    await sees(host, `${HOSTILE} <b>good luck</b>`);
    expect(await host.locator("img").count()).toBe(0);
    await host
      .getByRole("img", { name: /connection$/ })
      .first()
      .waitFor();
    await Promise.all([photograph(host, "lobby-host"), photograph(guest, "lobby-guest")]);
    expect(await guest.getByRole("dialog").evaluate((card) => card.scrollWidth - card.clientWidth)).toBe(0);

    await press(guest, "Ready");
    await sees(guest, "Waiting for Ann $&");
    await press(host, "Ready");
    for (const page of [host, guest]) await page.getByRole("dialog").waitFor({ state: "hidden" });
    expect(await host.evaluate("client.getSnapshot().options")).toEqual({ laps: 5 });
    await press(host, "Room · 2/3");
    await host.getByRole("textbox", { name: "Chat" }).pressSequentially("go\n");
    await guest.getByRole("status").getByText("Ann $&: go").waitFor();
    const pill = guest.getByRole("button", { name: "Room · 2/3 1 new" });
    const [line, beside] = await Promise.all([guest.getByRole("status").boundingBox(), pill.boundingBox()]);
    expect(line.y + line.height).toBeLessThanOrEqual(beside.y + beside.height);
    await photograph(host, "lobby-in-play");
    await host.keyboard.press("Escape");
    await host.getByRole("dialog").waitFor({ state: "hidden" });

    await host.evaluate("client.command('end')");
    await Promise.all([sees(host, `${HOSTILE} wins`), sees(guest, "You win!")]);
    await guest.getByRole("button", { name: "Rematch" }).dblclick();
    await sees(host, "wants a rematch");
    await press(host, "Rematch");
    await guest.waitForFunction("client.match === 2");

    await host.waitForFunction("client.match === 2");
    await host.evaluate("client.command('end')");
    await sees(guest, /Wins so far: .?Ann \$&.? 0 – .*2$/);
    const link = host.url();
    await press(guest, "Leave");
    await host.waitForFunction("client.players[1] === undefined");
    await enter(link, "Wes", options);
    await host.waitForFunction("client.players[1]?.name === 'Wes'");
    await sees(host, `${HOSTILE} wins`);
  });

  test("ranks a result with its ties, in the page's font, and can put it aside", async () => {
    const page = await enter("/", "Ann", { bots: 2, ready: true }, PHONE);
    await page.addStyleTag({ content: "body { font-family: monospace }" });
    await page.waitForFunction("window.client?.status === 'playing'");
    await page.evaluate("client.command('end')");
    await sees(page, "Press Rematch to play again");
    const rows = await page.getByRole("list", { name: "Standings" }).getByRole("listitem").allTextContents();
    // A row's place, name and score.
    expect(rows).toEqual(["1Bot 29", "2Ann4", "2Bot 34"]);
    expect(await page.getByRole("dialog").evaluate((card) => getComputedStyle(card).fontFamily)).toBe("monospace");
    await press(page, "Hide");
    await page.getByRole("dialog").waitFor({ state: "hidden" });
    await page.getByRole("button", { name: "Result" }).press("Enter");
    await sees(page, "Bot 2 wins");
    await page.addStyleTag({ content: "body { font-family: sans-serif }" });
    await photograph(page, "lobby-result");
    await page.setViewportSize({ width: 640, height: 330 });
    await photograph(page, "lobby-result-landscape");
  });

  test.each([
    ["a mouse", {}, (page, x, y) => page.mouse.dblclick(x, y)],
    ["a finger", PHONE, (page, x, y) => Promise.all([page.touchscreen.tap(x, y), page.touchscreen.tap(x, y)])],
  ])("lets a double tap with %s do one thing", async (_, device, tapTwiceAt) => {
    const page = await enter("/", "Ann", { bots: 1 }, { rules: { seats: { min: 2, max: 4 } }, ...device });
    async function doubleTap(name) {
      await page.waitForTimeout(450);
      const target = page.getByRole("button", { name, exact: true });
      await target.scrollIntoViewIfNeeded();
      const { x, y, width, height } = await target.boundingBox();
      await tapTwiceAt(page, x + width / 2, y + height / 2);
    }
    /** The room answers in order, so by then it has done all that the taps asked for. */
    async function seatCount() {
      const locked = await page.evaluate("client.getSnapshot().locked");
      await page.evaluate(`client.lock(${!locked})`);
      await sees(page, locked ? /^Lock the room/ : "Unlock the room");
      return page.evaluate("client.getSnapshot().seats.length");
    }
    await doubleTap("Add a bot");
    expect(await seatCount()).toBe(3);
    await doubleTap("Remove Bot 2");
    expect(await seatCount()).toBe(2);

    // As when the match starts between the two taps, and the second lands on the game.
    await page.evaluate(() => {
      const lobby = document.querySelector(".rollroom-lobby");
      document.body.style.height = "100vh";
      window.taps = 0;
      document.body.onclick = () => (lobby.hidden = ++taps === 1);
    });
    await doubleTap("Ready");
    await page.waitForFunction("client.status === 'playing'");
    expect(await page.evaluate("taps")).toBe(1);
    await page.evaluate("document.body.onclick = null; document.querySelector('.rollroom-lobby').hidden = false");

    await page.getByRole("button", { name: "Room · 2/4" }).press("Enter");
    await doubleTap("Leave");
    await sees(page, "Give up your seat in this match?");
    expect(await page.evaluate("client.status")).toBe("playing");
    await page.evaluate("client.command('end')");
    await page.getByRole("alertdialog").waitFor({ state: "hidden" });
  });

  test("says that a link leads nowhere, or to another game", async () => {
    const page = await enter(`${site.remote}?room=bako-rimu-te`, "Ann");
    await sees(page, "This link leads to no room.");
    await press(page, "Create a room");
    await sees(page, "Send a friend the link, or add a bot");
    const other = await enter(page.url(), "Bo", {}, { rules: { name: "other" } });
    await sees(other, "That room is playing another game.");
    expect(await other.locator("small").count()).toBe(0);
  });

  test("shows only the code on a portal, and the author's words on its first screen", async () => {
    const page = await site.open();
    await mount(page, { invite: "code", intro: "<b>Jump</b> to win" });
    await sees(page, "<b>Jump</b> to win");
    await press(page, "Create a room");
    await sees(page, "Invite a friend");
    expect(await page.locator(".rollroom-invitation :is(input, canvas, button)").count()).toBe(0);
  });

  test("lets the host add a bot, lock the room, remove a player, hand over, and start without the rest", async () => {
    const host = await enter("/", "Ann");
    const link = await linkOf(host);
    const guest = await enter(link, "Bo");
    await sees(guest, "Players 2/3");
    await press(host, "Add a bot");
    await shows(guest, "Ann\nhost · Not ready", "Bo\nyou · Not ready", "Bot 3\nReady");
    expect(await guest.getByRole("button", { name: /Remove|Lock|bot/ }).count()).toBe(0);

    await press(host, "Remove Bo");
    await photograph(host, "lobby-confirm");
    await press(host, "Remove");
    await sees(guest, "The host removed you.");
    await press(host, "Lock the room");
    await sees(host, "Unlock the room");
    const late = await enter(link, "Cy");
    await sees(late, "Watch");
    await press(host, "Unlock the room");
    await sees(host, "Lock the room");
    await press(late, "Try again");
    await press(host, "Make host: Cy");
    await press(late, "Ready");
    await press(late, "Start without the rest");
    await sees(host, "This match has already started.");
    await sees(late, "Room · 2/3");
  });

  test("offers a bot for a remoteGame whose rules have one", async () => {
    const page = await site.open();
    await page.evaluate('void mountLobby(document.body, remoteGame({ name: "crazy-eights", version: 2 }))');
    await press(page, "Create a room");
    await press(page, "Add a bot");
    await sees(page, "Bot 2");
  });

  test("runs the table from a shared screen, and says when it will start without someone", async () => {
    const screen = await site.open();
    await mount(screen, { spectate: true, host: true });
    await press(screen, "Create a room");
    const gone = await enter(await linkOf(screen), "Ann");
    await sees(gone, "Players 1/3");
    const stayer = await enter(gone.url(), "Bo");
    await press(screen, "Add a bot");
    await press(stayer, "Ready");
    await gone.close();
    await sees(stayer, "Starting soon without Ann");
    await press(screen, "Start without the rest");
    await sees(screen, "Watching · 2/3");
  });

  test("shows an offline seat and a lost connection, and offers a full room to watch", async () => {
    const rules = { seats: { min: 2, max: 2 } };
    const host = await enter("/", "Ann", {}, { rules });
    const guest = await enter(await linkOf(host), "Bo", {}, { rules });
    await sees(guest, "Players 2/2");
    await guest.close();
    await shows(host, "Ann\nyou · host · Not ready", "Bo\nOffline");
    await press(host, "Ready");
    await sees(host, "Waiting for Bo");
    await press(host, "Cancel ready");
    const third = await enter(host.url(), "Cy", { texts: { room_full: "Complet." } }, { rules });
    await sees(third, "Complet.");
    await press(third, "Watch");
    await shows(third, "Ann\nhost · Not ready", "Bo\nOffline");
    expect(await third.evaluate("client.seat")).toBe(-1);
    await third.reload();
    await mount(third, {}, rules);
    await third.waitForFunction("window.client?.seat === -1");

    await site.server.kill();
    await sees(host, "Reconnecting…");
    await site.server.restart();
    await sees(host, "Press Ready to play");
  });

  test("asks a second tab what it means, and lets the first take the seat back", async () => {
    const first = await enter(site.remote, "Ann");
    const second = await site.open(await linkOf(first), { beside: first });
    await mount(second);
    await press(second, "Play here");
    await sees(first, "You are playing in another tab.");
    await Promise.all([first.waitForEvent("load"), press(first, "Play here")]);
    await mount(first);
    await shows(first, "Ann\nyou · host · Not ready");
    await sees(second, "You are playing in another tab.");
  });

  test("asks for the list ever more rarely in a forgotten tab, and never in a hidden one", async () => {
    const page = await site.open();
    await page.clock.install();
    await page.evaluate(() => {
      window.asked = 0;
      window.fetch = async () => ++asked && Response.json([]);
    });
    await mount(page, { listed: true });
    await sees(page, "No open rooms yet");
    const askedIn = async (ms) => {
      await page.clock.runFor(ms);
      return page.evaluate(() => [asked, (asked = 0)][0]);
    };
    const show = (hidden) =>
      page.evaluate((value) => {
        Object.defineProperty(document, "hidden", { value, configurable: true });
        document.dispatchEvent(new Event("visibilitychange"));
      }, hidden);
    expect(await askedIn(3_600_000)).toBeLessThan(30);
    await show(true);
    expect(await askedIn(600_000)).toBe(0);
    await show(false);
    expect(await askedIn(12_000)).toBe(3);
  });

  test("lists open rooms as they come, and joins one that has a short code", async () => {
    const options = { listed: true, code: "short" };
    const guest = await site.open("/", PHONE);
    await mount(guest, options);
    await sees(guest, "No open rooms yet");
    const host = await enter("/", HOSTILE, options);
    const code = new URL(await linkOf(host)).searchParams.get("room");
    expect(code).toMatch(/^\w{4,6}$/);
    await shows(guest, `${HOSTILE}\n${code} · 1/3`);
    await photograph(guest, "lobby-open-rooms");
    await press(guest, `Join ${code}`);
    await sees(host, "Players 2/3");
  });

  test("finds a quick match, which can be cancelled, and is removed by its signal", async () => {
    const pages = [await site.open(), await site.open()];
    for (const page of pages) await mount(page, {}, { seats: { min: 2, max: 2 } });
    await press(pages[0], "Quick match");
    await press(pages[0], "Cancel");
    for (const page of pages) await press(page, "Quick match");
    for (const page of pages) await sees(page, "Room · 2/2");
    expect(pages[0].url()).toBe(pages[1].url());

    await pages[0].evaluate("mounted.abort()");
    expect(await pages[0].evaluate("[client.status, document.querySelector('.rollroom-lobby')]")).toEqual([
      "closed",
      null,
    ]);
    await pages[0].goto(site.server.url);
    await mount(pages[0]);
    await pages[0].evaluate("mounted.abort()");
    await pages[0].waitForFunction("window.rejected === 'aborted'");
  });

  test("can be shown for a client that the page has already, with each player's own choices", async () => {
    const page = await site.open();
    await page.evaluate(async () => {
      const game = tallyGame();
      window.client = await connect(game, { ready: false, player: { name: "Ann", hat: "cap" } });
      const playerChoices = { hat: { label: "Hat", values: ["cap", "crown"], format: (hat) => `A ${hat}` } };
      window.hide = showLobby(document.body, game, client, { playerChoices, onLeave: () => hide() });
    });
    await page.getByLabel("Hat").selectOption("A crown");
    await expect.poll(() => page.evaluate("client.players[0]")).toEqual({ name: "Ann", hat: "crown" });
    await press(page, "Leave");
    expect(await page.evaluate("client.status")).toBe("closed");
    // onLeave runs once the room has heard.
    await expect.poll(() => page.getByRole("dialog").count()).toBe(0);
  });

  test("lends its invitation, its Ready and its words to a page that draws its own", async () => {
    const drawOwn = (page) =>
      page.evaluate(async () => {
        const game = tallyGame({ seats: { min: 2, max: 2 } });
        try {
          window.client = await joinByLink(game, { ready: false, options: { laps: 3 } });
        } catch (error) {
          return [describeError(error), describeError(error, { room_full: "Complet" }), describeError(new Error("x"))];
        }
        const ready = Object.assign(document.createElement("button"), { textContent: "Go" });
        ready.onclick = (click) => toggleReady(client, click);
        window.asked = 0;
        window.stopAsking = askAgainOnNewOptions(client, () => asked++);
        document.body.append(createInvitation(client, { copy: "Copier" }), ready);
      });
    const host = await site.open();
    await drawOwn(host);
    expect(await host.locator(".rollroom-invitation header code").innerText()).toBe(await host.evaluate("client.room"));
    await host.locator(".rollroom-invitation > canvas").waitFor();
    await press(host, "Copier");
    await sees(host, "Copied");
    const [guest, late] = [await site.open(await linkOf(host)), await site.open(await linkOf(host))];
    await drawOwn(guest);
    expect(await drawOwn(late)).toEqual(["This room is full or locked.", "Complet", "Something went wrong."]);

    const guestIsReady = (ready) => host.waitForFunction(`client.getSnapshot().seats[1]?.ready === ${ready}`);
    async function setLaps(laps) {
      await host.evaluate((laps) => client.setOptions({ laps }), laps);
      await guest.waitForFunction((laps) => client.getSnapshot().options.laps === laps, laps);
      return guest.evaluate("asked");
    }
    expect(await setLaps(4)).toBe(0);
    await guest.getByRole("button", { name: "Go" }).dblclick();
    await guestIsReady(true);
    expect(await setLaps(5)).toBe(1);
    await guestIsReady(false);
    await guest.evaluate("stopAsking()");
    await press(guest, "Go");
    await guestIsReady(true);
    await press(guest, "Go");
    await guestIsReady(false);
    await press(guest, "Go");
    await guestIsReady(true);
    expect(await setLaps(6)).toBe(1);
    await guestIsReady(false);
  });

  test("keeps its buttons in reach below a long list of seats, on a phone and in a light theme", async () => {
    const rules = { seats: { min: 2, max: 16 } };
    const page = await enter("/", "Ann", { bots: 14, chat: true }, { rules, ...PHONE });
    await page.addStyleTag({
      content:
        "body { --rollroom-background: #fff; --rollroom-text: #123; --rollroom-accent: #07c; --rollroom-on-accent: #fff }",
    });
    await shows(page, "Ann\nyou · host · Not ready", "14 bots");
    await page.evaluate(async (rules) => {
      const game = tallyGame({ tickRate: 20, bot: () => ({}), ...rules });
      for (let count = 0; count < 11; count++) await connect(game, { room: client.room, ready: false });
    }, rules);
    await sees(page, "Players 16/16");
    await photograph(page, "lobby-long");
    const ready = page.getByRole("button", { name: "Ready", exact: true });
    const { y, height } = await ready.boundingBox();
    expect(y + height).toBeLessThan(PHONE.viewport.height);
    expect(await ready.evaluate((button) => getComputedStyle(button).backgroundColor)).toBe("rgb(0, 119, 204)");
    await page.setViewportSize({ width: 1000, height: 720 });
    await photograph(page, "lobby-long-wide");
  });
});
