import type { EngineTap } from "../../client-sdk/engine/engine.ts";
import { encodeWorld } from "../../core/game/world-save.ts";
import type { ReplayContents } from "../../core/replay/file.ts";

/**
 * Finds the very frame on which the lab's two clients come apart. A room sees only a hash a second, by when one changed
 * field has changed many others.
 */
export class Divergence {
  /** Both worlds after the first frame that differed, the last time that they came apart. */
  latest: ReplayContents["desync"];
  /** For each side: the world after each frame that has yet to be compared, and how many frames are final. */
  readonly #sides = [0, 1].map(() => ({ worlds: new Map<number, Uint8Array>(), settled: 0 }));
  #compared = 0;
  #areApart = false;

  tapFor(seat: number): EngineTap {
    const side = this.#sides[seat];
    return {
      stepped: (world) => {
        // A repair runs final frames again.
        if (world.frame > side.settled) side.worlds.set(world.frame, encodeWorld(world));
      },
      settled: (frames) => {
        side.settled = Math.max(side.settled, frames);
        while (this.#sides.every(({ settled }) => settled > this.#compared)) this.#compare(++this.#compared);
      },
    };
  }

  #compare(frame: number): void {
    const [a, b] = this.#sides.map(({ worlds }) => worlds.get(frame));
    for (const { worlds } of this.#sides) worlds.delete(frame);
    if (!a || !b) return;
    const wereApart = this.#areApart;
    this.#areApart = a.length !== b.length || a.some((byte, index) => byte !== b[index]);
    if (this.#areApart && !wereApart)
      this.latest = { frame, sides: [a, b].map((world, seat) => ({ label: `seat ${seat}`, world })) };
  }
}
