import type { PlayOptions } from "../../client-sdk/client.ts";
import type { EngineTap } from "../../client-sdk/engine/engine.ts";
import type { Types } from "../../client-sdk/index.ts";
import { simulate } from "../../devtools/index.ts";
import { BUTTONS, inputAt, type Trace, traceGame } from "../traces.ts";

export type TracePredictor = PlayOptions<Types<typeof traceGame>>["predictor"];

/** One way, between each client and the room. */
export const LATENCY_MS = 25;

/** What one client went through in guessing its opponent. */
export interface Guessing {
  frames: number;
  rollbacks: number;
  falsePresses: number;
  falseReleases: number;
}

/** Plays a trace in the simulator with no input delay, and reports on each of the two clients. */
export async function duel(trace: Trace, predictor: TracePredictor, latency: number): Promise<Guessing[]> {
  const watches = [new EdgeWatch(1), new EdgeWatch(0)];
  const report = await simulate(traceGame, {
    frames: trace.frames,
    verifyEvery: 0,
    players: trace.players.map((player, seat) => ({
      latency,
      delay: 0,
      predictor,
      player: { id: player.id, character: player.character },
      input: (frame) => inputAt(player, frame),
      taps: [watches[seat]],
    })),
  });
  return report.players.map(({ stats, error, confirmedFrame }, seat) => {
    if (confirmedFrame < trace.frames) throw new Error(`${trace.name} was not played to its end.`, { cause: error });
    return { frames: trace.frames, rollbacks: stats.rollbacks, ...watches[seat].falseEdges(trace.frames) };
  });
}

/** Notes every edge of one seat's buttons that the engine ever simulates. A packed input has a bit for each. */
class EdgeWatch implements EngineTap {
  readonly #seat: number;
  /** By frame. The latest input of a confirmed frame is the real one. */
  readonly #latest: number[] = [];
  readonly #presses: number[] = [];
  readonly #releases: number[] = [];

  constructor(seat: number) {
    this.#seat = seat;
  }

  stepped(world: { frame: number }, inputs: readonly number[]): void {
    const frame = world.frame - 1;
    const before = this.#latest[frame - 1] ?? 0;
    const input = inputs[this.#seat];
    this.#latest[frame] = input;
    this.#presses[frame] |= input & ~before;
    this.#releases[frame] |= before & ~input;
  }

  /** Presses simulated on frames where that button was really up, and releases where it was really down. */
  falseEdges(frames: number): Pick<Guessing, "falsePresses" | "falseReleases"> {
    let falsePresses = 0;
    let falseReleases = 0;
    for (let frame = 0; frame < frames; frame++) {
      falsePresses += countBits(this.#presses[frame] & ~this.#latest[frame]);
      falseReleases += countBits(this.#releases[frame] & this.#latest[frame]);
    }
    return { falsePresses, falseReleases };
  }
}

const countBits = (bits: number) => BUTTONS.reduce((count, _, bit) => count + ((bits >> bit) & 1), 0);
