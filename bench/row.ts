import { percentile } from "../devtools/load/percentile.ts";

/** One figure. */
export interface Row {
  name: string;
  value: number;
  unit: string;
  /** Where `value` is a median. */
  p99?: number;
  target?: string;
  met?: boolean;
}

/** `traces` is a folder. */
export type Suite = (options: { traces?: string }) => Row[] | Promise<Row[]>;

export const median = (samples: number[]) => percentile(samples, 0.5);
export const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);

export function spread(name: string, samples: number[], unit: string): Row {
  return { name, value: median(samples), p99: percentile(samples, 0.99), unit };
}

export function atMost(limit: number, row: Row): Row {
  return { ...row, target: `at most ${limit}`, met: row.value <= limit };
}

export function atLeast(limit: number, row: Row): Row {
  return { ...row, target: `at least ${limit}`, met: row.value >= limit };
}

function figure(value: number): string {
  return Number(value.toFixed(9)).toLocaleString("en-US", { maximumSignificantDigits: 3 });
}

export function toMarkdown(rows: Row[]): string {
  const lines = rows.map(({ name, value, unit, p99, target = "", met }) => {
    const verdict = met === undefined ? "" : met ? ": met" : ": **missed**";
    return `| ${name} | ${figure(value)} | ${p99 === undefined ? "" : figure(p99)} | ${unit} | ${target}${verdict} |`;
  });
  return ["| Measure | Result | p99 | Unit | Target |", "|---|--:|--:|---|---|", ...lines].join("\n");
}
