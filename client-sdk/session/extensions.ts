import type { EngineTap } from "../engine/engine.ts";
import type { Session } from "./session.ts";

// The session knows these only by their shape, so a game that does not import one does not ship it.

/** Made by `createRecorder()`. */
export interface RecorderOption {
  /** @internal */
  readonly tap: EngineTap;
  readonly kind: "recorder";
}

/** Made by `direct()`. */
export interface DirectOption {
  /** @internal */
  open(session: Session): SideChannel;
  readonly kind: "direct";
}

/** Another way for inputs to arrive. What it says is only ever a guess. */
export interface SideChannel {
  hint(seat: number, frame: number): number | undefined;
  /** What another member sent through the room. */
  signal(from: number, data: unknown): void;
  /** Called after every update and every message. */
  advance(): void;
  close(): void;
}
