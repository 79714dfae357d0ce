import fc from "fast-check";
import { expect, test } from "vitest";
import { simulate } from "../../devtools/index.ts";
import { tallyGame } from "../support/games.ts";

const maybe = (arbitrary) => fc.option(arbitrary, { nil: undefined, freq: 2 });
const between = (min, max) => fc.integer({ min, max });

const player = fc.record({
  latency: between(0, 150),
  jitter: maybe(between(0, 60)),
  loss: maybe(fc.constantFrom(0.005, 0.03)),
  clockDrift: between(-10, 10).map((permille) => permille / 1000),
  displayRate: fc.constantFrom(30, 50, 60, 60, 144),
  headStart: maybe(between(0, 12)),
  hitch: maybe(fc.record({ every: between(1000, 4000), ms: between(30, 300) })),
  delay: maybe(between(0, 8)),
  maxRollback: maybe(fc.constantFrom(0, 1, 2, 8, 20)),
  save: maybe(fc.constantFrom("every", "sparse")),
  forceRollback: fc.constantFrom(0, 0, 0, 3),
  localSeats: fc.constantFrom(1, 1, 1, 2),
});

const fault = fc.record({
  type: fc.constantFrom("hide", "freeze", "cut", "vanish", "restart"),
  player: fc.nat(4),
  at: between(0, 8000),
  ms: fc.oneof(between(0, 600), between(0, 5000)),
});

const match = fc.record({
  seed: fc.nat(),
  tickRate: fc.constantFrom(60, 60, 60, 10, 30, 120),
  late: fc.constantFrom("fill", "fill", "fill", "wait"),
  players: fc.array(player, { minLength: 1, maxLength: 5 }),
  spectator: fc.boolean(),
  faults: fc.array(fault, { maxLength: 5 }),
  room: fc.record({
    referee: fc.boolean(),
    clockDrift: fc.constantFrom(0, 0, -0.03, 0.01),
    clockStep: fc.constantFrom(1, 1, 10),
    storageDelay: fc.constantFrom(5, 13, 100),
    settings: fc.record({ segmentSeconds: fc.constantFrom(1, 6) }),
  }),
});

test("whatever the seats, settings, network and faults, all agree with a plain run of the log", async () => {
  const seen = { rollbacks: 0, filled: 0, paused: 0, restarts: 0, resets: 0 };
  await fc.assert(
    fc.asyncProperty(match, async ({ tickRate, late, players, spectator, faults, ...options }) => {
      const everyone = spectator ? [...players, { spectate: true, latency: 40 }] : players;
      const report = await simulate(tallyGame({ tickRate, seats: { min: 1, max: 16 }, netcode: { late } }), {
        ...options,
        frames: 9 * tickRate,
        players: everyone,
        faults: faults.map((fault) => ({ ...fault, player: fault.player % everyone.length })),
      });
      expect(report.players.map(({ error }) => error?.message)).toEqual(everyone.map(() => undefined));
      expect(report.disagreement).toBeUndefined();
      expect(report.hung).toBe(false);
      expect(report.end).toBeUndefined();
      for (const { stats, desyncs, resets } of report.players) {
        expect(desyncs).toBe(0);
        if (report.room.epoch === 0 && report.seconds < 20) expect(resets).toBe(0);
        seen.rollbacks += stats.rollbacks;
        seen.filled += stats.filledFrames;
        seen.paused += stats.pausedMs;
        seen.resets += resets;
      }
      seen.restarts += report.room.epoch;
    }),
    {
      seed: Number(process.env.PROPERTY_SEED ?? 1),
      numRuns: Number(process.env.PROPERTY_RUNS ?? 60),
      endOnFailure: true,
    },
  );
  for (const count of Object.values(seen)) expect(count).toBeGreaterThan(0);
});
