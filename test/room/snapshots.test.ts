import { expect, test } from "vitest";
import { tallyGame } from "../support/games.ts";
import { heard, startMatch, statusOf } from "../support/netcode.ts";

/** Slow ticks keep the saves of a large state few. */
const gameOfSize = (bytes) =>
  tallyGame({
    tickRate: 4,
    init: () => ({ sum: 0, terrain: new Uint8Array(bytes) }),
    step(state, inputs) {
      state.sum += inputs[0].move + 2 * inputs[1].move;
    },
  });

function longMatch(bytes, conditions, settings = {}) {
  const player = { displayRate: 10, maxRollback: 0, ...conditions };
  const room = { settings: { hashEvery: 40, ...settings } };
  const simulation = startMatch([player, player], { game: gameOfSize(bytes), room, verifyEvery: 0 });
  simulation.run(62_000);
  return { simulation, player };
}

/** The `begin` messages that a player is sent from now on, with the time of each. */
function beginsOf(simulation, { device }) {
  const begins = [];
  device.onTraffic = (_, data) => {
    if (typeof data === "string" && data.includes('"begin"')) begins.push({ at: simulation.now, ...JSON.parse(data) });
  };
  return begins;
}

test("4 MB goes up within 5 s on a round trip of 100 ms, and its donor is not taken for a flood", () => {
  const { simulation, player } = longMatch(4_000_000, { latency: 50 }, { messagesPerSecond: 150 });
  const chunksAt = [];
  simulation.players[0].device.onTraffic = (direction, data) =>
    direction === "up" && data.length > 1000 && chunksAt.push(simulation.now);
  const { client } = simulation.join({ ...player, spectate: true });
  simulation.run(5000);
  expect([chunksAt.length, chunksAt.at(-1) - chunksAt[0] < 2500]).toEqual([489, true]);
  expect([client.confirmedFrame > 240, simulation.players[0].client.status]).toEqual([true, "playing"]);
});

test("a reload takes the log when the snapshot is slow, and a match that waits for it goes on", () => {
  const { simulation, player } = longMatch(1_300_000, { latency: 100, bandwidth: 30_000, late: "wait" });
  const { token } = simulation.players[1].client;
  simulation.players[1].client.close();
  const reloaded = simulation.join({ ...player, token });
  const begins = beginsOf(simulation, reloaded);
  const paused = statusOf(simulation).match.confirmedFrame;
  simulation.run(6000);
  expect(reloaded.client.confirmedFrame).toBeGreaterThan(paused);
  simulation.run(50_000);
  expect([begins.map(({ snapshot }) => snapshot), statusOf(simulation).match.end]).toEqual([[undefined], undefined]);
});

test("a client that is slow on the log changes to the snapshot when that comes", () => {
  const { simulation, player } = longMatch(200_000, { latency: 25, bandwidth: 100_000 }, { segmentSeconds: 1 });
  const slow = simulation.join({ ...player, bandwidth: undefined, spectate: true, displayRate: 0.4 });
  const [begins, resets] = [beginsOf(simulation, slow), heard(slow.client, "reset")];
  simulation.run(8000);
  expect(begins.map(({ snapshot }) => snapshot !== undefined)).toEqual([false, true]);
  expect([resets, slow.client.confirmedFrame >= 240]).toEqual([[{ reason: "resync" }], true]);
});

test.each([
  ["keeps its seat while it gets on with the log", 0.5, "playing"],
  ["loses its seat if it does not", 0.001, "closed"],
])("a reloaded player that takes longer than waitSeconds %s", (_, displayRate, status) => {
  const settings = { waitSeconds: 3, segmentSeconds: 1, maxSnapshotBytes: 0 };
  const { simulation, player } = longMatch(10, { latency: 25, late: "wait" }, settings);
  const { token } = simulation.players[1].client;
  simulation.players[1].client.close();
  const paused = statusOf(simulation).match.confirmedFrame;
  const reloaded = simulation.join({ ...player, token, displayRate });
  simulation.run(3900);
  expect(reloaded.client.confirmedFrame).toBeLessThan(paused);
  if (status === "playing") reloaded.conditions.displayRate = 10;
  simulation.run(15_000);
  expect(reloaded.client.status).toBe(status);
});
