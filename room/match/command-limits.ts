import { RollroomError } from "../../core/errors.ts";
import type { Row, Stored } from "../storage/row.ts";
import type { LogReader } from "./log-store.ts";

export interface CommandUsage {
  count: number;
  bytes: number;
}

/** Keeps one player's commands from filling the log, which would end the match for everyone. */
export class CommandLimits {
  readonly #log: Pick<LogReader, "confirmed" | "segmentFrames">;
  readonly #perSeat: CommandUsage;
  readonly #perSegment: number;
  readonly #state: Stored<{ commandUsage: Readonly<Record<number, CommandUsage>> }>;
  #segment = 0;
  readonly #inSegment = new Map<number, number>();

  /** `perSeat` is what a seat may use in the whole match, and `perSegment` the bytes a member may add to a segment. */
  constructor(
    row: Row,
    log: Pick<LogReader, "confirmed" | "segmentFrames">,
    perSeat: CommandUsage,
    perSegment: number,
  ) {
    this.#perSegment = perSegment;
    this.#log = log;
    this.#perSeat = perSeat;
    this.#state = row.claim({ commandUsage: {} });
  }

  /** Counts a command of this size, or throws `rate_limited`. */
  charge(memberId: number, seat: number, size: number): void {
    const segment = Math.floor(this.#log.confirmed / this.#log.segmentFrames);
    if (segment !== this.#segment) this.#inSegment.clear();
    this.#segment = segment;
    const inSegment = size + (this.#inSegment.get(memberId) ?? 0);
    if (inSegment > this.#perSegment) {
      throw new RollroomError("rate_limited", "Too many commands. What changes every frame belongs in the input.");
    }
    const { commandUsage } = this.#state.value;
    const { count = 0, bytes = 0 } = commandUsage[seat] ?? {};
    if (count >= this.#perSeat.count || bytes + size > this.#perSeat.bytes) {
      throw new RollroomError("rate_limited", `This seat has sent all the commands that one match allows: ${count}.`);
    }
    this.#inSegment.set(memberId, inSegment);
    this.#state.setLazily({ commandUsage: { ...commandUsage, [seat]: { count: count + 1, bytes: bytes + size } } });
  }
}
