import { connect } from "rollroom";
import { describe, expect, test } from "vitest";
import { WebSocket } from "ws";
import { fourVersion1 } from "../../demo/four/version-1.ts";
import { coveredByResult, PHONE, photograph, press, sees, useDemo } from "../support/browser.ts";

const demo = useDemo("four in a row's page");

const drop = async (page, column) => {
  await sees(page, "Your move");
  await page.getByRole("button", { name: `Column ${column}` }).click();
};
const discs = (page, count) =>
  page.waitForFunction((count) => document.querySelectorAll(".hole:not(.pending) .disc").length === count, count);
const boardOf = (page) => page.locator(".column").evaluateAll((columns) => columns.map((column) => column.ariaLabel));

/** Gives the two pages in the order in which they move. */
async function inOrder(pages) {
  await Promise.all(pages.map((page) => sees(page, /^(Your move|\w+ to move)$/)));
  return (await pages[0].getByText("Your move").isVisible()) ? pages : pages.toReversed();
}

async function secondPlayer(host) {
  const page = await demo.open(host.url(), { beside: host });
  await press(page, "Join as another player");
  return page;
}

describe.skipIf(demo.missing)("four in a row", () => {
  test("two pages play to a win through a reload and a closed tab, are watched, and play again", async () => {
    const host = await demo.open("/four/");
    await press(host, "Start a game");
    const link = await host.getByRole("textbox", { name: "Link to this room" }).inputValue();
    await photograph(host, "four-lobby");
    const peek = await demo.open(link, { beside: host });
    await sees(peek, "You are in this room in another tab.");
    await peek.close();
    const guest = await demo.open(link, PHONE);
    await press(guest, "Join");
    let [first, second] = await inOrder([host, guest]);
    await sees(first, /^23:5\d:\d\d$/);

    await second.getByRole("button", { name: "Column 1" }).click();
    await sees(second, "It is not your move.");
    await drop(first, 1);
    await drop(second, 1);
    await discs(second, 2);
    await first.reload();
    await second.close();
    await sees(first, "offline");
    await drop(first, 2);
    second = await demo.open(link, { beside: second });
    await drop(second, 2);

    const spectator = await demo.open("/", { viewport: { width: 640, height: 320 }, reducedMotion: "reduce" });
    await spectator.getByLabel("Room code").fill(link);
    await press(spectator, "Join");
    await spectator.getByLabel("Your name").press("Enter");
    await press(spectator, "Watch");
    await sees(spectator, "Watching");
    await spectator.getByRole("button", { name: "Column 1" }).click();
    await sees(spectator, "You are watching, so you cannot move.");
    await photograph(spectator, "four-spectator");
    const board = await spectator.locator(".board").boundingBox();
    expect(board.y).toBeGreaterThanOrEqual(0);
    expect(board.y + board.height).toBeLessThanOrEqual(320);
    for (const [index, column] of [3, 3, 4].entries()) {
      const mover = [first, second][index % 2];
      await discs(mover, 4 + index);
      await drop(mover, column);
    }
    await sees(first, "You win!");
    for (const page of [second, spectator]) {
      await sees(page, /^(Red|Blue) wins\.$/);
      expect(await boardOf(page)).toEqual(await boardOf(first));
      expect(await page.locator(".winning").count()).toBe(4);
    }
    expect(await coveredByResult(second, ".hole", "four-result")).toEqual([]);
    await second.reload();
    await sees(second, /^(Red|Blue) wins\.$/);

    await press(first, "Rematch");
    await sees(second, "wants a rematch");
    await sees(second, /^(Red|Blue) wins\.$/);
    await second.getByRole("button", { name: "Rematch" }).dblclick({ delay: 80 });
    await discs(spectator, 0);
    first.on("dialog", (dialog) => dialog.accept());
    await press(first, "Resign");
    await sees(second, "You win!");
    await sees(spectator, "resigned");

    // A rematch that begins while its asker is away is among their games when they look again.
    await press(first, "Rematch");
    await sees(second, "wants a rematch");
    await press(first, "Hide");
    await first.getByRole("link", { name: "New game" }).click();
    await first.getByText("Your games").waitFor({ state: "attached" });
    await press(second, "Rematch");
    await expect
      .poll(
        async () => {
          await first.evaluate("document.dispatchEvent(new Event('visibilitychange'))");
          return first.locator(".my-games small").allTextContents();
        },
        { interval: 500 },
      )
      .toEqual([expect.stringMatching(/^(your|their) move/)]);
  });

  test("a move shows before the room has answered, and its disc neither blinks nor doubles", async () => {
    const host = await demo.open("/four/");
    await press(host, "Start a game");
    await sees(host, "Invite a friend");
    const [mover] = await inOrder([host, await secondPlayer(host)]);
    const atOnce = await mover.evaluate(() => {
      const board = document.querySelector(".board");
      window.changes = 0;
      new MutationObserver((records) => (changes += records.length)).observe(board, { childList: true, subtree: true });
      board.firstChild.click();
      return board.querySelectorAll(".pending .disc").length;
    });
    expect(atOnce).toBe(1);
    await discs(mover, 1);
    expect(await mover.evaluate("changes")).toBe(1);
  });

  test("a full column is refused with the reason, and a move that the room has not got is shown as unsent", async () => {
    const host = await demo.open("/four/");
    await press(host, "Start a game");
    await sees(host, "Invite a friend");
    const guest = await secondPlayer(host);
    const pages = await inOrder([host, guest]);
    const [mover] = pages;
    let held: (() => void)[] | undefined;
    await mover.routeWebSocket(/rooms/, (socket) => {
      const server = socket.connectToServer();
      socket.onMessage((message) => (held ? held.push(() => server.send(message)) : server.send(message)));
    });
    await mover.reload();
    for (let move = 0; move < 6; move++) {
      await discs(pages[move % 2], move);
      await drop(pages[move % 2], 1);
    }
    await discs(mover, 6);
    await drop(mover, 1);
    await sees(mover, "That column is full.");

    held = [];
    await drop(mover, 2);
    await sees(mover, "Not sent yet");
    expect(await mover.evaluate("dispatchEvent(new Event('beforeunload', { cancelable: true }))")).toBe(false);
    for (const send of held.splice(0)) send();
    held = undefined;
    await sees(mover, "to move");
    await discs(pages[1], 7);
  });

  test("a quick game with the bot waits in the list of games while its player starts another", async () => {
    const page = await demo.open("/four/", PHONE);
    await press(page, "Start a game");
    await page.getByLabel("Clock").selectOption({ index: 1 });
    await press(page, "Add a bot");
    await drop(page, 1);
    await sees(page, "The bot to move");
    await sees(page, "Your move");
    await sees(page, /^00:[12]\d$/);
    const board = await boardOf(page);

    const warnings = [];
    page.on("dialog", (dialog) => (warnings.push(dialog.message()) === 1 ? dialog.dismiss() : dialog.accept()));
    await page.getByRole("link", { name: "New game" }).click();
    expect(warnings).toEqual([expect.stringContaining("It is your move, with under a minute left.")]);
    await page.getByRole("link", { name: "New game" }).click();
    await page.getByRole("link", { name: /^The bot your move/ }).click();
    await sees(page, "Your move");
    expect(await boardOf(page)).toEqual(board);
    await press(page, "Resign");
    await sees(page, "You resigned. The bot wins.");
    expect(await page.getByText("wants a rematch").count()).toBe(0);
    const rematch = await page.getByRole("button", { name: "Rematch" }).boundingBox();
    expect(rematch.y + rematch.height).toBeLessThanOrEqual(PHONE.viewport.height);
    await page.getByRole("link", { name: "New game" }).click();
    await sees(page, "Start a game");
    expect(await page.locator(".my-games a").count()).toBe(0);
  });

  test("a page of version 1 is told to reload, though the server keeps its rules", async () => {
    const old = connect(fourVersion1, { url: demo.server.url, WebSocket });
    await expect(old).rejects.toMatchObject({ code: "game_mismatch", outdated: "page" });
  });

  test("a player who gives up their seat loses", async () => {
    const host = await demo.open("/four/");
    await press(host, "Start a game");
    await sees(host, "Invite a friend");
    // The room's code alone, as the brawler's page would take it.
    const guest = await demo.open(`/${new URL(host.url()).search}`, { beside: host });
    await sees(guest, "That room is playing another game.");
    await guest.getByRole("link", { name: "Try Four in a row" }).click();
    await press(guest, "Join as another player");
    const [leaver, stayer] = await inOrder([host, guest]);
    await leaver.evaluate("client.leave()");
    await sees(stayer, "You win!");
    await sees(stayer, /^(Red|Blue) left\./);
  });
});
