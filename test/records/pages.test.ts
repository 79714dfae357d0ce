import { readFileSync } from "node:fs";
import { openReplay } from "rollroom";
import { describe, expect, test } from "vitest";
import { readReplayFile } from "../../core/replay/file.ts";
import { brawler } from "../../demo/brawler/rules/index.ts";
import { four } from "../../demo/four/rules.ts";
import { countMatch } from "../../records/stats.ts";
import { PHONE, photograph, press, sees, useDemo } from "../support/browser.ts";
import { endOf, SECRET, SERVER } from "./fixtures.ts";
import { duel, race, raceWith, wreck } from "./games.ts";
import { harness, until } from "./harness.ts";

const DESKTOP = { viewport: { width: 1200, height: 800 } };
const MARKUP = "<img src=x onerror=a()>";
const TABS = ["Now", "Trends", "Matches", "Faults", "Players"];

const follow = (page, name) => page.getByRole("link", { name }).first().click();

/** Photographs a page at both sizes, and checks that it fits each. */
async function look(page, name) {
  const before = page.viewportSize();
  for (const [device, { viewport }] of Object.entries({ desktop: DESKTOP, phone: PHONE })) {
    await page.setViewportSize(viewport);
    await expect.poll(() => page.evaluate(() => document.documentElement.scrollWidth)).toBe(viewport.width);
    await photograph(page, `records-${name}-${device}`);
  }
  await page.setViewportSize(before);
}

describe("four in a row", () => {
  const demo = useDemo("the pages of records");
  const { person, rows } = harness(() => demo.server);

  async function sheet(page, button, text, name) {
    await press(page, button);
    await sees(page, text);
    await look(page, name);
    await press(page, "Close");
  }

  test.skipIf(demo.missing)(
    "two guests play a rated match, see the leaderboard, and one moves to a second device",
    async () => {
      const [ann, bob] = [await demo.open("/four/", DESKTOP), await demo.open("/four/", PHONE)];
      ann.on("dialog", (dialog) => dialog.accept());
      await sees(ann, "Quick match");
      await look(ann, "home-empty");
      await sheet(ann, "Leaderboard", "Nobody has one yet.", "leaderboard-empty");
      await sheet(ann, "Past games", "You have not finished a game yet.", "past-empty");
      await ann.getByLabel("Your name").fill("Ann");
      await bob.getByLabel("Your name").fill(MARKUP);
      await Promise.all([ann, bob].map((page) => press(page, "Quick match")));
      await sees(ann, /^(Your move|.+ to move)$/);
      const annBegins = await ann.evaluate("client.state.toMove === client.seat");
      const moves = [
        [bob, 7],
        ...[2, 2, 2].flatMap((column) => [
          [ann, 1],
          [bob, column],
        ]),
        [ann, 1],
      ].slice(Number(annBegins));
      for (const [discs, [page, column]] of moves.entries()) {
        await page.waitForFunction(`window.client?.state?.board.flat().length === ${discs}`);
        await page.getByRole("button", { name: `Column ${column}` }).click();
      }
      await sees(ann, "Rating +138");
      await sees(bob, "Rating −73");
      await look(ann, "result");
      await press(ann, "Block");
      await sees(ann, "Unblock");
      expect(await rows("SELECT count(*) AS blocks FROM blocks")).toEqual([{ blocks: 1 }]);

      await follow(bob, "New game");
      await press(bob, "Leaderboard");
      await sees(bob, "You are number 2, with 927 points.");
      expect(await bob.locator(".lines li").allTextContents()).toEqual(["1Ann1138", `2${MARKUP}927`]);
      await look(bob, "leaderboard");

      await follow(ann, "New game");
      await press(ann, "Start a game");
      await sees(ann, "Invite a friend");
      await bob.goto(ann.url());
      await sees(ann, /^(Your move|.+ to move)$/);
      await follow(ann, "New game");
      await press(ann, "Other device");
      const link = await ann.getByLabel("Link for your other device").inputValue();
      await look(ann, "transfer");

      const phone = await demo.open("/four/", PHONE);
      const addresses = [];
      phone.on("request", (request) => addresses.push(request.url().split("#")[0]));
      phone.on("websocket", (socket) => addresses.push(socket.url()));
      phone.on("dialog", (dialog) => dialog.accept());
      await phone.goto(link);
      await sees(phone, /(your|their) move, 23 h left/);
      await look(phone, "home");
      await sheet(phone, "Leaderboard", "You are number 1, with 1138 points.", "leaderboard-first");
      await press(phone, "Past games");
      await sees(phone, "Won · +138");
      await look(phone, "past");
      await press(phone, "Replay");
      await phone.getByRole("slider").fill("3");
      expect(await phone.locator("dialog .disc").count()).toBe(3);
      await look(phone, "replay");
      for (const _ of [1, 2]) await phone.getByRole("button", { name: "Close" }).last().click();
      await follow(phone, /move, 23 h left/);
      await phone.getByLabel("Your name").press("Enter");
      await phone.waitForFunction("window.client?.status === 'playing' && client.seat === 0");

      // This key is a released format.
      const credentialOf = (page) => page.evaluate("localStorage['rollroom:guest:' + location.origin]");
      const credential = await credentialOf(ann);
      expect(await credentialOf(phone)).toBe(credential);
      const shown = [...addresses, phone.url(), await phone.evaluate("client.link"), demo.server.log].join();
      for (const secret of [credential.slice(6), link.split("=")[1]]) expect(shown).not.toContain(secret);
    },
  );

  test.skipIf(demo.missing)("a seat on a browser's own old list becomes its guest's, and the list goes", async () => {
    const mine = await person("Ann", "").connect(four);
    const { room, roomKey, token } = mine;
    const friend = await person("Bob", "").connect(four, { room });
    await until(() => friend.status === "playing");
    mine.close();
    const page = await demo.open("/not-found/");
    // As the release before guests wrote them.
    const stored = {
      "four games": JSON.stringify([room, "forgotten"].map((room) => ({ room, opponent: "Bob", match: 1, parity: 0 }))),
      "rollroom:seats": JSON.stringify([{ key: JSON.stringify(["", "four", roomKey, false]), room, token }]),
    };
    await page.evaluate((items) => void Object.assign(localStorage, items), stored);
    await page.goto(`${demo.server.url}/four/`);
    await page.getByRole("link", { name: /^Bob (your|their) move/ }).waitFor();
    expect(await page.evaluate("localStorage['four games']")).toBeUndefined();

    const elsewhere = person("Ann", await page.evaluate("localStorage['rollroom:guest:' + location.origin]"));
    expect((await elsewhere.connect(four, { room })).seat).toBe(mine.seat);
    friend.command("resign");
    await expect
      .poll(() => elsewhere.finishedGames(four))
      .toMatchObject({ items: [{ result: { winner: mine.seat } }] });
  });

  test.skipIf(demo.missing)("the local console is open, shows a brawler's match, and closes its room", async () => {
    const fighter = await person("Kit", "").connect(brawler, { bots: 1 });
    const isRecorded = async (how) => (await rows(`SELECT 1 FROM matches WHERE game = 'brawler' AND ${how}`)).length;
    await until(() => isRecorded("true").catch(() => false));
    const page = await demo.open("/console");
    page.on("dialog", (dialog) => dialog.accept());
    const row = page.getByRole("listitem").filter({ hasText: "brawler v" });
    expect(await row.textContent()).toMatch(/Running.*Kit.*bot.*1 online/);
    await row.getByRole("button", { name: "Close room" }).click();
    await until(() => fighter.status === "closed");
    await until(() => isRecorded("reason NOT NULL"));
    await follow(page, "Matches");
    await row.getByText("Abandoned").waitFor();
  });
});

describe("the console", () => {
  const site = useDemo("the console", SERVER);
  const { person, startMatch, winDuel, finished, rows, dump, owner } = harness(() => site.server);

  async function visit(page, tab) {
    await follow(page, tab);
    await page.locator("[aria-current=page]", { hasText: tab }).waitFor();
    await page.locator("main[aria-busy=false]").waitFor();
  }
  async function downloaded(page, button) {
    const [download] = await Promise.all([page.waitForEvent("download"), button.click()]);
    return readFileSync(await download.path());
  }

  /** Two days of figures, with a deploy of version 2 that went badly. */
  async function addHistory() {
    const hour = Math.floor(Date.now() / 3_600_000);
    const values = Array.from({ length: 46 }, (_, ago) => {
      const [version, counts] = [ago < 12 ? 2 : 1, {}];
      for (let index = 0; index < 30 + 20 * Math.sin(ago / 4); index++) {
        const isBad = (index + ago) % (version === 2 ? 4 : 29) === 0;
        const seat = (meanRollbackDepth) => ({
          meanRollbackDepth,
          rtt: 20 + ((index * (ago + 3)) % 130),
          filledFrames: index,
        });
        const ending = {
          reason: isBad && index % 3 === 0 ? "game_error" : "finished",
          desyncs: Number(isBad),
          frame: 9000,
        };
        const match = endOf(["a", "b"], { ...ending, durationMs: 150_000, telemetry: [seat(2), seat(isBad ? 7 : 3)] });
        for (const [name, amount] of Object.entries(countMatch(match, false)))
          counts[name] = (counts[name] ?? 0) + amount;
      }
      return `(${(hour - ago - 2) * 3_600_000}, 'kart', ${version}, '${JSON.stringify(counts)}')`;
    });
    await rows(`INSERT INTO stats VALUES ${values}`);
  }

  test.skipIf(site.missing)(
    "shows a planted desync and a crash, bans a user in mid-match, and erases them",
    async () => {
      const page = await site.open("/console", DESKTOP);
      const elsewhere = [];
      page.on("request", (request) => request.url().includes(site.server.url) || elsewhere.push(request.url()));
      page.on("dialog", (dialog) => dialog.accept());
      await page.reload();
      await page.getByLabel("The console's secret").fill("a guess that is long enough");
      await press(page, "Open");
      await sees(page, "That is not the console's secret.");
      expect(site.errors.splice(0)).toEqual([expect.stringContaining("401")]);
      await look(page, "console-locked");
      await page.getByLabel("The console's secret").fill(SECRET);
      await press(page, "Open");
      for (const tab of TABS) {
        await visit(page, tab);
        await look(page, `console-${tab}-empty`);
      }

      const [ann, cheat] = [person("Ann"), person(MARKUP)];
      let isPlanted = false;
      const faulty = raceWith((state, frame) => {
        if (frame >= 10 && !isPlanted) state.laps++;
      });
      const racers = await Promise.all([ann.quickMatch(race), cheat.quickMatch(faulty)]);
      await new Promise((resolve) => racers[1].on("desync", resolve));
      isPlanted = true;
      racers[0].setInput({ win: true });
      await finished(ann, race);
      for (const one of [ann, cheat]) await one.connect(wreck, { room: "wreck", create: true });
      await finished(ann, wreck);
      await winDuel(await startMatch(duel, [cheat, person("Bob")]));
      const playing = await startMatch(race, [ann, cheat], "connect");
      await until(async () => (await owner("now")).matches === 1);
      await addHistory();

      await visit(page, "Faults");
      await sees(page, "<b>The wheels</b> came off.");
      const desync = page
        .getByRole("listitem")
        .filter({ hasText: `The state of seat ${racers[1].seat} differed from the referee's` });
      const report = readReplayFile(await downloaded(page, desync.getByRole("button", { name: "Report" })));
      expect(report.desync.sides).toHaveLength(2);
      const replay = await openReplay(race, await downloaded(page, desync.getByRole("button", { name: "Replay" })));
      expect(replay.end.result).toEqual({ winner: racers[0].seat });
      for (const tab of TABS.toReversed()) {
        await visit(page, tab);
        await look(page, `console-${tab}`);
        if (tab !== "Trends") continue;
        expect(await page.locator("figure canvas").count()).toBe(11);
        await sees(page, "kart v2");
      }

      await follow(page, MARKUP);
      const id = await cheat.id();
      await sees(page, id);
      await look(page, "console-user");
      const exported = JSON.parse(await downloaded(page, page.getByRole("button", { name: "Export" })));
      expect(exported.matches).toHaveLength(4);
      expect(playing[1].status).toBe("playing");
      await press(page, "Ban");
      await sees(page, "Banned since");
      await until(() => playing[1].getSnapshot().error?.code === "kicked");
      await expect(cheat.connect(race)).rejects.toMatchObject({ code: "unauthorized" });

      await press(page, "Erase");
      await sees(page, "No match of this user is recorded.");
      await look(page, "console-user-erased");
      const { bans, ...rest } = await dump();
      expect(bans).toMatchObject([{ user: id }]);
      for (const trace of [id, MARKUP]) expect(JSON.stringify(rest)).not.toContain(trace);
      for (const { room } of exported.matches)
        expect((await fetch(`${site.server.url}/rooms/${room}`)).status).toBe(404);
      await visit(page, "Faults");
      await desync.getByRole("button", { name: "Replay" }).click();
      await sees(page, "That match's room has expired, or was erased.");
      expect([site.errors.splice(0), elsewhere]).toEqual([[expect.stringContaining("400")], []]);
    },
  );
});
