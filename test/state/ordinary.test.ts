import { expect, test } from "vitest";
import { constant, defineGame, defineTurnGame, int } from "../../client-sdk/index.ts";
import { prepare } from "../../core/game/content.ts";
import { Classes, decodeState, encodeState } from "../../core/state/index.ts";
import { syncTest } from "../../devtools/sync-test/sync-test.ts";
import { clientsOf, expectAgreement, heard, startMatch } from "../support/netcode.ts";

const gameOf = (rules) =>
  defineGame({
    name: "ordinary",
    version: 1,
    seats: { min: 2, max: 3 },
    tickRate: 10,
    dropIn: true,
    input: { pick: int(0, 3) },
    ...rules,
  });

const player = {
  latency: 120,
  delay: 0,
  displayRate: 10,
  input: (frame, _state, seat) => ({ pick: Math.floor(frame / (2 + seat)) % 4 }),
};

/** Through the sync test, and then a match with rollbacks and a player who starts from a snapshot. */
async function expectToPlay(game) {
  expect((await syncTest(game, { frames: 60 })).warnings).toEqual([]);
  const simulation = startMatch([player, player], { game, verifyEvery: 5 });
  simulation.run(33_000);
  const beganAt = [];
  simulation.join({ ...player, taps: [{ began: (world) => beganAt.push(world.frame) }] });
  const clients = clientsOf(simulation);
  const desyncs = clients.map((client) => heard(client, "desync"));
  simulation.run(5000);
  expect([beganAt.length, beganAt[0] > 300, clients[0].stats.rollbacks > 50]).toEqual([1, true, true]);
  expect(clients.map(({ status }) => status)).toEqual(Array(3).fill("playing"));
  expect(desyncs.flat()).toEqual([]);
  expectAgreement(simulation, 350);
  return clients;
}

test("holes, named properties and dates play", async () => {
  const game = gameOf({
    init: () => ({
      keys: [],
      list: [1, 2],
      grid: Object.assign(new Uint8Array(64), { at: 0 }),
      day: new Date(0),
      sum: 0,
    }),
    step(state, [first, second]) {
      const { keys, list, grid, day } = state;
      keys[37 + first.pick] = true;
      delete keys[37 + second.pick];
      if (first.pick === second.pick) delete list.tag;
      else list.tag = first.pick;
      grid.at = (grid.at + second.pick) % 64;
      grid[grid.at]++;
      day.setUTCDate(day.getUTCDate() + first.pick);
      state.sum += Object.keys(keys).length + (list.tag ?? 7) + day.getUTCMonth();
    },
  });
  await expectToPlay(game);
});

test("a name that comes late to a long typed array plays, once a short one in the first state has it", async () => {
  const game = gameOf({
    init: () => ({ grid: new Uint8Array(500), sample: Object.assign(new Uint8Array(), { bumps: 0 }), sum: 0 }),
    step(state, [first, second]) {
      if (first.pick === second.pick) delete state.grid.bumps;
      else state.grid.bumps = (state.grid.bumps ?? 0) + 1;
      state.sum += state.grid.bumps ?? 0;
    },
  });
  await expectToPlay(game);
});

test("a turn game keeps a name that comes late to a long typed array", async () => {
  const game = defineTurnGame({
    name: "late",
    version: 1,
    seats: { min: 1, max: 1 },
    init: () => ({ grid: new Uint8Array(500), sum: 0 }),
    active: () => [0],
    step(state, _moves, { frame }) {
      if (frame > 1) state.grid.turns = (state.grid.turns ?? 0) + 1;
      state.sum += state.grid.turns ?? 0;
    },
  });
  expect((await syncTest(game, { frames: 6, move: () => 1 })).warnings).toEqual([]);
});

test.each([
  ["getHours", (day) => day.getHours()],
  ["new Date(year, month)", () => new Date(2030, 0, 1)],
])("syncTest refuses %s, which goes by the time zone", async (name, use) => {
  const game = gameOf({ init: () => ({ day: new Date(0) }), step: ({ day }) => void use(day) });
  await expect(syncTest(game)).rejects.toThrow(`${name} goes by each player's time zone`);
});

test("a step may freeze what a rollback has to change again", async () => {
  const game = gameOf({
    init: () => ({ open: { total: 0, parts: [] }, closed: [] }),
    step(state, [first, second]) {
      const { open } = state;
      open.total += first.pick;
      open.parts.push(second.pick);
      if (first.pick !== second.pick) return;
      state.closed = [Object.freeze(open), Object.freeze(open.parts)];
      state.open = { total: 0, parts: [] };
    },
  });
  await expectToPlay(game);
});

test("syncTest refuses to seal what is in the state already", async () => {
  const game = gameOf({ init: () => ({ unit: { hp: 1 } }), step: ({ unit }) => void Object.seal(unit) });
  await expect(syncTest(game)).rejects.toThrow(/On frame 0 .*state\.unit was sealed/);
});

function fightGame(isNamed) {
  // Equal in all but identity.
  const MOVES = constant({ jab: {}, kick: {}, combos: [{}, {}] });
  const ALL = [MOVES.jab, MOVES.kick, ...MOVES.combos];
  const game = gameOf({
    constants: isNamed ? { MOVES } : {},
    content: () => ({ rooms: [{}, {}, {}, {}] }),
    init: (ctx) => ({
      move: MOVES.jab,
      room: ctx.content.rooms[0],
      uses: new Map(ALL.map((move) => [move, 0])),
      sum: 0,
    }),
    step(state, [first, second], { content }) {
      state.sum += ALL.indexOf(state.move) + content.rooms.indexOf(state.room);
      state.move = ALL[first.pick];
      state.room = content.rooms[second.pick];
      state.uses.set(state.move, state.uses.get(state.move) + 1);
    },
  });
  return { game, ALL };
}

test("named constants and the content are the same objects for a late joiner", async () => {
  const { game, ALL } = fightGame(true);
  const clients = await expectToPlay(await prepare(game));
  expect([...clients[2].state.uses.keys()].map((move) => ALL.indexOf(move))).toEqual([0, 1, 2, 3]);
});

test("syncTest catches a constant that is compared and not named", async () => {
  await expect(syncTest(fightGame(false).game)).rejects.toThrow(/late joiner.*list it in the game's constants/s);
});

test.each(["legal", "view"])("it does so in a turn game's %s too", async (rule) => {
  const OPEN = constant({});
  const rules = {
    name: "door",
    version: 1,
    seats: { min: 1, max: 1 },
    init: () => ({ door: OPEN }),
    active: () => [0],
    step() {},
    [rule]: ({ door }) => door === OPEN,
  };
  const options = { frames: 5, move: () => 1 };
  await expect(syncTest(defineTurnGame(rules), options)).rejects.toThrow(/decoded copy.*constants/);
  await syncTest(defineTurnGame({ ...rules, constants: { OPEN } }), options);
});

test("a stored state keeps its own copy of a constant that a new version has changed, and finds the others", () => {
  const [before, after] = [
    { jab: [1], kick: [2] },
    { dodge: [0], jab: [1], kick: [3] },
  ];
  const [old, current] = [before, after].map((MOVES) => new Classes({}, { constants: { MOVES } }));
  const [jab, kick] = decodeState(encodeState([before.jab, before.kick], old), current);
  expect(jab).toBe(after.jab);
  expect(kick).toEqual([2]);
});

test("one run of syncTest names the obstacles of every frame", async () => {
  class Ship {}
  class Bullet {}
  class Spark {}
  const game = gameOf({
    classes: { Ship },
    init: () => ({ things: [new Ship()] }),
    step({ things }, _inputs, { frame }) {
      if (frame === 3) things.push(new Bullet());
      if (frame === 50) things[1] = Object.assign(new Spark(), { onEnd() {} });
    },
  });
  const { message } = await syncTest(game, { frames: 60 }).catch((error) => error);
  expect(message.split("\n  ")).toEqual([
    expect.stringMatching(/^On frame 3 .*state\.things\[1] is an instance of Bullet/),
    expect.stringMatching(/is an instance of Spark/),
    expect.stringMatching(/onEnd is a function/),
    "Add to classes: { Bullet, Spark },",
  ]);
});

test("syncTest takes a typed array of 17 MiB, and names the element that differs", async () => {
  let calls = 0;
  const game = gameOf({
    init: () => ({ heap: new Uint8Array(17 << 20) }),
    step: ({ heap }) => void heap.fill(++calls, 1 << 20),
  });
  await expect(syncTest(game, { frames: 1 })).rejects.toThrow(/a second run.*state\.heap\[1048576] is 2, not 1/s);
});
