/** One part of a sound: a wave that slides between two pitches as it dies away. Noise is filtered at that pitch. */
export type Tone = [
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

export const chime = (hz: number, at = 0, seconds = 0.35): Tone => ["triangle", hz, hz, seconds, 0.3, at];

/** Samples rather than live oscillators, because samples can be started part-way. */
export function synthesise(tones: readonly Tone[], sampleRate: number): AudioBuffer {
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
