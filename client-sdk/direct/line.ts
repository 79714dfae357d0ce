/** An unordered, unreliable path to one other player. WebRTC provides one, and so does the simulator. */
export interface Line {
  /** What the other end's line said through the room. It may be anything. */
  signal(data: unknown): void;
  send(packet: Uint8Array<ArrayBuffer>): void;
  close(): void;
}

/** A line calls none of these before `Dial` has returned. */
export interface LineListener {
  /** For the other end's line. */
  signal(data: unknown): void;
  opened(): void;
  receive(packet: Uint8Array): void;
  failed(problem: string): void;
}

/** The caller's end speaks first. Nothing dials until both players have opted in. */
export type Dial = (role: "caller" | "callee", listener: LineListener) => Line;
