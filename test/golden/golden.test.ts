import { expect, test } from "vitest";
import { openReplay } from "../../client-sdk/index.ts";
import { worldOf } from "../../core/game/world-of.ts";
import { decodeImage, encodeWorld, hashWorld } from "../../core/game/world-save.ts";
import { readReplayFile } from "../../core/replay/file.ts";
import { downlink, uplink } from "../../core/wire/records.ts";
import { readMatchFile } from "../../devtools/replay/match-file.ts";
import { straightRun } from "../../devtools/replay/runs.ts";
import { Simulation } from "../../devtools/simulator/simulation.ts";
import { expectAgreement, heard, statusOf } from "../support/netcode.ts";
import { golden } from "./files.ts";
import { GAMES, pack, sealedBids, stampsWith, unpack } from "./games.ts";

test.each([
  [uplink, "00ac02", { type: "seek", frame: 300 }],
  [uplink, "0102058080808080808001", { type: "input", values: [5, 2 ** 49] }],
  [uplink, "0206", { type: "hold", frames: 6 }],
  [uplink, "03501f01", { type: "position", lead: 2.5, shift: -1, paused: true }],
  [uplink, "040132", { type: "ping", id: 1, rtt: 50 }],
  [uplink, "053cffffffff0f", { type: "vote", frame: 60, hash: 2 ** 32 - 1 }],
  [uplink, "0678", { type: "ack", frame: 120 }],
  [uplink, "07010302aabb", { type: "chunk", id: 1, total: 3, bytes: new Uint8Array([0xaa, 0xbb]) }],
  [uplink, "0809300704", { type: "report", rollbacks: 9, meanDepth: 1.5, maxDepth: 7, pausedMs: 4 }],
  [downlink, "00010a020305", { type: "inputs", seat: 1, from: 10, runs: [3, 5] }],
  [downlink, "010a025b5d", { type: "events", frame: 10, events: [] }],
  [downlink, "020d", { type: "confirm", frame: 13 }],
  [downlink, "033c07", { type: "hash", frame: 60, hash: 7 }],
  [downlink, "040d", { type: "durable", frame: 13 }],
  [downlink, "05100f02", { type: "pace", shift: 0.5, advantage: -0.5, filledFrames: 2 }],
  [downlink, "0601", { type: "pong", id: 1 }],
  [downlink, "0701aa", { type: "snapshot", bytes: new Uint8Array([0xaa]) }],
  [downlink, "08013c00", { type: "pull", id: 1, frame: 60, offset: 0 }],
  [downlink, "09013c00", { type: "pullSnapshot", id: 1, frame: 60, offset: 0 }],
])("record %# has its released bytes", (codec, hex, record) => {
  expect(pack(codec.encode([record]))).toEqual({ hex });
  expect(codec.decode(unpack({ hex }))).toEqual([record]);
});

function hashAt({ game, room }, frame) {
  const file = readMatchFile(
    game,
    room.ask((logic) => logic.replay()),
  );
  return [...straightRun(game, file)][frame - 1].hash;
}

test.each(golden("room-"))("%s opens whole, and play goes on", (_, stored) => {
  const simulation = new Simulation(GAMES[stored.game], { players: [], room: { referee: stored.referee } });
  simulation.run(stored.time);
  for (const row of stored.rows) simulation.room.storage.commit(row.at, unpack(row));
  const { members, match } = statusOf(simulation);
  expect([members.map(({ players }) => players), match.confirmedFrame]).toEqual([
    stored.players,
    stored.confirmedFrame,
  ]);

  const players = stored.tokens.map((token) =>
    simulation.join({ token, move: ({ rounds }) => (rounds.length < 20 ? 3 : undefined) }),
  );
  const desyncs = heard(players[0].client, "desync");
  simulation.run(5000);
  const [frame, hash] = stored.agreed;
  // A turn game's page has no world to hash. Its state is compared with that same run of the log below.
  const isOpenTurnGame = stored.game === "bids";
  const hashed = isOpenTurnGame ? hashAt(simulation, frame) : players[0].witness.hashes.get(frame);
  expect([hashed, desyncs]).toEqual([hash, []]);
  const { notes, rounds } = players[0].client.state;
  if (notes) expect(notes).toEqual([{ seat: 0, data: "note" }]);
  // Seat 0's move was sealed when the room was stored.
  else expect(rounds[18].slice(0, 2)).toEqual([1, 3]);
  expectAgreement(simulation, stored.confirmedFrame + 2);
});

test.each(golden("replay-"))("%s plays to its end with every hash", async (_, { game, end, ...file }) => {
  const replay = await openReplay(GAMES[game], unpack(file));
  replay.seek(replay.length);
  expect([replay.end, replay.desyncFrame]).toEqual([
    { players: readReplayFile(unpack(file)).header.roster, ...end },
    undefined,
  ]);
  expect(replay.state.at ?? replay.state.rounds).toEqual(end.result);
});

test("a match of 0.1 whose arrays hold functions can be sent, and a new one is refused", () => {
  const [[, stored]] = golden("replay-af95151-paint");
  const { header } = readReplayFile(unpack(stored));
  expect(decodeImage(encodeWorld(worldOf(GAMES.paint, header))).state.grid).toHaveLength(64);
  expect(() => hashWorld(worldOf(GAMES.paint, { ...header, savesNames: true }))).toThrow(
    "state.grid.cell is a function",
  );
});

test("such a turn match waits, with nothing lost, for rules that keep the function elsewhere", () => {
  const [[, stored]] = golden("unstorable-");
  const cell = (x) => x & 63;
  const [before, after] = [stampsWith(undefined, { cell }), stampsWith(cell, {})];
  const simulation = new Simulation(before, { players: [] });
  simulation.run(stored.time);
  for (const row of stored.rows) simulation.room.storage.commit(row.at, unpack(row));
  const { client } = simulation.join({ token: stored.tokens[0] });
  simulation.run(1000);
  expect(client.getSnapshot().error.code).toBe("needs_referee");
  expect(simulation.room.errors[0].message).toContain("state.grid.cell is a function");

  simulation.deploy([after]);
  const move = ({ turns }) => (turns < 10 ? 1 : undefined);
  const [player] = stored.tokens.map((token) => simulation.join({ token, move }, after));
  simulation.run(3000);
  expect([...player.client.state.grid.slice(0, 11)]).toEqual([...Array(10).fill(1), 0]);
});

test.each(golden("migrated-"))("%s goes on, and each version plays its part of the replay", async (_, stored) => {
  const simulation = new Simulation(sealedBids, { players: [] });
  simulation.run(stored.time);
  for (const row of stored.rows) simulation.room.storage.commit(row.at, unpack(row));
  const move = ({ rounds }) => (rounds.length < 6 ? 3 : undefined);
  const [{ client }] = stored.tokens.map((token) => simulation.join({ token, move }));
  simulation.run(3000);
  expect([client.state.rounds.slice(0, 4), client.state.rounds.length]).toEqual([stored.state.rounds, 6]);

  const first = await openReplay(GAMES.bids, unpack(stored.replay));
  const second = await openReplay(sealedBids, unpack(stored.replay));
  const longer = await openReplay(
    sealedBids,
    simulation.room.ask((room) => room.replay()),
  );
  for (const replay of [first, second, longer]) replay.seek(replay.length);
  expect(first.state.rounds).toEqual(stored.state.rounds.slice(0, 2));
  expect([second.firstFrame, second.state, longer.state]).toEqual([2, stored.state, client.state]);
});
