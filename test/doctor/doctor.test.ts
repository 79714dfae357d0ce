import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { WebSocket } from "ws";
import { connect, listRooms, quickMatch } from "../../client-sdk/index.ts";
import { range } from "../../core/numbers.ts";
import { CLOSE_RECONNECT } from "../../core/wire/messages.ts";
import { downlink } from "../../core/wire/records.ts";
import { mintRoomCode } from "../../core/wire/room-code.ts";
import { dispatch } from "../../devtools/cli/dispatch.ts";
import { fromReadings } from "../../devtools/doctor/findings.ts";
import { turnProbe } from "../../devtools/doctor/games.ts";
import { writeStall } from "../../devtools/doctor/tick-match.ts";
import { startServer } from "../support/server.ts";
import { startSickProxy } from "./proxy.ts";

/** A busy computer can cause these, so no test relies on their absence. */
const TIMED = ["distance", "jitter", "write_stalls", "late", "slow_moves", "clock"];

let server;
beforeAll(async () => {
  const settings = { segmentSeconds: 2, countdownMs: 0, roomsPerMinute: 0 };
  server = await startServer({ entry: "test/doctor/server.ts", settings });
});
afterAll(() => server.stop());

async function examine(sickness, flags = "--seconds 1") {
  const proxy = await startSickProxy(server.port, sickness);
  try {
    const { ok, data, text } = await dispatch(["doctor", proxy.url, ...flags.split(" ")], () => {});
    for (const { cure } of data.findings) expect(text).toContain(`Cure: ${cure}`);
    expect(ok).toBe(data.findings.length === 0);
    return { ...data, text, names: data.findings.map(({ name }) => name) };
  } finally {
    proxy.stop();
  }
}

const recordsOf = (data) => (typeof data === "string" ? [] : [...downlink.decode(data)]);

// These time things, so they take turns.
describe("the doctor", () => {
  test("measures a healthy server", async () => {
    const { ticks, turns, names, text } = await examine({}, "--seconds 2 --origin friend.example/game");
    expect(names.filter((name) => !TIMED.includes(name))).toEqual([]);
    expect([ticks.roundTrip > 0, turns.move > 0, turns.replay]).toEqual([true, true, "whole"]);
    expect(ticks.clockRate).toBeGreaterThan(0);
    expect(text).toMatch(/Round trip +[\d.]+ ms\nJitter +[\d.]+ ms\nPacket loss +\w.*\nStall at writes unknown/);
    expect(server.log).not.toContain("a hook ran");
  });

  test("has games that are not listed or matchmade, and whose chat reaches no hook", async () => {
    const options = { url: server.url, WebSocket };
    await expect(quickMatch(turnProbe, options)).rejects.toMatchObject({ code: "game_not_allowed" });
    const client = await connect(turnProbe, { ...options, room: mintRoomCode(), listed: true });
    const heard = new Promise((resolve) => client.on("message", resolve));
    client.say(null);
    await heard;
    expect(await listRooms(turnProbe, options)).toEqual([]);
    expect(server.log).not.toContain("a hook ran");
    client.leave();
  });

  test("says what it could not measure on a server that lets it play and no more", async () => {
    const { ticks, turns, text } = await examine({}, "--seconds 1 --auth player");
    expect([ticks.clockRate, turns.replay]).toEqual([undefined, "closed"]);
    expect(text).toContain("the room's status is closed");
  });

  test("finds stalls that line up with writes", async () => {
    // The players are held up as the room confirms the last frame of a segment.
    const held = [];
    const hold = (data) => {
      const segment = Math.floor(recordsOf(data).find(({ type }) => type === "confirm")?.frame / 120);
      return segment > 0 && held.filter((other) => other === segment).length < 4 && held.push(segment) ? 500 : 0;
    };
    const { names } = await examine({ hold }, "--seconds 5");
    expect(names).toContain("write_stalls");
  });

  test("says that extra sockets hide the stalls of the first, and takes them for no reconnection", async () => {
    let pongs = 0;
    const hold = (data) => (recordsOf(data).some(({ type }) => type === "pong") && pongs++ % 7 === 6 ? 300 : 0);
    const { ticks, text } = await examine({ hold, extras: true }, "--seconds 6");
    expect([ticks.stalls > 1, ticks.hiddenStalls > 0, ticks.reconnections]).toEqual([true, true, 0]);
    expect(text).toMatch(/Packet loss +\d+ pings held up, and \d+ stalls? hidden/);
  });

  test("finds a clock that loses too much", async () => {
    const rewrite = ({ headers }) =>
      headers["Room-Time"] && Object.assign(headers, { "Room-Time": headers["Room-Time"] / 3 });
    const { names, ticks } = await examine({ rewrite }, "--seconds 2");
    expect([names.includes("clock"), ticks.clockRate > 0]).toEqual([true, true]);
  });

  test.each([
    ["distance", { hold: () => 200 }],
    ["jitter", { hold: (data) => (recordsOf(data).some(({ frame }) => frame >= 20 && frame < 25) ? 400 : 0) }],
    ["slow_moves", { hold: (data) => (String(data).includes('"type":"done"') ? 700 : 0) }],
    ["replay", { rewrite: (answer) => Object.assign(answer, { body: String(answer.body) }) }],
  ])("finds %s", async (name, sickness) => {
    expect((await examine(sickness)).names).toContain(name);
  });
});

describe.concurrent("on a broken server, the doctor", () => {
  test("finds a socket that is cut, and the frames that it costs, though it is back only after the last", async () => {
    const sockets = [];
    let confirmed = 0;
    let backAt;
    const hold = (data) => {
      confirmed = Math.max(confirmed, recordsOf(data).findLast(({ type }) => type === "confirm")?.frame ?? 0);
      if (confirmed < 30 || backAt) return;
      // This is further than a seat sends ahead, so the room gets there only by playing for it.
      backAt = confirmed + 60;
      sockets[0].terminate();
    };
    const opened = (socket) => (confirmed < backAt ? socket.terminate() : sockets.push(socket));
    const { names } = await examine({ hold, opened });
    expect(names).toEqual(expect.arrayContaining(["reconnections", "late"]));
  });

  test("stops at an outage that begins in the middle of a match", async () => {
    const sockets = [];
    const hold = (data) => {
      const hasBegun = recordsOf(data).some(({ type }) => type === "confirm");
      if (hasBegun) for (const socket of sockets) socket.close(CLOSE_RECONNECT, "overloaded");
    };
    const { names } = await examine({ hold, opened: (socket) => sockets.push(socket) });
    expect(names).toEqual(["overloaded"]);
  });

  const page = (status, body, headers) => ({ answer: (response) => response.writeHead(status, headers).end(body) });
  test.each([
    ["not_rollroom", page(200, "<!doctype html>")],
    ["redirect", page(302, "", { Location: "/sign-in" })],
    ["over_quota", page(429, "error code: 1027")],
    ["over_quota", { opened: (socket) => socket.close(CLOSE_RECONNECT, "over_quota") }],
    ["overloaded", page(503, JSON.stringify({ code: "overloaded", message: "Busy." }))],
    ["no_answer", { answer: (response) => response.destroy() }],
    ["unreachable", { upgrade: false }, "--timeout 3"],
    ["unauthorized", {}, "--auth banned"],
    ["origin_not_allowed", {}, "--origin https://stranger.example"],
  ])("stops at %s", async (name, sickness, flags) => {
    expect((await examine(sickness, flags)).names).toEqual([name]);
  });

  test("names a bad setting", async () => {
    const mistuned = await startServer({ entry: "test/doctor/server.ts", settings: { deadlineMS: 500 } });
    const { text } = await dispatch(["doctor", mistuned.url], () => {}).finally(mistuned.stop);
    expect(text).toMatch(/deadlineMS.*\n +Cure: .*ROLLROOM_SETTINGS/);
  });
});

test("good readings give no finding", () => {
  const ticks = {
    roundTrip: 60,
    jitter: 20,
    writeStall: 5,
    clockRate: 0.8,
    filledFrames: 0,
    reconnections: 0,
    desyncs: 0,
  };
  expect(fromReadings(ticks, { move: 90, replay: "closed" })).toEqual([]);
});

test("stalls that fall between writes, or everywhere, are not blamed on them", () => {
  const inputs = range(1200);
  const stallOf = (isSlow) =>
    writeStall({ inputs, samples: inputs.map((frame) => (isSlow(frame) ? 120 : 20)) }, [360, 720, 1080]);
  expect(
    [(frame) => frame % 360 === 0, (frame) => frame % 360 === 90, (frame) => frame % 7 === 0].map(stallOf),
  ).toEqual([100, 0, 0]);
});

test.each([
  [[], "URL is missing"],
  [[""], "url must be"],
  [["http://127.0.0.1", "--seconds", "121"], "--seconds"],
  [["http://127.0.0.1", "--origin", "here"], "--origin"],
])("%j is refused", async (words, message) => {
  await expect(dispatch(["doctor", ...words], () => {})).rejects.toThrow(message);
});
