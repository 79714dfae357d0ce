// Runs in a network namespace of its own: workerd, the wire, and the clients of each case.
import { fork } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { build } from "esbuild";
import { chromium } from "playwright-core";
import { WebSocket } from "ws";
import { type ConnectOptions, connect } from "../../client-sdk/connect.ts";
import { mintRoomCode } from "../../core/wire/room-code.ts";
import { runLoad } from "../../devtools/load/run-load.ts";
import type { NetworkConditions } from "../../devtools/simulator/network.ts";
import { startServer } from "../../test/support/server.ts";
import { findTool } from "../../test/support/tools.ts";
import { scriptsFrom } from "../scripts.ts";
import { CASES, type Case, type Figures, gameFor, inputsFor, SECONDS, Tally } from "./cases.ts";
import type { Play } from "./page.ts";

export interface Results {
  /** For each of `CASES`. */
  cases: Figures[];
  pages: Awaited<ReturnType<Play>>[];
}

const BROWSER_SECONDS = 30;
const BROWSER_NETWORK = { latency: 25, loss: 0.03 };
const UPDATE_MS = 16;
const MOST_CLIENTS = 20;

const networks: Record<number, NetworkConditions> = {};
/** Each player has an address of its own, and so its own blackouts. */
function addressWith(network: NetworkConditions): string {
  const host = Object.keys(networks).length + 2;
  networks[host] = network;
  return `10.77.0.${host}`;
}

function oneSocketAtATime() {
  let first: WebSocket | undefined;
  return class extends WebSocket {
    constructor(url: string, protocols: string[]) {
      if (first && first.readyState <= WebSocket.OPEN) throw new Error("This client is held to one socket.");
      super(url, protocols);
      first = this;
    }
  };
}

async function playCase(given: Case, addresses: string[], port: number): Promise<Figures> {
  const game = gameFor(given);
  const tally = new Tally();
  const seats = inputsFor(given, scripts).flatMap((inputs) => {
    const room = mintRoomCode();
    return inputs.map(async (input) => {
      const socket = given.oneSocket ? oneSocketAtATime() : WebSocket;
      const url = `http://${addresses.pop()}:${port}`;
      const client = await connect(game, {
        ...given.netcode,
        url,
        room,
        WebSocket: socket,
        taps: [tally],
      } as ConnectOptions);
      const timer = setInterval(() => {
        client.setInput(input(client.frame));
        client.update();
      }, UPDATE_MS);
      await new Promise((resolve) => client.on("start", resolve));
      return { client, timer };
    });
  });
  const playing = await Promise.all(seats);
  await sleep(1000 * SECONDS);
  const figures = tally.figuresOf(playing.map(({ client }) => client));
  for (const { client, timer } of playing) {
    clearInterval(timer);
    client.close();
  }
  return figures;
}

/** The indices of `CASES`, in order, with as many at a time as the machine can play without adding stalls of its own. */
function inBatches(): number[][] {
  const batches: number[][] = [];
  let clients = Number.POSITIVE_INFINITY;
  for (const [index, { rooms, seats }] of CASES.entries()) {
    clients += rooms * seats;
    if (clients > MOST_CLIENTS) {
      batches.push([]);
      clients = rooms * seats;
    }
    batches[batches.length - 1].push(index);
  }
  return batches;
}

async function playInChromium(addresses: string[], port: number): Promise<Results["pages"]> {
  const executablePath = findTool("chromium", "the loss benchmark's pages");
  if (!executablePath) return [];
  const { outputFiles } = await build({ entryPoints: ["bench/loss/page.ts"], bundle: true, write: false });
  const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--no-proxy-server"] });
  const plan = { room: mintRoomCode(), seconds: BROWSER_SECONDS };
  const play = async (address: string) => {
    const page = await browser.newPage();
    await page.goto(`http://${address}:${port}/rooms/absent`);
    await page.addScriptTag({ content: outputFiles[0].text });
    return page.evaluate((plan) => (window as unknown as { play: Play }).play(plan), plan);
  };
  return Promise.all(addresses.map(play)).finally(() => browser.close());
}

const { scripts } = scriptsFrom(process.argv[2]);
const addresses = CASES.map(({ rooms, seats, network }) =>
  Array.from({ length: rooms * seats }, () => addressWith(network)),
);
const pageAddresses = [addressWith(BROWSER_NETWORK), addressWith(BROWSER_NETWORK)];
await once(fork(new URL("wire.js", import.meta.url), [JSON.stringify(networks)]), "message");
const server = await startServer({
  entry: "test/direct/plain-server.ts",
  host: "0.0.0.0",
  settings: { roomsPerMinute: 0 },
});
try {
  // Until its code is compiled, a server is slower than one that has been up for a minute.
  await runLoad({ url: server.url, rooms: 20, seconds: 10 });
  const cases: Figures[] = [];
  for (const indices of inBatches()) {
    const playing = indices.map((index) => playCase(CASES[index], addresses[index], server.port));
    cases.push(...(await Promise.all(playing)));
  }
  const pages = await playInChromium(pageAddresses, server.port);
  await new Promise((resolve) => process.send?.({ cases, pages } satisfies Results, resolve));
} finally {
  await server.stop();
}
process.exit();
