import { expect, test } from "vitest";
import { connectLocal, defineGame, defineTurnGame, int, opaque, openReplay } from "../../client-sdk/index.ts";
import { Classes, checkState, decodeState, encodeState, hashState, StateSave } from "../../core/state/index.ts";
import { simulate, soak, syncTest } from "../../devtools/index.ts";
import { clientsOf, expectAgreement, heard, startMatch } from "../support/netcode.ts";
import { digestOf, errorOf } from "./arbitrary.ts";

/** An engine whose data no copy can reach, and which notices any use of an instance that was freed. */
function engine({ inPlace = false, forgets = false } = {}) {
  const live = new Set();
  const counts = { made: 0, saves: 0 };
  class Tank {
    #level = 0;
    constructor() {
      live.add(this);
      counts.made++;
    }
    pour(amount = 0) {
      if (!live.has(this)) throw new Error("used after dispose");
      this.#level += amount;
      return this.#level;
    }
  }
  const listed = opaque(Tank, {
    save(tank) {
      counts.saves++;
      return new Uint8Array(Int32Array.of(forgets ? 0 : tank.pour()).buffer);
    },
    load(bytes, current) {
      const tank = (inPlace && current) || new Tank();
      tank.pour(new Int32Array(bytes.buffer)[0] - tank.pour());
      return tank;
    },
    dispose(tank) {
      if (!live.delete(tank)) throw new Error("disposed twice");
    },
  });
  const game = defineGame({
    name: "tanks",
    version: 1,
    seats: { min: 2, max: 3 },
    tickRate: 10,
    dropIn: true,
    input: { flow: int(0, 3) },
    classes: { Tank: listed },
    init() {
      const tank = new listed();
      return { tank, owners: new Map([[tank, 0]]), spare: new Tank(), score: 0, frame: 0 };
    },
    step(state, inputs) {
      for (const { flow } of inputs) state.tank.pour(flow);
      state.score += state.owners.get(state.tank) + state.spare.pour(1);
      if (++state.frame % 40 === 0) state.spare = new Tank();
    },
  });
  return { Tank, listed, game, live, counts, classes: game.classes };
}

const input = (frame, _world, seat) => ({ flow: Math.floor(frame / (3 + seat)) % 4 });
const player = { latency: 80, delay: 0, displayRate: 10, input };

test.each([false, true])(
  "it agrees through rollbacks and a late join, and is freed (in place: %s)",
  async (inPlace) => {
    const { game, live, counts } = engine({ inPlace });
    await syncTest(game, { frames: 90 });
    expect(live.size).toBe(0);

    counts.made = 0;
    const simulation = startMatch([player, player], { game, room: { referee: true }, verifyEvery: 5 });
    simulation.run(33_000);
    const beganAt = [];
    simulation.join({ ...player, taps: [{ began: (world) => beganAt.push(world.frame) }] });
    const clients = clientsOf(simulation);
    const desyncs = clients.map((client) => heard(client, "desync"));
    simulation.run(5000);
    expect(beganAt[0]).toBeGreaterThan(300);
    expect(clients[0].stats.rollbacks).toBeGreaterThan(50);
    expect(counts.made > 2 * clients[0].stats.rollbacks).toBe(!inPlace);
    expect(desyncs.flat()).toEqual([]);
    expectAgreement(simulation, 350);
    for (const client of clients) client.leave();
    simulation.run(1000);
    expect(live.size).toBe(0);
  },
);

test("a soak frees every instance, and a simulation all but those in its report", async () => {
  const { game, live } = engine();
  const { failures, faults } = await soak(game, { matches: 6, frames: 30 });
  expect([failures, faults > 3, live.size]).toEqual([[], true, 0]);
  const restart = { type: "restart", at: 500, ms: 100 };
  const report = await simulate(game, { frames: 30, players: [{}, {}], room: { referee: true }, faults: [restart] });
  expect(live).toEqual(new Set(report.players.flatMap(({ state }) => [state.tank, state.spare])));
});

test("an instance that comes and goes between two saves is freed too", async () => {
  const { Tank, listed, live, counts } = engine({ inPlace: true });
  const game = defineGame({
    name: "short-lived",
    version: 1,
    seats: { min: 2, max: 2 },
    tickRate: 10,
    input: { flow: int(0, 3) },
    classes: { Tank: listed },
    init: () => ({ tank: new Tank(), score: 0 }),
    step(state, inputs) {
      state.score += state.tank.pour(inputs[0].flow + inputs[1].flow);
      state.tank = new Tank();
    },
  });
  const sparse = { ...player, save: "sparse" };
  const report = await simulate(game, { frames: 60, players: [sparse, sparse], room: { referee: true } });
  expect([report.disagreement, report.players[0].stats.rollbacks > 5]).toEqual([undefined, true]);
  expect(counts.made).toBeGreaterThan(4 * 60);
  expect(live).toEqual(new Set(report.players.map(({ state }) => state.tank)));
});

test("previous makes a second instance only for a page that reads it there", () => {
  const { game, live } = engine({ inPlace: true });
  const simulation = startMatch([player, player], { game });
  const [client] = clientsOf(simulation);
  const advance = () => {
    void client.previous;
    simulation.run(300);
  };
  for (let round = 0; round < 4; round++) advance();
  expect([client.previous.frame, live.size]).toEqual([client.state.frame - 1, 4]);
  // Like `previous` itself, it is the present until it has been asked for once.
  expect(client.previous.spare.pour()).toBe(client.state.spare.pour());
  advance();
  expect([client.previous.spare.pour(), live.size]).toEqual([client.state.spare.pour() - 1, 5]);
  client.leave();
  expect(live.size).toBe(2);
});

test("its bytes and its sharing are hashed, and decoding runs no hook", () => {
  const { Tank, classes, counts } = engine();
  const [one, other] = [new Tank(), new Tank()];
  const hashOf = (state) => hashState(digestOf(new StateSave(classes).capture(state)));
  expect(hashOf([one, other])).toBe(hashState([one, other], classes));
  const hashes = [hashOf([one, other]), hashOf([one, one]), one.pour(1) && hashOf([one, other])];
  expect(new Set(hashes).size).toBe(3);
  const bytes = encodeState([one, one], classes);
  expect([hashOf(decodeState(bytes, classes)), counts.made]).toEqual([hashOf([one, one]), 2]);
  expect(errorOf(() => decodeState(bytes, new Classes({ Tank })))).toMatchObject({ code: "bad_message" });
});

test("a turn game's rules and pages get copies of it, which are freed", async () => {
  const { listed: Tank, live } = engine();
  const game = defineTurnGame({
    name: "tank",
    version: 1,
    seats: { min: 1, max: 1 },
    classes: { Tank },
    init: () => ({ tank: new Tank() }),
    active: () => [0],
    legal: ({ tank }) => tank.pour(100) < 200,
    step: ({ tank }, _moves, ctx) => void (tank.pour(1) === 3 && ctx.end()),
  });
  const client = await connectLocal(game);
  await expect.poll(() => client.state).toBeDefined();
  for (let move = 0; move < 3; move++) await client.play(1);
  expect([client.previous.tank.pour(), client.state.tank.pour(), live.size]).toEqual([2, 3, 2]);
  client.close();
  expect(live.size).toBe(0);

  const move = ({ tank }) => tank.pour();
  await syncTest(game, { frames: 5, move });
  expect(live.size).toBe(0);

  const report = await simulate(game, { frames: 3, players: [{ move: () => 1 }] });
  live.clear();
  const replay = await openReplay(game, report.replay);
  const levels = [0, 1, 2, 3].map((frame) => replay.seek(frame) ?? replay.state.tank.pour());
  replay.close();
  expect([levels, live.size]).toEqual([[0, 1, 2, 3], 0]);
});

test("syncTest catches hooks that lose something", async () => {
  await expect(syncTest(engine({ forgets: true }).game)).rejects.toThrow(/save and load hooks/);
});

test("syncTest catches a load that keeps a view of the saved bytes", async () => {
  class Tape {
    cells = new Uint8Array(1);
  }
  const hooks = { save: ({ cells }) => cells.slice(), load: (cells) => Object.assign(new Tape(), { cells }) };
  const game = defineGame({
    name: "tape",
    version: 1,
    seats: { min: 1, max: 1 },
    input: { flow: int(0, 3) },
    classes: { Tape: opaque(Tape, hooks) },
    init: () => ({ tape: new Tape() }),
    step: ({ tape }) => void tape.cells[0]++,
  });
  await expect(syncTest(game, { frames: 3 })).rejects.toThrow(/a rollback.*share no memory/s);
});

test("the error for an engine's own memory leads to the cure", () => {
  const messageOf = (value) => errorOf(() => checkState({ value })).message;
  const module = new WebAssembly.Module(Uint8Array.of(0, 97, 115, 109, 1, 0, 0, 0));
  expect(messageOf(new WebAssembly.Memory({ initial: 1 }))).toMatch(/^state\.value .*wasmClass/);
  expect(messageOf(new WebAssembly.Instance(module))).toMatch(/wasmClass/);
});
