import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { MAX_STATE_BYTES } from "../../core/limits.ts";
import { streamCompression } from "../../core/wire/compression.ts";
import { Simulation } from "../../devtools/simulator/simulation.ts";
import { noise, tallyGame } from "../support/games.ts";
import { expectAgreement, heard, startMatch, statusOf } from "../support/netcode.ts";

/** Slow ticks keep the saves of a large state few. */
const gameOfSize = (bytes, make = noise) =>
  tallyGame({
    tickRate: 4,
    init: () => ({ sum: 0, terrain: make(bytes) }),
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

test.each([
  ["a player's", false],
  ["the referee's", true],
])("%s snapshot is compressed, and maxSnapshotBytes counts what is sent", (_, referee) => {
  const game = gameOfSize(100_000, (length) => new Uint8Array(length).fill(7));
  const player = { displayRate: 10, maxRollback: 0, latency: 25 };
  const room = { referee, settings: { hashEvery: 40, maxSnapshotBytes: 10_000 } };
  const simulation = startMatch([player, player], { game, room, verifyEvery: 8 });
  simulation.run(35_000);
  const late = simulation.join({ ...player, spectate: true });
  const begins = beginsOf(simulation, late);
  simulation.run(4000);
  expect(begins.map(({ snapshot }) => snapshot.size < 1000)).toEqual([true]);
  expect(late.client.state.terrain.at(-1)).toBe(7);
  expectAgreement(simulation, 140);
});

test("the platform's streams give back what they took, and nothing for bytes that are broken or too many", async () => {
  const [compress, expand] = ["compress", "expand"].map(
    (way) => (bytes) => new Promise((done) => streamCompression[way](bytes, done)),
  );
  const [plain, random] = [new Uint8Array(200_000).fill(3), noise(20_000)];
  const compressed = await compress(plain);
  expect(compressed.length).toBeLessThan(1000);
  expect(Buffer.compare(await expand(compressed), plain)).toBe(0);
  expect(await compress(random)).toBe(random);
  expect(await expand(compressed.slice(0, -20))).toHaveLength(0);
  expect(await expand(gzipSync(new Uint8Array(MAX_STATE_BYTES + 1), { level: 1 }))).toHaveLength(0);
});

test("a state over maxStateBytes is refused at the start, with its size", () => {
  const room = { referee: true, settings: { maxStateBytes: 50_000 } };
  const simulation = new Simulation(gameOfSize(60_000), { players: [{}, {}], room, verifyEvery: 0 });
  simulation.run(3000);
  const problem = { code: "too_large", message: expect.stringMatching(/takes 60\d{3} bytes.*maxStateBytes is 50000/) };
  for (const { client } of simulation.players) expect(client.getSnapshot().end).toMatchObject({ frame: 0, problem });
});
