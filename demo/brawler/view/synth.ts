import type { BrawlerEffect } from "./effect.ts";

/** One part of a sound: a wave that slides between two pitches as it dies away. Noise is filtered at that pitch. */
type Tone = [
  wave: keyof typeof WAVES | "noise",
  fromHz: number,
  toHz: number,
  seconds: number,
  gain: number,
  at?: number,
];

const WAVES = {
  sine: (phase: number) => Math.sin(2 * Math.PI * phase),
  triangle: (phase: number) => 4 * Math.abs(phase - 0.5) - 1,
  square: (phase: number) => (phase < 0.5 ? 0.5 : -0.5),
};

const chime = (hz: number, at = 0, seconds = 0.35): Tone => ["triangle", hz, hz, seconds, 0.3, at];

// biome-ignore format: a row for each sound
const SOUNDS = {
  count: [chime(440)],
  fight: [chime(880, 0, 0.7), chime(587, 0, 0.7), ["sine", 130, 55, 0.5, 0.7]],
  jump: [["triangle", 240, 560, 0.14, 0.18]],
  land: [["noise", 600, 150, 0.1, 0.3]],
  swing: [["noise", 1200, 6000, 0.15, 0.25]],
  heavySwing: [["noise", 2600, 300, 0.3, 0.5]],
  shoot: [["square", 980, 260, 0.2, 0.2]],
  charged: [chime(1175), chime(1760, 0.06)],
  dodge: [["noise", 500, 3500, 0.22, 0.2], ["sine", 500, 900, 0.16, 0.08]],
  hit: [["noise", 6000, 700, 0.2, 0.6], ["sine", 260, 70, 0.26, 0.7]],
  heavyHit: [["noise", 7000, 250, 0.45, 0.8], ["sine", 170, 38, 0.5, 0.9], ["square", 420, 70, 0.18, 0.35]],
  blocked: [["square", 1250, 1180, 0.14, 0.16], ["sine", 1870, 1850, 0.3, 0.2]],
  shieldBreak: [["noise", 9000, 2500, 0.6, 0.5], ["square", 1400, 180, 0.6, 0.25]],
  fizzle: [["noise", 2500, 500, 0.12, 0.12]],
  respawn: [chime(587), chime(784, 0.07), chime(1175, 0.14)],
  knockout: [["noise", 5000, 90, 1.3, 0.9], ["sine", 120, 28, 1.2, 1], ["square", 1500, 120, 0.6, 0.2]],
  finish: [chime(587, 0.8), chime(784, 0.92), chime(880, 1.04), chime(1175, 1.16, 1), chime(784, 1.16, 1)],
} satisfies Record<string, Tone[]>;

export type SoundName = keyof typeof SOUNDS;

export function soundFor({ type, data }: BrawlerEffect): SoundName {
  if (type === "count") return data.count > 0 ? "count" : "fight";
  if (type === "hit") return data.damage >= 12 ? "heavyHit" : "hit";
  if (type !== "swing") return type;
  if (data.move === "shoot") return "shoot";
  return ["smash", "rise", "dive"].includes(data.move) ? "heavySwing" : "swing";
}

/** Samples rather than live oscillators, because samples can be started part-way. */
export function synthesise(name: SoundName, sampleRate: number): AudioBuffer {
  const tones: Tone[] = SOUNDS[name];
  const duration = Math.max(...tones.map(([, , , seconds, , at = 0]) => at + seconds));
  const buffer = new AudioBuffer({ sampleRate, length: Math.ceil(duration * sampleRate) });
  const samples = buffer.getChannelData(0);
  for (const [wave, fromHz, toHz, seconds, gain, at = 0] of tones) {
    const start = Math.floor(at * sampleRate);
    const length = Math.floor(seconds * sampleRate);
    let phase = 0;
    let level = 0;
    for (let index = 0; index < length; index++) {
      const progress = index / length;
      const cycles = (fromHz * (toHz / fromHz) ** progress) / sampleRate;
      phase = (phase + cycles) % 1;
      if (wave === "noise") level += (2 * Math.random() - 1 - level) * Math.min(6 * cycles, 1);
      else level = WAVES[wave](phase);
      samples[start + index] += level * gain * Math.min(index / 90, 1) * (1 - progress) ** 2.5;
    }
  }
  return buffer;
}
