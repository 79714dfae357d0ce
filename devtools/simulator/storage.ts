import type { RoomStorage } from "../../room/host.ts";
import type { Timeline } from "./timeline.ts";

export const OVER_QUOTA = new Error("Storage is over its quota.");

/** A Durable Object's storage: readable at once, durable a little later, in order, and sometimes refused. */
export class SimulatedStorage implements RoomStorage {
  /** Until then, the output gate holds what the room sends. */
  gateOpensAt = 0;
  /** Writes and deletes, which are what is billed. */
  rowsWritten = 0;
  rowsRead = 0;
  /** Until then it refuses every write, as it does over a quota. */
  refusingUntil = 0;
  refusals = 0;
  onRefusal: (() => void) | undefined;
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
    this.rowsRead++;
    return this.#visible.get(key);
  }

  get refusing(): boolean {
    return this.#timeline.now < this.refusingUntil;
  }

  put(rows: ReadonlyMap<string, Uint8Array>, holdSends: boolean, done: (refusal?: unknown) => void): void {
    if (this.refusing) {
      // As on the platform, the answer comes after the event, and nothing holds back what the room sends meanwhile.
      this.#unlessCrashed(0, () => {
        this.refusals++;
        this.onRefusal?.();
        done(OVER_QUOTA);
      });
      return;
    }
    for (const [key, value] of rows) this.#change(key, value);
    if (holdSends) {
      this.gateOpensAt = this.#timeline.now + this.#delay;
      done();
    } else this.#unlessCrashed(this.#delay, done);
  }

  /** Stores a row from outside the room, as an earlier deploy would have. */
  commit(key: string, value: Uint8Array): void {
    this.put(new Map([[key, value]]), true, () => {});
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

  #change(key: string, value: Uint8Array | undefined): void {
    const apply = (rows: Map<string, Uint8Array>) => (value ? rows.set(key, value) : rows.delete(key));
    this.rowsWritten++;
    apply(this.#visible);
    this.#unlessCrashed(this.#delay, () => apply(this.#durable));
  }

  #unlessCrashed(delay: number, action: () => void): void {
    const crashes = this.#crashes;
    this.#timeline.after(delay, () => crashes === this.#crashes && action());
  }
}
