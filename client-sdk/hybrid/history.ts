import { mix } from "./hashing.ts";

/** A stretch of frames over which something kept one value. */
export interface Run {
  readonly code: number;
  readonly since: number;
}

const KEPT_RUNS = 8;

/** A seat's recent input. Immutable, so that guesses can branch off the real one. */
export class History {
  /** The latest input, as a code for each field. */
  readonly codes: readonly number[];
  /** The latest runs of each field, newest first. */
  readonly fields: readonly (readonly Run[])[];
  /** The same for the input as a whole, whose code is a hash. */
  readonly whole: readonly Run[];

  private constructor(codes: readonly number[], fields: History["fields"], whole: History["whole"]) {
    this.codes = codes;
    this.fields = fields;
    this.whole = whole;
  }

  static neutral(fields: number, since: number): History {
    const runs = Array<Run>(KEPT_RUNS).fill({ code: 0, since });
    return new History(Array(fields).fill(0), Array(fields).fill(runs), runs);
  }

  after(frame: number, codes: readonly number[]): History {
    if (sameCodes(codes, this.codes)) return this;
    const extend = (runs: readonly Run[], code: number) =>
      runs[0].code === code ? runs : [{ code, since: frame }, ...runs.slice(0, KEPT_RUNS - 1)];
    const fields = this.fields.map((runs, field) => extend(runs, codes[field]));
    return new History(codes, fields, extend(this.whole, codes.reduce(mix, 0)));
  }
}

export function sameCodes(a: readonly number[], b: readonly number[]): boolean {
  return a === b || a.every((code, field) => code === b[field]);
}
