import type { SimulatedPlayer } from "../simulator/player.ts";
import type { RollbackCamera } from "./rollback-camera.ts";

export const SAMPLE_MS = 100;
/** How far back the graphs reach. */
export const HISTORY_MS = 12_000;
/** Speed is a count of whole frames, so it needs a longer span to be steady. */
const SPEED_SAMPLES = 10;

/** One of the lab's two players. */
export interface Side {
  player: SimulatedPlayer;
  camera: RollbackCamera;
  /** How many frames it was guessing after each update since the last sample. */
  depths: number[];
}

/** One moment on the graphs. Each list has a value for each side. */
export interface Sample {
  at: number;
  frames: number[];
  /** A percentage of full speed. */
  speed: number[];
  /** The deepest since the last sample. */
  rollback: number[];
  /** The mean since the last sample. This and `lead` are NaN during a sleep. */
  guessing: number[];
  /** Frames ahead of the other in true time. */
  lead: number[];
}

const mean = (values: number[]) => values.reduce((sum, value) => sum + value, 0) / values.length;

export function addSample(samples: Sample[], at: number, sides: readonly Side[], tickRate: number): void {
  const players = sides.map(({ player }) => player);
  const frames = players.map(({ client }) => client.frame);
  const earlier = samples.at(-SPEED_SAMPLES) ?? samples[0];
  const due = earlier ? ((at - earlier.at) * tickRate) / 1000 : Number.NaN;
  const lead = players.every(({ device }) => device.drawing) ? players[0].position - players[1].position : Number.NaN;
  samples.push({
    at,
    frames,
    speed: frames.map((frame, side) => (100 * (frame - earlier?.frames[side])) / due),
    rollback: sides.map(({ camera }) => camera.takeDeepest()),
    guessing: sides.map(({ depths }) => mean(depths.splice(0))),
    lead: [lead, -lead],
  });
  if (at - samples[0].at > HISTORY_MS) samples.shift();
}
