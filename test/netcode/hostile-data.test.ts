import { describe, expect, test } from "vitest";
import { simulate, syncTest } from "../../devtools/index.ts";
import { Simulation } from "../../devtools/simulator/simulation.ts";
import { digitsGame, tally, tallyGame, tallyStep } from "../support/games.ts";
import { clientsOf, expectAgreement, heard, NEAR, startMatch, statusOf } from "../support/netcode.ts";

/** It changes the state, draws a number and emits an effect before it reads what players sent. */
const trusting = tallyGame({
  dropIn: true,
  step(state, inputs, ctx) {
    tallyStep(state, inputs, ctx);
    for (const { seat, data } of ctx.commands) {
      state.mix += ctx.random.int(1, 9);
      ctx.emit("ordered", seat, { key: seat });
      state.x[seat] += data.by.valueOf();
    }
    for (const seat of ctx.joined) state.name = ctx.players[seat]?.name.trim();
  },
});

describe.each([false, true])("with a referee: %s", (referee) => {
  test("a command that makes the step throw is left out by everyone, and the others' of that frame are not", () => {
    const simulation = startMatch([NEAR, NEAR, { ...NEAR, spectate: true }], { game: trusting, room: { referee } });
    const [hostile, honest] = clientsOf(simulation);
    const [told, untold, effects] = [heard(hostile, "error"), heard(honest, "error"), heard(honest, "effect")];
    for (let round = 0; round < 20; round++) {
      hostile.command(null);
      honest.command({ by: 1 });
      simulation.run(110);
    }
    simulation.run(2000);
    const late = simulation.join({ ...NEAR, spectate: true }).client;
    simulation.run(1000);

    const { happened } = late.state;
    const droppedOn = told.map(({ message }) =>
      Number(/^Frame (\d+) was run without what seat 0 sent/.exec(message)[1]),
    );
    expect([happened.map(({ seat }) => seat), effects.map(({ data }) => data)]).toEqual(
      Array(2).fill(Array(20).fill(1)),
    );
    expect([told.length, untold, happened.some(({ frame }) => droppedOn.includes(frame))]).toEqual([20, [], true]);
    expect(simulation.room.errors).toMatchObject(Array(5).fill({ message: expect.stringMatching(/seat 0.*null/) }));
    expect(statusOf(simulation).match.end).toBeUndefined();
    expectAgreement(simulation, 200);
  });

  test("a newcomer whose player data makes the step throw joins without it", () => {
    const simulation = startMatch([NEAR, NEAR], { game: trusting, room: { referee } });
    const errors = heard(simulation.join({ ...NEAR, player: { name: 7 } }).client, "error");
    simulation.run(3000);
    expect(simulation.players[0].client.state.happened).toEqual([{ frame: expect.any(Number), joined: 2 }]);
    expect([errors.map(({ code }) => code), simulation.room.errors.length]).toEqual([["game_error"], 1]);
    expectAgreement(simulation, 100);
  });

  const namesIn = (ctx) => ctx.players.map((player) => player?.name);
  const trimmed = (names) => names.map((name) => name?.trim());
  test.each([
    ["init", (ctx) => trimmed(namesIn(ctx)), (names) => names],
    ["frame 0, from what init kept", namesIn, trimmed],
  ])("a starting player whose data throws in %s begins without it", (_, read, use) => {
    const game = tallyGame({
      init: (ctx) => ({ ...tally.rules.init(ctx), id: ctx.id("thing"), names: read(ctx) }),
      step(state, inputs, ctx) {
        tallyStep(state, inputs, ctx);
        if (ctx.frame === 0) ctx.emit("began");
        state.names = use(state.names);
      },
    });
    function play(hostile) {
      const players = [{ name: " Uma " }, hostile, { name: "Wes" }].map((player) => ({
        ...NEAR,
        player,
        input: () => ({}),
      }));
      const simulation = new Simulation(game, { players, room: { referee } });
      simulation.room.host.entropy = () => 5;
      const [errors, effects] = ["error", "effect"].map((name) =>
        clientsOf(simulation).map((client) => heard(client, name)),
      );
      simulation.runUntil(() => clientsOf(simulation)[0].frame === 30, 10_000);
      const state = structuredClone(clientsOf(simulation)[0].state);
      simulation.run(2000);
      simulation.join({ ...NEAR, spectate: true });
      simulation.run(1000);
      expectAgreement(simulation, 100);
      return { state, errors, effects, logged: simulation.room.errors };
    }
    const { state, errors, effects, logged } = play({ name: 7 });
    expect(state.names).toEqual(["Uma", undefined, "Wes", undefined]);
    // The runs that threw have drawn no number, and taken no id.
    expect(state).toEqual(play(undefined).state);
    expect(errors).toMatchObject([[], [{ code: "game_error" }], []]);
    expect(effects.map(({ length }) => length)).toEqual([1, 1, 1]);
    expect(logged).toMatchObject([{ message: expect.stringMatching(/seat 1.*trim/) }]);
  });
});

test.each([
  ["init", { init: (ctx) => ({ names: ctx.players.map((player) => player?.name.trim()) }) }],
  ["view", { view: ({ names }) => ({ names: names.map((name) => name?.trim()) }) }],
])("a turn game whose %s throws on a player's data begins without it", (_, rules) => {
  const game = digitsGame({
    seats: { min: 2, max: 2 },
    init: (ctx) => ({ names: ctx.players.map((player) => player?.name) }),
    active: () => [0, 1],
    step() {},
    ...rules,
  });
  const players = [{ name: " Uma " }, { name: 7 }].map((player) => ({ ...NEAR, player, move: () => 1 }));
  const simulation = new Simulation(game, { players });
  const errors = clientsOf(simulation).map((client) => heard(client, "error"));
  simulation.run(3000);
  expect(clientsOf(simulation)[0].state.names[0]).toBe("Uma");
  expect(errors).toMatchObject([[], [{ code: "game_error" }]]);
  expect(simulation.room.errors).toMatchObject([{ message: expect.stringMatching(/seat 1.*trim/) }]);
  expectAgreement(simulation, 5);
});

test("a simulated hostile player begins with data of the wrong shape, which ends no match", async () => {
  const seen = new Set();
  const game = tallyGame({
    init(ctx) {
      for (const player of ctx.players) seen.add(JSON.stringify(player));
      return { ...tally.rules.init(ctx), names: ctx.players.map((player) => player?.name.trim()) };
    },
  });
  const faults = [{ type: "hostile", player: 1, at: 7, ms: 0 }];
  const report = await simulate(game, { frames: 60, players: [NEAR, NEAR], faults });
  expect([report.agreed, seen.has('{"name":7}')]).toEqual([true, true]);
});

test("the sync test still fails on a command of the author's own that throws", async () => {
  await expect(syncTest(trusting, { frames: 5, command: () => null })).rejects.toThrow(/On frame 0.*null/);
});

test("and on player data of the author's own that init throws on", async () => {
  const game = tallyGame({ init: (ctx) => ({ ...tally.rules.init(ctx), name: ctx.players[0]?.name.trim() }) });
  await expect(syncTest(game, { frames: 5, players: [{ name: 7 }, {}] })).rejects.toThrow(/trim/);
});
