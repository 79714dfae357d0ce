import { describe, expect, test } from "vitest";
import { int } from "../../client-sdk/index.ts";
import { range } from "../../core/numbers.ts";
import { Simulation } from "../../devtools/simulator/simulation.ts";
import { digitsGame, tally, tallyGame } from "../support/games.ts";
import { clientsOf, expectAgreement, heard, NEAR, startMatch } from "../support/netcode.ts";

const TIGHTEST = { settings: { messagesPerSecond: 150 } };
const LONG = "x".repeat(1000);
const errorsOf = (simulation) => clientsOf(simulation).map((client) => client.getSnapshot().error?.code);

function inLobby(conditions = {}) {
  const players = [{ ...NEAR, ready: false, ...conditions }, NEAR];
  const simulation = new Simulation(tally, { players, room: TIGHTEST });
  simulation.run(1000);
  return { simulation, player: simulation.players[0], client: simulation.players[0].client };
}

test("a resend longer than the room's limit on a message goes in parts", () => {
  const game = tallyGame({
    tickRate: 120,
    seats: { min: 2, max: 5 },
    input: { a: int(0, 8191), b: int(0, 8191), c: int(0, 8191) },
    step(state, inputs) {
      for (const { a, c } of inputs) state.mix = (state.mix * 31 + a + c) % 1_000_003;
    },
  });
  const input = (frame) => ({ a: frame % 8192, b: 8191, c: 8191 });
  const players = [
    { ...NEAR, localSeats: 4, displayRate: 120, input },
    { ...NEAR, input },
  ];
  const simulation = startMatch(players, { game, room: { settings: { segmentSeconds: 10 } } });
  simulation.run(9000);
  const sizes = [];
  simulation.players[0].device.onTraffic = (direction, data) => direction === "up" && sizes.push(data.length);
  simulation.crashRoom(100);
  simulation.run(6000);
  const parts = sizes.filter((size) => size > 4000);
  expect(parts.reduce((sum, size) => sum + size)).toBeGreaterThan(16_384);
  expect(Math.max(...parts)).toBeLessThanOrEqual(16_384);
  expect(errorsOf(simulation)).toEqual([undefined, undefined]);
  expectAgreement(simulation, 1300);
});

describe("a client is never removed for its rate", () => {
  test.each([
    ["setPlayer", (client, count) => client.setPlayer({ count, LONG }), (other) => other.players[0].count],
    ["setOptions", (client, count) => client.setOptions({ count, LONG }), (other) => other.getSnapshot().options.count],
  ])("by %s on every frame, and the last value wins", (_, set, read) => {
    const { simulation, player, client } = inLobby();
    let count = 0;
    player.onFrame = () => set(client, ++count);
    simulation.run(5000);
    player.onFrame = undefined;
    simulation.run(1000);
    expect([errorsOf(simulation), read(clientsOf(simulation)[1])]).toEqual([[undefined, undefined], count]);
  });

  test("by setReady in a loop, and the match starts with the values that were set before it", () => {
    const { simulation, client } = inLobby();
    for (let count = 0; count < 3000; count++) client.setReady(false);
    client.setPlayer("last");
    client.setReady(true);
    simulation.run(2000);
    expect([client.status, clientsOf(simulation)[1].players[0]]).toEqual(["playing", "last"]);
  });

  test("when its uplink stalls, and then delivers everything at once", () => {
    const { simulation, player, client } = inLobby();
    const { device } = player;
    const [send, held] = [device.send.bind(device), []];
    device.send = (data) => held.push(data);
    // The other player's changes keep the downlink busy, so the socket does not look dead.
    player.onFrame = () => client.setPlayer(LONG);
    simulation.players[1].onFrame = () => clientsOf(simulation)[1].setPlayer(simulation.now);
    simulation.run(14_000);
    device.send = send;
    for (const data of held) send(data);
    simulation.run(1000);
    expect([errorsOf(simulation), device.socketsOpened, held.length > 5]).toEqual([[undefined, undefined], 1, true]);
  });

  test("by commands, nor by their resend, and its inputs do not wait behind them", () => {
    const busy = { ...NEAR, input: (frame) => ({ move: (frame % 3) - 1 }) };
    const simulation = startMatch([busy, NEAR], { room: TIGHTEST });
    const [{ client, device }] = simulation.players;
    const errors = heard(client, "error");
    for (const count of range(60)) client.command([count, LONG]);
    device.cut(0);
    simulation.run(1500);
    const { filledFrames } = client.stats;
    simulation.run(25_000);
    expect([errors, client.stats.filledFrames]).toEqual([[], filledFrames]);
    expect(client.state.happened.map(({ data }) => data[0])).toEqual(range(60));
  });

  test("by moves", () => {
    const game = digitsGame({ seats: { min: 1, max: 1 }, legal: undefined, step() {} });
    const simulation = startMatch([{ latency: 1, move: () => "x".repeat(4000) }], { game, room: TIGHTEST });
    simulation.run(10_000);
    expect([errorsOf(simulation), clientsOf(simulation)[0].frame > 10]).toEqual([[undefined], true]);
  });

  test("by its answers to the frames that others cause", () => {
    const simulation = startMatch([NEAR, NEAR, NEAR, NEAR], { game: digitsGame(), room: TIGHTEST });
    for (const player of simulation.players.slice(1)) {
      let count = 0;
      player.onFrame = () => count++ % 2 === 0 && count < 400 && player.client.command(1);
    }
    simulation.run(20_000);
    expect([errorsOf(simulation), clientsOf(simulation)[0].frame]).toEqual([range(4).map(() => undefined), 600]);
  });
});

describe("a request that its match ends without", () => {
  test("is reported, and a command is not sent into the next match", () => {
    const simulation = startMatch([NEAR, NEAR], { game: digitsGame(), room: { referee: true } });
    const [{ client, device }, { client: other }] = simulation.players;
    const errors = heard(client, "error");
    device.cut(1000);
    client.command("resign");
    other.command("resign");
    simulation.run(3000);
    expect(errors.map(({ code, message }) => [code, /match ended/.test(message)])).toEqual([["not_allowed", true]]);
    for (const each of [client, other]) each.rematch();
    simulation.run(2000);
    expect([client.status, client.frame]).toEqual(["playing", 0]);
  });

  test("is not reported if the room had taken it, and only the answer was lost", () => {
    const simulation = startMatch([NEAR, NEAR], { game: digitsGame(), room: { referee: true } });
    const [{ client, device }] = simulation.players;
    const errors = heard(client, "error");
    client.command("resign");
    simulation.after(40, () => device.cut(500));
    simulation.run(3000);
    expect([errors, device.socketsOpened > 1, client.getSnapshot().end.result]).toEqual([[], true, { resigned: 0 }]);
  });
});
