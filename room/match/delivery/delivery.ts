import type { Hello } from "../../../core/wire/messages.ts";
import type { LogRecord, UpRecord } from "../../../core/wire/records.ts";
import type { Fetch } from "../../audience/messages.ts";
import type { Peer } from "../../peers/peer.ts";
import type { Ending } from "../scoresheet.ts";
import type { Sequencer } from "../sequencer/sequencer.ts";

/** Who is sent what of a match: its log, or in a secret game only views of its state. */
export interface Delivery {
  readonly timer: number;

  /** The peer is sent nothing until `startNewcomers`. */
  add(peer: Peer, resume: Hello["resume"]): void;
  /** For a peer that had everything when the room went to sleep. */
  adopt(peer: Peer): void;
  remove(peer: Peer): void;

  receive(peer: Peer, record: Extract<UpRecord, { type: "ack" | "chunk" }>): void;
  /** Starts a peer's copy of the match over, because it is wrong. */
  restart(peer: Peer, fromSnapshot: boolean): void;
  /** Sends a relay a part of the match that it lacks. */
  supply?(relay: Peer, fetch: Fetch): void;

  startNewcomers(): void;
  /** Sends what has come of this event. `news` is what it added to the log. */
  publish(news: LogRecord[]): void;
  /** Does the work that waits for a timer. */
  wake(): void;
}

/** Tells a peer that it has been sent all that there is, and whatever else it needs in order to take part. */
export function greetCaughtUp(peer: Peer, { end }: Pick<Ending, "end">, sequencer: Pick<Sequencer, "greet">): void {
  if (end) peer.tell({ type: "ended", end });
  peer.tell({ type: "live" });
  if (!end) sequencer.greet(peer);
}
