import { CLOSE_RECONNECT, KEEP_ALIVE, type WireData } from "../../core/wire/messages.ts";

/** A socket is looked at, and its attachment rewritten, this many times in the span of silence that is allowed. */
const CHECKS = 5;

interface Stored<Attachment> {
  heardAt: number;
  attachment?: Attachment;
}

/** A hibernating socket, as the logic behind it wants it. */
export class Socket<Attachment> {
  readonly raw: WebSocket;
  #stored: Stored<Attachment>;
  readonly #forget: () => void;

  constructor(raw: WebSocket, forget: () => void) {
    this.raw = raw;
    this.#stored = raw.deserializeAttachment() ?? { heardAt: 0 };
    this.#forget = forget;
  }

  get attachment(): Attachment | undefined {
    return this.#stored.attachment;
  }

  get heardAt(): number {
    return this.#stored.heardAt;
  }

  send(data: WireData): void {
    this.raw.send(data as string | Uint8Array<ArrayBuffer>);
  }

  close(code = CLOSE_RECONNECT, reason = "reconnect"): void {
    this.#forget();
    try {
      this.raw.close(code, reason);
    } catch {
      // It was closed already.
    }
  }

  attach(attachment: Attachment): void {
    this.store({ attachment });
  }

  store(change: Partial<Stored<Attachment>>): void {
    this.#stored = { ...this.#stored, ...change };
    this.raw.serializeAttachment(this.#stored);
  }
}

/** An object's open sockets. Close events can go missing, so it also knows which have fallen silent. */
export class Sockets<Attachment> {
  readonly #ctx: DurableObjectState;
  readonly #silenceMs: number;
  readonly #open = new Map<WebSocket, Socket<Attachment>>();
  #sweptAt = 0;

  constructor(ctx: DurableObjectState, silenceSeconds: number) {
    this.#ctx = ctx;
    this.#silenceMs = silenceSeconds * 1000;
    ctx.setWebSocketAutoResponse(new WebSocketRequestResponsePair(KEEP_ALIVE.request, KEEP_ALIVE.response));
  }

  add(raw: WebSocket): Socket<Attachment> {
    const socket = new Socket<Attachment>(raw, () => this.#open.delete(raw));
    this.#open.set(raw, socket);
    return socket;
  }

  at(raw: WebSocket): Socket<Attachment> | undefined {
    return this.#open.get(raw);
  }

  /** Notes a sign of life. */
  hear(socket: Socket<Attachment>, now: number): void {
    if (now - socket.heardAt > this.#silenceMs / CHECKS) socket.store({ heardAt: now });
  }

  /** Cheap enough to ask on every event. It sets no timer: a sleeping object has no need to know. */
  silent(now: number): Socket<Attachment>[] {
    if (now - this.#sweptAt < this.#silenceMs / CHECKS) return [];
    this.#sweptAt = now;
    return [...this.#open.values()].filter(({ raw, heardAt }) => {
      const keptAliveAt = this.#ctx.getWebSocketAutoResponseTimestamp(raw)?.getTime() ?? 0;
      return now - Math.max(keptAliveAt, heardAt + this.#silenceMs / CHECKS) > this.#silenceMs;
    });
  }
}
