import RAPIER from "@dimforge/rapier2d-deterministic-compat";
import { expect, test } from "vitest";
import { button, defineGame, int } from "../../client-sdk/index.ts";
import { setUp } from "../../core/game/game.ts";
import { Classes, checkState } from "../../core/state/index.ts";
import { clientsOf, expectAgreement, heard, startMatch } from "../support/netcode.ts";

const SEATS = 3;
const CRATES = 6;

/** Balls that push crates about a pit. `worlds` knows which of Rapier's worlds have not been freed. */
function pitGame() {
  const worlds = { made: 0, live: new Set() };
  const track = (world) => {
    worlds.made++;
    worlds.live.add(world);
    return world;
  };
  const game = defineGame({
    name: "pit",
    version: 1,
    seats: { min: 2, max: SEATS },
    tickRate: 10,
    dropIn: true,
    input: { push: int(-1, 1), hop: button() },
    setup: () => RAPIER.init(),
    init: () => track(buildPit()),
    step(world, inputs) {
      const balls = world.bodies.getAll();
      for (const [seat, { push, hop }] of inputs.entries()) {
        balls[seat].applyImpulse({ x: push, y: hop ? 0.7 : 0 }, true);
      }
      world.step();
    },
    snapshot: {
      save: (world) => world.takeSnapshot(),
      load: (bytes) => track(RAPIER.World.restoreSnapshot(bytes)),
      dispose(world) {
        if (!worlds.live.delete(world)) throw new Error("A world was freed twice.");
        world.free();
      },
    },
  });
  return { game, worlds };
}

test("the error for a Rapier world in an ordinary state leads to opaque, listed or not", async () => {
  await RAPIER.init();
  for (const listed of [{}, { World: RAPIER.World }]) {
    expect(() => checkState({ world: buildPit() }, new Classes(listed))).toThrow(/^state\.world\b.*opaque\(/ms);
  }
});

function buildPit() {
  const { ColliderDesc, RigidBodyDesc } = RAPIER;
  const world = new RAPIER.World({ x: 0, y: -10 });
  world.timestep = 1 / 10;
  const add = (shape, x, y) =>
    world.createCollider(shape, world.createRigidBody(RigidBodyDesc.dynamic().setTranslation(x, y)));
  for (let seat = 0; seat < SEATS; seat++) add(ColliderDesc.ball(0.5), 3 * seat - 3, 1);
  for (let crate = 0; crate < CRATES; crate++) add(ColliderDesc.cuboid(0.4, 0.4), 1.5, 0.5 + crate);
  world.createCollider(ColliderDesc.cuboid(20, 5).setTranslation(0, -5));
  for (const x of [-11, 11]) world.createCollider(ColliderDesc.cuboid(5, 100).setTranslation(x, 0));
  return world;
}

test.each([
  ["a player's", false],
  ["the referee's", true],
])("Rapier agrees through rollbacks and a late join from %s snapshot, and every world is freed", async (_, referee) => {
  const { game, worlds } = pitGame();
  await setUp(game);
  const input = (frame, _world, seat) => ({ push: (Math.floor(frame / (4 + seat)) % 3) - 1, hop: frame % 7 === seat });
  const player = { latency: 80, delay: 0, displayRate: 10, input };
  const simulation = startMatch([player, player], { game, room: { referee }, verifyEvery: 5 });
  // Long enough for the room to prefer a snapshot to the whole log.
  simulation.run(33_000);
  const beganAt = [];
  simulation.join({ ...player, taps: [{ began: (world) => beganAt.push(world.frame) }] });
  const clients = clientsOf(simulation);
  const desyncs = clients.map((client) => heard(client, "desync"));
  simulation.run(8000);

  expect(beganAt).toHaveLength(1);
  expect(beganAt[0]).toBeGreaterThan(300);
  expect(clients.map(({ seat, status }) => [seat, status])).toEqual([0, 1, 2].map((seat) => [seat, "playing"]));
  for (const { stats } of clients) expect(stats.rollbacks).toBeGreaterThan(5);
  const topCrate = clients[2].state.bodies.getAll().at(-1);
  expect(Math.abs(topCrate.translation().x - 1.5)).toBeGreaterThan(0.1);
  expect(desyncs.flat()).toEqual([]);
  expectAgreement(simulation, 380);

  expect(worlds.made).toBeGreaterThan(50);
  expect(worlds.live.size).toBe(referee ? 4 : 3);
  for (const client of clients) client.leave();
  simulation.run(1000);
  expect(worlds.live.size).toBe(0);
});
