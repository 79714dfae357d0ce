import { afterEach, expect, test, vi } from "vitest";
import { connectLocal, openReplay } from "../../client-sdk/index.ts";
import * as hosts from "../../client-sdk/local/memory-host.ts";
import { digitsGame, tally, tallyGame, tallyStep } from "../support/games.ts";
import { heard } from "../support/netcode.ts";

afterEach(() => vi.useRealTimers().restoreAllMocks());

async function offline(game, options = {}) {
  const clock = { now: 0 };
  const client = await connectLocal(game, { now: () => clock.now, ...options });
  const tick = (frames = 1) => {
    for (let frame = 0; frame < frames; frame++) {
      client.update();
      clock.now += 1000 / 60;
    }
  };
  return { client, clock, tick };
}

test("two on a couch play to the end with no delay and no rollback, and again", async () => {
  const game = tallyGame({ netcode: { delay: 6, maxRollback: 0 } });
  const { client, tick } = await offline(game, { options: { endAt: 99 } });
  const [starts, ends] = [heard(client, "start"), heard(client, "end")];
  client.setInput({ move: 1 });
  client.setInput({ move: -1 }, 1);
  tick(10);
  expect([client.frame, client.state.x]).toEqual([10, [10, -10, 0, 0]]);
  client.command("taunt", 1);
  tick(100);
  expect(client.state.happened).toEqual([{ frame: 10, seat: 1, data: "taunt" }]);
  expect([client.status, ends.length, client.stats.rollbacks]).toEqual(["ended", 1, 0]);
  client.rematch();
  tick(10);
  expect([client.status, starts.length, client.state.happened]).toEqual(["playing", 2, []]);
});

test("the match starts once, on the last word of the lobby", async () => {
  const { client, tick } = await offline(tally, { ready: false });
  const [starts, resets] = [heard(client, "start"), heard(client, "reset")];
  client.setReady(true);
  client.setReady(false);
  tick(5);
  expect(client.status).toBe("lobby");
  client.setReady(true);
  client.setPlayer("late change");
  tick(5);
  expect([starts.length, resets, client.players[0]]).toEqual([1, [], "late change"]);
});

test("pause stops the clock, and resume does not catch up", async () => {
  const { client, tick } = await offline(tally);
  tick(30);
  client.pause();
  tick(60);
  const { frame } = client;
  expect([client.paused, frame]).toEqual([true, 31]);
  client.resume();
  tick(30);
  expect([client.paused, client.frame]).toEqual([false, 60]);
});

test("a seed makes it repeatable", async () => {
  const mixes = [];
  for (const seed of [1, 1, 2]) mixes.push((await offline(tally, { seed })).client.state.mix);
  expect([mixes[0] === mixes[1], mixes[0] === mixes[2]]).toEqual([true, false]);
});

test("it has a lobby too, and waits for load", async () => {
  const { client, tick } = await offline(tally, { ready: false, load: () => Promise.resolve() });
  client.setPlayer("second", 1);
  tick();
  expect([client.status, client.players[1]]).toEqual(["lobby", "second"]);
  client.setReady(true);
  tick();
  expect(client.status).toBe("loading");
  await new Promise(setImmediate);
  tick();
  expect(client.status).toBe("playing");
});

test("an input with an unknown field, or for a seat that is not local, is refused", async () => {
  const { client } = await offline(tally);
  expect(() => client.setInput({ jmup: true })).toThrow(/no field "jmup"/);
  expect(() => client.setInput({}, 2)).toThrow(/localIndex/);
});

test("a state that cannot be saved is refused at the start, with its path", async () => {
  const game = tallyGame({ init: () => ({ heroes: [{ onHit() {} }] }) });
  await expect(connectLocal(game)).rejects.toMatchObject({
    code: "bad_state",
    message: expect.stringContaining("heroes[0].onHit"),
  });
});

test("a result that the room would not take is refused where the game gives it", async () => {
  const { tick } = await offline(tallyGame({ step: (_state, _inputs, ctx) => ctx.end("x".repeat(5000)) }));
  expect(tick).toThrow(expect.objectContaining({ code: "too_large" }));
});

test("rollbacks that overrun the frame lengthen it, and do not pile up", async () => {
  let clock;
  const game = tallyGame({
    step(state, inputs, ctx) {
      clock.now += 6;
      tallyStep(state, inputs, ctx);
    },
  });
  const local = await offline(game, { forceRollback: 7 });
  const { client } = local;
  clock = local.clock;
  const ticks = [];
  for (let update = 0; update < 200; update++) {
    const { frame } = client;
    client.update();
    ticks.push(client.frame - frame);
    clock.now += 1;
  }
  expect(client.stats.time.step).toBeGreaterThan(40);
  expect(Math.max(...ticks)).toBeLessThanOrEqual(2);
  expect(client.frame).toBeLessThan(220);
});

test("a turn game is played hot-seat, with its clock", async () => {
  vi.useFakeTimers();
  const client = await connectLocal(digitsGame({ turnSeconds: 30 }), { now: Date.now });
  await client.play(1);
  await client.play(2);
  await expect(client.play(3, 1)).rejects.toMatchObject({ code: "out_of_turn" });
  client.pause();
  await vi.advanceTimersByTimeAsync(60_000);
  expect(client.state.turns).toHaveLength(2);
  const secondsLeft = () => (client.getSnapshot().turn.deadline - Date.now()) / 1000;
  client.resume();
  expect(secondsLeft()).toBe(30);
  await vi.advanceTimersByTimeAsync(31_000);
  expect(secondsLeft()).toBe(29);
  expect(client.getSnapshot()).toBe(client.getSnapshot());
  expect(client.state.turns.map(({ moves, timedOut }) => [moves[0], moves[1], timedOut])).toEqual([
    [1, undefined, []],
    [undefined, 2, []],
    [undefined, undefined, [0]],
  ]);
  client.close();
  expect(vi.getTimerCount()).toBe(0);
});

test("a listener that throws is reported as uncaught, and stops neither the game nor the other listeners", async () => {
  const uncaught = [];
  const queue = queueMicrotask;
  vi.spyOn(globalThis, "queueMicrotask").mockImplementation((task) =>
    queue(() => {
      try {
        task();
      } catch (error) {
        uncaught.push(error.message);
      }
    }),
  );
  const { client } = await offline(digitsGame(), { options: { turns: 2 } });
  await new Promise((resolve) => client.on("start", resolve));
  const fail = () => {
    throw new Error("listener");
  };
  client.subscribe(fail);
  client.on("end", fail);
  const end = new Promise((resolve) => client.on("end", resolve));
  await client.play(1);
  await client.play(2);
  expect([(await end).result, new Set(uncaught)]).toEqual([{ turns: 2 }, new Set(["listener"])]);
  await new Promise(setImmediate);
});

test("a seed gives the numbers that it gave in the first release", async () => {
  const client = await connectLocal(digitsGame(), { seed: 7 });
  await client.play(1);
  client.command("hi");
  await new Promise(setImmediate);
  await client.play(2);
  expect(client.state.turns.map(({ roll }) => roll)).toEqual([167347169, 481213572]);
  expect((await offline(tally, { seed: 7 })).client.state.mix).toBe(408);
});

test("the latest match is exported as a replay, while it runs and after the client has closed", async () => {
  const { client, tick } = await offline(tally, { ready: false, options: { endAt: 199 } });
  expect(() => client.replay()).toThrow(expect.objectContaining({ code: "not_allowed" }));
  client.setReady(true);
  client.setInput({ move: 1, jump: true });
  tick(100);
  expect((await openReplay(tally, client.replay())).length).toBe(client.frame);
  tick(110);
  client.close();
  const replay = await openReplay(tally, client.replay());
  replay.seek(replay.length);
  expect([replay.length, replay.state]).toEqual([200, client.state]);
  expect(client.getSnapshot().end).toMatchObject({ reason: "finished", refereed: false });
});

test("no limit of a server's stops an offline game, and an idle one keeps no timer", async () => {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  const counter = digitsGame({ init: () => ({ count: 0 }), active: () => [0], step: (state) => void state.count++ });
  const { client, clock } = await offline(counter);
  clock.now += 400 * 24 * 3600_000;
  for (let turn = 0; turn < 10_001; turn++) await client.play(1);
  vi.runOnlyPendingTimers();
  expect([client.status, client.state.count, vi.getTimerCount()]).toEqual(["playing", 10_001, 0]);

  const slow = await offline(tallyGame({ tickRate: 1 }));
  for (let second = 0; second <= 5 * 3600; second++, slow.clock.now += 1000) slow.client.update();
  expect([slow.client.status, slow.client.frame]).toEqual(["playing", 5 * 3600 + 1]);
});

test("rematches leave no rows behind", async () => {
  const made = vi.spyOn(hosts, "memoryHost");
  const { client, tick } = await offline(tally, { options: { endAt: 99 } });
  const { storage } = made.mock.results[0].value;
  const [sets, keys] = [vi.spyOn(Map.prototype, "set"), new Set()];
  const rows = [];
  for (let match = 0; match < 6; match++) {
    tick(110);
    for (const [key] of sets.mock.calls) keys.add(key);
    rows.push([...keys].filter((key) => storage.get(key)).length);
    client.rematch();
  }
  expect(rows[1]).toBeGreaterThan(2);
  expect(rows[5]).toBe(rows[1]);
});
