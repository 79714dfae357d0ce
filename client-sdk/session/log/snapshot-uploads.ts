import { CHUNK_BYTES } from "../../../core/limits.ts";
import type { DownRecord } from "../../../core/wire/records.ts";
import type { Engine } from "../../engine/engine.ts";
import type { Link } from "../link.ts";

/** The room does not say when it gives up on an upload, so only the newest few are kept. */
const MAX_UPLOADS = 4;

/** Sends the room the world at a checkpoint, in the chunks that it asks for, for a late joiner or a desync report. */
export class SnapshotUploads {
  readonly #link: Link;
  /** Each is encoded once, and then outlives the save that it came from. */
  readonly #encoded = new Map<number, Uint8Array>();

  constructor(link: Link) {
    this.#link = link;
  }

  answer({ id, frame, offset }: Extract<DownRecord, { type: "pull" }>, { saves, settled }: Engine): void {
    const encoded = this.#encoded;
    const world = encoded.get(id) ?? (frame <= settled ? saves.at(frame)?.encode() : undefined) ?? new Uint8Array();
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

  /** The room's requests end with the socket, and a restarted room uses the same ids again. */
  clear(): void {
    this.#encoded.clear();
  }
}
