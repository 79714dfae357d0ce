import type { Experiment } from "./experiment.ts";
import type { Settings } from "./settings.ts";

/** Something done to a match `at` milliseconds after it comes on screen. */
export interface Cue {
  at: number;
  act(experiment: Pick<Experiment, "adjust" | "sleep" | "corrupt">): void;
}

export interface Preset {
  id: string;
  title: string;
  story: string;
  /** What differs from the defaults. */
  settings: Partial<Settings>;
  cue?: Cue;
}

const LOPSIDED = { ping: 200, delay: 1, headStart: 6, pacing: false };

export const PRESETS: readonly Preset[] = [
  {
    id: "lockstep",
    title: "Lockstep at 200 ms",
    story:
      "Neither client runs a frame until it has both inputs, so the game crawls. " +
      "Raise the input delay to 8 frames and it reaches full speed, but then every press shows that much late.",
    settings: { rollback: false },
  },
  {
    id: "rollback",
    title: "The same with rollback",
    story:
      "The same network and the same delay, at full speed. Each client guesses the input that is still on its way, " +
      "and when a guess proves wrong it rewinds and replays those frames before it next draws.",
    settings: {},
  },
  {
    id: "one-sided",
    title: "One-sided rollback",
    story:
      "A is 6 frames ahead, and pacing is off. B has A's presses before it needs them and sees a flawless match, " +
      "while A guesses twice as far and takes every rollback.",
    settings: LOPSIDED,
  },
  {
    id: "pacing",
    title: "Pacing fixes it",
    story:
      "The same head start, but after 3 seconds pacing comes on. The room tells A to stretch its frames, by 10% at " +
      "most, until the two are level and share the rollbacks evenly.",
    settings: LOPSIDED,
    cue: { at: 3000, act: (experiment) => experiment.adjust({ pacing: true }) },
  },
  {
    id: "sleep",
    title: "A tab goes to sleep",
    story:
      "B's tab is hidden for 3 seconds. The room soon plays for the silent seat, so A never stops. " +
      "When B wakes, it races through the log to the present and takes its seat back.",
    settings: { ping: 100 },
    cue: { at: 1500, act: (experiment) => experiment.sleep() },
  },
  {
    id: "desync",
    title: "A desync is caught",
    story:
      "A planted bug changes B's state, and the two games drift apart. Their next hashes differ, so the room raises " +
      "the alarm, and both go back to the last state that they agreed on and replay the log from there.",
    settings: { ping: 100 },
    cue: { at: 1500, act: (experiment) => experiment.corrupt() },
  },
  {
    id: "loss",
    title: "Bad Wi-Fi",
    story:
      "One packet in twenty is lost, and TCP holds up all behind it, so rollbacks run deep. Each client soon adds " +
      "sockets that carry copies of its messages, and the spikes go. Turn extra sockets off to compare.",
    settings: { ping: 100, lossPercent: 5 },
  },
];
