/** The remote player's input arrives this many frames late, and always differs from the last. */
export const DEPTH = 7;

export const localInput = (frame: number) => 1 + (frame % 2);
export const remoteInput = (frame: number) => 1 + (frame % 5);

/** One player's netcode. Only `tick` is timed: taking in the remote input, rolling back, one new frame, and sending. */
export interface Contender {
  /** The work of the network and the other player. */
  prepare?(frame: number): void;
  tick(frame: number): void;
}
