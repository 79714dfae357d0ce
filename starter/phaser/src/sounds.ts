import Phaser from "phaser";

/** Each sound slides from one pitch to another, in hertz. */
const SOUNDS = {
  jump: { from: 280, to: 620, seconds: 0.14 },
  gem: { from: 990, to: 1760, seconds: 0.22 },
  stomp: { from: 260, to: 50, seconds: 0.25 },
};

/** Makes the sounds, so that the project needs no files for them. For your own, use `this.load.audio` in `preload`. */
export function addSounds({ sound, cache }: Phaser.Scene): void {
  if (!(sound instanceof Phaser.Sound.WebAudioSoundManager)) return;
  const { sampleRate } = sound.context;
  for (const [name, { from, to, seconds }] of Object.entries(SOUNDS)) {
    const buffer = new AudioBuffer({ sampleRate, length: Math.round(seconds * sampleRate) });
    const samples = buffer.getChannelData(0);
    for (let index = 0, phase = 0; index < samples.length; index++) {
      const progress = index / samples.length;
      phase += (2 * Math.PI * (from + (to - from) * progress)) / sampleRate;
      samples[index] = 0.2 * (1 - progress) * Math.sin(phase);
    }
    cache.audio.add(name, buffer);
  }
}
