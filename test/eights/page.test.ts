import { describe, expect, test } from "vitest";
import { PHONE, photograph, press, sees, useDemo } from "../support/browser.ts";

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
      expect(await page.locator(".showdown li").count()).toBe(3);
    }
    await photograph(pages[1], "eights-end");
  });
});
