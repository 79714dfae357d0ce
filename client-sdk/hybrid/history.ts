import { mix } from "./hashing.ts";

/** A stretch of frames over which something kept one value. */
export interface Run {
  readonly code: number;
  readonly since: number;
}

const KEPT_RUNS = 8;

/** A seat's recent input. A change makes a new one, so that guesses can branch off the real one. */
export interface History {
  /** The latest input, as a code for each field. */
  readonly codes: readonly number[];
  /** The latest runs of each field, newest first. */
  readonly fields: readonly (readonly Run[])[];
  /** The same for the input as a whole, whose code is a hash. */
  readonly whole: readonly Run[];
  /** Hashes of the last two changes, whatever else was held at the time. */
  readonly changes: readonly [number, number];
  /** What last followed this. Each guess retraces the frames before it, and finds the way made. */
  next: History | undefined;
}

export function neutralHistory(fields: number, since: number): History {
  const runs = Array<Run>(KEPT_RUNS).fill({ code: 0, since });
  return {
    codes: Array(fields).fill(0),
    fields: Array(fields).fill(runs),
    whole: runs,
    changes: [0, 0],
    next: undefined,
  };
}

export function historyAfter(history: History, frame: number, codes: readonly number[]): History {
  if (sameCodes(codes, history.codes)) return history;
  const { next } = history;
  if (next?.whole[0].since === frame && sameCodes(codes, next.codes)) return next;
  const extend = (runs: readonly Run[], code: number) => [{ code, since: frame }, ...runs.slice(0, KEPT_RUNS - 1)];
  const change = codes.reduce((hash, code, field) => mix(hash, code === history.codes[field] ? -2 : code), 0);
  history.next = {
    codes,
    fields: history.fields.map((runs, field) => (runs[0].code === codes[field] ? runs : extend(runs, codes[field]))),
    whole: extend(history.whole, codes.reduce(mix, 0)),
    changes: [change, history.changes[0]],
    next: undefined,
  };
  return history.next;
}

export function sameCodes(a: readonly number[], b: readonly number[]): boolean {
  return a === b || a.every((code, field) => code === b[field]);
}
