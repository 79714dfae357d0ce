import type { StatsRow } from "../shapes.ts";

export type Counts = StatsRow["counts"];

export interface Measure {
  title: string;
  /** Null where there is nothing to measure, which leaves a gap in the line. */
  value(counts: Counts): number | null;
  format(value: number): string;
}

export function total(rows: readonly StatsRow[]): Counts {
  const sums: Counts = {};
  for (const { counts } of rows) for (const name in counts) sums[name] = (sums[name] ?? 0) + counts[name];
  return sums;
}

const figure = (value: number) => value.toLocaleString(undefined, { maximumSignificantDigits: 3 });

export const count = (title: string, name: string): Measure => ({
  title,
  value: (counts) => counts[name] ?? null,
  format: (value) => value.toLocaleString(),
});

const share = (title: string, part: string, whole: string): Measure => ({
  title,
  value: (counts) => (counts[whole] ? (100 * (counts[part] ?? 0)) / counts[whole] : null),
  format: (value) => `${figure(value)}%`,
});

/** The upper end of the histogram's bucket in which this share of the players is reached. */
const percentile = (title: string, histogram: string, wanted: number, unit: string): Measure => ({
  title,
  value(counts) {
    const buckets = Object.entries(counts)
      .filter(([name]) => name.startsWith(`${histogram} `))
      .map(([name, players]) => ({ end: Number(name.split(" ")[1]), players }))
      .sort((a, b) => a.end - b.end);
    let left = wanted * buckets.reduce((sum, { players }) => sum + players, 0);
    for (const { end, players } of buckets) {
      left -= players;
      if (left <= 0) return end;
    }
    return null;
  },
  format: (value) => `${figure(value)}${unit}`,
});

export const MATCHES = count("Matches", "matches");
export const BILL: Measure = { ...count("Estimated bill", "dollars"), format: (value) => `$${figure(value)}` };
export const DESYNCS = share("Matches with a desync", "desynced", "tick matches");
export const ONE_SIDED = share("One-sided matches", "one-sided", "compared");

/** Each is drawn with a line for every game and version. */
export const BY_VERSION: Measure[] = [
  share("Matches that crashed", "ended game_error", "matches"),
  DESYNCS,
  ONE_SIDED,
  share("Filled frames", "filled", "frames"),
  percentile("Rollback depth in frames, median player", "depth", 0.5, ""),
  percentile("Rollback depth in frames, 95th percentile", "depth", 0.95, ""),
  percentile("Round trip, median player", "rtt", 0.5, " ms"),
  percentile("Round trip, 95th percentile", "rtt", 0.95, " ms"),
  BILL,
];
