import { describe, expect, test, vi } from "vitest";
import { connectLocal, openReplay } from "../../client-sdk/index.ts";
import { simulate, soak, syncTest } from "../../devtools/index.ts";
import { Simulation } from "../../devtools/simulator/simulation.ts";
import { botDigits, botTally, digitsGame, tally } from "../support/games.ts";
import { clientsOf, expectAgreement, heard, NEAR, startMatch, statusOf } from "../support/netcode.ts";

const lineUp = (client) => client.getSnapshot().seats.map(({ seat, bot }) => `${seat}${bot ? " bot" : ""}`);
const movesOf = (client) => client.state.turns.map(({ moves }) => moves.find((move) => move !== undefined));
const errorsOf = (simulation) => simulation.room.notices.filter(({ type }) => type === "error");
/** A player who moves only when the test says so. */
const IDLE = { ...NEAR, move: () => undefined };

describe("a tick game's bot", () => {
  test.each([false, true])("plays on every reader of the log, and through a restart (referee: %s)", async (referee) => {
    const game = botTally();
    const player = { latency: 60, delay: 0 };
    const faults = [{ type: "restart", at: 3000, ms: 300 }];
    const players = [{ ...player, bots: [{ name: "Cog" }, {}] }, player, { ...player, spectate: true, joinAt: 5000 }];
    const report = await simulate(game, { frames: 600, players, faults, room: { referee } });
    expect(report).toMatchObject({ agreed: true, room: { bots: [{ seat: 1, player: { name: "Cog" } }, { seat: 2 }] } });
    expect(report.players[0].stats.rollbacks).toBeGreaterThan(10);

    const replay = await openReplay(game, report.replay);
    replay.seek(600);
    expect(replay.state).toMatchObject({ bots: [[1, 2]], thoughts: 1200, x: { 1: 600, 2: 600 } });
    expect([replay.state.presses[1] > 20, replay.desyncFrame]).toEqual([true, undefined]);
  });

  test("is never waited for or guessed, in lockstep or by a predictor", async () => {
    const forSeat = vi.fn(() => ({ guess: () => ({ move: -1 }) }));
    for (const netcode of [{ maxRollback: 0, delay: 6 }, { predictor: { forSeat } }]) {
      const { agreed, players } = await simulate(botTally(), {
        frames: 300,
        players: [{ ...NEAR, ...netcode, bots: 3 }],
      });
      expect([agreed, players[0].stats.rollbacks, players[0].speed > 0.97]).toEqual([true, 0, true]);
    }
    expect(forSeat).not.toHaveBeenCalled();
  });

  test("counts towards seats.min, and gives way in a full lobby", () => {
    const simulation = new Simulation(botTally({ seats: { min: 3, max: 3 } }), {
      players: [{ ...NEAR, ready: false }],
    });
    const [host] = clientsOf(simulation);
    const errors = heard(host, "error");
    for (const name of ["a", "b", "c"]) host.addBot({ name });
    simulation.run(200);
    expect([lineUp(host), errors.map(({ code }) => code)]).toEqual([["0", "1 bot", "2 bot"], ["room_full"]]);
    const guest = simulation.join(NEAR).client;
    simulation.run(500);
    expect([lineUp(guest), guest.players[2]]).toEqual([["0", "1", "2 bot"], { name: "b" }]);
    host.kick(2);
    host.setReady(true);
    simulation.run(2000);
    expect(host.status).toBe("lobby");
    host.addBot();
    simulation.run(2000);
    expect(guest.state.bots).toEqual([[2]]);
  });

  test("hands its place in the game to a person who drops in, and can be added and removed mid-match", () => {
    const simulation = startMatch([{ ...NEAR, bots: 3 }], { game: botTally({ dropIn: true }) });
    const [host] = clientsOf(simulation);
    simulation.run(1000);
    const guest = simulation.join({ ...NEAR, player: "guest", input: () => ({ move: -1 }) }).client;
    simulation.run(20);
    simulation.crashRoom(100);
    simulation.run(4000);
    host.kick(3);
    host.addBot("new");
    simulation.run(2000);
    expect(host.state.bots).toEqual([[1, 2, 3], [2, 3], [2], [2, 3]]);
    expect(host.state.happened).toMatchObject([{ left: 3 }, { joined: 3, player: "new" }]);
    expect([guest.seat, host.state.x[1] < 0]).toEqual([1, true]);
    expectAgreement(simulation, 350);
  });

  test("with standIn, plays for a hidden tab until it is back, and takes over from a kicked player", () => {
    const still = { ...NEAR, input: () => ({}) };
    const simulation = startMatch([still, { ...still, player: "Bo", user: "bo" }], {
      game: botTally({ standIn: true }),
    });
    const [host] = clientsOf(simulation);
    simulation.players[1].device.hide(3000);
    simulation.run(5000);
    expect(host.state.bots).toEqual([[], [1], []]);
    expect(host.state.x[1]).toBe(host.state.awayFrames[1]);
    host.kick(1);
    simulation.run(2000);
    expect([host.state.bots.at(-1), host.state.happened, lineUp(host), host.players[1]]).toEqual([
      [1],
      [],
      ["0", "1 bot"],
      "Bo",
    ]);
    expectAgreement(simulation, 350);
    host.leave();
    simulation.run(100);
    expect(simulation.room.notices.at(-1).notice.players[1]).toEqual({
      seat: 1,
      user: "bo",
      player: "Bo",
      bot: true,
      left: "kicked",
      leftAt: expect.any(Number),
    });
  });

  test("is refused for a game that has none", async () => {
    await expect(connectLocal(tally, { bots: 1 })).rejects.toMatchObject({ code: "bad_option" });
    const simulation = new Simulation(tally, { players: [NEAR] });
    const errors = heard(simulation.players[0].client, "error");
    simulation.players[0].client.addBot();
    simulation.run(200);
    expect(errors).toMatchObject([{ code: "not_allowed", message: expect.stringContaining("no bot") }]);
  });
});

describe("a turn game's bot", () => {
  test("moves after its pause, and its moves are in the replay like anyone's", async () => {
    const game = botDigits({ botSeconds: 2 });
    const simulation = startMatch([{ ...IDLE, bots: 2 }], { game });
    const [client] = clientsOf(simulation);
    client.play(1);
    simulation.run(2000);
    expect(movesOf(client)).toEqual([1]);
    simulation.run(2200);
    expect(movesOf(client)).toEqual([1, 7, 7]);
    expect(simulation.room.notices.map(({ notice }) => notice.players)).toEqual([[{ seat: 0 }], [{ seat: 0 }]]);
    const file = simulation.room.ask((room) => room.replay());
    const replay = await openReplay(botDigits({ bot: () => expect.unreachable() }), file);
    replay.seek(3);
    expect(replay.state).toEqual(client.state);
  });

  test("answers with nobody connected, across hibernation and a restart", () => {
    const simulation = startMatch([{ ...IDLE, bots: 2 }], { game: botDigits({ botSeconds: 60 }) });
    const [client] = clientsOf(simulation);
    client.play(1).catch(() => {});
    simulation.run(100);
    client.close();
    simulation.after(90_000, () => simulation.crashRoom());
    simulation.run(200_000);
    expect([simulation.room.awake, simulation.room.usage.hibernations > 1]).toEqual([false, true]);
    expect(statusOf(simulation).match.confirmedFrame).toBe(3);
  });

  test("does not keep a room awake when only bots are left to move", () => {
    const simulation = startMatch([{ ...IDLE, bots: 2 }], {
      game: botDigits({ active: ({ turns }) => [1 + (turns.length % 2)] }),
    });
    const [client] = clientsOf(simulation);
    client.close();
    simulation.run(3_600_000);
    const { confirmedFrame } = statusOf(simulation).match;
    expect([confirmedFrame, simulation.room.usage.awakeMs < 60_000]).toEqual([32, true]);
    simulation.join({ ...IDLE, token: client.token });
    simulation.run(5000);
    expect(statusOf(simulation).match.confirmedFrame).toBeGreaterThan(35);
  });

  test.each([
    ["throws", () => [][0].x, "game_error"],
    ["makes an illegal move", () => 99, "illegal_move"],
  ])("that %s is reported and times out, even with no clock", (_, bot, code) => {
    const simulation = startMatch([{ ...IDLE, bots: 1 }], { game: botDigits({ bot }) });
    const [client] = clientsOf(simulation);
    client.play(1);
    simulation.run(1500);
    expect(client.state.turns.map(({ timedOut }) => timedOut)).toEqual([[], [1]]);
    expect(errorsOf(simulation)).toMatchObject([{ error: { code } }]);
  });

  test("cannot change the state or shift its rolls", async () => {
    function bot(state, _seat, ctx) {
      state.turns.length = 0;
      return ctx.random.int(0, 9);
    }
    const report = await simulate(botDigits({ bot }), { frames: 10, players: [{ ...NEAR, bots: 1, move: () => 1 }] });
    expect([report.agreed, report.players[0].desyncs, report.players[0].state.turns.length >= 10]).toEqual([
      true,
      0,
      true,
    ]);
  });

  test("with standIn, plays for a player who stays offline until they are back, and for one who leaves", () => {
    const game = botDigits({ standIn: true, standInSeconds: 20 });
    const simulation = startMatch([IDLE, IDLE], { game });
    const [ann, bob] = clientsOf(simulation);
    ann.play(1);
    bob.close();
    simulation.run(19_000);
    expect(movesOf(ann)).toEqual([1]);
    simulation.run(3000);
    expect([movesOf(ann), ann.getSnapshot().seats[1].away]).toEqual([[1, 7], true]);

    simulation.crashRoom();
    const back = simulation.join({ ...IDLE, token: bob.token }).client;
    simulation.run(2000);
    ann.play(2);
    simulation.run(5000);
    expect([movesOf(ann), ann.getSnapshot().seats[1].away, back.seat]).toEqual([[1, 7, 2], false, 1]);
    back.leave();
    simulation.run(2000);
    expect([movesOf(ann), lineUp(ann)]).toEqual([
      [1, 7, 2, 7],
      ["0", "1 bot"],
    ]);
    expectAgreement(simulation, 7);
  });

  test("with standIn, plays for nobody while everybody is offline", () => {
    const simulation = startMatch([IDLE, IDLE], { game: botDigits({ standIn: true }) });
    for (const client of clientsOf(simulation)) client.close();
    simulation.run(3_600_000);
    expect(statusOf(simulation).match.confirmedFrame).toBe(0);
  });

  test.each([
    ["alone with a bot", [{ ...IDLE, bots: 1 }], 60],
    ["with a friend who has gone too", [IDLE, IDLE], 15],
  ])("with standIn, the clock stands still for someone who closes the tab %s", (_, players, standInSeconds) => {
    const simulation = startMatch(players, { game: botDigits({ standIn: true, turnSeconds: 30, standInSeconds }) });
    const [{ token }] = clientsOf(simulation);
    simulation.run(10_000);
    for (const client of clientsOf(simulation)) client.close();
    simulation.run(600_000);
    simulation.crashRoom();
    const back = simulation.join({ ...IDLE, token }).client;
    simulation.run(17_000);
    expect(movesOf(back)).toEqual([]);
    simulation.run(3500);
    expect(movesOf(back)).toEqual([undefined]);
  });

  test("with standIn, nobody waits out the clock of a removed bot's seat", () => {
    const game = botDigits({ standIn: true, turnSeconds: 30, active: ({ turns }) => [turns.length % 3] });
    const simulation = startMatch([{ ...IDLE, bots: 2 }], { game });
    const [host] = clientsOf(simulation);
    host.kick(1);
    host.play(1);
    simulation.run(3000);
    expect([lineUp(host), movesOf(host), errorsOf(simulation)]).toEqual([["0", "2 bot"], [1, undefined, 7], []]);
  });
});

describe("offline", () => {
  test("a tick game's bots fill the seats, and the match has a replay", async () => {
    let time = 0;
    const game = botTally();
    const client = await connectLocal(game, { bots: 3, now: () => time });
    for (; client.frame < 60; time += 16) client.update();
    const replay = await openReplay(game, client.replay());
    replay.seek(60);
    expect([client.localSeats, replay.state.x]).toEqual([[0], [0, 60, 60, 60]]);
    client.close();
  });

  test("a turn game's bot answers by itself", async () => {
    const client = await connectLocal(botDigits({ botSeconds: 0 }), { bots: 1 });
    await expect.poll(() => client.status).toBe("playing");
    await client.play(1);
    await expect.poll(() => client.frame).toBe(2);
    expect(movesOf(client)).toEqual([1, 7]);
    client.close();
  });
});

describe("the tools", () => {
  test("find a tick bot that is not deterministic, and a turn bot that cheats", async () => {
    await expect(syncTest(botTally({ standIn: true, dropIn: true }), { frames: 200 })).resolves.toMatchObject({
      frames: 200,
    });
    const careless = botTally({ bot: () => ({ jump: Math.random() < 0.5 }) });
    await expect(syncTest(careless, { frames: 20 })).rejects.toMatchObject({ code: "nondeterministic" });
    await expect(syncTest(botDigits(), { frames: 50 })).resolves.toMatchObject({ frames: 50 });
    await expect(syncTest(botDigits({ bot: () => 99 }))).rejects.toMatchObject({ code: "illegal_move" });
  });

  test.each([
    ["tick", botTally({ standIn: true, dropIn: true })],
    ["turn", botDigits({ standIn: true, standInSeconds: 1, botSeconds: 0.1, together: true })],
  ])("soak a %s game with bots, commands, late arrivals, leaves and kicks", async (_, game) => {
    const command = vi.fn((frame) => (frame % 7 === 3 ? "wave" : undefined));
    const report = await soak(game, { matches: 30, command });
    expect(report.failures).toEqual([]);
    expect([report.botMatches, report.lateArrivals, report.departures, command.mock.calls.length]).not.toContain(0);
  });

  test("name a turn game that waits for an empty seat 0, as the server's log does", async () => {
    const warn = vi.spyOn(console, "warn").mockImplementation(() => {});
    const game = digitsGame({ active: ({ turns }) => [turns.length % 2] });
    const { warnings } = await syncTest(game, { frames: 5, move: () => 1 });
    const fault = { code: "game_error", message: expect.stringMatching(/seat 0, which is empty.*ctx\.seats/) };
    expect(warnings).toMatchObject([fault]);

    const simulation = new Simulation(game, { players: [{ ...IDLE, ready: false }, IDLE, IDLE] });
    simulation.players[0].client.leave();
    simulation.run(2000);
    expect(simulation.room.errors).toMatchObject([fault]);
    warn.mockRestore();
  });
});

test.each([false, true])("a bot keeps its seat if the newcomer leaves before playing (standIn: %s)", (standIn) => {
  const simulation = startMatch([{ ...NEAR, bots: ["a", "b", "c"] }], { game: botTally({ dropIn: true, standIn }) });
  const [host] = clientsOf(simulation);
  const guest = simulation.join({ ...NEAR, player: "guest" });
  guest.device.hide(60_000);
  simulation.run(500);
  expect(lineUp(host)).toEqual(["0", "1", "2 bot", "3 bot"]);
  simulation.crashRoom();
  simulation.run(3000);
  host.kick(1);
  simulation.run(1000);
  expect([lineUp(host), host.players[1], host.state.bots]).toEqual([
    ["0", "1 bot", "2 bot", "3 bot"],
    "a",
    [[1, 2, 3]],
  ]);
  host.kick(1);
  simulation.run(1000);
  expect(host.state.bots.at(-1)).toEqual([2, 3]);
});

test("after an outage, a stand-in does not move for a player who is a moment behind the first one back", () => {
  const simulation = startMatch([IDLE, IDLE], { game: botDigits({ standIn: true }) });
  const [first, second] = simulation.players;
  first.client.play(1);
  simulation.run(300);
  first.device.cut(60_000);
  second.device.cut(72_000);
  simulation.run(65_000);
  expect([first.client.status, second.client.status]).toEqual(["playing", "reconnecting"]);
  simulation.run(20_000);
  expect(movesOf(first.client)).toEqual([1]);
});
