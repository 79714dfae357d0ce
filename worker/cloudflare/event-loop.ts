import type { WireData } from "../../core/wire/messages.ts";
import type { Deadlines } from "../../room/host.ts";
import type { Socket, Sockets } from "./sockets.ts";
import { Timer } from "./timer.ts";

/** The shape that a room's logic and a matchmaker's have in common. */
export interface Logic<Attachment, Caller> {
  readonly deadlines: Deadlines;
  open(socket: Socket<Attachment>, caller: Caller, now: number): void;
  receive(socket: Socket<Attachment>, data: WireData, now: number): void;
  close(socket: Socket<Attachment>, now: number): void;
  wake(now: number): void;
}

/** Gives logic that does no I/O its events, its clock and its timer. Nothing here awaits, so nothing is overtaken. */
export class EventLoop<Attachment, Caller> {
  readonly #ctx: DurableObjectState;
  readonly #sockets: Sockets<Attachment>;
  readonly #logic: Logic<Attachment, Caller>;
  readonly #afterEvent: ((deadlines: Deadlines) => void) | undefined;
  readonly #timer = new Timer(() => this.wake());

  constructor(
    ctx: DurableObjectState,
    sockets: Sockets<Attachment>,
    logic: Logic<Attachment, Caller>,
    afterEvent?: (deadlines: Deadlines) => void,
  ) {
    this.#ctx = ctx;
    this.#sockets = sockets;
    this.#logic = logic;
    this.#afterEvent = afterEvent;
    this.#arm();
  }

  open(raw: WebSocket, caller: Caller): void {
    this.accept(raw, (socket, now) => this.#logic.open(socket, caller, now));
  }

  /** For a socket that the logic takes in some other way than by `open`. */
  accept(raw: WebSocket, open: (socket: Socket<Attachment>, now: number) => void): void {
    const socket = this.#sockets.add(raw);
    this.#handle(socket, (now) => open(socket, now));
  }

  receive(raw: WebSocket, message: string | ArrayBuffer): void {
    const socket = this.#sockets.at(raw);
    const data = typeof message === "string" ? message : new Uint8Array(message);
    if (socket) this.#handle(socket, (now) => this.#logic.receive(socket, data, now));
  }

  close(raw: WebSocket): void {
    const socket = this.#sockets.at(raw);
    if (socket) this.#handle(undefined, (now) => this.#logic.close(socket, now));
    // A close must be answered, even one that came without a code.
    else if (raw.readyState === WebSocket.CLOSING) this.#sockets.add(raw).close();
  }

  wake(): void {
    this.run((now) => this.#logic.wake(now));
  }

  /** For an event that comes from no socket. */
  run(event: (now: number) => void): void {
    this.#handle(undefined, event);
  }

  #handle(sender: Socket<Attachment> | undefined, event: (now: number) => void): void {
    const now = Date.now();
    try {
      if (sender) this.#sockets.hear(sender, now);
      for (const silent of this.#sockets.silent(now)) this.#logic.close(silent, now);
      event(now);
      this.#arm();
    } catch (error) {
      // Memory may be half changed. A restart from storage is something that every client knows how to survive.
      console.error("Rollroom is restarting an object that failed.", error);
      this.#ctx.abort();
    }
  }

  #arm(): void {
    const { deadlines } = this.#logic;
    this.#timer.wakeBy(deadlines.timer);
    this.#afterEvent?.(deadlines);
  }
}
