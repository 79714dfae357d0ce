import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { quickMatch } from "../../client-sdk/index.ts";
import { digitsGame, tally } from "../support/games.ts";
import { clientsOf, heard, NEAR, startMatch } from "../support/netcode.ts";
import { harness } from "./harness.ts";

const MINUTE = 60_000;
const pass = (ms) => vi.advanceTimersByTimeAsync(ms);

beforeEach(() => vi.useFakeTimers());
afterEach(() => {
  vi.useRealTimers();
  vi.unstubAllGlobals();
});

/** A client that has sat in a lobby for a while, and whose server then fails in this way. */
async function loseServer(fate, options = {}) {
  const rig = harness(tally, [{ ...NEAR, ready: false }]);
  const client = await rig.join(options);
  const errors = heard(client, "error");
  await rig.run(6000);
  rig.server.fate = fate;
  rig.sockets[0].near.fail();
  const lostAt = Date.now();
  return { ...rig, client, errors, retries: () => rig.sockets.slice(1).map(({ openedAt }) => openedAt - lostAt) };
}

function stubPage() {
  const [window, document] = [new EventTarget(), Object.assign(new EventTarget(), { hidden: false })];
  vi.stubGlobal("addEventListener", window.addEventListener.bind(window));
  vi.stubGlobal("document", document);
  return { online: window, visibilitychange: document };
}

describe("a client that has lost its server", () => {
  test("never tries a path twice, since Firefox would delay it", async () => {
    const { sockets } = await loseServer("fail");
    await pass(10_000);
    const paths = sockets.map(({ url }) => new URL(url).pathname);
    expect([paths.length > 10, new Set(paths).size]).toEqual([true, paths.length]);
  });

  test("tries quickly at first, then twice a minute, and gives up after an hour", async () => {
    const { client, retries } = await loseServer("fail");
    await pass(59 * MINUTE);
    expect(retries().filter((at) => at < 2000).length).toBeGreaterThanOrEqual(5);
    const late = retries().filter((at) => at > 9 * MINUTE);
    const gaps = late.slice(1).map((at, index) => at - late[index]);
    expect([late.length > 85, late.length < 115, Math.max(...gaps) - Math.min(...gaps) > 5000]).toEqual([
      true,
      true,
      true,
    ]);
    expect(client.status).toBe("reconnecting");
    await pass(24 * 60 * MINUTE);
    expect([client.getSnapshot().error.code, retries().length < 170, vi.getTimerCount()]).toEqual([
      "unreachable",
      true,
      0,
    ]);
  });

  test("backs off as well from a server that opens each socket and drops it", async () => {
    const { retries } = await loseServer("reconnect");
    await pass(10 * MINUTE);
    expect(retries().length).toBeLessThan(55);
  });

  test.each([
    ["online", false],
    ["online", true],
    ["visibilitychange", false],
  ])("tries at once on %s (hidden: %s)", async (event, hidden) => {
    const page = stubPage();
    document.hidden = hidden;
    const { client, server, run, retries } = await loseServer("fail");
    await pass(10 * MINUTE);
    for (const count = retries().length; retries().length === count; ) await pass(1000);
    await pass(1000);
    server.fate = undefined;
    page[event].dispatchEvent(new Event(event));
    await run(300);
    expect(client.status).toBe("lobby");
  });

  test("does not wait for a socket that was opened while the network was away", async () => {
    const page = stubPage();
    const { client, server, run, retries } = await loseServer("hang");
    await pass(MINUTE);
    for (const count = retries().length; retries().length === count; ) await pass(100);
    server.fate = undefined;
    page.online.dispatchEvent(new Event("online"));
    await run(600);
    expect(client.status).toBe("lobby");
  });

  test("outlasts a socket that cannot be made, and one that errs and never closes", async () => {
    const { client, server, sockets, run } = await loseServer("throw");
    await pass(2000);
    expect(sockets.length).toBeGreaterThan(3);
    server.fate = "hang";
    await pass(1000);
    const hung = sockets.at(-1);
    server.fate = undefined;
    hung.dispatchEvent(new Event("error"));
    await run(1500);
    expect([client.status, hung.readyState]).toEqual(["lobby", 2]);

    const count = sockets.length;
    hung.dispatchEvent(new Event("close"));
    await run(1000);
    expect([client.status, sockets.length]).toEqual(["lobby", count]);
  });

  test("does not give up while its device is offline", async () => {
    const { client } = await loseServer("fail", { reconnectTimeout: MINUTE });
    vi.stubGlobal("navigator", { onLine: false });
    await pass(10 * MINUTE);
    expect(client.status).toBe("reconnecting");
    vi.stubGlobal("navigator", { onLine: true });
    await pass(2 * MINUTE);
    expect(client.status).toBe("closed");
  });

  test.each(["overloaded", "over_quota"])("is told once of %s, spares the server, and returns", async (code) => {
    const { client, errors, server, run, retries } = await loseServer(code);
    await pass(5000);
    expect([client.status, errors.map(({ code }) => code), retries().length <= 4]).toEqual([
      "reconnecting",
      [code],
      true,
    ]);
    server.fate = undefined;
    await run(5000);
    expect(client.status).toBe("lobby");
  });

  test("gives up with the outage's own code", async () => {
    const { client } = await loseServer("over_quota", { reconnectTimeout: MINUTE });
    await pass(2 * MINUTE);
    expect(client.getSnapshot()).toMatchObject({ status: "closed", error: { code: "over_quota" } });
  });
});

test("a spectator that was dropped while hidden has its whole reconnectTimeout when it is shown", async () => {
  const { sockets, join, run } = harness();
  const client = await join({ spectate: true, reconnectTimeout: MINUTE });
  await run(6000);
  const tooSlow = { type: "error", problem: { code: "too_slow", message: "" } };
  sockets[0].dispatchEvent(new MessageEvent("message", { data: JSON.stringify(tooSlow) }));
  await pass(10 * MINUTE);
  expect([client.status, sockets.length]).toEqual(["reconnecting", 1]);
  client.update();
  await run(300);
  expect(client.status).toBe("lobby");
});

describe("a first connection", () => {
  test("reaches a server whose sockets take 4 s to open", async () => {
    const { server, join } = harness();
    server.openMs = 4000;
    expect((await join({}, 10_100)).seat).toBe(1);
  });

  test("rides out 3 s of failures", async () => {
    const { server, join } = harness();
    server.fate = "fail";
    setTimeout(() => Object.assign(server, { fate: undefined }), 3000);
    expect((await join({}, 4500)).seat).toBe(1);
  });

  test("rides them out for a short code too", async () => {
    const until = Date.now() + 3000;
    const answer = async () =>
      Date.now() < until ? new Response("", { status: 503 }) : Response.json({ room: "bcdfg" });
    vi.stubGlobal("fetch", answer);
    const { join, run } = harness();
    const joining = join({ code: "short" }, 0);
    await run(5000);
    expect((await joining).room).toBe("bcdfg");
  });

  test.each([2000, 30_000])("is given up after a connectTimeout of %i", async (connectTimeout) => {
    const { server, join } = harness();
    server.fate = "fail";
    const startedAt = Date.now();
    const failure = join({ connectTimeout }, 0).then(({ code }) => [code, Date.now() - startedAt]);
    await pass(MINUTE);
    expect(await failure).toEqual(["unreachable", expect.closeTo(connectTimeout, -1)]);
    expect((await join({ connectTimeout: -connectTimeout })).code).toBe("bad_option");
  });

  test.each(["overloaded", "over_quota"])("and a quick match reject with %s, and do not try again", async (code) => {
    const { server, sockets, join, WebSocket } = harness();
    server.fate = code;
    const search = quickMatch(tally, { url: "https://game.example", WebSocket }).catch((error) => error);
    const errors = [await join(), await search];
    await pass(MINUTE);
    expect([errors.map(({ code }) => code), sockets.length, vi.getTimerCount()]).toEqual([[code, code], 2, 0]);
  });
});

describe("a socket that died silently", () => {
  const game = digitsGame();
  const requests = [
    ["a move", (client) => client.play(1).catch(() => {})],
    ["a command", (client) => client.command({})],
  ];

  test.each(requests)("shows within about 3 s of %s, which then arrives", (_, request) => {
    const simulation = startMatch([NEAR, NEAR], { game });
    simulation.run(1000);
    const [client, other] = clientsOf(simulation);
    const { frame } = other;
    simulation.players[0].device.cut(0, { silently: true });
    request(client);
    expect(simulation.runUntil(() => client.status === "reconnecting", 3200)).toBe(true);
    expect(simulation.runUntil(() => other.frame > frame, 1000)).toBe(true);
  });

  test.each(requests)("is not suspected when %s is answered", (_, request) => {
    const simulation = startMatch([NEAR, NEAR], { game });
    simulation.run(1000);
    const traffic = [];
    simulation.players[0].device.onTraffic = (_, data) => traffic.push(data);
    request(clientsOf(simulation)[0]);
    simulation.run(5000);
    expect([traffic.length > 1, traffic.includes("ping")]).toEqual([true, false]);
  });

  test("shows soon after the page is", async () => {
    const page = stubPage();
    const { sockets, join, run } = harness(tally, [{ ...NEAR, ready: false }]);
    await join();
    await run(6000);
    sockets[0].near.severed = sockets[0].near.peer.severed = true;
    page.visibilitychange.dispatchEvent(new Event("visibilitychange"));
    await run(3000);
    expect(sockets).toHaveLength(2);
  });
});

test("a page's extra sockets bring its credentials, outlast the connect timeout, and close with it", async () => {
  const { join, run, network, sockets, simulation } = harness();
  const client = await join({ auth: "uma", connectTimeout: 2000 });
  const update = () => {
    client.update();
    simulation.after(16, update);
  };
  update();
  network.loss = 0.05;
  await run(16_000);
  expect([client.stats.extraSockets, sockets.length]).toEqual([3, 4]);
  for (const { protocols } of sockets) expect(protocols).toEqual(sockets[0].protocols);
  client.close();
  expect([sockets.map(({ readyState }) => readyState), vi.getTimerCount()]).toEqual([[2, 2, 2, 2], 0]);
});
