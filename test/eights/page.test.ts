import { describe, expect, test } from "vitest";
import { coveredByResult, PHONE, photograph, press, sees, useDemo } from "../support/browser.ts";

const demo = useDemo("Crazy Eights' page");

/** Plays this page's turns by its buttons until the match is over, and gives the number of cards that it played. */
const playOut = (page) =>
  page.evaluate(async () => {
    let played = 0;
    client.on("effect", ({ type, data }) => (played += type === "played" && data.seat === client.seat));
    while (client.status !== "ended") {
      const controls = ["dialog[open] button", ".hand .fits", ".stock.fits"];
      controls
        .map((selector) => document.querySelector(selector))
        .find(Boolean)
        ?.click();
      await new Promise((resolve) => setTimeout(resolve, 30));
    }
    return played;
  });

async function enterName(page, name) {
  await page.getByLabel("Your name").fill(name);
  return page;
}

describe.skipIf(demo.missing)("Crazy Eights", () => {
  test("four pages find an open table, chat, and play to the end, and none is sent another's hand", async () => {
    const host = await enterName(await demo.open("/eights/", { viewport: { width: 1024, height: 700 } }), "Host");
    await press(host, "Open a table");
    await host.getByLabel("Play to").selectOption({ label: "One round" });
    const pages = [host];
    const received = [];
    for (const name of ["<b>Two</b>", "Three", "Four"]) {
      const guest = await enterName(await demo.open("/eights/", PHONE), name);
      if (name === "Four")
        guest.on("websocket", (socket) => socket.on("framereceived", (frame) => received.push(frame)));
      await guest.getByRole("listitem").getByRole("button").click();
      await sees(guest, "Invite a friend");
      pages.push(guest);
    }
    await pages[1].getByRole("textbox", { name: "Chat" }).fill("Good luck");
    await press(pages[1], "Send");
    await sees(host, "Good luck");
    for (const page of pages) await press(page, "Ready");
    for (const page of pages) await page.locator(".hand button").nth(4).waitFor();
    await sees(host, "<b>Two</b>");

    const handsSent = received.flatMap(({ payload }) => `${payload}`.match(/"hand":\[[\d,]*\]/g) ?? []);
    expect(handsSent).toEqual([`"hand":${JSON.stringify(await pages[3].evaluate("client.state.hand"))}`]);
    await pages[1].locator(".hand button").last().click({ force: true });
    await sees(pages[1], "It is not your turn.");
    const hand = await pages[2].locator(".hand").ariaSnapshot();
    await pages[2].reload();
    await expect.poll(() => pages[2].locator(".hand").ariaSnapshot()).toBe(hand);
    await photograph(host, "eights-desktop");
    await photograph(pages[1], "eights-phone");

    const played = await Promise.all(pages.map(playOut));
    const { winner } = await host.evaluate("client.getSnapshot().end.result");
    expect(played[winner]).toBeGreaterThanOrEqual(5);
    for (const [seat, page] of pages.entries()) {
      await sees(page, seat === winner ? "You win!" : / wins$/);
      expect(await page.locator(".showdown li").count()).toBe(4);
      expect(await page.locator(".words h1").textContent()).toBe("");
    }
    const lastCard = await pages[1].locator(".pile .card").last().getAttribute("aria-label");
    expect(await pages[1].locator(".showdown .card").first().getAttribute("aria-label")).toBe(lastCard);
    expect(await coveredByResult(pages[1], ".showdown li:first-child .card", "eights-result")).toEqual([]);
  });

  test("a table of six fits a phone on its side, goes on without those who are removed, and can be found again", async () => {
    const host = await enterName(await demo.open("/eights/", PHONE), "Host");
    await sees(host, "An eight is wild");
    await photograph(host, "eights-front");
    await press(host, "Open a table");
    await sees(host, "Invite a friend");
    const guest = await enterName(await demo.open(host.url()), "Guest");
    await press(guest, "Join");
    await press(guest, "Ready");
    await host.evaluate("for (let bot = 0; bot < 4; bot++) client.addBot(); client.setReady(true)");
    await host.locator(".hand button").nth(4).waitFor();
    await host.setViewportSize({ width: 640, height: 320 });
    const outside = () =>
      host
        .locator(".hand .card, .stock, .players li, .words")
        .evaluateAll((elements) =>
          elements
            .map((one) => one.getBoundingClientRect())
            .filter(({ top, right, bottom }) => top < 0 || right > 640 || bottom > 320),
        );
    await expect.poll(outside).toEqual([]);

    await host.locator(".stock").dblclick({ delay: 150 });
    await sees(host, "You drew a card.");
    await host.evaluate("client.kick(1)");
    await sees(host, "Guest is gone. A bot plays their cards.");
    await photograph(host, "eights-landscape");
    await sees(guest, "The host removed you.");
    expect(await guest.locator(".hand").isVisible()).toBe(false);
    await host.evaluate("client.kick(2)");
    await expect
      .poll(() => host.locator(".players b").allTextContents())
      .toEqual(["You", "Bot 2", "Bot 4", "Bot 5", "Bot 6"]);

    await host.goto(`${demo.server.url}/eights/`);
    await host.getByRole("button", { name: "Back to table" }).click();
    await sees(host.locator(".stock"), "Pass");
    expect(await host.evaluate("[client.getSnapshot().turn.active, client.state.hand.length]")).toEqual([[0], 6]);
  });
});
