import type { Row, Stored } from "../storage/row.ts";

/** What an operator can see of one seat. Rollbacks and pauses are as its client reports them. */
export interface SeatTelemetry {
  frameAdvantage: number;
  rollbacks: number;
  meanRollbackDepth: number;
  maxRollbackDepth: number;
  pausedMs: number;
  filledFrames: number;
  desyncs: number;
}

const BLANK: SeatTelemetry = {
  frameAdvantage: 0,
  rollbacks: 0,
  meanRollbackDepth: 0,
  maxRollbackDepth: 0,
  pausedMs: 0,
  filledFrames: 0,
  desyncs: 0,
};

/** The figures in a match's status. They are never worth a write of their own. */
export class Telemetry {
  readonly #state: Stored<{ telemetry: SeatTelemetry[] }>;

  constructor(row: Row, seats: number) {
    this.#state = row.claim({ telemetry: Array<SeatTelemetry>(seats).fill(BLANK) });
  }

  get bySeat(): readonly SeatTelemetry[] {
    return this.#state.value.telemetry;
  }

  report(seats: readonly number[], figures: Partial<SeatTelemetry>): void {
    const telemetry = [...this.bySeat];
    for (const seat of seats) telemetry[seat] = { ...telemetry[seat], ...figures };
    this.#state.setLazily({ telemetry });
  }

  count(seat: number, counter: "filledFrames" | "desyncs", more: number): void {
    if (more > 0) this.report([seat], { [counter]: this.bySeat[seat][counter] + more });
  }
}
