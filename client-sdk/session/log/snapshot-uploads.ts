import { CHUNK_BYTES } from "../../../core/limits.ts";
import { type Compression, isWorthCompressing } from "../../../core/wire/compression.ts";
import type { DownRecord } from "../../../core/wire/records.ts";
import type { Engine } from "../../engine/engine.ts";
import type { Link } from "../link.ts";

type Pull = Extract<DownRecord, { type: "pull" | "pullSnapshot" }>;

/** The room does not say when it gives up on an upload, so only the newest few are kept. */
const MAX_UPLOADS = 4;

/** Sends the room the world at a checkpoint, in the chunks that it asks for, for a late joiner or a desync report. */
export class SnapshotUploads {
  readonly #link: Link;
  readonly #compression: Compression;
  /** Each is encoded once, and then outlives the save that it came from. */
  #encoded = new Map<number, Uint8Array>();

  constructor(link: Link, compression: Compression) {
    this.#link = link;
    this.#compression = compression;
  }

  answer(pull: Pull, { saves, settled }: Engine): void {
    const encoded = this.#encoded;
    const known = encoded.get(pull.id);
    const world = known ?? (pull.frame <= settled ? saves.at(pull.frame)?.encode() : undefined) ?? new Uint8Array();
    if (known || pull.type === "pull" || !isWorthCompressing(world)) this.#send(pull, world);
    // The room asks for no other chunk until the first has told it the total.
    else this.#compression.compress(world, (bytes) => encoded === this.#encoded && this.#send(pull, bytes));
  }

  /** The room's requests end with the socket, and a restarted room uses the same ids again. */
  clear(): void {
    this.#encoded = new Map();
  }

  #send({ id, offset }: Pull, world: Uint8Array): void {
    const encoded = this.#encoded;
    if (offset + CHUNK_BYTES < world.length) encoded.set(id, world);
    else encoded.delete(id);
    if (encoded.size > MAX_UPLOADS) encoded.delete([...encoded.keys()][0]);
    this.#link.sendChunk({
      type: "chunk",
      id,
      total: world.length,
      bytes: world.subarray(offset, offset + CHUNK_BYTES),
    });
  }
}
