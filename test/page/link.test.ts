import { describe, expect, test } from "vitest";
import { useSite } from "./site.ts";

const site = useSite(
  "joinByLink and the React hook",
  `export * from "rollroom";
   export * from "rollroom/react";
   export * as React from "react";
   export { createRoot } from "react-dom/client";
   export { digitsGame, tallyGame } from "./test/support/games.ts";`,
);

const join = (page, options = {}, rules = {}) =>
  page.evaluate(
    async ([options, rules]) => {
      const step = (_state, _inputs, ctx) => ctx.commands.length > 0 && ctx.end();
      window.client = await joinByLink(tallyGame({ seats: { min: 2, max: 2 }, step, ...rules }), options);
      client.run({});
      return { room: client.room, seat: client.seat, link: client.link, token: client.token };
    },
    [options, rules],
  );

describe.skipIf(site.missing)("joinByLink", () => {
  test("mints a room, and keeps each tab's seat over a reload and a closed tab", async () => {
    const host = await site.open("/?level=2#top");
    const first = await join(host);
    expect(host.url()).toBe(`${site.server.url}/?level=2&room=${first.room}#top`);
    expect(first.link).toBe(`${site.server.url}/?room=${first.room}`);
    const tab = await site.open(first.link, { beside: host });
    const second = await join(tab);
    expect([first.seat, second.seat]).toEqual([0, 1]);

    await Promise.all([host.reload(), tab.reload()]);
    expect(await Promise.all([join(host), join(tab)])).toEqual([first, second]);
    await Promise.all([host.close(), tab.close()]);
    expect(await join(await site.open(first.link, { beside: host }))).toEqual(first);
  });

  test("returns to the seat of a tab that was killed without a word", async () => {
    const killed = await site.open("/", {
      before: () => addEventListener("pagehide", (event) => event.stopImmediatePropagation()),
    });
    const first = await join(killed);
    await killed.goto("about:blank");
    const again = await site.open(first.link, { beside: killed });
    await killed.close();
    expect(await again.evaluate((token) => localStorage[`rollroom:open:${token}`], first.token)).toBe("yes");
    expect(await join(again)).toEqual(first);
  });

  test("takes a room of null, as from searchParams.get, for none, and a linkBase that is a file beside the page", async () => {
    const page = await site.open();
    const { room, link } = await join(page, { room: null, linkBase: "play.html" });
    const { url } = site.server;
    expect([page.url(), link]).toEqual([`${url}/?room=${room}`, `${url}/play.html?room=${room}`]);
  });

  test("makes a second player of a tab that was opened with a copy of the first one's storage", async () => {
    const host = await site.open();
    await join(host);
    const [copy] = await Promise.all([host.waitForEvent("popup"), host.evaluate("void open(client.link)")]);
    await copy.waitForFunction("window.joinByLink");
    expect(await copy.evaluate("sessionStorage.length")).toBe(1);
    expect((await join(copy)).seat).toBe(1);
    expect(await host.evaluate("client.status")).not.toBe("closed");
  });

  test("leaves the friend's seat free when a host opens their own invitation", async () => {
    const host = await site.open(site.remote);
    const first = await join(host);
    expect(await join(await site.open(first.link, { beside: host }))).toEqual(first);
    await host.waitForFunction("client.getSnapshot().error?.code === 'replaced'");
    expect((await join(await site.open(first.link))).seat).toBe(1);
  });

  test("takes a new seat when the kept one is gone, and reads a link that was pasted with its full stop", async () => {
    const host = await site.open();
    const first = await join(host);
    await host.evaluate("client.leave()");
    await host.goto(`${first.link}.`);
    const again = await join(host);
    expect(again.token).not.toBe(first.token);
    expect(host.url()).toBe(first.link);
  });

  test("lets a player whom the host started without join when the match is over", async () => {
    const [host, guest] = [await site.open("/?room=hasty"), await site.open("/?room=hasty")];
    const rules = { seats: { min: 1, max: 2 } };
    for (const page of [host, guest]) await join(page, { ready: false }, rules);
    await host.evaluate("client.start()");
    await host.waitForFunction("client.status === 'playing'");
    await host.evaluate("client.command('resign')");
    await host.waitForFunction("client.status === 'ended'");
    await guest.reload();
    expect((await join(guest, {}, rules)).seat).toBe(1);
  });

  test("leads everyone from a room of an older version to one new room, but an older page to none", async () => {
    const host = await site.open();
    const old = await join(host);
    await host.reload();
    const moved = await join(host, {}, { version: 2 });
    const guest = await join(await site.open(old.link), {}, { version: 2 });
    expect([moved.room, guest.room, guest.seat]).toEqual([`${old.room}_v2`, `${old.room}_v2`, 1]);
    await host.reload();
    expect(await join(host, {}, { version: 2 })).toEqual(moved);
    await expect(join(await site.open(moved.link))).rejects.toThrow("This page is older");
  });

  test("makes a room that was lost under its tabs again, with the same seats and bots", async () => {
    const rules = "tallyGame({ seats: { min: 3, max: 3 }, bot: () => ({}) })";
    const enter = (page, options) =>
      page.evaluate(`joinByLink(${rules}, ${options}).then((joined) => (window.client = joined).seat)`);
    const tabs = [await site.open("/?room=edited"), await site.open("/?room=edited")];
    for (const tab of tabs) await enter(tab, "{ ready: false }");
    await tabs[0].evaluate("client.addBot({ name: 'Kit' })");
    await tabs[1].waitForFunction("client.players[2]");
    // As the Vite plugin does after an edit of the rules.
    for (const tab of tabs) {
      await tab.reload();
      await tab.evaluate(() => {
        window.WebSocket = class extends WebSocket {
          constructor(url, protocols) {
            super(url.replace("edited", "edited_edit1"), protocols);
          }
        };
      });
    }
    expect([await enter(tabs[1], "{}"), await enter(tabs[0], "{}")]).toEqual([1, 0]);
    expect(await tabs[0].evaluate("client.players[2]")).toEqual({ name: "Kit" });
  });

  test("works with storage blocked or spoilt, and links to the page that the author names", async () => {
    const block = () => {
      const get = () => {
        throw new DOMException("Access is denied.", "SecurityError");
      };
      for (const store of ["localStorage", "sessionStorage"]) Object.defineProperty(window, store, { get });
      // Firefox refuses this too.
      window.BroadcastChannel = new Proxy(BroadcastChannel, { construct: get });
    };
    const { room, link } = await join(await site.open("/", { before: block }), {
      linkBase: "https://ann.example/game",
    });
    expect(link).toBe(`https://ann.example/game?room=${room}`);
    const spoil = () => localStorage.setItem("rollroom:seats", '{"not":"a list"}');
    expect((await join(await site.open(`/?room=${room}`, { before: spoil }))).seat).toBe(1);
  });
});

describe.skipIf(site.missing)("useRoom", () => {
  function mount() {
    const game = digitsGame();
    function Table(options) {
      const { client, snapshot, error } = useRoom(game, { ...options, player: { name: "Ann" } });
      window.client = client;
      const seats = snapshot?.seats.map(({ online }) => (online ? "online" : "offline"));
      return (
        error?.code ?? (snapshot ? `${client.room} ${snapshot.isHost} ${seats} ${snapshot.state?.turns.length}` : "…")
      );
    }
    const root = createRoot(document.querySelector("main"));
    window.render = (options) =>
      root.render(React.createElement(React.StrictMode, null, options && React.createElement(Table, options)));
  }
  const shows = (page, text) => expect.poll(() => page.textContent("main")).toBe(text);

  test("takes one seat under StrictMode, follows the game, and has the same seat when mounted again", async () => {
    const page = await site.open("/?room=strict");
    const sockets = [];
    page.on("websocket", (socket) => sockets.push(socket));
    await page.evaluate(mount);
    await page.evaluate("render({})");
    await shows(page, "strict true online undefined");
    await (await site.open("/?room=strict")).evaluate("joinByLink(digitsGame()).then(() => {})");
    await shows(page, "strict true online,online 0");
    await page.evaluate("render({}); client.play(3)");
    await shows(page, "strict true online,online 1");
    expect(sockets).toHaveLength(1);

    await page.evaluate("render(null)");
    await expect.poll(() => sockets[0].isClosed()).toBe(true);
    await page.evaluate("render({})");
    await shows(page, "strict true online,online 1");
  });

  test("gives two components one seat in one room, for as long as either is mounted", async () => {
    const page = await site.open();
    await page.evaluate(() => {
      const game = digitsGame();
      const Seats = () => `${useRoom(game).snapshot?.seats.filter(({ online }) => online).length} `;
      const root = createRoot(document.querySelector("main"));
      window.render = (...keys) => root.render(keys.map((key) => React.createElement(Seats, { key })));
    });
    const sockets = [];
    page.on("websocket", (socket) => sockets.push(socket));
    await page.evaluate("render('a', 'b')");
    await shows(page, "1 1 ");
    await page.evaluate("render('b', 'c', 'd')");
    await shows(page, "1 1 1 ");
    expect(sockets.map((socket) => socket.isClosed())).toEqual([false]);
    await page.evaluate("render()");
    await expect.poll(() => sockets[0].isClosed()).toBe(true);
  });

  test("follows a change of room, and gives a refusal as its error", async () => {
    const page = await site.open();
    await page.evaluate(mount);
    await page.evaluate("render({ room: 'first' })");
    await shows(page, "first true online undefined");
    await page.evaluate("render({ room: 'absent', create: false })");
    await shows(page, "room_not_found");
    expect(page.url()).not.toContain("room=");
  });
});
