import { describe, expect, test } from "vitest";
import { connectLocal, defineGame, defineTurnGame, int, openReplay } from "../../client-sdk/index.ts";
import { prepare } from "../../core/game/content.ts";
import { simulate, soak, syncTest } from "../../devtools/index.ts";
import { SimulatedPlayer } from "../../devtools/simulator/player.ts";
import { Simulation } from "../../devtools/simulator/simulation.ts";
import { expectAgreement, heard, NEAR, rawClient, statusOf } from "../support/netcode.ts";

const LEVELS = { cave: { walls: [-7, 9] }, hall: { walls: [-30, 30] } };
const fetchLevel = async ({ options }) => structuredClone(LEVELS[options.level ?? "hall"]);
const fetchStale = async () => ({ walls: [-7, 8] });
const CAVE = { ...NEAR, options: { level: "cave" } };

const gameWith = (content) =>
  defineGame({
    name: "walls",
    version: 1,
    seats: { min: 2, max: 4 },
    dropIn: true,
    input: { move: int(-1, 1) },
    content,
    init: (ctx) => ({ walls: ctx.content.walls, x: 0 }),
    step(state, inputs, { content }) {
      for (const { move } of inputs) state.x = Math.max(content.walls[0], Math.min(content.walls[1], state.x + move));
    },
  });
const game = gameWith(fetchLevel);

/** A room in which the server and each page load for themselves. Loads finish only between slices of virtual time. */
function roomWith(server, pages) {
  const simulation = new Simulation(gameWith(server), { players: [], room: { referee: server !== undefined } });
  const run = async (ms) => {
    for (let left = ms; left > 0; left -= 100) {
      simulation.run(100);
      await new Promise(setImmediate);
    }
  };
  const join = (content, conditions = {}) => {
    const player = new SimulatedPlayer(gameWith(content), { ...CAVE, ...conditions }, simulation.stage);
    simulation.players.push(player);
    player.errors = heard(player.client, "error");
    simulation.run(200);
    return player;
  };
  const players = pages.map((content) => join(content, { ready: false }));
  for (const { client } of players) client.setReady(true);
  return { simulation, run, join, players };
}

const MISMATCH = { code: "game_mismatch", message: expect.stringContaining("The content loaded here is not what") };
const statuses = (players) => players.map(({ client }) => client.status);

test.each([
  ["with a referee", fetchLevel],
  ["without one", undefined],
])("players, a late joiner, a spectator and a replay all load the match's level, %s", async (_, server) => {
  const { simulation, run, join, players } = roomWith(server, [fetchLevel, fetchLevel]);
  await run(4000);
  players.push(join(fetchLevel, { options: { level: "hall" } }), join(fetchLevel, { spectate: true }));
  await run(3000);
  expect(players.map(({ client }) => client.state.walls)).toEqual(Array(4).fill([-7, 9]));
  expect(statusOf(simulation).match.refereed).toBe(server !== undefined);
  simulation.game = await prepare(game, CAVE.options);
  expectAgreement(simulation, 250);

  const file = simulation.room.ask((room) => room.replay());
  const replay = await openReplay(game, file);
  replay.seek(250);
  expect([replay.frame, replay.desyncFrame]).toEqual([250, undefined]);
  await expect(openReplay(gameWith(fetchStale), file)).rejects.toMatchObject(MISMATCH);
});

describe("a page with another level", () => {
  test.each([
    ["than the host's", undefined, [fetchLevel, fetchStale], ["lobby", "closed"]],
    ["than most have", undefined, [fetchStale, fetchLevel, fetchLevel], ["closed", "playing", "playing"]],
    ["than the referee's", fetchLevel, [fetchStale, fetchStale, fetchLevel], ["closed", "closed", "lobby"]],
  ])("%s is told so before frame 0, and loses its seat", async (_, server, pages, expected) => {
    const { run, players } = roomWith(server, pages);
    await run(3000);
    expect(statuses(players)).toEqual(expected);
    for (const { client, errors } of players.filter(({ client }) => client.status === "closed")) {
      expect([client.state, errors]).toMatchObject([undefined, [MISMATCH]]);
    }
  });

  test("hears after a reload only that its seat is gone, and can take a new one", async () => {
    const { run, join, players } = roomWith(undefined, [fetchLevel, fetchStale]);
    await run(2000);
    expect(join(fetchLevel, { token: players[1].client.token }).errors).toMatchObject([{ code: "closed" }]);
    const again = join(fetchLevel);
    await run(2000);
    expect(statuses([players[0], again])).toEqual(["playing", "playing"]);
  });

  test("that joins late, or whose download fails, goes alone, and reports no crash", async () => {
    const { simulation, run, join, players } = roomWith(undefined, [fetchLevel, fetchLevel]);
    await run(2000);
    const late = [join(fetchStale), join(() => Promise.reject(new Error("404")))];
    await run(2000);
    expect(late.flatMap(({ errors }) => errors)).toMatchObject([
      MISMATCH,
      { code: "game_error", message: "The game's content failed to load: 404" },
    ]);
    expect(statuses(players)).toEqual(["playing", "playing"]);
    expect(simulation.room.notices).toEqual([]);
  });
});

test("a client that reports no content, as a released one does, is not compared", async () => {
  const { simulation, run } = roomWith(undefined, [fetchLevel]);
  const raw = rawClient(simulation);
  await run(1500);
  expect([raw.refusal(), raw.last("begin").header.content]).toEqual([undefined, expect.any(Number)]);
});

test.each([
  ["fails", () => Promise.reject(new Error("503")), 2000, /503/],
  ["never ends", () => new Promise(() => {}), 32_000, /loadSeconds/],
])("when the referee's load %s, the room goes back to the lobby, and can try again", async (_, first, ms, logged) => {
  let load = first;
  const { simulation, run, players } = roomWith((ctx) => load(ctx), [fetchLevel, fetchLevel]);
  await run(ms);
  expect(statuses(players)).toEqual(["lobby", "lobby"]);
  expect(players[1].errors).toMatchObject([{ message: expect.stringContaining("The server could not load") }]);
  expect(simulation.room.notices).toMatchObject([{ error: { message: expect.stringMatching(logged) } }]);
  load = fetchLevel;
  for (const { client } of players) client.setReady(true);
  await run(2000);
  expect(statuses(players)).toEqual(["playing", "playing"]);
});

test("the sync test, the simulator, the soak and offline play load it too", async () => {
  const { options } = CAVE;
  expect(await syncTest(game, { options, frames: 30 })).toMatchObject({ frames: 30 });
  const faults = [{ type: "restart", at: 500, ms: 200 }];
  const report = await simulate(game, { players: [CAVE, NEAR], room: { referee: true }, frames: 200, faults });
  expect(report).toMatchObject({ agreed: true, room: { match: { refereed: true } } });
  expect(await soak(game, { options, matches: 3 })).toMatchObject({ matches: 3, failures: [] });
  const client = await connectLocal(game, { options });
  await expect.poll(() => client.state?.walls).toEqual([-7, 9]);
  expect(Object.isFrozen(client.state.walls)).toBe(true);
  client.close();
});

test("content that cannot be compared is named with its path, and a change inside a cycle is seen", async () => {
  await expect(
    prepare(
      gameWith(() => ({ tiles: new ArrayBuffer(1) })),
      {},
    ),
  ).rejects.toThrow("content.tiles is an instance of ArrayBuffer");
  const ring = (cost) => () => {
    const far = { cost };
    far.next = { next: far };
    return { start: { next: far } };
  };
  const hashes = await Promise.all(
    [1, 1, 2].map(async (cost) => (await prepare(gameWith(ring(cost)), {})).content.hash),
  );
  expect([hashes[0] === hashes[1], hashes[0] === hashes[2]]).toEqual([true, false]);
});

test("offline, a turn game's bot is given the content, even if the referee's loads last", async () => {
  let loads = 0;
  const quiz = defineTurnGame({
    name: "quiz",
    version: 1,
    seats: { min: 2, max: 2 },
    botSeconds: 0,
    content: () => new Promise((resolve) => setTimeout(resolve, loads++ === 0 ? 50 : 0, { answer: 42 })),
    init: () => ({}),
    active: () => [1],
    bot: (_state, _seat, ctx) => ctx.content.answer,
    step: (_state, moves, ctx) => ctx.end(moves[1]),
  });
  const client = await connectLocal(quiz, { bots: 1 });
  await expect.poll(() => client.getSnapshot().end?.result).toBe(42);
  client.close();
});

test("content that is a whole module is refused with the cure, since bundlers differ in how they build one", async () => {
  const level = await import("data:text/javascript,export const walls = [-7, 9]");
  const load = (content) => prepare(gameWith(content), {});
  await expect(load(() => level)).rejects.toMatchObject({
    code: "bad_state",
    message: expect.stringMatching(/^content is a module.*Give one of its exports/),
  });
  expect((await load(() => ({ walls: level.walls }))).content.value).toEqual({ walls: [-7, 9] });
});

test.each(["content", "constants"])("the sync test names an instance in the %s that the rules move", async (where) => {
  class Foe {
    x = 0;
  }
  const foes = [new Foe()];
  const lair = defineGame({
    ...game.rules,
    classes: { Foe },
    ...(where === "content" ? { content: () => foes } : { constants: { foes } }),
    init: () => ({ foes: [...foes] }),
    step: ({ foes }) => void foes[0].x++,
  });
  await expect(syncTest(lair, { frames: 2 })).rejects.toThrow(
    /an instance, .* has been changed, or inside ctx\.content/,
  );
});
