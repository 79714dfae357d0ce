import { kindOf } from "./containers.ts";
import { mix, seedOf } from "./mix.ts";

/** What `hashState` gives for a `Uint8Array` of this length, from its pieces, so that it need never be whole in memory. */
export function hashPieces(length: number, pieces: Iterable<Uint8Array>): number {
  let hash = mix(seedOf(kindOf(new Uint8Array()), undefined), length);
  let word = 0;
  let filled = 0;
  for (const piece of pieces) {
    for (let index = 0; index < piece.length; index++) {
      word |= piece[index] << (8 * filled);
      if (++filled < 4) continue;
      hash = mix(hash, word);
      word = filled = 0;
    }
  }
  for (let index = 0; index < filled; index++) hash = mix(hash, (word >>> (8 * index)) & 255);
  return mix(0, hash) >>> 0;
}
