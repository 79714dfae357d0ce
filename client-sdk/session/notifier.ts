import type { ClientEvents } from "../client.ts";
import type { Effect } from "../effects.ts";
import { Events } from "../events.ts";

/** The public events, and "change", which is what `subscribe` listens to. */
export type SessionEvents = Omit<ClientEvents, "effect" | "cancel" | "step"> & {
  effect: Effect;
  cancel: Effect;
  step: Omit<ClientEvents["step"], "effects"> & { effects: readonly Effect[] };
  change: undefined;
};

/** Collects a session's events, and turns any number of changes to its snapshot into one "change" event. */
export class Notifier extends Events<SessionEvents> {
  /** Counts changes to anything that the snapshot shows. */
  revision = 0;
  /** Called before each delivery, even while events are held, so that `connect` can tell when it has a seat. */
  onDeliver: (() => void) | undefined;
  #deliveredRevision = 0;

  /** Says that the snapshot is out of date. */
  changed(): void {
    this.revision++;
  }

  /** Calls the listeners of the events that have gathered. */
  deliver(): void {
    if (this.revision !== this.#deliveredRevision) this.emit("change", undefined);
    this.#deliveredRevision = this.revision;
    this.onDeliver?.();
    this.flush();
  }
}
