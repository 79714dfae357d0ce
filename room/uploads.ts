import { ByteWriter } from "../core/bytes.ts";
import { CHUNK_BYTES } from "../core/limits.ts";
import type { UpRecord } from "../core/wire/records.ts";
import type { RoomContext } from "./context.ts";
import { NEVER } from "./host.ts";
import type { Peer } from "./peer.ts";

const CHUNK_TIMEOUT_MS = 2000;

interface Upload {
  peer: Peer;
  frame: number;
  received: ByteWriter;
  deadline: number;
  done(world: Uint8Array | undefined): void;
}

/** Fetches a client's world at a checkpoint. One chunk a round trip, so its inputs never queue behind the upload. */
export class Uploads {
  readonly #context: RoomContext;
  readonly #running = new Map<number, Upload>();
  #nextId = 0;

  constructor(context: RoomContext) {
    this.#context = context;
  }

  get timer(): number {
    let soonest = NEVER;
    for (const { deadline } of this.#running.values()) soonest = Math.min(soonest, deadline);
    return soonest;
  }

  /** `done` gets nothing if the client cannot or will not. */
  fetch(peer: Peer, frame: number, done: Upload["done"]): void {
    const id = this.#nextId++;
    const upload = { peer, frame, done, received: new ByteWriter(), deadline: NEVER };
    this.#running.set(id, upload);
    this.#pull(id, upload);
  }

  receive(peer: Peer, { id, total, bytes }: Extract<UpRecord, { type: "chunk" }>): void {
    const upload = this.#running.get(id);
    if (upload?.peer !== peer) return;
    const expected = Math.min(CHUNK_BYTES, total - upload.received.length);
    const acceptable =
      expected > 0 && bytes.length === expected && total <= this.#context.host.settings.maxSnapshotBytes;
    if (acceptable) upload.received.raw(bytes);
    if (acceptable && upload.received.length < total) this.#pull(id, upload);
    else this.#finish(id, upload, acceptable ? upload.received.finish() : undefined);
  }

  advance(): void {
    for (const [id, upload] of this.#running) {
      if (upload.peer.closing || this.#context.now >= upload.deadline) this.#finish(id, upload, undefined);
    }
  }

  #pull(id: number, upload: Upload): void {
    upload.deadline = this.#context.now + CHUNK_TIMEOUT_MS;
    upload.peer.sendRecords({ type: "pull", id, frame: upload.frame, offset: upload.received.length });
  }

  #finish(id: number, upload: Upload, world: Uint8Array | undefined): void {
    this.#running.delete(id);
    upload.done(world);
  }
}
