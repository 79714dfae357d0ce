import { CHUNK_BYTES, MAX_STATE_BYTES } from "../limits.ts";
import { ByteWriter } from "./bytes.ts";

/** Gzip, for snapshots on their way to a late arrival. The platform answers later, so the logic is given this by its host. */
export interface Compression {
  /** `done` gets the same bytes if they cannot be made shorter. */
  compress(bytes: Uint8Array, done: (bytes: Uint8Array) => void): void;
  /** `done` gets no bytes if these are not gzip, or hold more than any state may. */
  expand(bytes: Uint8Array, done: (bytes: Uint8Array) => void): void;
}

/** A shorter snapshot is one message as it is. */
export const isWorthCompressing = ({ length }: Uint8Array): boolean => length > CHUNK_BYTES;

/** No encoded world begins with gzip's first byte. */
export const isCompressed = (bytes: Uint8Array): boolean => bytes[0] === 0x1f;

export const streamCompression: Compression = {
  compress(bytes, done) {
    pipe(bytes, () => new CompressionStream("gzip"), bytes.length).then(done, () => done(bytes));
  },
  expand(bytes, done) {
    pipe(bytes, () => new DecompressionStream("gzip"), MAX_STATE_BYTES).then(done, () => done(new Uint8Array()));
  },
};

async function pipe(bytes: Uint8Array, open: () => CompressionStream, most: number): Promise<Uint8Array> {
  const output = new ByteWriter();
  const reader = new Blob([bytes as Uint8Array<ArrayBuffer>]).stream().pipeThrough(open()).getReader();
  for (let part = await reader.read(); !part.done; part = await reader.read()) {
    output.raw(part.value);
    if (output.length <= most) continue;
    await reader.cancel();
    throw new RangeError("Too long");
  }
  return output.finish();
}
