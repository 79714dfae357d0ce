import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { int, RollroomError } from "../../client-sdk/index.ts";
import { SLOWEST_CLOCK } from "../../core/limits.ts";
import { downlink, logCodec, uplink } from "../../core/wire/records.ts";
import { Simulation } from "../../devtools/simulator/simulation.ts";
import { parseMessage } from "../../room/peers/parse-message.ts";
import { digitsGame, tally, tallyGame } from "../support/games.ts";
import { clientsOf, expectAgreement, matchWithRaw, NEAR, rawClient, startMatch, statusOf } from "../support/netcode.ts";

const input = (value) => ({ type: "input", values: [value] });
const hold = (frames) => ({ type: "hold", frames });
const seek = (frame) => ({ type: "seek", frame });
const logOf = (player) => player.session.driver.match.runner.engine.log;

/** Has the raw client deliver `framesAt(seconds)` frames, ten times a second. */
function drive(simulation, raw, seconds, framesAt, extra = () => []) {
  raw.sent ??= 0;
  for (let tenth = 1; tenth <= seconds * 10 && !raw.closed; tenth++) {
    simulation.run(100);
    const due = Math.floor(framesAt(tenth / 10));
    if (due > raw.sent) raw.send(input(0), hold(due - raw.sent - 1), ...extra(tenth / 10));
    raw.sent = Math.max(raw.sent, due);
  }
}

function expectUnharmed(simulation, frames) {
  for (const { status, stats } of clientsOf(simulation)) expect([status, stats.filledFrames]).toEqual(["playing", 0]);
  expectAgreement(simulation, frames);
}

test.each([
  ["an ancient frame", "bad_frame", (raw) => raw.send(seek(0), input(5))],
  ["a conflicting duplicate", "bad_frame", (raw) => raw.send(seek(59), input(5))],
  ["frame 2^31", "bad_frame", (raw) => raw.send(seek(2 ** 31), input(5))],
  ["a run of 2^31 frames", "bad_frame", (raw) => raw.send(hold(2 ** 31))],
  ["an input outside the layout", "bad_input", (raw) => raw.send(input(6))],
  ["an input for too many seats", "bad_input", (raw) => raw.send({ type: "input", values: [5, 5] })],
  ["cut bytes", "bad_message", (raw) => raw.socket.send(uplink.encode([input(5), seek(1000)]).slice(0, -1))],
  ["an unknown record", "bad_message", (raw) => raw.socket.send(new Uint8Array([200]))],
  ["oversized bytes", "too_large", (raw) => raw.socket.send(new Uint8Array(20_000))],
  ["text that is not JSON", "bad_message", (raw) => raw.socket.send("{")],
  ["an unknown message", "bad_message", (raw) => raw.tell({ type: "win" })],
  [
    "an oversized command",
    "bad_message",
    (raw) => raw.tell({ type: "command", id: 1, seat: 2, data: "x".repeat(2000) }),
  ],
  [
    "JSON nested without end",
    "bad_message",
    (raw) => raw.socket.send(`{"type":"player","index":0,"data":${"[".repeat(7000)}${"]".repeat(7000)}}`),
  ],
  ["a flood", "rate_limited", (raw) => Array.from({ length: 3000 }, () => raw.send({ type: "ack", frame: 0 }))],
])("%s is refused as %s, nothing of it is relayed, and the others play on", (_, code, misbehave) => {
  const { simulation, raw } = matchWithRaw();
  drive(simulation, raw, 1, (seconds) => 60 * seconds);
  misbehave(raw);
  simulation.run(3000);
  expect([raw.refusal(), raw.closed]).toEqual([code, true]);
  expect(raw.last("error").problem.message).not.toMatch(/\n\s+at /);
  const { state } = simulation.players[0].client;
  expect([state.x[2], state.presses[2], state.happened, simulation.room.notices]).toEqual([0, 0, [], []]);
  for (const { stats } of clientsOf(simulation)) expect(stats.pausedMs).toBe(0);
  expectUnharmed(simulation, 220);
});

test("a command for someone else's seat is refused", () => {
  const { simulation, raw } = matchWithRaw();
  raw.tell({ type: "command", id: 1, seat: 0, data: "forged" });
  simulation.run(1000);
  expect([raw.last("done").problem.code, simulation.players[0].client.state.happened]).toEqual(["not_allowed", []]);
});

describe("pacing is enforced", () => {
  test("inputs that are too early are held back, and released in their time", () => {
    const { simulation, raw } = matchWithRaw();
    raw.send(input(1), hold(299));
    simulation.run(1000);
    const log = logOf(simulation.players[0]);
    expect(log.lanes[2].head - log.confirmed).toBeGreaterThan(60);
    expect(log.lanes[2].head - log.confirmed).toBeLessThanOrEqual(72);
    simulation.run(3500);
    expect(log.lanes[2].head).toBe(300);
  });

  test("a seat that is alone cannot race ahead of the one that is away", () => {
    const { simulation, raw } = matchWithRaw([NEAR]);
    simulation.players[0].device.hide(10_000);
    drive(simulation, raw, 9, (seconds) => 240 * seconds);
    expect(statusOf(simulation).match.confirmedFrame).toBeGreaterThan(500);
    expect(statusOf(simulation).match.confirmedFrame).toBeLessThan((9 * 63) / SLOWEST_CLOCK + 80);
  });

  test.each([
    [1.03, undefined],
    [1.06, "too_fast"],
    [2, "too_fast"],
  ])("a seat that ignores advice at %d times the speed gets: %s", (speed, code) => {
    const { simulation, raw } = matchWithRaw();
    drive(simulation, raw, 9, (seconds) => 60 * speed * seconds);
    expect(raw.closed).toBe(false);
    drive(simulation, raw, 5, (seconds) => 60 * speed * (9 + seconds));
    expect(raw.refusal()).toBe(code);
    simulation.run(100);
    expectUnharmed(simulation, 540);
  });

  test("a seat that leaves just before it would be removed leaves once", () => {
    const speeding = () => startMatch([NEAR, { ...NEAR, clockDrift: 0.2 }], { verifyEvery: 0 });
    const trial = speeding();
    expect(trial.runUntil(() => trial.players[1].client.status === "closed", 15_000)).toBe(true);
    const simulation = speeding();
    simulation.run(trial.now - simulation.now - 500);
    simulation.players[1].client.leave();
    simulation.run(2000);
    expect(simulation.players[0].client.state.happened).toMatchObject([{ left: 1 }]);
  });

  test("at one tick a second, a player who drops in during a pause is not taken for fast", () => {
    const game = tallyGame({ tickRate: 1, dropIn: true, netcode: { late: "wait", maxRollback: 0 } });
    const simulation = startMatch([NEAR, NEAR], { game });
    simulation.players[0].device.hide(8000);
    simulation.run(3000);
    const { client } = simulation.join(NEAR);
    simulation.run(30_000);
    expect([client.status, client.getSnapshot().seats[2].away]).toEqual(["playing", false]);
  });

  test("a real client whose clock is a fifth too fast is removed", () => {
    const simulation = startMatch([NEAR, NEAR, { ...NEAR, clockDrift: 0.2 }]);
    simulation.run(14_000);
    expect(simulation.players[2].client.getSnapshot().error?.code).toBe("too_fast");
    expect(simulation.players[0].client.state.happened).toMatchObject([{ left: 2 }]);
  });
});

describe.each([
  ["default", {}],
  ["tight", { maxRollback: 4, delay: 2 }],
  ["lockstep", { maxRollback: 0, delay: 14 }],
])("no seat can get a punctual one with %s settings filled or removed", (_, netcode) => {
  const position = (lead, shift = 0, paused = false) => ({ type: "position", lead, shift, paused });
  const ping = (rtt) => ({ type: "ping", id: 0, rtt });

  test.each([
    ["by withholding and bursting", (s) => 18 * Math.floor(s / 0.3) + 1],
    ["by staying far ahead", (s) => 60 * s + 28, () => [position(0), ping(1e6)]],
    ["by dawdling", (s) => 54 * s, () => [position(0)]],
    ["by claiming to fall behind", (s) => 60 * s, (s) => [position(30 * s)]],
    ["by claiming to leap about", (s) => 60 * s, (s) => [position(Math.floor(s / 4) % 2 ? 600 : -600, -1000 * s)]],
    ["by claiming to be paused", (s) => 40 * s, () => [position(0, 0, true)]],
  ])("%s", (_how, framesAt, extra) => {
    const { simulation, raw } = matchWithRaw([{ latency: 100, ...netcode }]);
    drive(simulation, raw, 30, framesAt, extra);
    // With a tight window, a seat that always answers within the deadline can still slow the match.
    expectUnharmed(simulation, "maxRollback" in netcode ? 1150 : 1700);
  });
});

describe("a seat is taken again only with its token", () => {
  test.each([
    ["a public id", "1"],
    ["an empty token", ""],
    ["another room's token", startMatch([NEAR, NEAR], { seed: 9 }).players[0].client.token],
  ])("%s is refused", (_, token) => {
    const simulation = startMatch([NEAR, NEAR]);
    expect(rawClient(simulation, { token, returning: true }).refusal()).toBe("bad_token");
    expect(simulation.players[0].client.status).toBe("playing");
  });

  test("which is in no message, status, notice or replay", () => {
    const simulation = new Simulation(tally, { players: [{ ...NEAR, options: { endAt: 60 }, ready: false }, NEAR] });
    const spectator = rawClient(simulation, { localSeats: 0 });
    simulation.players[0].client.setReady(true);
    simulation.run(4000);
    const replay = new TextDecoder().decode(simulation.room.ask((room) => room.replay()));
    const told = JSON.stringify([spectator.messages, statusOf(simulation), simulation.room.notices, replay]);
    expect(told).toContain("matchEnd");
    for (const { token } of clientsOf(simulation)) expect(told).not.toContain(token);
  });
});

describe("a hello that does not fit is refused before a seat is taken", () => {
  test.each([
    ["game", { name: "other" }],
    ["version", { version: 2 }],
    ["tick rate", { tickRate: 30 }],
    ["input layout", { input: { move: int(-2, 2) } }],
  ])("another %s", (trait, change) => {
    const simulation = new Simulation(tally, { players: [NEAR] });
    const raw = rawClient(simulation, { game: tallyGame(change).identity });
    expect(raw.last("error").problem).toMatchObject({ code: "game_mismatch", message: expect.stringContaining(trait) });
    expect(statusOf(simulation).members).toHaveLength(1);
  });

  test.each([
    ["protocol_mismatch", { protocol: 1, game: "anything" }],
    ["room_not_found", { create: false }],
    ["bad_token", { returning: true }],
    ["room_full", { localSeats: 5 }],
    ["game_mismatch", { game: tallyGame({ version: 2 }).identity }],
    ["bad_message", { game: { ...tally.identity, seats: { min: 1, max: 65 } } }],
  ])("and creates no room: %s", (code, hello) => {
    const simulation = new Simulation(tally, { players: [], room: { referee: true } });
    expect([rawClient(simulation, hello).refusal(), simulation.room.storage.rowsWritten]).toEqual([code, 0]);
  });

  test("and a socket that says nothing is hung up on", () => {
    const simulation = new Simulation(tally, { players: [] });
    const raw = rawClient(simulation, null);
    simulation.run(6000);
    expect([raw.closed, simulation.room.storage.rowsWritten]).toEqual([true, 0]);
  });
});

test("a match that goes on past the limit ends", () => {
  const simulation = startMatch([NEAR, NEAR], { room: { settings: { maxMatchSeconds: 3 } } });
  simulation.run(5000);
  const [a, b] = clientsOf(simulation);
  expect([a.getSnapshot().end.reason, a.frame, a.state]).toEqual(["too_long", b.frame, b.state]);
});

describe("fuzzing", () => {
  const small = fc.oneof(fc.nat(3), fc.nat(200), fc.maxSafeNat());
  const bytes = fc.oneof(fc.uint8Array({ maxLength: 40 }), fc.uint8Array({ max: 9, maxLength: 40 }));

  test.each([
    ["uplink", uplink],
    ["downlink", downlink],
    ["log", logCodec],
  ])("the %s decoder gives records that encode again, or a coded error", (_, codec) => {
    const outcomes = new Set();
    fc.assert(
      fc.property(bytes, (data) => {
        let records;
        try {
          records = codec.decode(data);
        } catch (error) {
          outcomes.add(error instanceof RollroomError && error.code);
          return;
        }
        if (records.length > 0) outcomes.add("decoded");
        expect(codec.decode(codec.encode(records))).toEqual(records);
      }),
      { seed: 1, numRuns: 3000 },
    );
    expect(outcomes).toEqual(new Set(["decoded", "bad_message"]));
  });

  test("JSON that is no message gets a coded error", () => {
    fc.assert(
      fc.property(fc.json(), (text) => {
        expect(() => parseMessage(text)).toThrow(RollroomError);
      }),
      { seed: 1, numRuns: 500 },
    );
  });

  const of = (type, fields = {}) => fc.record({ type: fc.constant(type), ...fields });
  const lead = fc.integer({ min: -1e9, max: 1e9 });
  const data = fc.jsonValue({ maxDepth: 2 });
  // Impossible seats get their sender closed, so they are rare.
  const seats = fc.oneof({ arbitrary: fc.subarray([0, 1, 2, 3]), weight: 9 }, fc.array(fc.nat(5), { maxLength: 5 }));
  const key = { opened: small, seats };
  const record = fc.oneof(
    of("input", { values: fc.tuple(fc.nat(5)) }),
    of("position", { lead, shift: lead, paused: fc.boolean() }),
    of("ping", { id: small, rtt: small }),
    of("vote", { frame: small, hash: small }),
    of("ack", { frame: small }),
    of("chunk", { id: small, total: small, bytes }),
    of("hold", { frames: fc.nat(100) }),
  );
  const message = fc.oneof(
    of("ready", { ready: fc.boolean() }),
    of("player", { index: fc.nat(2), data }),
    of("signal", { to: small, data }),
    of("command", { id: fc.integer({ min: 1, max: 50 }), seat: fc.constant(2), data }),
    of("move", { id: fc.integer({ min: 1, max: 50 }), seat: fc.constant(2), data, frame: small, ...key }),
    of("active", { frame: small, ...key }),
    of("outcome", { outcome: fc.record({ frame: fc.integer({ min: 1, max: 200 }), result: data }) }),
    of("diverged", { frame: small }),
    of("rebuilt"),
    of("closedSeats", { seats: fc.array(fc.nat(5), { maxLength: 4 }) }),
    of("sync", { snapshot: fc.boolean() }),
  );

  test.each([
    ["tick", tally, fc.oneof(record, message)],
    ["turn", digitsGame({ turnSeconds: 1 }), message],
  ])("well-formed nonsense from one seat of a %s game breaks nothing for the others", (_, game, saying) => {
    fc.assert(
      fc.property(fc.array(saying, { minLength: 20, maxLength: 60 }), fc.boolean(), (said, referee) => {
        const honest = { ...NEAR, move: () => 1 };
        const { simulation, raw } = matchWithRaw([honest, honest], { game, room: { referee } });
        if (game === tally) raw.send(input(0));
        for (const each of said) {
          if (["input", "position", "ping", "vote", "ack", "chunk", "hold"].includes(each.type)) raw.send(each);
          // A move for any other frame than the present one gets no further than the door.
          else if (each.type === "move" && each.frame % 4 > 0)
            raw.tell({ ...each, frame: statusOf(simulation).match.confirmedFrame });
          else raw.tell(each);
          simulation.run(40);
        }
        simulation.run(8000);
        expect(simulation.room.notices.filter(({ type }) => type === "error")).toEqual([]);
        expectUnharmed(simulation, game === tally ? 480 : 10);
      }),
      {
        seed: Number(process.env.PROPERTY_SEED ?? 1),
        numRuns: Number(process.env.PROPERTY_RUNS ?? 25),
        endOnFailure: true,
      },
    );
  });
});
