import { synthesise, type Tone } from "./synth.ts";

const VOLUME = 0.4;
const WIDEST_PAN = 0.7;
/** Long enough that a sound which starts part-way does not click. */
const FADE_IN = 0.004;
const FADE_OUT = 0.06;

/** Plays each effect once, from as far in as it is old, and fades out the ones that a rollback undoes. */
export class Speaker {
  readonly #buffers = new Map<readonly Tone[], AudioBuffer>();
  readonly #voices = new Map<number, { source: AudioBufferSourceNode; volume: GainNode }>();
  readonly #listeners = new AbortController();
  #audio: AudioContext | undefined;
  #muted = true;

  constructor(muted: boolean) {
    this.muted = muted;
    for (const gesture of ["pointerup", "keydown"]) {
      window.addEventListener(gesture, () => this.#wake(), { signal: this.#listeners.signal, capture: true });
    }
  }

  get muted(): boolean {
    return this.#muted;
  }

  set muted(muted: boolean) {
    this.#muted = muted;
    if (muted) this.silence();
    else if (navigator.userActivation?.hasBeenActive) this.#wake();
  }

  /** `side` is from -1 for the left to 1 for the right. */
  play(effect: { id: number; age: number }, sound: readonly Tone[], side = 0): void {
    const audio = this.#audio;
    // A suspended context would save sounds up, and play them all at once.
    if (this.#muted || audio?.state !== "running" || this.#voices.has(effect.id)) return;
    const buffer = this.#buffers.get(sound) ?? synthesise(sound, audio.sampleRate);
    this.#buffers.set(sound, buffer);
    if (effect.age >= buffer.duration) return;

    const source = new AudioBufferSourceNode(audio, { buffer });
    const volume = new GainNode(audio, { gain: 0 });
    const pan = Math.max(-WIDEST_PAN, Math.min(side, WIDEST_PAN));
    source.connect(volume).connect(new StereoPannerNode(audio, { pan })).connect(audio.destination);
    volume.gain.setTargetAtTime(VOLUME, audio.currentTime, FADE_IN / 4);
    source.onended = () => this.#voices.get(effect.id)?.source === source && this.#voices.delete(effect.id);
    source.start(0, Math.max(effect.age, 0));
    this.#voices.set(effect.id, { source, volume });
  }

  fade(id: number): void {
    const voice = this.#voices.get(id);
    if (!voice) return;
    const now = voice.source.context.currentTime;
    voice.volume.gain.setTargetAtTime(0, now, FADE_OUT / 4);
    voice.source.stop(now + FADE_OUT);
    this.#voices.delete(id);
  }

  silence(): void {
    for (const id of this.#voices.keys()) this.fade(id);
  }

  dispose(): void {
    this.#listeners.abort();
    this.#audio?.close();
    this.#audio = undefined;
  }

  /** Browsers allow sound only after a gesture. */
  #wake(): void {
    if (this.#muted || this.#listeners.signal.aborted) return;
    this.#audio ??= new AudioContext();
    // Refused only when the context is closed first, and then nobody is listening.
    if (this.#audio.state !== "running") this.#audio.resume().catch(() => {});
  }
}
