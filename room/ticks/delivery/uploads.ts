import { CHUNK_BYTES } from "../../../core/limits.ts";
import { clamp } from "../../../core/numbers.ts";
import { ByteWriter } from "../../../core/wire/bytes.ts";
import type { UpRecord } from "../../../core/wire/records.ts";
import { NEVER } from "../../host.ts";
import type { Peer } from "../../peers/peer.ts";
import type { TickContext } from "../context.ts";

const CHUNK_TIMEOUT_MS = 2000;
const MAX_WINDOW = 64;
/** The donor's inputs queue behind its chunks, so the window shrinks once a chunk has queued for this long. */
const MAX_QUEUE_MS = 40;

interface Upload {
  type: "pull" | "pullSnapshot";
  peer: Peer;
  frame: number;
  received: ByteWriter;
  /** When each chunk that is on its way was asked for, oldest first. */
  askedAt: number[];
  /** How many chunks may be on their way. */
  window: number;
  bestTrip: number;
  deadline: number;
  done(world: Uint8Array | undefined): void;
}

type Dependencies = Pick<TickContext, "peers" | "clock" | "settings">;

/** Fetches a member's world at a checkpoint, in a window of chunks that grows for as long as its uplink has room. */
export class Uploads {
  readonly #deps: Dependencies;
  readonly #running = new Map<number, Upload>();
  #nextId = 0;

  constructor(deps: Dependencies) {
    this.#deps = deps;
  }

  get timer(): number {
    let soonest = NEVER;
    for (const { deadline } of this.#running.values()) soonest = Math.min(soonest, deadline);
    return soonest;
  }

  fetch(type: Upload["type"], memberId: number, frame: number, done: Upload["done"]): void {
    const peer = this.#deps.peers.of(memberId);
    if (!peer) {
      done(undefined);
      return;
    }
    const id = this.#nextId++;
    const upload = {
      type,
      peer,
      frame,
      done,
      received: new ByteWriter(),
      askedAt: [],
      window: 1,
      bestTrip: NEVER,
      deadline: 0,
    };
    this.#running.set(id, upload);
    // The first chunk says how many there are.
    this.#pull(id, upload, CHUNK_BYTES);
  }

  receive(peer: Peer, { id, total, bytes }: Extract<UpRecord, { type: "chunk" }>): void {
    const { clock, settings } = this.#deps;
    const upload = this.#running.get(id);
    if (upload?.peer !== peer) return;
    const expected = Math.min(CHUNK_BYTES, total - upload.received.length);
    if (expected <= 0 || bytes.length !== expected || total > settings.maxSnapshotBytes) {
      this.#finish(id, upload, undefined);
      return;
    }
    peer.refund(clock.now);
    upload.received.raw(bytes);
    const trip = clock.now - (upload.askedAt.shift() as number);
    upload.bestTrip = Math.min(upload.bestTrip, trip);
    upload.window = clamp(upload.window + (trip - upload.bestTrip < MAX_QUEUE_MS ? 1 : -1), 1, MAX_WINDOW);
    if (upload.received.length < total) this.#pull(id, upload, total);
    else this.#finish(id, upload, upload.received.finish());
  }

  /** Gives up on donors that have gone or fallen silent. */
  advance(): void {
    for (const [id, upload] of this.#running) {
      if (upload.peer.closing || this.#deps.clock.now >= upload.deadline) this.#finish(id, upload, undefined);
    }
  }

  #pull(id: number, upload: Upload, total: number): void {
    const { now } = this.#deps.clock;
    const { type, peer, frame, received, askedAt } = upload;
    upload.deadline = now + CHUNK_TIMEOUT_MS;
    let offset = received.length + askedAt.length * CHUNK_BYTES;
    for (; askedAt.length < upload.window && offset < total; offset += CHUNK_BYTES) {
      askedAt.push(now);
      peer.sendRecords({ type, id, frame, offset });
    }
  }

  #finish(id: number, upload: Upload, world: Uint8Array | undefined): void {
    this.#running.delete(id);
    upload.done(world);
  }
}
