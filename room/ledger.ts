import { MatchLog } from "../core/log.ts";
import type { LogEvent } from "../core/match.ts";
import { type LogRecord, logCodec } from "../core/wire/records.ts";
import type { RoomStorage } from "./host.ts";
import type { MatchRecord } from "./match-record.ts";
import { KEYS } from "./room-record.ts";

/**
 * The room's log and its storage, in segments of a fixed number of frames. Inputs are written once their segment is
 * confirmed, and hold nothing up. Events are the room's own decisions, which no client can bring back after a crash,
 * so they are committed before they are announced.
 */
export class Ledger {
  /** The open segments and the last sealed one. */
  readonly log: MatchLog;
  /** Frames below this would survive a crash. */
  durable = 0;
  /** The latest frame with an agreed hash. */
  agreed = 0;
  agreedHash = 0;

  readonly #storage: RoomStorage;
  readonly #match: number;
  readonly #span: number;
  #sealed = 0;
  #sealedHash = 0;
  #news: LogRecord[] = [];
  #decided = false;
  #unstored = false;

  /** Reads back whatever is stored, and shows each event to `recall`. */
  constructor(
    storage: RoomStorage,
    match: number,
    record: MatchRecord,
    recall: (frame: number, event: LogEvent) => void,
  ) {
    this.#storage = storage;
    this.#match = match;
    this.#span = record.segmentFrames;
    this.log = new MatchLog(record.header.game.seats.max);
    for (let index = 0, bytes = this.segment(0); bytes; bytes = this.segment(++index)) {
      const records = logCodec.decode(bytes);
      for (const stored of records) this.#note(stored);
      const decisions = records.filter((stored) => stored.type === "events").sort((a, b) => a.frame - b.frame);
      for (const { frame, events } of decisions) for (const event of events) recall(frame, event);
      if (this.#isFull(index)) this.#markSealed();
    }
    this.durable = this.log.confirmed;
  }

  /** Whether memory holds anything that storage does not. */
  get unstored(): boolean {
    return this.#unstored;
  }

  append(seat: number, until: number, value: number): void {
    const from = this.log.lanes[seat].head;
    if (until > from) this.#add({ type: "inputs", seat, from, runs: [until - from, value] });
  }

  decide(frame: number, ...events: LogEvent[]): void {
    this.#add({ type: "events", frame, events: [...this.log.eventsAt(frame), ...events] });
    this.#decided = true;
  }

  confirm(frame: number): void {
    if (frame > this.log.confirmed) this.#add({ type: "confirm", frame });
  }

  agree(frame: number, hash: number): void {
    if (frame > this.agreed) this.#add({ type: "hash", frame, hash });
  }

  /** Stores what is due, and returns what has been added since the last call. */
  settle(): LogRecord[] {
    while (this.#isFull(this.#sealed)) this.#seal();
    if (this.#decided) this.commit();
    const news = this.#news;
    this.#news = [];
    return news;
  }

  /** Stores everything, confirmed or not. */
  commit(): void {
    const { lanes, events, confirmed } = this.log;
    const reach = Math.max(confirmed, ...lanes.map((lane) => lane.head), ...events.keys());
    for (let index = this.#sealed; index * this.#span <= reach; index++) {
      this.#storage.commit(KEYS.segment(this.#match, index), this.#encode(index));
    }
    this.durable = confirmed;
    this.#decided = this.#unstored = false;
  }

  segment(index: number): Uint8Array | undefined {
    return this.#storage.get(KEYS.segment(this.#match, index));
  }

  /** The stored segment that holds a frame which memory no longer does. */
  segmentAt(frame: number): { bytes: Uint8Array; end: number } {
    const index = Math.floor(frame / this.#span);
    return { bytes: this.segment(index) as Uint8Array, end: (index + 1) * this.#span };
  }

  /** A log that holds this confirmed frame. */
  logAt(frame: number): MatchLog {
    if (frame >= this.log.start) return this.log;
    const log = new MatchLog(this.log.lanes.length, frame);
    for (const record of logCodec.decode(this.segmentAt(frame).bytes)) log.add(record);
    return log;
  }

  #add(record: LogRecord): void {
    this.#note(record);
    this.#news.push(record);
    this.#unstored = true;
  }

  #note(record: LogRecord): void {
    this.log.add(record);
    if (record.type !== "hash") return;
    this.agreed = record.frame;
    this.agreedHash = record.hash;
  }

  #isFull(index: number): boolean {
    return this.log.confirmed >= (index + 1) * this.#span;
  }

  /** A hash is agreed after its frame is confirmed, so a segment carries those that the one before it missed. */
  #encode(index: number): Uint8Array {
    return logCodec.encode(this.log.records(index * this.#span, (index + 1) * this.#span, this.#sealedHash));
  }

  #seal(): void {
    const end = (this.#sealed + 1) * this.#span;
    this.#storage.write(KEYS.segment(this.#match, this.#sealed), this.#encode(this.#sealed), () => {
      this.durable = Math.max(this.durable, end);
    });
    this.#markSealed();
  }

  #markSealed(): void {
    this.log.forget(this.#sealed * this.#span);
    this.#sealed++;
    this.#sealedHash = Math.min(this.agreed, this.#sealed * this.#span);
  }
}
