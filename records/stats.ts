import type { EndedMatch } from "rollroom/worker";
import { HOUR_MS, type Sql, sql } from "./database.ts";

/** The upper ends of the histograms' buckets. The last bucket also takes all that is above it. */
const DEPTHS = [0, 1, 2, 3, 4, 5, 6, 8, 10, 12, 16, 24];
const ROUND_TRIPS = [10, 20, 30, 40, 60, 80, 100, 130, 160, 200, 300, 500, 1000];
/** A match is one-sided if two players' mean depths of rollback differ by this many frames. */
const ONE_SIDED_FRAMES = 3;

/** At Cloudflare's list prices, from the uses that docs/benchmarks.md has measured. */
const DOLLARS = { roomHour: 0.0075, playerHour: 0.00042, turn: 0.000004, match: 0.00003 };

/** Sums that can be added over matches. A histogram's buckets have names such as "rtt 40". */
export type Counts = Record<string, number>;

export function countMatch(match: EndedMatch, isTurnGame: boolean): Counts {
  const counts: Counts = {};
  const add = (name: string, amount = 1) => {
    if (amount > 0) counts[name] = (counts[name] ?? 0) + amount;
  };
  const bucket = (ends: number[], value: number) => ends.find((end) => Math.round(value) <= end) ?? ends.at(-1);
  const seats = new Set(match.players.filter(({ bot, left }) => !bot || left).map(({ seat }) => seat));
  const people = match.telemetry.filter((_, seat) => seats.has(seat));
  const hours = (match.durationMs ?? 0) / HOUR_MS;

  add("matches");
  add(`ended ${match.reason}`);
  add("dollars", DOLLARS.match);
  if (isTurnGame) {
    add("dollars", match.frame * DOLLARS.turn);
    return counts;
  }
  add("dollars", hours * (DOLLARS.roomHour + people.length * DOLLARS.playerHour));
  add("tick matches");
  add("desynced", Number(match.desyncs > 0 || match.reason === "desync"));
  add("frames", match.frame * people.length);
  const depths: number[] = [];
  for (const { rtt, meanRollbackDepth, filledFrames } of people) {
    add("filled", Math.min(filledFrames, match.frame));
    if (rtt === undefined) continue;
    add(`rtt ${bucket(ROUND_TRIPS, rtt)}`);
    add(`depth ${bucket(DEPTHS, meanRollbackDepth)}`);
    depths.push(meanRollbackDepth);
  }
  add("compared", Number(depths.length > 1));
  add("one-sided", Number(depths.length > 1 && Math.max(...depths) - Math.min(...depths) >= ONE_SIDED_FRAMES));
  return counts;
}

/** Adds to the row of this hour, game and version. */
export function addCounts({ name, version }: EndedMatch["game"], time: number, counts: Counts): Sql {
  return sql`
    INSERT INTO stats VALUES (${time - (time % HOUR_MS)}, ${name}, ${version}, ${counts})
    ON CONFLICT DO UPDATE SET counts = json_patch(stats.counts, (
      SELECT json_group_object(key, value + coalesce(stats.counts ->> fullkey, 0)) FROM json_each(excluded.counts)
    ))`;
}
