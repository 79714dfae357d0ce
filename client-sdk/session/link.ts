import { type ClientMessage, KEEP_ALIVE, KEEP_ALIVE_MS, type WireData } from "../../core/wire/messages.ts";
import { type UpRecord, uplink } from "../../core/wire/records.ts";
import { gradeLink, type Stats } from "../stats.ts";
import { RoundTrip } from "./round-trip.ts";

/** A session's way to the room. A browser, the simulator and offline play each provide one. */
export interface Transport {
  send(data: WireData): void;
  /** Gives up the current socket, if any, and opens another. */
  reconnect(): void;
  close(): void;
  /** Replaces any earlier request. */
  wakeAt(time: number): void;
}

const PING_EVERY_MS = 250;
/** Round trips measured on connecting, before the lobby goes quiet. */
const FIRST_PINGS = 4;
const ANSWER_MS = 2500;
/** A room may have to start up first. */
const WELCOME_MS = 8000;
const NEVER = Number.POSITIVE_INFINITY;

/** One client's side of the socket: batches records, measures the path, and gives up on a socket that is dead. */
export class Link {
  readonly roundTrip = new RoundTrip();
  /** "ready" is after the handshake. Nothing else is sent before it. */
  stage: "down" | "greeting" | "ready" = "down";
  readonly #transport: Transport;
  readonly #now: () => number;
  readonly #stats: Stats;
  #records: UpRecord[] = [];
  #sentAt = 0;
  #heardAt = 0;
  #pingedAt = 0;
  #answerBy = NEVER;
  #graced = false;
  #wakeAt = NEVER;

  constructor(transport: Transport, now: () => number, stats: Stats) {
    this.#transport = transport;
    this.#now = now;
    this.#stats = stats;
  }

  get measured(): boolean {
    return this.roundTrip.count >= FIRST_PINGS;
  }

  greet(hello: ClientMessage): void {
    this.stage = "greeting";
    this.#send(JSON.stringify(hello));
    this.#expectAnswer(WELCOME_MS);
  }

  welcomed(): void {
    this.stage = "ready";
    if (!this.measured) this.#ping();
    this.#arm();
  }

  dropped(): void {
    this.stage = "down";
    this.#records = [];
    this.#answerBy = NEVER;
  }

  heard(data: WireData): void {
    this.#heardAt = this.#now();
    this.#answerBy = NEVER;
    this.#graced = false;
    this.#stats.messagesReceived++;
    this.#stats.bytesReceived += data.length;
  }

  pong(id: number): void {
    const { roundTrip } = this;
    const wasMeasured = this.measured;
    roundTrip.finish(id, this.#now());
    const { mean: rtt, jitter } = roundTrip;
    Object.assign(this.#stats, { rtt, jitter, grade: gradeLink(rtt, jitter) });
    if (!this.measured) this.#ping();
    else if (!wasMeasured) this.tell({ type: "link", rtt: Math.round(rtt), jitter: Math.round(jitter) });
  }

  tell(message: ClientMessage): void {
    this.flush();
    if (this.stage === "ready") this.#send(JSON.stringify(message));
  }

  /** Also straight after the hello, whose seat may be on its way. */
  leave(): void {
    if (this.stage !== "down") this.#send(JSON.stringify({ type: "leave" } satisfies ClientMessage));
  }

  /** The record rides along with whatever is sent next. */
  queue(record: UpRecord): void {
    if (this.stage === "ready") this.#records.push(record);
  }

  flush(): void {
    if (this.#records.length === 0) return;
    const records = this.#records;
    this.#records = [];
    this.#send(uplink.encode(records));
  }

  /** For a client in play. Otherwise a ping would wake a room that should sleep. */
  flushWithPing(): void {
    if (this.#now() - this.#pingedAt >= PING_EVERY_MS) this.#ping();
    else this.flush();
  }

  wake(): void {
    const now = this.#now();
    this.#wakeAt = NEVER;
    if (this.stage === "down") return;
    if (now >= this.#answerBy) {
      // If this page was frozen, the answer may be next in its queue.
      const overslept = now - this.#answerBy > ANSWER_MS / 10 && !this.#graced;
      this.#graced = true;
      this.#answerBy = now + ANSWER_MS / 5;
      if (!overslept) this.#transport.reconnect();
    } else if (this.#answerBy === NEVER && now >= this.#keepAliveAt) {
      this.#send(KEEP_ALIVE.request);
      this.#expectAnswer(ANSWER_MS);
    }
    this.#arm();
  }

  get #keepAliveAt(): number {
    return Math.min(this.#sentAt, this.#heardAt) + KEEP_ALIVE_MS;
  }

  #ping(): void {
    if (this.stage !== "ready") return;
    this.#pingedAt = this.#now();
    this.queue({ type: "ping", id: this.roundTrip.start(this.#pingedAt), rtt: Math.round(this.roundTrip.best) });
    this.flush();
    this.#expectAnswer(ANSWER_MS);
  }

  #expectAnswer(within: number): void {
    this.#answerBy = Math.min(this.#answerBy, this.#now() + within + this.roundTrip.best);
    this.#arm();
  }

  /** The timer is only ever moved earlier. One that fires too soon finds nothing to do, and sets the next. */
  #arm(): void {
    const deadline = this.#answerBy === NEVER ? this.#keepAliveAt : this.#answerBy;
    if (this.stage === "down" || deadline >= this.#wakeAt) return;
    this.#wakeAt = deadline;
    this.#transport.wakeAt(deadline);
  }

  #send(data: WireData): void {
    this.#sentAt = this.#now();
    this.#stats.messagesSent++;
    this.#stats.bytesSent += data.length;
    this.#transport.send(data);
  }
}
