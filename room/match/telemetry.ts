import type { SeatTelemetry } from "../status.ts";
import type { Row, Stored } from "../storage/row.ts";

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
  readonly #state: Stored<{ telemetry: SeatTelemetry[]; desyncs: number; crash: string | undefined }>;

  constructor(row: Row, seats: number) {
    const telemetry = Array<SeatTelemetry>(seats).fill(BLANK);
    this.#state = row.claim({ telemetry, desyncs: 0, crash: undefined as string | undefined });
  }

  get bySeat(): readonly SeatTelemetry[] {
    return this.#state.value.telemetry;
  }

  get desyncs(): number {
    return this.#state.value.desyncs;
  }

  /** The first error that a client reported. */
  get crash(): string | undefined {
    return this.#state.value.crash;
  }

  noteCrash(message: string): void {
    this.#state.setLazily({ crash: this.crash ?? message });
  }

  countDesync(seats: readonly number[]): void {
    for (const seat of seats) this.report([seat], { desyncs: this.bySeat[seat].desyncs + 1 });
    this.#state.setLazily({ desyncs: this.desyncs + 1 });
  }

  report(seats: readonly number[], figures: Partial<SeatTelemetry>): void {
    const telemetry = [...this.bySeat];
    for (const seat of seats) telemetry[seat] = { ...telemetry[seat], ...figures };
    this.#state.setLazily({ telemetry });
  }

  count(seat: number, counter: "filledFrames", more: number): void {
    if (more > 0) this.report([seat], { [counter]: this.bySeat[seat][counter] + more });
  }
}
