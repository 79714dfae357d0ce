import { mkdtempSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { connect, fetchReplay, openReplay, quickMatch } from "rollroom";
import { afterAll, beforeAll, describe, inject, test } from "vitest";
import { WebSocket } from "ws";
import { story, walk } from "../sockets/games.ts";
import { keepWalking, say, until } from "../sockets/harness.ts";
import { checkOutRelease, hasRelease, RELEASES } from "../support/release.ts";
import { startServer } from "../support/server.ts";

// For minutes after a deploy, a Worker of either version can reach an object of either version.

/** Both Workers, at /old and /new, in front of one version's objects. */
function startMixed(commit, objects, storage) {
  const entry = join(mkdtempSync(join(inject("runFolder"), "mixed-")), "server.ts");
  const source = `
    import { Hono } from "hono";
    import * as old from ${JSON.stringify(join(checkOutRelease(commit), "worker/index.ts"))};
    import * as today from ${JSON.stringify(resolve("worker/index.ts"))};
    export const { Room, Matchmaker } = ${objects};
    export default new Hono().route("/old", old.app).route("/new", today.app);`;
  writeFileSync(entry, source);
  return startServer({ entry, storage, settings: { countdownMs: 0 } });
}

describe.each(RELEASES.filter(hasRelease))("a deploy over release %s", (commit) => {
  const servers = {};
  const clients = [];
  const enter = async (how, game, url, options) => {
    const client = await how(game, { url, WebSocket, ...options });
    clients.push(client);
    return client;
  };
  beforeAll(async () => {
    [servers.old, servers.today] = await Promise.all(["old", "today"].map((objects) => startMixed(commit, objects)));
  });
  afterAll(async () => {
    for (const client of clients) client.close();
    await Promise.all(Object.values(servers).map((server) => server.stop()));
  });

  describe.concurrent.each([
    ["old", "old", "new"],
    ["old", "new", "old"],
    ["today", "old", "new"],
    ["today", "new", "old"],
  ])("with %s objects, and the %s Worker ahead of the %s", (objects, ...workers) => {
    const urls = () => workers.map((worker) => `${servers[objects].url}/${worker}`);

    test("players meet by a room's name, and both Workers give its replay", async ({ expect }) => {
      const room = `via ${workers[0]}`;
      const players = [];
      for (const url of urls()) players.push(await enter(connect, story, url, { room }));
      await say(players[0], "once");
      await say(players[1], "end");
      await until(() => players.every(({ status }) => status === "ended"));
      for (const url of urls()) {
        expect((await openReplay(story, await fetchReplay({ url, room }))).end.result).toEqual(["once", "end"]);
      }
    });

    test("players meet by quick match, and play a tick match", async ({ expect }) => {
      const players = await Promise.all(urls().map((url) => enter(quickMatch, walk, url, { region: workers[0] })));
      const finish = keepWalking(players);
      await until(() => players.every(({ confirmedFrame }) => confirmedFrame > 20));
      await finish();
      expect(players[0].getSnapshot().end).toMatchObject({ ...players[1].getSnapshot().end, reason: "finished" });
    });
  });

  test("a short code from the new Worker leads to its room through the old", async ({ expect }) => {
    const host = await enter(connect, story, `${servers.today.url}/new`, { code: "short" });
    const guest = await enter(connect, story, `${servers.today.url}/old`, { room: host.room, create: false });
    expect(guest.seat).toBe(1);
  });

  test("a match that an old object began goes on when the object is updated", async ({ expect }) => {
    const players = [];
    for (const _ of [0, 1]) players.push(await enter(connect, story, `${servers.old.url}/new`, { room: "saga" }));
    await say(players[0], "once");
    await servers.old.kill();
    servers.updated = await startMixed(commit, "today", servers.old.storage);
    const back = await Promise.all(
      ["old", "new"].map((worker, seat) =>
        enter(connect, story, `${servers.updated.url}/${worker}`, { room: "saga", token: players[seat].token }),
      ),
    );
    await say(back[1], "end");
    expect((await until(() => back[0].getSnapshot().end)).result).toEqual(["once", "end"]);
    await servers.updated.kill();
  });
});
