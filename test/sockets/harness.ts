import { connect, listRooms, quickMatch } from "rollroom";
import { vi } from "vitest";
import { WebSocket } from "ws";
import { startServer } from "../support/server.ts";

/** Generous, since only a failure ever waits this long. */
export const until = <T>(condition: () => T) => vi.waitUntil(condition, { timeout: 60_000, interval: 20 });

/** The test server, with ways to reach it. `stop` closes every client that was made through it. */
export async function startHarness(settings = {}) {
  const server = await startServer({ entry: "test/sockets/server.ts", settings: { roomsPerMinute: 0, ...settings } });
  const clients = new Set();
  const enter = (how) => async (game, options) => {
    const client = await how(game, { url: server.url, WebSocket, ...options });
    clients.add(client);
    return client;
  };
  const get = async (path) => (await fetch(server.url + path)).json();
  return {
    server,
    get,
    connect: enter(connect),
    quickMatch: enter(quickMatch),
    listRooms: (game, options) => listRooms(game, { url: server.url, ...options }),
    heard: async (hook, room) => (await get("/heard")).filter((call) => call.hook === hook && call.room === room),
    async stop() {
      for (const client of clients) client.close();
      await server.stop();
    },
  };
}

/** Plays `walk` with inputs that keep changing. The function it returns ends the match, and waits for everyone. */
export function keepWalking(clients) {
  let stop = false;
  const timer = setInterval(() => {
    for (const client of clients) {
      client.setInput({ move: (Math.floor(client.frame / (5 + client.seat)) % 3) - 1, stop });
      client.update();
    }
    if (clients.every(({ status }) => status === "ended" || status === "closed")) clearInterval(timer);
  }, 8);
  return () => {
    stop = true;
    return until(() => clients.every(({ status }) => status === "ended"));
  };
}

export async function say(client, word) {
  await until(() => client.status === "playing" && client.getSnapshot().turn?.active.includes(client.seat));
  await client.play(word);
}
