import { describe, expect, test } from "vitest";
import { useSite } from "./site.ts";

const site = useSite(
  "a game in another site's frame",
  `export { joinByLink } from "rollroom";
   export { digitsGame } from "./test/support/games.ts";`,
  { entry: "test/page/portal-server.ts" },
);

/** A portal's page, which shows the game from another site, in a sandboxed frame. */
async function embed(host) {
  const at = (name) => `http://${name}:${site.server.port}/`;
  const page = await site.open(at("shop.test"));
  await page.setContent(`<iframe sandbox="allow-scripts allow-same-origin" src="${at(host)}"></iframe>`);
  const frame = await (await page.waitForSelector("iframe")).contentFrame();
  await frame.waitForFunction("window.joinByLink");
  return frame;
}

const join = (frame, options) =>
  frame.evaluate(
    (options) =>
      joinByLink(digitsGame(), options).then(
        (client) => Object.assign(window, { client }).client.room,
        (error) => error.code,
      ),
    { url: site.remote, ...options },
  );

describe.skipIf(site.missing)("a game in another site's frame", () => {
  test("is played from any subdomain that origins names, by a short code", async () => {
    const [host, guest] = [await embed("v1.portal.test"), await embed("v2.portal.test")];
    const room = await join(host, { code: "short" });
    expect(await join(guest, { room })).toBe(room);
    await host.waitForFunction("client.getSnapshot().turn");
    await host.evaluate("client.play(7)");
    await guest.waitForFunction("client.state?.turns[0]?.moves[0] === 7");
  });

  test("is told when its origin is not listed", async () => {
    expect(await join(await embed("elsewhere.test"))).toBe("origin_not_allowed");
  });
});
