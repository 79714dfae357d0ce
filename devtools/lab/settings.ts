/** What the visitor can turn. Times are in milliseconds. */
export interface Settings {
  /** From one player to the other through the room, and back. */
  ping: number;
  /** On each leg. */
  jitter: number;
  lossPercent: number;
  /** Frames by which A is put ahead. */
  headStart: number;
  /** How fast A's clock runs. */
  driftPercent: number;
  /** False is lockstep. */
  rollback: boolean;
  /** In frames. */
  delay: number;
  hybrid: boolean;
  direct: boolean;
  extraSockets: boolean;
  pacing: boolean;
}

export const DEFAULTS: Settings = {
  ping: 200,
  jitter: 0,
  lossPercent: 0,
  headStart: 0,
  driftPercent: 0,
  rollback: true,
  delay: 2,
  hybrid: false,
  direct: false,
  extraSockets: true,
  pacing: true,
};

/** These are settled before a match, so a change starts another. The rest apply at once. */
export const FIXED_AT_START: readonly (keyof Settings)[] = [
  "headStart",
  "rollback",
  "hybrid",
  "direct",
  "extraSockets",
];

export const SIDE_NAMES = ["A", "B"];
