import { MAX_STATE_BYTES } from "../../core/limits.ts";
import type { Compression } from "../../core/wire/compression.ts";
import type { Timeline } from "./timeline.ts";

/** About what a phone manages. */
const BYTES_PER_MS = 30_000;

/** Compresses in virtual time, which cannot wait for a stream. Only Node can do that, so in a browser nothing shrinks. */
export function simulatedCompression(timeline: Timeline): Compression {
  const zlib = globalThis.process?.getBuiltinModule?.("node:zlib");
  return {
    compress(bytes, done) {
      const packed = zlib?.gzipSync(bytes) ?? bytes;
      timeline.after(bytes.length / BYTES_PER_MS, () =>
        done(packed.length < bytes.length ? new Uint8Array(packed) : bytes),
      );
    },
    expand(bytes, done) {
      let expanded = new Uint8Array();
      try {
        expanded = new Uint8Array(zlib.gunzipSync(bytes, { maxOutputLength: MAX_STATE_BYTES }));
      } catch {
        // No bytes say that these could not be expanded.
      }
      timeline.after(expanded.length / BYTES_PER_MS, () => done(expanded));
    },
  };
}
