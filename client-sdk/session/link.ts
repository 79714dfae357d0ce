import { MAX_MESSAGE_BYTES } from "../../core/limits.ts";
import { type ClientMessage, KEEP_ALIVE, KEEP_ALIVE_MS, type WireData } from "../../core/wire/messages.ts";
import { type UpRecord, uplink } from "../../core/wire/records.ts";
import { gradeLink, type Stats } from "../stats.ts";
import { RoundTrip } from "./round-trip.ts";
import { type Priority, SendBudget } from "./send-budget.ts";

/** A socket beside the first. It does not reconnect, and tells its listener nothing once it is closed or dropped. */
export interface ExtraSocket {
  send(data: WireData): void;
  close(): void;
}

export interface ExtraSocketListener {
  opened(): void;
  receive(data: WireData): void;
  dropped(): void;
}

/** What a link tells the part that keeps its extra sockets. */
export interface Extras {
  /** Takes each message that is sent on the first socket. */
  sent(data: WireData): void;
  /** Takes each message that arrives on the first socket, and returns those that are now to be read. */
  merge(data: WireData): WireData[];
  noteRoundTrip(ms: number): void;
  /** The first socket is gone. */
  dropped(): void;
}

/** A session's way to the room. A browser, the simulator and offline play each provide one. */
export interface Transport {
  send(data: WireData): void;
  /** Gives up the current socket, if any, and opens another. */
  reconnect(): void;
  close(): void;
  /** Replaces any earlier request. */
  wakeAt(time: number): void;
  /** Offline play has no need of it. */
  openExtra?(listener: ExtraSocketListener): ExtraSocket;
}

const PING_EVERY_MS = 250;
/** Round trips measured on connecting, before the lobby goes quiet. */
const FIRST_PINGS = 4;
const ANSWER_MS = 2500;
/** A move or command that has had no answer for this long has the socket tested. */
const RECEIPT_MS = 500;
/** A room may have to start up first. */
const WELCOME_MS = 8000;
const NEVER = Number.POSITIVE_INFINITY;

/**
 * One client's side of the socket. It batches records, keeps within the room's limits on size and rate, measures the
 * round trip, and gives up on a socket that is dead.
 */
export class Link {
  readonly roundTrip = new RoundTrip();
  /** "ready" is after the handshake. Nothing else is sent before it. */
  stage: "down" | "greeting" | "ready" = "down";
  /** A tick game's driver sets this, so that a turn game's page does not carry it. */
  extras: Extras | undefined;
  readonly #transport: Transport;
  readonly #now: () => number;
  readonly #read: (data: WireData) => void;
  readonly #traffic = { messagesSent: 0, messagesReceived: 0, bytesSent: 0, bytesReceived: 0 };
  #budget = new SendBudget();
  #records: UpRecord[] = [];
  /** Whether the records are only waiting for the budget. */
  #recordsDue = false;
  /** Messages that are waiting for the budget, oldest first. A newer one replaces one with the same key. */
  readonly #waiting = { urgent: new Map<unknown, ClientMessage>(), ordinary: new Map<unknown, ClientMessage>() };
  #retryAt = NEVER;
  #sentAt = 0;
  #heardAt = 0;
  /** When the last socket that the room had welcomed closed, or fell silent. */
  #lostAt: number | undefined;
  #pingedAt = 0;
  #answerBy = NEVER;
  /** When to test the socket, ahead of the next keep-alive. */
  #probeAt = NEVER;
  /** Moves and commands that were sent on this socket, and have no answer yet. */
  #unanswered = 0;
  /** The deadline for an answer has been put off once already. */
  #extended = false;
  #wakeAt = NEVER;

  /** `read` is given each of the room's messages once, and in order. */
  constructor(transport: Transport, now: () => number, read: (data: WireData) => void) {
    this.#read = read;
    this.#transport = transport;
    this.#now = now;
  }

  get stats(): Partial<Stats> {
    const { mean: rtt, jitter, count } = this.roundTrip;
    return { rtt, jitter, grade: gradeLink(count > 0 ? rtt : undefined, jitter), ...this.#traffic };
  }

  get mayOpenExtras(): boolean {
    return this.stage === "ready" && this.#transport.openExtra !== undefined;
  }

  get measured(): boolean {
    return this.roundTrip.count >= FIRST_PINGS;
  }

  greet(hello: ClientMessage): void {
    this.stage = "greeting";
    this.#budget = new SendBudget();
    this.#send(JSON.stringify(hello));
    this.#expectAnswer(WELCOME_MS);
  }

  welcomed(messagesPerSecond: number | undefined): void {
    this.stage = "ready";
    this.#lostAt = undefined;
    this.#budget.setLimit(messagesPerSecond);
    if (!this.measured) this.#ping();
    this.#arm();
  }

  dropped(): void {
    if (this.stage === "ready") this.#lostAt ??= this.#now();
    this.stage = "down";
    this.extras?.dropped();
    this.#records = [];
    this.#recordsDue = false;
    this.#waiting.urgent.clear();
    this.#waiting.ordinary.clear();
    this.#answerBy = this.#retryAt = this.#probeAt = NEVER;
    this.#unanswered = 0;
  }

  get offlineMs(): number | undefined {
    return this.#lostAt === undefined ? undefined : Math.max(0, Math.round(this.#now() - this.#lostAt));
  }

  /** Only the first socket counts as a sign of life, since control messages have no other way. */
  receive(data: WireData): void {
    this.#heardAt = this.#now();
    this.#answerBy = NEVER;
    this.#extended = false;
    this.#countReceived(data);
    if (data !== KEEP_ALIVE.response) this.read(this.extras?.merge(data) ?? [data]);
  }

  read(messages: WireData[]): void {
    for (const data of messages) if (this.stage !== "down") this.#read(data);
  }

  /** Its messages are billed like any other, so they count in the stats. */
  openExtra(listener: ExtraSocketListener): ExtraSocket {
    const socket = (this.#transport as Required<Transport>).openExtra({
      ...listener,
      receive: (data) => {
        this.#countReceived(data);
        listener.receive(data);
      },
    });
    return {
      send: (data) => {
        this.#countSent(data);
        socket.send(data);
      },
      close: () => socket.close(),
    };
  }

  pong(id: number): void {
    const { roundTrip } = this;
    const wasMeasured = this.measured;
    const ms = roundTrip.finish(id, this.#now());
    if (ms !== undefined) this.extras?.noteRoundTrip(ms);
    const { mean: rtt, jitter } = roundTrip;
    this.#budget.ponged(id);
    if (!this.measured) this.#ping();
    else if (!wasMeasured) this.tell({ type: "link", rtt: Math.round(rtt), jitter: Math.round(jitter) });
    this.#sendWaiting();
  }

  /** The room has answered a move, a command or a lobby request. */
  answered(): void {
    if (--this.#unanswered === 0) this.#probeAt = NEVER;
  }

  /** Sends a keep-alive after this long, since a socket that has died silently still looks open. */
  probe(afterMs = 0): void {
    if (this.stage !== "ready") return;
    this.#probeAt = Math.min(this.#probeAt, this.#now() + afterMs);
    this.#arm();
  }

  /** Sends one of the protocol's rare messages, ahead of any requests. If it has to wait, a later one of its type replaces it. */
  tell(message: ClientMessage): void {
    this.#enqueue("urgent", message.type, message);
  }

  /** Sends a message that may come in floods, in order. If it has to wait, a later message with its key replaces it. */
  request(message: ClientMessage, key: unknown = message): void {
    this.#enqueue("ordinary", key, message);
  }

  /** Sends a message that cannot wait, such as the last of a client that is closing. It may follow the hello at once. */
  sendAtOnce(message: ClientMessage): void {
    if (this.stage !== "down") this.#send(JSON.stringify(message));
  }

  /** Sends a chunk of a snapshot. The room asked for it, so does not count it against the rate limit. */
  sendChunk(chunk: Extract<UpRecord, { type: "chunk" }>): void {
    this.flush();
    if (this.stage === "ready") this.#send(uplink.encode([chunk]), false);
  }

  /** The record goes with whatever is sent next. */
  queue(record: UpRecord): void {
    if (this.stage === "ready") this.#records.push(record);
  }

  /** Sends the queued records as soon as the budget allows. */
  flush(): void {
    this.#recordsDue = this.#records.length > 0;
    if (this.#recordsDue) this.#sendWaiting();
  }

  /** Sends the queued records whatever the budget. This is for inputs, which the tick rate keeps within the limit. */
  flushNow(): void {
    const records = this.#records;
    if (records.length === 0) return;
    this.#records = [];
    this.#recordsDue = false;
    this.#sendRecords(records);
  }

  /** Adds a ping if one is due. Only a client in play does this, since a ping would wake a room that should sleep. */
  flushWithPing(): void {
    if (this.#now() - this.#pingedAt >= PING_EVERY_MS) this.#ping();
    else this.flushNow();
  }

  wake(): void {
    const now = this.#now();
    this.#wakeAt = NEVER;
    if (this.stage === "down") return;
    this.#sendWaiting();
    if (now >= this.#answerBy) {
      // If this page was frozen, the answer may be next in its queue.
      const overslept = now - this.#answerBy > ANSWER_MS / 10 && !this.#extended;
      this.#extended = true;
      this.#answerBy = now + ANSWER_MS / 5;
      if (!overslept && this.stage === "ready") this.#lostAt = this.#heardAt;
      if (!overslept) this.#transport.reconnect();
    } else if (this.#answerBy === NEVER && now >= this.#keepAliveAt) {
      this.#probeAt = NEVER;
      // The platform answers this itself, so the room never counts it.
      this.#send(KEEP_ALIVE.request, false);
      this.#expectAnswer(ANSWER_MS);
    }
    this.#arm();
  }

  get #keepAliveAt(): number {
    return Math.min(this.#probeAt, Math.min(this.#sentAt, this.#heardAt) + KEEP_ALIVE_MS);
  }

  #enqueue(priority: Priority, key: unknown, message: ClientMessage): void {
    if (this.stage !== "ready") return;
    const waiting = this.#waiting[priority];
    // Deleting first moves it to the back, so that messages leave in the order of the calls that made them.
    waiting.delete(key);
    waiting.set(key, message);
    this.#sendWaiting();
  }

  #sendWaiting(): void {
    if (this.stage !== "ready") return;
    this.#retryAt = NEVER;
    for (const priority of ["urgent", "ordinary"] as const) {
      const waiting = this.#waiting[priority];
      for (const [key, message] of waiting) {
        if (!this.#maySend(priority)) break;
        waiting.delete(key);
        this.flushNow();
        this.#send(JSON.stringify(message));
        if (!("id" in message)) continue;
        this.#unanswered++;
        this.probe(RECEIPT_MS);
      }
    }
    if (this.#recordsDue && this.#maySend("ordinary")) this.flushNow();
    if (this.#budget.needsPing) this.#ping();
    if (this.#retryAt !== NEVER) this.#arm();
  }

  /** If the answer is no, this notes when to try again. */
  #maySend(priority: Priority): boolean {
    const now = this.#now();
    const wait = this.#budget.waitFor(priority, now);
    if (wait > 0) this.#retryAt = Math.min(this.#retryAt, now + wait);
    return wait === 0;
  }

  #ping(): void {
    if (this.stage !== "ready") return;
    this.#pingedAt = this.#now();
    const id = this.roundTrip.start(this.#pingedAt);
    this.queue({ type: "ping", id, rtt: Math.round(this.roundTrip.best) });
    this.flushNow();
    this.#budget.pinged(id);
    this.#expectAnswer(ANSWER_MS);
  }

  #expectAnswer(within: number): void {
    this.#answerBy = Math.min(this.#answerBy, this.#now() + within + this.roundTrip.best);
    this.#arm();
  }

  /** Sets the timer, but only ever earlier. A timer that fires too soon finds nothing due, and `wake` sets the next. */
  #arm(): void {
    const deadline = Math.min(this.#retryAt, this.#answerBy === NEVER ? this.#keepAliveAt : this.#answerBy);
    if (this.stage === "down" || deadline >= this.#wakeAt) return;
    this.#wakeAt = deadline;
    this.#transport.wakeAt(deadline);
  }

  #sendRecords(records: UpRecord[]): void {
    const bytes = uplink.encode(records);
    if (bytes.length <= MAX_MESSAGE_BYTES) this.#send(bytes);
    else {
      this.#sendRecords(records.splice(0, records.length >> 1));
      this.#sendRecords(records);
    }
  }

  #send(data: WireData, charged = true): void {
    this.#sentAt = this.#now();
    if (charged) this.#budget.charge(data, this.#sentAt);
    this.#countSent(data);
    this.#transport.send(data);
    if (data !== KEEP_ALIVE.request) this.extras?.sent(data);
  }

  #countSent(data: WireData): void {
    this.#traffic.messagesSent++;
    this.#traffic.bytesSent += data.length;
  }

  #countReceived(data: WireData): void {
    this.#traffic.messagesReceived++;
    this.#traffic.bytesReceived += data.length;
  }
}
