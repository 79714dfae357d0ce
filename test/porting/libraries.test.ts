import { describe, expect, test } from "vitest";
import { setUp } from "../../core/game/game.ts";
import { syncTest } from "../../devtools/index.ts";
import { importSample } from "../support/docs.ts";
import { clientsOf, expectAgreement, heard, startMatch } from "../support/netcode.ts";

const recipe = async (name) => (await importSample("libraries", name))[name];

describe.each([
  ["Matter.js", "crates", (state) => state.engine.pairs.list.length > 2 && state.counters._nextId > 100],
  ["bitECS", "sparks", ({ ids }) => ids.aliveCount > 3 && ids.maxId < 40],
])("the recipe for %s", (_, name, isLively) => {
  test("passes the sync test", async () => {
    expect(await syncTest(await recipe(name), { frames: 150, rollback: 3 })).toMatchObject({ warnings: [] });
  });

  test("agrees through rollbacks and a late join from a snapshot", async () => {
    const push = (frame) => name === "crates" && { push: ((frame >> 5) % 3) - 1 };
    const input = (frame, _state, seat) => ({ ...push(frame), drop: frame % 29 === 7 * seat });
    const player = { latency: 50, delay: 0, input };
    const game = await recipe(name);
    await setUp(game);
    const simulation = startMatch([player, player], { game, verifyEvery: 60 });
    simulation.run(33_000);
    const beganAt = [];
    simulation.join({ ...player, taps: [{ began: (world) => beganAt.push(world.frame) }] });
    const clients = clientsOf(simulation);
    const desyncs = clients.map((client) => heard(client, "desync"));
    simulation.run(4000);

    expect(beganAt).toHaveLength(1);
    expect(beganAt[0]).toBeGreaterThan(1800);
    for (const { stats } of clients) expect(stats.rollbacks).toBeGreaterThan(10);
    expect(isLively(clients[2].state)).toBe(true);
    expect(desyncs.flat()).toEqual([]);
    expectAgreement(simulation, 2100);
  });
});
