import { abortAllDurableObjects, runDurableObjectAlarm } from "cloudflare:test";
import { env } from "cloudflare:workers";
import { Hono } from "hono";
import { defineGame } from "rollroom";
import { createServer } from "rollroom/worker";
import { afterEach, describe, expect, test, vi } from "vitest";
import { CLOSE_RECONNECT, CLOSE_REFUSED, KEEP_ALIVE } from "../../core/wire/messages.ts";
import { NEVER } from "../../room/host.ts";
import { RoomLogic } from "../../room/room.ts";
import { Timer } from "../../worker/runtime/event-loop.ts";
import { roomAlarm, roomStorage } from "../../worker/runtime/storage.ts";
import { resolveServerSettings } from "../../worker/settings.ts";
import { hastyStory, story, walk } from "../sockets/games.ts";
import {
  call,
  greet,
  hangUpAll,
  inRoom,
  move,
  NOTHING,
  request,
  ringAlarm,
  skip,
  startStory,
  storedIn,
  until,
} from "./caller.ts";
import app, { games, hooks } from "./server.ts";

const DAY = 86_400_000;

const realNow = Date.now;
const quietLog = () => vi.spyOn(console, "error").mockImplementation(() => {});
const statusOf = async (room) => (await request(`/rooms/${room}`)).json();

afterEach(async () => {
  await hangUpAll();
  Date.now = realNow;
  vi.restoreAllMocks();
  for (const name of Object.keys(hooks)) hooks[name] = undefined;
  delete env.ROLLROOM_SETTINGS;
});

describe("storage", () => {
  test("a read sees both kinds of write at once, and a view is stored without its buffer", () =>
    inRoom("bare", async (_, ctx) => {
      const storage = roomStorage(ctx.storage);
      const buffer = Uint8Array.from({ length: 1000 }, (_, index) => index);
      const put = (key, value, holdSends) =>
        new Promise((done) => storage.put(new Map([[key, value]]), holdSends, done));
      const answers = [put("written", buffer.subarray(1, 3), false), put("committed", buffer.subarray(3, 5), true)];
      expect([...storage.get("written"), ...storage.get("committed")]).toEqual([1, 2, 3, 4]);
      expect(storage.get("written").buffer.byteLength + storage.get("committed").buffer.byteLength).toBe(4);
      expect(await Promise.all(answers)).toEqual([undefined, undefined]);
      storage.delete("written");
      expect(storage.get("written")).toBeUndefined();
      storage.clear();
      expect(storage.get("committed")).toBeUndefined();
    }));

  test("a name that is only probed or refused leaves nothing", async () => {
    expect((await request("/rooms/probed")).status).toBe(404);
    expect((await request("/rooms/probed/replay")).status).toBe(404);
    await call("/rooms/mute");
    const refused = await greet("/rooms/refused", { create: false });
    expect(await refused.refusal()).toEqual(["room_not_found", CLOSE_REFUSED]);
    skip(120_000);
    for (const room of ["probed", "mute", "refused"]) {
      expect(await storedIn(room)).toEqual(NOTHING);
      expect(await runDurableObjectAlarm(env.Room.getByName(room))).toBe(room !== "probed");
      expect(await storedIn(room, env.Room)).toEqual(NOTHING);
    }
  });

  test("an expired room leaves nothing, and its name can be used again", async () => {
    const [ann] = await startStory("old");
    await move(ann, 0, 0, "once");
    expect((await storedIn("old")).keys.length).toBeGreaterThan(2);
    skip(31 * DAY);
    expect(await ringAlarm("old")).toBe(true);
    expect(await storedIn("old")).toEqual(NOTHING);
    await runDurableObjectAlarm(env.Room.getByName("old"));
    expect(await storedIn("old", env.Room)).toEqual(NOTHING);

    await (await greet("/rooms/old")).next("welcome");
    expect(await storedIn("old")).toMatchObject({ keys: expect.arrayContaining(["room"]), alarm: expect.any(Number) });
  });

  test("a room's name is stored with it, for an alarm that comes without one, also after an expiry", async () => {
    const room = "bakorimuteza";
    for (const _ of [1, 2]) {
      await (await greet(`/rooms/${room}`)).next("welcome");
      expect(await inRoom(room, (_, { storage }) => storage.kv.get("__ps_name"))).toBe(room);
      skip(31 * DAY);
      await ringAlarm(room);
      expect(await storedIn(room)).toEqual(NOTHING);
    }
  });

  test("a crash loses no acknowledged move", async () => {
    const [ann, bob] = await startStory("crash");
    await move(ann, 0, 0, "once");
    await abortAllDurableObjects();
    const back = await greet("/rooms/crash", { token: bob.token, returning: true });
    expect(await back.next("welcome")).toMatchObject({ seats: [1] });
    await move(back, 1, 1, "end");
    expect((await statusOf("crash")).match.end.result).toEqual(["once", "end"]);
  });

  test("a move whose write is refused is not acknowledged, and can be made again", async () => {
    const log = quietLog();
    const [ann] = await startStory("quota");
    const put = await inRoom("quota", (_, { storage }) =>
      vi.spyOn(storage, "put").mockRejectedValue(new Error("Quota")),
    );
    ann.tell({ type: "move", id: 1, seat: 0, opened: 0, data: "once" });
    expect(await until(() => ann.closeCode)).toBe(CLOSE_RECONNECT);
    expect(ann.heard.filter(({ type }) => type === "done")).toEqual([]);
    expect(log.mock.calls[0][1].cause.message).toBe("Quota");
    expect((await statusOf("quota")).match.confirmedFrame).toBe(0);

    put.mockRestore();
    const back = await greet("/rooms/quota", { token: ann.token, returning: true });
    expect(await back.next("welcome")).toMatchObject({ lastMove: 0 });
    await move(back, 0, 0, "once");
    expect((await statusOf("quota")).match.confirmedFrame).toBe(1);
  });

  test("a write is not called durable because sync resolves", async () => {
    const refusal = new Error("Quota");
    const storage = roomStorage({ put: () => Promise.reject(refusal), sync: () => Promise.resolve() });
    expect(await new Promise((done) => storage.put(new Map([["a", new Uint8Array(1)]]), false, done))).toBe(refusal);
  });

  test("a room from a newer version is refused, and left as it is", async () => {
    const record = new TextEncoder().encode(JSON.stringify({ format: 999 }));
    await inRoom("future", (_, { storage }) => storage.kv.put("room", record));
    expect(await (await call("/rooms/future")).refusal()).toEqual(["unknown_format", CLOSE_REFUSED]);
    expect(await statusOf("future")).toMatchObject({ code: "unknown_format" });
    expect(await inRoom("future", (_, { storage }) => storage.kv.get("room"))).toEqual(record);
  });
});

describe("waking", () => {
  test("a timer is set again only for an earlier deadline, and cleared for none", () => {
    const [set, clear] = [vi.spyOn(globalThis, "setTimeout"), vi.spyOn(globalThis, "clearTimeout")];
    const timer = new Timer(() => {});
    for (const delay of [5000, 6000, 7000, 4000, 4500, NEVER, NEVER]) timer.wakeBy(Date.now() + delay);
    expect([set.mock.calls.length, clear.mock.calls.length]).toEqual([2, 2]);
  });

  test("an alarm is written only for an earlier deadline, even after hibernation, and holds up no send", async () => {
    const setAlarm = vi.fn(async () => {});
    const alarm = await roomAlarm({ getAlarm: async () => 500, setAlarm }, () => {});
    for (const deadline of [500, 600, NEVER, 399.5, 400]) alarm.wakeBy(deadline, 0);
    expect(setAlarm.mock.calls).toEqual([[400, { allowUnconfirmed: true }]]);
  });

  test("an alarm that is refused is tried again from a timer", async () => {
    quietLog();
    const setAlarm = vi.fn().mockRejectedValueOnce(new Error("Quota")).mockResolvedValue(undefined);
    const alarm = await roomAlarm({ getAlarm: async () => null, setAlarm }, () => alarm.wakeBy(9000, 1000));
    alarm.wakeBy(9000, 0);
    await until(() => setAlarm.mock.calls.length === 2);
    alarm.wakeBy(9000, 2000);
    expect(setAlarm.mock.calls.map(([time]) => time)).toEqual([9000, 9000]);
  });

  test("an alarm that comes early is set again", async () => {
    await startStory("early");
    await ringAlarm("early");
    expect((await storedIn("early")).alarm).toBeGreaterThan(Date.now() + 29 * DAY);
  });

  test("a silent socket counts as closed, unless it keeps alive", async () => {
    skip(-600_000);
    const [ann, bob] = await startStory("silent");
    // The platform stamps a keep-alive with the real time.
    bob.socket.send(KEEP_ALIVE.request);
    await bob.next(KEEP_ALIVE.response);
    Date.now = realNow;
    expect((await statusOf("silent")).members).toMatchObject([{ online: false }, { online: true }]);
    expect(await until(() => ann.closeCode)).not.toBe(CLOSE_REFUSED);
  });
});

describe("failures", () => {
  test("a room sets up only its own game, and a failure has its own code and is tried again", async () => {
    quietLog();
    const setup = vi.fn().mockRejectedValueOnce(new Error("no such file")).mockResolvedValue(undefined);
    const game = defineGame({
      name: "heavy",
      version: 1,
      seats: { min: 1, max: 1 },
      input: {},
      setup,
      init: () => ({}),
      step() {},
    });
    games.push(game);
    await startStory("light");
    expect(setup).not.toHaveBeenCalled();

    const player = await greet("/rooms/heavy", { game: game.identity });
    const { problem } = await player.next("refused");
    expect(problem).toEqual({ code: "setup_failed", message: expect.not.stringContaining("no such file") });
    player.tell({ type: "ready", ready: true });
    await until(() => player.heard.some(({ round }) => round === 2));
    player.tell({ type: "loaded", round: 2 });
    await player.next("begin");
    expect(setup).toHaveBeenCalledTimes(2);

    // After a deploy, the running match needs a setup that now fails.
    games.push({ ...games.pop(), rules: { ...game.rules, setup: () => Promise.reject(new Error("no such file")) } });
    await inRoom("heavy", (_, ctx) => ctx.abort()).catch(() => {});
    const back = await greet("/rooms/heavy", { game: game.identity, token: player.token, returning: true });
    expect((await back.refusal())[0]).toBe("setup_failed");
    expect(JSON.stringify(back.heard)).not.toContain("no such file");
  });

  test("a room whose logic throws restarts from storage, and shows no stack", async () => {
    quietLog();
    const [ann] = await startStory("buggy");
    vi.spyOn(RoomLogic.prototype, "open").mockImplementationOnce(() => {
      throw new Error("a bug");
    });
    const response = await request("/rooms/buggy", { Upgrade: "websocket" });
    expect([response.status, await response.text()]).toEqual([500, expect.not.stringContaining("a bug")]);
    const back = await greet("/rooms/buggy", { token: ann.token, returning: true });
    // The test pool awaits an import before each event, so here, unlike on workerd itself, a move could pass the hello.
    await back.next("welcome");
    await move(back, 0, 0, "once");
  });
});

describe("hooks", () => {
  test("hear of each turn and of the end, with the room, the users and env", async () => {
    Object.assign(hooks, { authorize: ({ auth }) => auth, onTurn: vi.fn(), onMatchEnd: vi.fn() });
    const [ann, bob] = await startStory("Told");
    await move(ann, 0, 0, "once");
    await move(bob, 1, 1, "end");
    await until(() => hooks.onMatchEnd.mock.calls.length > 0);
    expect(hooks.onTurn.mock.calls.map(([{ room, players }]) => [room, players[0].user])).toEqual([
      ["told", "ann"],
      ["told", "bob"],
    ]);
    const [[match, given], ...others] = hooks.onMatchEnd.mock.calls;
    expect(match).toMatchObject({ room: "told", refereed: true, result: ["once", "end"] });
    expect([others, "Matchmaker" in given]).toEqual([[], true]);
  });

  test("that fail are called again from the alarm, with the same id, even after a crash", async () => {
    quietLog();
    hooks.onMatchEnd = vi.fn().mockRejectedValueOnce(new Error("no database")).mockResolvedValue(undefined);
    const calls = () => hooks.onMatchEnd.mock.calls.map(([{ id, result }]) => [id, result]);
    await move((await startStory("again"))[0], 0, 0, "end");
    await until(() => calls().length === 1);
    await abortAllDurableObjects();
    for (const _ of [1, 2]) {
      skip(3_600_000);
      await ringAlarm("again");
      await until(() => calls().length >= 2);
    }
    expect(calls()).toEqual([[expect.stringMatching(/^again-/), ["end"]], calls()[0]]);
  });

  test("that throw, or change what they are given, harm nothing", async () => {
    const log = quietLog();
    hooks.onTurn = () => Promise.reject(new Error("no push service"));
    hooks.onMatchEnd = ({ result }) => {
      result.length = 0;
      throw new Error("no database");
    };
    const [ann] = await startStory("clumsy", hastyStory);
    await ann.next("ended");
    await until(() => log.mock.calls.some(([text]) => text.startsWith("onMatchEnd threw")));
    expect(log.mock.calls[0][0]).toMatch(/^onTurn threw in room clumsy/);
    expect((await statusOf("clumsy")).match.end.result).toEqual(["(silence)", "(silence)"]);
  });
});

describe("guards", () => {
  test("authorize guards every route, and is told what is asked", async () => {
    hooks.authorize = vi.fn(() => false);
    for (const path of ["/rooms/A-b?auth=x", "/quick-match?game=story&auth=x"]) {
      expect(await (await call(path)).refusal()).toEqual(["unauthorized", CLOSE_REFUSED]);
    }
    for (const path of ["", "/replay", "/desync"]) {
      expect((await request(`/rooms/ab${path}`, { Authorization: "Bearer x" })).status).toBe(401);
    }
    expect(
      hooks.authorize.mock.calls.map(([{ action, room, game, auth }]) => `${action} ${room ?? game} ${auth}`),
    ).toEqual(["connect ab x", "quick-match story x", "status ab x", "replay ab x", "desync ab x"]);
  });

  test("an authorize that throws lets nobody in, tells nothing, and invites a retry", async () => {
    quietLog();
    hooks.authorize = () => Promise.reject(new Error("the password is swordfish"));
    const response = await request("/rooms/locked", { Upgrade: "websocket" });
    expect([response.status, response.webSocket]).toEqual([500, null]);
    expect(await response.json()).toEqual({ code: "internal", message: expect.not.stringContaining("swordfish") });
  });

  test("a client cannot name its own user", async () => {
    hooks.onTurn = vi.fn();
    const player = await greet("/rooms/sly?user=admin", { localSeats: 2 });
    await player.next("welcome");
    player.tell({ type: "loaded", round: 1 });
    const [turn] = await until(() => hooks.onTurn.mock.calls[0]);
    expect(turn.players).toEqual([{ seat: 0 }]);
  });

  test("only listed origins get in, and get CORS headers", async () => {
    const allowed = (response) => response.headers.get("Access-Control-Allow-Origin");
    const [friend, stranger] = [{ Origin: "https://friend.example" }, { Origin: "https://stranger.example" }];
    await startStory("shared");
    for (const path of ["/rooms/shared", "/rooms/shared/replay", "/rooms/absent"]) {
      expect(allowed(await request(path, friend))).toBe(friend.Origin);
      const refused = await request(path, stranger);
      expect([refused.status, allowed(refused)]).toEqual([403, null]);
    }
    const preflight = await request("/rooms/shared", friend, "OPTIONS");
    expect(preflight.headers.get("Access-Control-Allow-Headers")).toBe("Authorization,Rollroom-Auth,Content-Type");
  });

  test("bad requests get coded refusals", async () => {
    const refusals = {
      "/rooms/a%2Fb": "bad_room",
      [`/rooms/${"x".repeat(65)}`]: "bad_room",
      "/rooms/a/replay": "bad_message",
      "/quick-match": "bad_message",
      "/quick-match?game=other": "game_not_allowed",
    };
    for (const [path, code] of Object.entries(refusals)) {
      expect(await (await call(path)).refusal()).toEqual([code, CLOSE_REFUSED]);
    }
    const unlisted = await greet("/rooms/unlisted", { game: { ...story.identity, name: "other" } });
    expect(await unlisted.refusal()).toEqual(["game_not_allowed", CLOSE_REFUSED]);
    expect(await (await request("/rooms/a/replay?match=-1")).json()).toMatchObject({ code: "bad_message" });
  });

  test("an address may create only so many rooms a minute, and join any number", async () => {
    const from = (address) => ({ "CF-Connecting-IP": address });
    const enter = async (room, address, hello) => (await greet(`/rooms/${room}`, hello, from(address))).next("welcome");
    await enter("first", "2001:db8::1");
    for (let count = 0; count < 3; count++) await enter("first", "2001:db8::1", { localSeats: 0 });
    await enter("second", "2001:db8:0:0:ffff::2");
    expect(await (await call("/rooms/third", from("2001:db8::3"))).refusal()).toEqual(["rate_limited", CLOSE_REFUSED]);
    expect(await storedIn("third")).toEqual(NOTHING);
    await enter("second", "2001:db8::1");
    await enter("fourth", "192.0.2.1");

    skip(60_000);
    await enter("third", "2001:db8::3");
  });

  test("the guards stay out of the app that the routes are mounted in", async () => {
    const outer = new Hono().route("/", app).get("/own", (c) => c.text("fine"));
    const response = await outer.request("/own", { headers: { Origin: "https://stranger.example" } }, env);
    expect(await response.text()).toBe("fine");
  });
});

describe("settings", () => {
  test("a variable overrides the code, as JSON or as an object", async () => {
    const inCode = { deadlineMs: 200, fillSeconds: 9 };
    for (const variable of ['{ "deadlineMs": 500 }', { deadlineMs: 500 }]) {
      expect(resolveServerSettings(inCode, variable)).toMatchObject({ deadlineMs: 500, fillSeconds: 9 });
    }
    env.ROLLROOM_SETTINGS = { deadlineMs: 700 };
    const player = await greet("/rooms/tuned", { game: walk.identity });
    expect((await player.next("welcome")).maxRollback).toBe(60);
  });

  test("a bad one is named", async () => {
    expect(() => createServer({ settings: { deadlineMS: 200 } })).toThrow(/deadlineMS/);
    expect(() => createServer({ settings: { fillSeconds: -1 } })).toThrow(/fillSeconds/);
    expect(() => createServer({ origins: ["my-game.example"] })).toThrow(/origins/);
    env.ROLLROOM_SETTINGS = "{ oops";
    expect(await (await call("/rooms/mistuned")).refusal()).toEqual(["bad_option", CLOSE_REFUSED]);
    expect(await storedIn("mistuned")).toEqual(NOTHING);
  });
});
