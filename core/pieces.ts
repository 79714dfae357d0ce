/** Bytes that can be read a piece at a time, and more than once. */
export type Pieces = () => Iterable<Uint8Array>;

export function lengthOf(pieces: Iterable<Uint8Array>): number {
  let length = 0;
  for (const piece of pieces) length += piece.length;
  return length;
}

export function join(pieces: Pieces): Uint8Array<ArrayBuffer> {
  const all = [...pieces()];
  const bytes = new Uint8Array(lengthOf(all));
  let offset = 0;
  for (const piece of all) {
    bytes.set(piece, offset);
    offset += piece.length;
  }
  return bytes;
}
