import { type Hello, KEEP_ALIVE, KEEP_ALIVE_MS, type WireData } from "../../core/wire/messages.ts";
import { type Clock, NEVER, type RoomSocket } from "../host.ts";
import type { FromRelay } from "./messages.ts";

/** The waits before each dial after a socket is lost. When they are used up, so is the relay's patience. */
const RETRY_MS = [250, 500, 1000, 2000, 4000, 4000];
const ANSWER_MS = 8000;
/** The room is told the size of the audience no more often than this. */
const REPORT_MS = 500;

/** Opens a socket to the room. Its messages and its close, even if it never opened, go to the relay like a spectator's. */
export type Dial = (resume: Hello["resume"]) => RoomSocket;

/** A relay's socket to its room. It comes back when it is lost or falls silent, and keeps the room's count current. */
export class Upstream {
  readonly #dial: Dial;
  readonly #clock: Clock;
  #socket: RoomSocket | undefined;
  /** When to dial if there is no socket, and otherwise when to ping it or give it up. */
  #dueAt = 0;
  /** Sockets lost since the room was last heard. */
  #failures = 0;
  #stage: "dialling" | "open" | "pinged" = "dialling";
  #reported: number | undefined;
  #reportedAt = 0;
  #reportAt = NEVER;

  constructor(dial: Dial, clock: Clock) {
    this.#dial = dial;
    this.#clock = clock;
  }

  get timer(): number {
    return Math.min(this.#dueAt, this.#reportAt);
  }

  get isOpen(): boolean {
    return this.#stage !== "dialling";
  }

  /** Whether the room has been out of reach for longer than a restart takes. */
  get isLost(): boolean {
    return this.#failures > RETRY_MS.length;
  }

  owns(socket: RoomSocket): boolean {
    return socket === this.#socket;
  }

  heard(): void {
    this.#stage = "open";
    this.#failures = 0;
    this.#dueAt = this.#clock.now + KEEP_ALIVE_MS;
  }

  tell(message: FromRelay): void {
    this.send(JSON.stringify(message));
  }

  send(data: WireData): void {
    try {
      if (this.isOpen) this.#socket?.send(data);
    } catch {
      this.drop();
    }
  }

  /** Gives the socket up. `advance` dials again after a while. */
  drop(): void {
    this.#socket?.close(1000, "done");
    this.#socket = this.#reported = undefined;
    this.#stage = "dialling";
    this.#reportAt = NEVER;
    this.#dueAt = this.#clock.now + (RETRY_MS[this.#failures++] ?? 0);
  }

  advance(spectators: number, resume: Hello["resume"]): void {
    const { now } = this.#clock;
    if (now >= this.#dueAt) {
      this.#dueAt = now + ANSWER_MS;
      if (!this.#socket) this.#socket = this.#dial(resume);
      else if (this.#stage !== "open") this.drop();
      else {
        this.#stage = "pinged";
        this.send(KEEP_ALIVE.request);
      }
    }
    this.#reportAt = this.isOpen && spectators !== this.#reported ? this.#reportedAt + REPORT_MS : NEVER;
    if (now < this.#reportAt) return;
    this.#reported = spectators;
    this.#reportedAt = now;
    this.#reportAt = NEVER;
    this.tell({ type: "audience", spectators });
  }
}
