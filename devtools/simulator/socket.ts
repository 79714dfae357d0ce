import type { WireData } from "../../core/wire/messages.ts";
import { type Path, Pipe } from "./network.ts";

export interface SocketListener {
  message(data: WireData): void;
  close(): void;
}

/** One end of a simulated WebSocket. */
export class SocketEnd {
  listener: SocketListener | undefined;
  peer!: SocketEnd;
  closed = false;
  /** What is sent from this end vanishes, closes included, as on a network that has gone away. */
  severed = false;
  readonly #pipe: Pipe;

  constructor(pipe: Pipe) {
    this.#pipe = pipe;
  }

  send(data: WireData): void {
    if (this.closed) return;
    this.#pipe.carry(data.length, () => {
      if (!this.severed && !this.peer.closed) this.peer.listener?.message(data);
    });
  }

  close(): void {
    if (this.closed) return;
    this.closed = true;
    this.#pipe.carry(0, () => this.severed || this.peer.fail());
  }

  /** This end finds the connection closed. */
  fail(): void {
    if (this.closed) return;
    this.closed = true;
    this.listener?.close();
  }
}

export function socketPair(path: Path): [SocketEnd, SocketEnd] {
  const near = new SocketEnd(new Pipe(path));
  const far = new SocketEnd(new Pipe(path));
  near.peer = far;
  far.peer = near;
  return [near, far];
}
