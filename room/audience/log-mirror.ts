import { MIN_ACK_FRAMES } from "../../core/limits.ts";
import { MatchLog } from "../../core/log/log.ts";
import type { MatchEnd } from "../../core/log/match.ts";
import { ByteWriter } from "../../core/wire/bytes.ts";
import type { Begin, Hello } from "../../core/wire/messages.ts";
import { type DownRecord, isLogRecord, type LogRecord, logCodec, uplink } from "../../core/wire/records.ts";
import type { Clock } from "../host.ts";
import type { RoomSettings } from "../settings.ts";
import type { Snapshot } from "../ticks/authority/authority.ts";
import { LogDelivery } from "../ticks/delivery/log-delivery.ts";
import type { Fetch, Supply } from "./messages.ts";
import type { Upstream } from "./upstream.ts";

/** Of older segments. One that has been let go is fetched from the room again, if anyone should need it. */
const MAX_KEPT_BYTES = 8 << 20;

export interface MirrorDependencies {
  upstream: Pick<Upstream, "tell" | "send">;
  clock: Clock;
  settings: RoomSettings;
}

/**
 * A relay's copy of a match's log, which the room's own `LogDelivery` serves. It starts at the room's recent frames.
 * Older segments and snapshots are fetched when a late arrival first needs them, and then serve all who follow.
 */
export class LogMirror {
  readonly number: number;
  readonly delivery: LogDelivery;
  readonly ending: { end: MatchEnd | undefined } = { end: undefined };
  readonly recent: MatchLog;
  readonly segmentFrames: number;
  durable = 0;
  agreed = { frame: 0, hash: 0 };

  readonly #begin: Begin;
  readonly #upstream: MirrorDependencies["upstream"];
  /** By their first frames, in the order in which they came. */
  readonly #segments = new Map<number, Uint8Array>();
  #keptBytes = 0;
  readonly #awaitedSegments = new Set<number>();
  #awaitedSnapshot: { oldest: number; done(snapshot: Snapshot | undefined): void } | undefined;
  #arriving: { supply: Supply; bytes: ByteWriter } | undefined;
  #news: LogRecord[] = [];
  #acked: number;

  constructor(begin: Begin, { upstream, clock, settings }: MirrorDependencies) {
    const { match: number, header, from, startsIn, segmentFrames = 0 } = begin;
    this.#begin = begin;
    this.#upstream = upstream;
    this.#acked = from;
    this.number = number;
    this.recent = new MatchLog(header.game.seats.max, from);
    this.segmentFrames = segmentFrames;
    this.delivery = new LogDelivery({
      number,
      header,
      clock,
      settings,
      log: this,
      authority: this,
      ending: this.ending,
      startAt: startsIn === undefined ? undefined : clock.now + startsIn,
      // The room has made batches of the log already.
      waits: { gatherMs: () => 0, spectatorMs: 0 },
    });
  }

  get confirmed(): number {
    return this.recent.confirmed;
  }

  /** Where a new socket to the room is to take up. */
  get resume(): Hello["resume"] {
    return { match: this.number, from: this.recent.start, confirmed: this.confirmed };
  }

  receiveRecord(record: DownRecord): void {
    if (record.type === "durable") this.durable = Math.max(this.durable, record.frame);
    else if (record.type === "snapshot") {
      this.#arriving?.bytes.raw(record.bytes);
      this.#takeSupply();
    } else if (isLogRecord(record)) this.#add(record);
  }

  receiveSupply(supply: Supply): void {
    this.#arriving = supply.match === this.number ? { supply, bytes: new ByteWriter() } : undefined;
    this.#takeSupply();
  }

  /**
   * Takes on what a new socket has brought, if that is more of the same match, and returns whether it was. A room that
   * restarted may have lost frames that it had confirmed, so the two logs are compared.
   */
  continueWith(next: LogMirror): boolean {
    if (!next.#begin.resumed) return false;
    if (next.#begin.header.seed !== this.#begin.header.seed || !next.recent.upholds(this.recent)) return false;
    for (const record of next.recent.records(this.confirmed, next.confirmed, this.agreed.frame)) this.#add(record);
    this.durable = Math.max(this.durable, next.durable);
    // The answers to these were lost with the last socket.
    for (const frame of this.#awaitedSegments) this.#fetch("segment", frame);
    if (this.#awaitedSnapshot) this.#fetch("snapshot", this.#awaitedSnapshot.oldest);
    return true;
  }

  publish(): void {
    const { recent, segmentFrames } = this;
    // What is not durable stays in `recent`, to be compared after a restart of the room.
    while (recent.start + 2 * segmentFrames <= this.confirmed && recent.start + segmentFrames <= this.durable) {
      this.#keep(recent.start, logCodec.encode(recent.records(recent.start, recent.start + segmentFrames)));
      recent.forget(recent.start + segmentFrames);
    }
    this.delivery.startNewcomers();
    this.delivery.publish(this.#news.splice(0));
  }

  /** Undefined while it is being fetched. */
  segmentAt(frame: number): { bytes: Uint8Array; end: number } | undefined {
    const start = frame - (frame % this.segmentFrames);
    const bytes = this.#segments.get(start);
    if (bytes) return { bytes, end: start + this.segmentFrames };
    if (!this.#awaitedSegments.has(start)) this.#fetch("segment", start);
    this.#awaitedSegments.add(start);
    return undefined;
  }

  fetchSnapshot(_forMemberId: unknown, done: (snapshot: Snapshot | undefined) => void, oldest: number): void {
    this.#awaitedSnapshot = { oldest, done };
    this.#fetch("snapshot", oldest);
  }

  #add(record: LogRecord): void {
    this.recent.add(record);
    this.#news.push(record);
    if (record.type === "hash" && record.frame > this.agreed.frame) this.agreed = record;
    if (this.confirmed - this.#acked < Math.max(MIN_ACK_FRAMES, this.segmentFrames)) return;
    this.#acked = this.confirmed;
    this.#upstream.send(uplink.encode([{ type: "ack", frame: this.#acked }]));
  }

  #fetch(of: Fetch["of"], frame: number): void {
    this.#upstream.tell({ type: "fetch", match: this.number, of, frame });
  }

  #takeSupply(): void {
    if (!this.#arriving || this.#arriving.bytes.length < (this.#arriving.supply.size ?? 0)) return;
    const { of, frame, size, hash } = this.#arriving.supply;
    const bytes = this.#arriving.bytes.finish();
    this.#arriving = undefined;
    if (of === "segment") {
      this.#awaitedSegments.delete(frame);
      this.#keep(frame, bytes);
      this.delivery.serveReaders();
    } else {
      const awaited = this.#awaitedSnapshot;
      this.#awaitedSnapshot = undefined;
      awaited?.done(size === undefined ? undefined : { frame, bytes, hash });
    }
  }

  #keep(start: number, bytes: Uint8Array): void {
    for (const [oldest, { length }] of this.#segments) {
      if (this.#keptBytes + bytes.length <= MAX_KEPT_BYTES) break;
      this.#segments.delete(oldest);
      this.#keptBytes -= length;
    }
    this.#keptBytes += bytes.length - (this.#segments.get(start)?.length ?? 0);
    this.#segments.set(start, bytes);
  }
}
