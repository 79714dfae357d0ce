import type { RoomStorage } from "../../room/host.ts";
import type { Timeline } from "./timeline.ts";

/** A Durable Object's storage: readable at once, durable a little later, and in order. */
export class SimulatedStorage implements RoomStorage {
  /** Until then, the output gate holds what the room sends. */
  gateOpensAt = 0;
  /** Writes and deletes, which are what is billed. */
  rowsWritten = 0;
  readonly #timeline: Timeline;
  readonly #delay: number;
  readonly #durable = new Map<string, Uint8Array>();
  #visible = new Map<string, Uint8Array>();
  #crashes = 0;

  constructor(timeline: Timeline, delay: number) {
    this.#timeline = timeline;
    this.#delay = delay;
  }

  get contents(): ReadonlyMap<string, Uint8Array> {
    return this.#visible;
  }

  get(key: string): Uint8Array | undefined {
    return this.#visible.get(key);
  }

  commit(key: string, value: Uint8Array): void {
    this.#change(key, value);
    this.gateOpensAt = this.#timeline.now + this.#delay;
  }

  write(key: string, value: Uint8Array, onDurable?: () => void): void {
    this.#change(key, value, onDurable);
  }

  delete(key: string): void {
    if (this.#visible.has(key)) this.#change(key, undefined);
  }

  clear(): void {
    for (const key of [...this.#visible.keys()]) this.delete(key);
  }

  /** Loses whatever is not durable yet. */
  crash(): void {
    this.#crashes++;
    this.#visible = new Map(this.#durable);
  }

  #change(key: string, value: Uint8Array | undefined, onDurable?: () => void): void {
    const apply = (rows: Map<string, Uint8Array>) => (value ? rows.set(key, value) : rows.delete(key));
    const crashes = this.#crashes;
    this.rowsWritten++;
    apply(this.#visible);
    this.#timeline.after(this.#delay, () => {
      if (crashes !== this.#crashes) return;
      apply(this.#durable);
      onDurable?.();
    });
  }
}
