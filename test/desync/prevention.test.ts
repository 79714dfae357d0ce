import { expect, test } from "vitest";
import { button, connectLocal } from "../../client-sdk/index.ts";
import { SimulatedPlayer } from "../../devtools/simulator/player.ts";
import { tallyGame, tallyStep } from "../support/games.ts";
import { heard, NEAR, startMatch, statusOf } from "../support/netcode.ts";

const OTHER_GAMES = {
  version: tallyGame({ version: 2 }),
  "input layout": tallyGame({ input: { jump: button() } }),
  "tick rate": tallyGame({ tickRate: 30 }),
};

test.each(Object.entries(OTHER_GAMES))("a join or a rejoin with another %s is refused, once", (trait, other) => {
  const simulation = startMatch([NEAR, NEAR], { game: tallyGame({ dropIn: true }) });
  const [owner] = simulation.players;
  const game = { ...other, identity: { ...other.identity, dropIn: true } };
  for (const token of [undefined, owner.client.token]) {
    const { client, device } = new SimulatedPlayer(game, { ...NEAR, token }, simulation.stage);
    simulation.run(3000);
    expect(client.getSnapshot().error).toMatchObject({
      code: "game_mismatch",
      message: expect.stringContaining(trait),
    });
    expect([client.seat, device.socketsOpened]).toEqual([-1, 1]);
  }
  expect([statusOf(simulation).members.length, owner.client.status, owner.device.socketsOpened]).toEqual([
    2,
    "playing",
    1,
  ]);
});

/** Counts its steps beside the state, where no rollback undoes them. Each client has a count of its own. */
function leakyGame() {
  const steps = new WeakMap();
  return tallyGame({
    step(state, inputs, ctx) {
      tallyStep(state, inputs, ctx);
      steps.set(ctx, (steps.get(ctx) ?? 0) + 1);
      state.steps = steps.get(ctx);
    },
  });
}

test.each([0, 3])("on a perfect link, a rollback-only bug shows only with forceRollback (%i)", (forceRollback) => {
  const still = { latency: 1, delay: 4, input: () => ({}) };
  const simulation = startMatch([{ ...still, forceRollback }, still], { game: leakyGame() });
  const alarms = heard(simulation.players[1].client, "desync");
  simulation.run(2000);
  expect(simulation.players[0].client.stats.rollbacks > 0).toBe(forceRollback > 0);
  expect(alarms.length > 0).toBe(forceRollback > 0);
});

test("in connectLocal, forceRollback shows a rollback-only bug, and leaves a sound game as it was", async () => {
  async function play(game, forceRollback) {
    let time = 0;
    const client = await connectLocal(game, { seed: 1, forceRollback, now: () => time });
    for (; client.frame < 100; time += 1000 / 60) {
      client.setInput({ jump: client.frame % 7 < 3 });
      client.update();
    }
    client.close();
    expect(client.stats.rollbacks > 90).toBe(forceRollback > 0);
    return client.state;
  }
  expect(await play(tallyGame(), 4)).toEqual(await play(tallyGame(), 0));
  expect((await play(leakyGame(), 0)).steps).toBe(100);
  expect((await play(leakyGame(), 4)).steps).toBeGreaterThan(400);
});
