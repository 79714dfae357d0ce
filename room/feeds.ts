import { isTurnGame } from "../core/identity.ts";
import { CHUNK_BYTES, MIN_ACK_FRAMES } from "../core/limits.ts";
import type { Begin } from "../core/wire/messages.ts";
import { downlink, type LogRecord } from "../core/wire/records.ts";
import type { MatchContext } from "./context.ts";
import { NEVER } from "./host.ts";
import type { Peer } from "./peer.ts";
import type { Snapshot } from "./snapshots.ts";

/** How many segments may be on their way to a reader that is behind. */
const WINDOW_SEGMENTS = 8;
/** A reader that has a full window and takes nothing for this long is dropped. */
const STALL_MS = 10_000;
const SPECTATOR_BATCH_MS = 250;

interface Reader {
  /** The first frame that has not been sent. */
  cursor: number;
  hashesAfter: number;
  acked: number;
  dropAt: number;
  /** It has been sent all that there is, at least once. */
  caughtUp: boolean;
}

/**
 * Sends the log to each peer. A peer starts as a reader of confirmed frames, at its own pace. A player that has caught
 * up goes live, and gets every record at once. A spectator of a tick game stays a reader, and is served in batches.
 */
export class Feeds {
  readonly #match: MatchContext;
  readonly #onCaughtUp: (peer: Peer) => void;
  readonly #live = new Set<Peer>();
  readonly #readers = new Map<Peer, Reader>();
  /** Readers to serve without waiting for the next batch. */
  readonly #hungry = new Set<Peer>();
  #batchAt = NEVER;
  #announcedDurable = 0;

  constructor(match: MatchContext, onCaughtUp: (peer: Peer) => void) {
    this.#match = match;
    this.#onCaughtUp = onCaughtUp;
  }

  get timer(): number {
    return this.#batchAt;
  }

  /** For a peer that had everything when the room went to sleep. */
  adopt(peer: Peer): void {
    this.#live.add(peer);
  }

  begin(
    peer: Peer,
    start: { resume?: { from: number; confirmed: number }; snapshot?: Snapshot; startsIn?: number },
  ): void {
    const { resume, snapshot, startsIn } = start;
    const { number, record } = this.#match;
    const from = resume?.from ?? snapshot?.frame ?? 0;
    const begin: Begin = { type: "begin", match: number, header: record.header, from, resumed: !!resume, startsIn };
    peer.tell({ ...begin, snapshot: snapshot && { size: snapshot.bytes.length, hash: snapshot.hash } });
    for (let offset = 0; snapshot && offset < snapshot.bytes.length; offset += 8 * CHUNK_BYTES) {
      peer.sendRecords({ type: "snapshot", bytes: snapshot.bytes.subarray(offset, offset + 8 * CHUNK_BYTES) });
    }
    const acked = resume?.confirmed ?? from;
    this.#live.delete(peer);
    this.#readers.set(peer, { cursor: from, hashesAfter: from, acked, dropAt: NEVER, caughtUp: false });
    this.#hungry.add(peer);
  }

  remove(peer: Peer): void {
    this.#live.delete(peer);
    this.#readers.delete(peer);
    this.#hungry.delete(peer);
  }

  acknowledge(peer: Peer, frame: number): void {
    const reader = this.#readers.get(peer);
    if (!reader || frame <= reader.acked) return;
    reader.acked = Math.min(frame, reader.cursor);
    if (reader.dropAt !== NEVER) this.#hungry.add(peer);
  }

  publish(news: LogRecord[]): void {
    const { ledger, context, record } = this.#match;
    const durable =
      ledger.durable > this.#announcedDurable ? [{ type: "durable" as const, frame: ledger.durable }] : [];
    this.#announcedDurable = ledger.durable;
    if (news.length + durable.length > 0) {
      const bytes = downlink.encode([...news, ...durable]);
      for (const peer of this.#live) peer.send(bytes);
      if (this.#readers.size > 0) this.#batchAt = Math.min(this.#batchAt, context.now + SPECTATOR_BATCH_MS);
    }
    if (record.end) for (const peer of this.#readers.keys()) this.#hungry.add(peer);
    if (this.#hungry.size > 0) this.#serve([...this.#hungry]);
  }

  /** Batches go out from a timer, so that no input waits for a hundred sends. */
  wake(): void {
    if (this.#match.context.now < this.#batchAt) return;
    this.#batchAt = NEVER;
    for (const peer of this.#readers.keys()) this.#hungry.add(peer);
  }

  #serve(peers: Peer[]): void {
    const { context, record } = this.#match;
    const batches = new Map<string, Uint8Array>();
    this.#hungry.clear();
    for (const peer of peers) {
      const reader = this.#readers.get(peer) as Reader;
      const before = reader.cursor;
      const staysReader = !peer.member && !isTurnGame(record.header.game) && !record.end;
      if (this.#send(peer, reader, staysReader, batches)) {
        reader.dropAt = NEVER;
        if (!staysReader) this.#readers.delete(peer);
        if (!staysReader) this.#live.add(peer);
        if (!reader.caughtUp || !staysReader) this.#onCaughtUp(peer);
        reader.caughtUp = true;
        continue;
      }
      if (reader.dropAt === NEVER || reader.cursor > before) reader.dropAt = context.now + STALL_MS;
      if (context.now < reader.dropAt) this.#batchAt = Math.min(this.#batchAt, reader.dropAt);
      else peer.refuse({ code: "too_slow", message: "This client stopped reading the match." });
    }
  }

  /** Sends as much as the reader's window allows, and returns whether that was everything. */
  #send(peer: Peer, reader: Reader, confirmedOnly: boolean, batches: Map<string, Uint8Array>): boolean {
    const { ledger, record } = this.#match;
    const { log } = ledger;
    const window = WINDOW_SEGMENTS * Math.max(record.segmentFrames, MIN_ACK_FRAMES);
    const hasRoom = () => reader.cursor < reader.acked + window;
    while (reader.cursor < log.start && hasRoom()) {
      const { bytes, end } = ledger.segmentAt(reader.cursor);
      peer.send(bytes);
      reader.cursor = end;
    }
    if (!hasRoom()) return false;

    const key = `${reader.cursor} ${reader.hashesAfter} ${confirmedOnly}`;
    const batch =
      batches.get(key) ??
      downlink.encode([
        ...log.records(reader.cursor, confirmedOnly ? log.confirmed : NEVER, reader.hashesAfter),
        { type: "durable", frame: ledger.durable },
      ]);
    batches.set(key, batch);
    peer.send(batch);
    reader.cursor = log.confirmed;
    reader.hashesAfter = ledger.agreed;
    return true;
  }
}
