import { randomBytes } from "node:crypto";
import { connect, quickMatch } from "rollroom";
import { connectRecords } from "rollroom/records/client";
import { onTestFinished, vi } from "vitest";
import { WebSocket } from "ws";
import { newCredential, SECRET } from "./fixtures.ts";
import { duel } from "./games.ts";

export const until = <T>(condition: () => T) => vi.waitUntil(condition, { timeout: 60_000, interval: 25 });

/** One of the games throws on purpose. */
function update(client) {
  try {
    client.update();
  } catch (error) {
    if (!error.message.includes("The wheels")) throw error;
  }
}

/** Ways to reach the server that `server()` gives, which is made from ./server.ts unless a test needs only its players. */
export function harness(server) {
  const post = async (path, body = {}) =>
    (await fetch(server().url + path, { method: "POST", body: JSON.stringify(body) })).json();
  const rows = async (query) => (await (await server().database()).prepare(query).all()).results;

  /** A guest, unless `auth` says otherwise. A tick game's client is kept running. */
  function person(name, auth = newCredential()) {
    const records = connectRecords({ url: server().url, auth });
    const enter =
      (how) =>
      async (game, options = {}) => {
        const client = await how(game, { ...records.options, WebSocket, player: { name }, ...options });
        const timer = game.identity.tickRate && setInterval(update, 10, client);
        onTestFinished(() => {
          clearInterval(timer);
          client.close();
        });
        return client;
      };
    return { ...records, auth, connect: enter(connect), quickMatch: enter(quickMatch) };
  }

  /** The people's clients, in their order, once the match runs. */
  async function startMatch(game, people, how = "quickMatch", options = {}) {
    const room = how === "connect" ? { room: randomBytes(6).toString("hex"), create: true } : {};
    const clients = await Promise.all(people.map((one) => one[how](game, { ...room, ...options })));
    await until(() => clients.every(({ status }) => status === "playing"));
    return clients;
  }

  /** The first of the two wins. */
  async function winDuel([winner, loser]) {
    if (loser.seat === 0) await loser.play("pass");
    await until(() => winner.getSnapshot().turn?.active.includes(winner.seat));
    await winner.play("win");
  }

  return {
    post,
    rows,
    person,
    startMatch,
    winDuel,
    state: (change) => post("/test/state", change),
    finished: (who, game = duel, count = 1) =>
      until(async () => {
        const { items } = await who.finishedGames(game);
        return items.length >= count && items;
      }),
    /** Every row of every table. */
    async dump() {
      const tables = await rows("SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT GLOB '_*cf_*'");
      const contents = tables.map(async ({ name }) => [name, await rows(`SELECT * FROM ${name}`)]);
      return Object.fromEntries(await Promise.all(contents));
    },
    /** A route of the console. With a body it is an action. */
    async owner(path, body?) {
      const headers = { Authorization: `Bearer ${encodeURIComponent(SECRET)}` };
      const init = body && { method: "POST", body: JSON.stringify(body) };
      const response = await fetch(`${server().url}/console/${path}`, { headers, ...init });
      if (!response.ok) throw new Error((await response.json()).message);
      return response.json();
    },
  };
}
