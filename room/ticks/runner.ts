import { RollroomError } from "../../core/errors.ts";
import type { UpRecord } from "../../core/wire/records.ts";
import type { Member } from "../room-record.ts";

type InputRecord = Extract<UpRecord, { type: "seek" | "input" | "hold" }>;

/** The same input for each of a member's seats, over a span of frames. */
export interface Run {
  from: number;
  until: number;
  values: number[];
}

/** A member in a tick match. Its seats deliver, fall behind and return together. */
export class Runner {
  readonly member: Member;
  /** A member that drops in is "joining" until it has caught up: the log knows nothing of it yet. */
  status: "playing" | "away" | "joining";
  /** The frame on which it went away, or asked to join. */
  absentSince = 0;
  /** The frame that its socket's next input is for. */
  cursor = 0;
  /** Inputs that have arrived, but are not in the log yet. */
  held: Run[] = [];
  /** Its best recent round trip, in milliseconds. */
  rtt = 0;
  /** How far its inputs run ahead of its clock: its input delay, and a fraction. */
  lead = 0;
  #values: number[] | undefined;

  constructor(member: Member, status: Runner["status"]) {
    this.member = member;
    this.status = status;
  }

  /** A new socket starts from what the log has. */
  reconnect(cursor: number): void {
    this.cursor = cursor;
    this.held = [];
    this.#values = undefined;
  }

  /** Throws on anything that a client of this protocol would not send. */
  read(record: InputRecord, inputCount: number, frameLimit: number): void {
    const from = this.cursor;
    const until = record.type === "seek" ? record.frame : from + (record.type === "hold" ? record.frames : 1);
    if (until < from) {
      throw new RollroomError("bad_frame", `Frame ${until} was already delivered. The next is ${from}.`);
    }
    if (until > frameLimit) throw new RollroomError("bad_frame", `Frame ${until} is far in the future.`);
    if (record.type === "input") {
      const { values } = record;
      if (values.length !== this.member.seats.length || values.some((value) => value >= inputCount)) {
        throw new RollroomError("bad_input", "An input does not fit the game's layout.");
      }
      this.#values = values;
    }
    if (record.type !== "seek") {
      if (!this.#values) throw new RollroomError("bad_message", "There is no input to hold.");
      if (until > from) this.held.push({ from, until, values: this.#values });
    }
    this.cursor = until;
  }
}
