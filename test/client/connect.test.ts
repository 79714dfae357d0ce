import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { connect, connectLocal, quickMatch } from "../../client-sdk/index.ts";
import { readCredentials } from "../../core/wire/credentials.ts";
import { digitsGame, tally, tallyGame } from "../support/games.ts";
import { heard, NEAR, statusOf } from "../support/netcode.ts";
import { harness } from "./harness.ts";

const code = (expected) => expect.objectContaining({ code: expected });

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

test("run plays a match: it reads input, renders, and stops", async () => {
  const { simulation, run, join } = harness();
  const client = await join();
  const frames = [];
  const stop = client.run({
    input: () => ({ move: 1 }),
    render: (state, info) => frames.push({ x: state.x[1], ...info }),
  });
  await run(3000);
  stop();
  const { frame } = client;
  await run(200);
  expect([client.frame, client.seat, frame > 120]).toEqual([frame, 1, true]);
  expect(frames.at(-1).previous.x[1]).toBe(frames.at(-1).x - 1);
  expect(frames.some(({ rolledBack }) => rolledBack)).toBe(true);
  expect(simulation.players[0].client.state.x[1]).toBeGreaterThan(100);
});

test("a dead socket and a first retry that hangs are both given up, and the seat resumed", async () => {
  const { simulation, sockets, fates, run, join } = harness();
  const client = await join();
  client.run({});
  await run(2000);
  sockets[0].near.severed = sockets[0].near.peer.severed = true;
  fates.push("hang");
  await run(4000);
  expect([client.status, sockets.length]).toEqual(["reconnecting", 2]);
  await run(4000);
  expect([client.status, sockets.length, client.getSnapshot().seats[1].away]).toEqual(["playing", 3, false]);
  expect(client.state.awayFrames[1]).toBeGreaterThan(300);
  expect(statusOf(simulation).match.seats[1].desyncs).toBe(0);
});

test.each(["leave", "close"])(
  "after %s() it opens nothing and leaves no timer, even in the middle of a retry",
  async (how) => {
    const { sockets, fates, run, join } = harness();
    const client = await join();
    client.run({});
    fates.push("fail", "fail", "fail");
    sockets[0].near.fail();
    await run(100);
    const left = client[how]();
    // A leave is tried again until the room has it.
    if (how === "leave") await run(5000);
    if (how === "leave") expect(await left).toBe(true);
    const opened = sockets.length;
    await run(30_000);
    expect([client.status, sockets.length, vi.getTimerCount()]).toEqual(["closed", opened, 0]);
  },
);

test("a refusal rejects with its code, and is not retried", async () => {
  const { sockets, run, join } = harness();
  expect(await join({}, 300, tallyGame({ version: 2 }))).toEqual(code("game_mismatch"));
  await run(10_000);
  expect([sockets.length, vi.getTimerCount()]).toEqual([1, 0]);
});

test.each(["fail", "hang"])("a server whose sockets all %s is unreachable", async (fate) => {
  const { fates, join } = harness();
  fates.push(...Array(40).fill(fate));
  expect(await join({}, 15_000)).toEqual(code("unreachable"));
  expect(vi.getTimerCount()).toBe(0);
});

test.each([0, 30, 60, 90])("aborting after %i ms rejects, and frees the seat", async (ms) => {
  const { simulation, run, join } = harness(tally, [{ ...NEAR, ready: false }]);
  const controller = new AbortController();
  if (ms === 0) controller.abort();
  else simulation.after(ms, () => controller.abort());
  expect(await join({ signal: controller.signal })).toEqual(code("aborted"));
  await run(500);
  expect(statusOf(simulation).members).toHaveLength(1);
});

test("a turn game that is under way has its state on arrival, and its start can still be heard", async () => {
  const game = digitsGame();
  const { run, join, simulation, sockets } = harness(game, [{ ...NEAR, move: () => 5 }]);
  const first = await join();
  await run(2000);
  first.close();
  const { constructor: WebSocket } = sockets[0];
  let seen;
  connect(game, { url: "https://game.example", token: first.token, WebSocket, now: () => simulation.now }).then(
    (client) => {
      seen = { turns: client.state.turns.length, starts: heard(client, "start") };
    },
  );
  await run(500);
  expect(seen).toEqual({ turns: 1, starts: [undefined] });
});

test.each([
  ["https://game.example/", "wss://game.example/rooms/kitchen"],
  ["game.example", "wss://game.example/rooms/kitchen"],
  ["http://localhost:8787", "ws://localhost:8787/rooms/kitchen"],
  ["ws://localhost:8787/games/net//", "ws://localhost:8787/games/net/rooms/kitchen"],
  [new URL("wss://game.example/?room=other#top"), "wss://game.example/rooms/kitchen"],
])("%s leads to %s", async (url, expected) => {
  const { sockets, join } = harness();
  await join({ url, room: " Kit Chen " });
  expect(sockets[0].url).toBe(expected);
});

test("auth stays text and out of the address, and a function is asked again for each socket", async () => {
  const { sockets, run, join } = harness();
  let count = 0;
  await join({ auth: async () => `a&b=#${count++}` });
  sockets[0].near.fail();
  await run(1000);
  const authOf = ({ protocols }) => readCredentials(new Headers({ "Sec-WebSocket-Protocol": protocols.join() })).auth;
  expect(sockets.map(authOf)).toEqual(["a&b=#0", "a&b=#1"]);
  expect(sockets.map(({ url }) => new URL(url).search)).toEqual(["", ""]);
});

test.each([
  ["bad_option", { url: "/rooms-on-no-page" }],
  ["bad_option", { url: "ftp://game.example" }],
  ["bad_option", { delay: -1 }],
  ["bad_option", { maxRollback: 1.5 }],
  ["bad_option", { late: "never" }],
  ["bad_option", { localSeats: 5 }],
  ["bad_room", { room: "a/b" }],
  ["bad_payload", { player: { score: 1n } }],
  ["too_large", { options: { text: "x".repeat(5000) } }],
  ["too_large", { options: JSON.parse(`${"[".repeat(33)}${"]".repeat(33)}`) }],
])("%s: %o is refused before a socket is opened", async (expected, options) => {
  const { sockets, join } = harness();
  expect([await join(options), sockets]).toEqual([code(expected), []]);
});

test("a game that throws closes its client with the cause", async () => {
  const cause = new TypeError("no such fighter");
  const broken = tallyGame({
    step() {
      throw cause;
    },
  });
  const { run, join } = harness();
  const client = await join({}, 300, broken);
  const errors = heard(client, "error");
  client.run({});
  await run(2000);
  expect([client.status, errors]).toMatchObject(["closed", [{ code: "game_error", cause }]]);
});

test("aborting a return with a token leaves that seat taken", async () => {
  const { simulation, run, join } = harness();
  const first = await join();
  first.close();
  const controller = new AbortController();
  simulation.after(70, () => controller.abort());
  expect(await join({ token: first.token, signal: controller.signal })).toEqual(code("aborted"));
  await run(500);
  expect([statusOf(simulation).members.length, (await join({ token: first.token })).seat]).toEqual([2, 1]);
});

test.each([
  [2, 1],
  [1, 2],
])("a token for %i local seats brings them back, though %i are asked for", async (held, asked) => {
  const { simulation, run, join } = harness();
  const first = await join({ localSeats: held });
  first.close();
  const client = await join({ token: first.token, localSeats: asked });
  client.run({ input: (index) => ({ move: index === 0 ? 1 : -1 }) });
  await run(3000);
  const [, ...moved] = simulation.players[0].client.state.x.map(Math.sign);
  expect([client.localSeats.length, moved]).toEqual([held, held === 2 ? [1, -1, 0] : [1, 0, 0]]);
});

test("a return to a finished turn game has its state and its result on arrival", async () => {
  const { run, join, simulation, sockets } = harness(digitsGame(), [{ ...NEAR, move: () => 5, options: { turns: 1 } }]);
  const first = await join();
  await run(2000);
  first.close();
  const { constructor: WebSocket } = sockets[0];
  const options = { url: "https://game.example", token: first.token, WebSocket, now: () => simulation.now };
  const arrival = connect(simulation.game, options).then((client) => client.getSnapshot());
  await run(500);
  expect(await arrival).toMatchObject({ status: "ended", state: { turns: [{}] }, end: { result: { turns: 1 } } });
  expect((await join()).status).toBe("lobby");
});

const cause = new Error("signed out");
const throws = () => {
  throw cause;
};
class Forbidden {
  constructor() {
    throws();
  }
}
const never = () => new Promise(() => {});

describe.each([
  ["connect", connect],
  ["quickMatch", quickMatch],
])("%s", (_, enter) => {
  test.each([
    ["auth throws", {}, { auth: throws }, { code: "game_error", cause }],
    ["auth never answers", {}, { auth: never }, { code: "game_error" }],
    ["setup throws", { setup: throws }, {}, { code: "setup_failed", cause }],
    ["no socket can be made", {}, { WebSocket: Forbidden }, { code: "unreachable" }],
    ["it is aborted during setup", { setup: never }, {}, { code: "aborted" }],
  ])("rejects if %s, and leaves no timer", async (_, definition, options, error) => {
    const controller = new AbortController();
    setTimeout(() => controller.abort(), 20_000);
    const server = { url: "https://game.example", WebSocket: Forbidden, signal: controller.signal };
    const settled = enter(tallyGame(definition), { ...server, ...options }).catch((thrown) => thrown);
    await vi.advanceTimersByTimeAsync(30_000);
    expect(await settled).toMatchObject(error);
    expect(vi.getTimerCount()).toBe(0);
  });
});

test("a seated client outlasts an auth function that fails or hangs for a while", async () => {
  const { sockets, run, join } = harness();
  const auth = vi.fn(() => "key");
  const client = await join({ auth });
  auth.mockImplementation(throws);
  sockets[0].near.fail();
  await run(5000);
  expect([client.status, auth.mock.calls.length > 5]).toEqual(["reconnecting", true]);
  auth.mockImplementation(() => "key").mockImplementationOnce(never);
  await run(14_000);
  expect(client.status).toBe("playing");
});

test("an input that throws once does not stop the loop", async () => {
  const client = await connectLocal(tally, { now: Date.now });
  client.run({ input: vi.fn(() => ({ move: 1 })).mockReturnValueOnce(undefined) });
  expect(() => vi.advanceTimersByTime(10)).toThrow(code("bad_input"));
  vi.advanceTimersByTime(1000);
  expect(client.state.x[0]).toBeGreaterThan(55);
});

test("a search that has reached the matchmaker outlasts an outage", async () => {
  let sockets = 0;
  class WebSocket extends EventTarget {
    readyState = 3;
    constructor() {
      super();
      const events = sockets++ === 0 ? ["open", "close"] : ["close"];
      setTimeout(() => events.map((type) => this.dispatchEvent(new Event(type))));
    }
    close() {}
  }
  const search = quickMatch(tally, { url: "https://game.example", WebSocket, timeout: 30_000 }).catch((error) => error);
  await vi.advanceTimersByTimeAsync(31_000);
  expect([await search, sockets > 8]).toEqual([code("no_match"), true]);
});
