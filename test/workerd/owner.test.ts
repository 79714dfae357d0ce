import { abortAllDurableObjects } from "cloudflare:test";
import { env } from "cloudflare:workers";
import * as v from "valibot";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { defineTurnGame } from "../../core/game/game.ts";
import { CLOSE_REFUSED, PROTOCOL } from "../../core/wire/messages.ts";
import { roomKey } from "../../core/wire/room-code.ts";
import { story } from "../sockets/games.ts";
import {
  call,
  greet,
  hangUpAll,
  inRoom,
  move,
  NOTHING,
  objectOf,
  request,
  startStory,
  storedIn,
  until,
} from "./caller.ts";
import { games, hooks, server } from "./server.ts";

const duel = defineTurnGame({
  name: "duel",
  version: 1,
  seats: { min: 2, max: 3 },
  options: v.object({ stake: v.optional(v.number(), 1) }),
  init: () => ({}),
  active: () => [0],
  step: (_state, _moves, ctx) => ctx.end({ stake: ctx.options.stake, profiles: ctx.profiles.slice(0, 2) }),
});
games.push(duel);

const seats = [{ user: "ann", profile: { rating: 1200 } }, { user: "bob" }];
const enter = (room, user, hello = {}) => greet(`/rooms/${room}?auth=${user}`, { game: duel.identity, ...hello });
const failure = (promise) => promise.then(() => "done").catch(({ code }) => code);
const told = (hook) => until(() => hook.mock.calls[0]?.[0]);

beforeEach(() => {
  const authorize = ({ auth }) => (auth ? { user: auth, profile: `${auth}'s own` } : true);
  Object.assign(hooks, { authorize, onMatchStart: vi.fn(), onMatchEnd: vi.fn() });
});
afterEach(async () => {
  vi.restoreAllMocks();
  await hangUpAll();
});

test.each([
  ["a minted", {}, /^\w{4}-\w{4}-\w{4}$/],
  ["a short", { code: "short" }, /^[a-z]{5}$/],
  ["a chosen", { room: "Final_1" }, /^final_1$/i],
])("a room that the server makes with %s code is its users' alone, and can be erased", async (_, naming, shape) => {
  const code = await server.createRoom(env, duel, { ...naming, seats, options: { stake: 5 } });
  const room = server.room(env, code);
  expect(code).toMatch(shape);
  await abortAllDurableObjects();
  expect(await (await enter(code, "eve")).refusal()).toEqual(["room_full", CLOSE_REFUSED]);

  const bob = await enter(code, "bob", { options: { stake: 0 }, player: "Bob" });
  expect([(await bob.next("welcome")).seats, (await bob.next("room")).room.noHost]).toEqual([[1], true]);
  const ann = await enter(code, "ann");
  await ann.next("welcome");
  for (const player of [ann, bob]) player.tell({ type: "loaded", round: 1 });
  await ann.next("view");
  await move(ann, 0, 0, 1);
  const players = [seats[0], { user: "bob", player: "Bob" }];
  expect(await told(hooks.onMatchStart)).toMatchObject({ madeBy: "server", match: 1, options: { stake: 5 }, players });
  expect(await told(hooks.onMatchEnd)).toMatchObject({
    madeBy: "server",
    room: roomKey(code),
    players,
    result: { stake: 5, profiles: [{ rating: 1200 }, "bob's own"] },
  });
  expect((await room.status()).members.map(({ user }) => user)).toEqual(["ann", "bob"]);
  expect(await (await request(`/rooms/${code}`)).text()).not.toContain("ann");

  const objects = [roomKey(code), await objectOf(roomKey(code))];
  await room.erase();
  expect(await ann.refusal()).toEqual(["room_expired", CLOSE_REFUSED]);
  for (const name of objects) expect(await storedIn(name, env.Room)).toEqual(NOTHING);
  expect([await failure(room.status()), await failure(room.erase())]).toEqual(["room_not_found", "done"]);
});

test("a room that cannot be made is refused with the reason", async () => {
  await server.createRoom(env, duel, { room: "taken" });
  const attempts = [
    [duel, { room: "taken" }],
    [duel, { options: { stake: "all" } }],
    [duel, { seats: seats.slice(1) }],
    [duel, { seats: [seats[0], seats[0]] }],
    [duel, { seats: [seats[0], { user: 7 }] }],
    [duel, { seats: [seats[0], { user: "bob", profile: "x".repeat(5000) }] }],
    [{ ...duel, identity: { ...duel.identity, name: "other" } }, {}],
    [{ ...duel, identity: { ...duel.identity, version: 2 } }, {}],
  ];
  expect(await Promise.all(attempts.map(([game, options]) => failure(server.createRoom(env, game, options))))).toEqual([
    "not_allowed",
    "bad_payload",
    "bad_option",
    "bad_option",
    "bad_option",
    "too_large",
    "game_not_allowed",
    "game_mismatch",
  ]);
  // Without `seats`, anyone may sit down.
  expect((await (await enter("taken", "eve")).next("welcome")).seats).toEqual([0]);
});

test("a socket gets a seat, or none, only as authorize was told", async () => {
  const [ann] = await startStory("truthful");
  const hello = {
    type: "hello",
    protocol: PROTOCOL,
    game: story.identity,
    token: "t",
    returning: false,
    create: false,
  };
  for (const [query, localSeats] of [
    ["", 0],
    ["?spectate", 1],
    ["?screen", 1],
  ]) {
    const caller = await call(`/rooms/truthful${query}`);
    caller.tell({ ...hello, ready: true, localSeats });
    expect(await caller.refusal()).toEqual(["not_allowed", CLOSE_REFUSED]);
  }
  const screen = await greet("/rooms/truthful?auth=ann", { token: ann.token, localSeats: 0, host: true });
  expect(await screen.refusal()).toEqual(["not_allowed", CLOSE_REFUSED]);
});

test("the server kicks a user from a running match that its players made, and they stay out", async () => {
  const [, bob] = await startStory("rowdy");
  const room = server.room(env, "Rowdy");
  await room.kick("bob");
  expect(await bob.refusal()).toEqual(["kicked", CLOSE_REFUSED]);
  expect(await (await greet("/rooms/rowdy?auth=bob", { localSeats: 0 })).refusal()).toEqual(["kicked", CLOSE_REFUSED]);
  await room.close();
  expect(await told(hooks.onMatchEnd)).toMatchObject({
    madeBy: "players",
    players: [{ user: "ann" }, { user: "bob", left: "kicked" }],
  });
  expect(await failure(server.room(env, "nowhere").kick("bob"))).toBe("room_not_found");
});

test("a closed room ends its match, lets nobody in after a restart, and keeps its replay", async () => {
  const [ann] = await startStory("shut");
  await server.room(env, "shut").close();
  expect([(await ann.next("ended")).end.reason, (await ann.refusal())[0]]).toEqual(["abandoned", "room_expired"]);
  expect(await told(hooks.onMatchEnd)).toMatchObject({ reason: "abandoned" });
  await hangUpAll();
  await abortAllDurableObjects();
  expect(await (await greet("/rooms/shut?auth=ann")).refusal()).toEqual(["room_expired", CLOSE_REFUSED]);
  expect(await server.room(env, "shut").status()).toMatchObject({ closed: true, phase: "ended" });
  expect((await server.replay(env, "shut")).length).toBeGreaterThan(0);
});

test("erasing takes a room off the list, and tells no hook of its match", async () => {
  const listed = async () => (await (await request("/rooms?game=story&version=1")).json()).length;
  await (await greet("/rooms/shown?auth=ann", { game: story.identity, listed: true })).next("welcome");
  await until(async () => (await listed()) === 1);
  await startStory("running");
  for (const code of ["shown", "running"]) await server.room(env, code).erase();
  await until(async () => (await listed()) === 0);
  expect(hooks.onMatchEnd).not.toHaveBeenCalled();
});

test("an order whose write storage refuses is not reported as done", async () => {
  await startStory("spent");
  vi.spyOn(console, "error").mockImplementation(() => {});
  const spent = new Error("Exceeded allowed rows written in Durable Objects free tier.");
  const put = await inRoom("spent", (_, { storage }) => vi.spyOn(storage, "put").mockRejectedValue(spent));
  const room = server.room(env, "spent");
  expect(await failure(room.kick("bob"))).toBe("over_quota");
  put.mockRestore();
  expect((await room.status()).members.length).toBe(2);
});
