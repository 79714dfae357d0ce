import { RollroomError } from "../core/errors.ts";
import { MAX_TIMER_MS } from "../core/numbers.ts";
import { SUBPROTOCOL } from "../core/wire/credentials.ts";
import type { WireData } from "../core/wire/messages.ts";
import { isOutage, outageError } from "../core/wire/outages.ts";
import {
  credentialsOf,
  type Presented,
  type ServerOptions,
  serverUrl,
  timeoutsOf,
  unreachable,
} from "./server-address.ts";
import type { ExtraSocket, ExtraSocketListener } from "./session/link.ts";

const FIRST_RETRY_MS = 200;
const RETRY_GROWTH = 1.2;
const LONGEST_RETRY_MS = 30_000;

/** A socket that stayed open for this long does not count as a failure, so the delays start over. */
export const STABLE_MS = 5000;

/**
 * How long to wait after this many failures in a row, given a random number from 0 to 1. Each wait is about a fifth of
 * the outage so far: short at first, since a restarted room waits only 2 s, and rare in the end, since each is billed.
 * They are random so that a server's clients do not all return at once.
 */
export const retryDelay = (failures: number, random: number): number =>
  Math.min(LONGEST_RETRY_MS, FIRST_RETRY_MS * RETRY_GROWTH ** failures) * (0.75 + random / 2);

/** A server that says it is overloaded gets no quick retries: the delays go on as if after this many failures. */
const FAILURES_OF_AN_OUTAGE = 12;
/** A longer gap between two attempts is a device that slept, which does not count as trying. */
const LONGEST_GAP_MS = 90_000;
/** A socket that has not opened by then is given up. The next has twice as long, in case the network is only slow. */
const OPEN_WITHIN_MS = 3000;
const MOST_OPEN_WITHIN_MS = 12_000;
const CONNECTING = 0;
const OPEN = 1;

const freshBackoff = () => ({
  failures: 0,
  spentMs: 0,
  openWithin: OPEN_WITHIN_MS,
  outage: undefined as RollroomError | undefined,
});

/** What a `ServerSocket` tells its owner. */
export interface SocketListener {
  opened(): void;
  receive(data: WireData): void;
  dropped?(): void;
  /** The server has said that it cannot serve for now. This comes once in each outage. */
  refused(error: RollroomError): void;
  /** The page was shown, or the network came back, so a socket that looks open may be dead. */
  resumed?(): void;
  /** There is no use in trying further. The owner is to close the socket. */
  failed(error: RollroomError): void;
}

/** A socket to one of the server's routes. It reconnects with exponential backoff, and gives up after the timeout. */
export class ServerSocket {
  /** The owner sets this once the server has answered. From then on `reconnectTimeout` applies, and `auth` may fail. */
  reached = false;
  readonly #options: ServerOptions & Presented;
  readonly #listener: SocketListener;
  readonly #route: (attempt: number) => string;
  readonly #timeouts: { connect: number; reconnect: number };
  /** Undefined between two attempts. */
  #socket: WebSocket | undefined;
  /** Set from `reconnect` until `close`. It ends the attempts, and removes the listeners on the page. */
  #running: AbortController | undefined;
  /** What has gone wrong since the last socket that stayed open for `STABLE_MS`. */
  #backoff = freshBackoff();
  #attempts = 0;
  #attemptedAt: number | undefined;
  #firstHeardAt: number | undefined;
  #endWait: (() => void) | undefined;
  #openTimer: ReturnType<typeof setTimeout> | undefined;
  #connectTimer: ReturnType<typeof setTimeout> | undefined;

  /** Throws if an option is bad. It opens nothing until `reconnect`. */
  constructor(options: ServerOptions & Presented, route: (attempt: number) => string, listener: SocketListener) {
    this.#options = options;
    this.#listener = listener;
    this.#route = route;
    serverUrl(options.url, route(0), "ws");
    this.#timeouts = timeoutsOf(options);
    if (!options.WebSocket && !globalThis.WebSocket) {
      throw new RollroomError("bad_option", 'There is no global WebSocket. Pass one, such as the "ws" package\'s.');
    }
  }

  /** Drops the data if no socket is open. */
  send(data: WireData): void {
    if (this.#socket?.readyState === OPEN) this.#socket.send(data as string | Uint8Array<ArrayBuffer>);
  }

  /** Gives up the present socket, if there is one, and opens another. */
  reconnect(): void {
    if (this.#running) {
      this.#lose("", this.#wasStable);
      return;
    }
    this.#running = new AbortController();
    // The time since `close` was not spent trying.
    this.#attemptedAt = undefined;
    const { signal } = this.#running;
    globalThis.addEventListener?.("online", this.#resume, { signal });
    globalThis.document?.addEventListener("visibilitychange", this.#resume, { signal });
    void this.#attempt(signal, true);
  }

  close(): void {
    this.#running?.abort();
    this.#running = undefined;
    clearTimeout(this.#connectTimer);
    this.#lose();
    this.#endWait?.();
  }

  get #wasStable(): boolean {
    return Date.now() - (this.#firstHeardAt ?? Number.POSITIVE_INFINITY) >= STABLE_MS;
  }

  readonly #resume = ({ type }: Event): void => {
    if (type !== "online" && document.hidden) return;
    this.#backoff.failures = 0;
    // A socket that was begun while the network was away may hang until its deadline.
    if (this.#socket?.readyState === CONNECTING) this.#lose("", true);
    this.#endWait?.();
    this.#listener.resumed?.();
  };

  async #attempt(signal: AbortSignal, atOnce: boolean): Promise<void> {
    const backoff = this.#backoff;
    const now = Date.now();
    // A device that knows it is offline costs the server nothing, so it may go on trying.
    const isOnline = globalThis.navigator?.onLine !== false;
    if (isOnline) backoff.spentMs += Math.min(LONGEST_GAP_MS, now - (this.#attemptedAt ?? now));
    this.#attemptedAt = now;
    if (this.reached && backoff.spentMs >= this.#timeouts.reconnect) this.#giveUp();
    if (!atOnce && !signal.aborted) await this.#wait(retryDelay(backoff.failures++, Math.random()));
    if (signal.aborted) return;
    try {
      const { auth, pass } = this.#options;
      const credentials = await credentialsOf({ auth, pass });
      if (signal.aborted) return;
      const within = Math.min(this.#timeouts.connect, MAX_TIMER_MS);
      this.#connectTimer ??= setTimeout(() => this.reached || this.#giveUp(), within);
      this.#open(credentials ? [SUBPROTOCOL, credentials] : []);
    } catch (error) {
      // Only `auth` throws one of our errors. A browser throws its own for a socket that the page may not open.
      if (!this.reached && error instanceof RollroomError) this.#listener.failed(error);
      if (!signal.aborted) void this.#attempt(signal, false);
    }
  }

  #open(protocols: string[]): void {
    const address = serverUrl(this.#options.url, this.#route(this.#attempts++), "ws");
    const socket = new (this.#options.WebSocket ?? WebSocket)(address.href, protocols) as WebSocket;
    // A socket that was given up keeps its listeners, since `ws` throws an error that nobody listens for.
    const on = <Type extends keyof WebSocketEventMap>(type: Type, handle: (event: WebSocketEventMap[Type]) => void) =>
      socket.addEventListener(type, (event) => socket === this.#socket && handle(event));
    this.#socket = socket;
    this.#openTimer = setTimeout(() => {
      this.#backoff.openWithin = Math.min(2 * this.#backoff.openWithin, MOST_OPEN_WITHIN_MS);
      this.#lose();
    }, this.#backoff.openWithin);
    socket.binaryType = "arraybuffer";
    on("open", () => {
      clearTimeout(this.#openTimer);
      this.#listener.opened();
    });
    on("message", ({ data }) => {
      this.#firstHeardAt ??= Date.now();
      this.#listener.receive(typeof data === "string" ? data : new Uint8Array(data));
    });
    on("close", ({ reason }) => this.#lose(reason));
    on("error", () => this.#lose());
  }

  /** Lets go of the socket, if there is one, and tries for another unless `close` was called. */
  #lose(reason = "", atOnce = false): void {
    const socket = this.#socket;
    const signal = this.#running?.signal;
    if (!socket) return;
    this.#socket = undefined;
    clearTimeout(this.#openTimer);
    if (socket.readyState <= OPEN) socket.close(1000);
    if (this.#wasStable) {
      this.#backoff = freshBackoff();
      this.#attemptedAt = Date.now();
    }
    this.#firstHeardAt = undefined;
    this.#listener.dropped?.();
    this.#noteOutage(reason);
    if (signal && !signal.aborted) void this.#attempt(signal, atOnce);
  }

  #noteOutage(reason: string): void {
    const backoff = this.#backoff;
    if (!isOutage(reason)) return;
    backoff.failures = Math.max(backoff.failures, FAILURES_OF_AN_OUTAGE);
    if (reason === backoff.outage?.code) return;
    backoff.outage = outageError(reason);
    this.#listener.refused(backoff.outage);
  }

  #wait(ms: number): Promise<void> {
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, ms);
      this.#endWait = () => resolve(clearTimeout(timer));
    });
  }

  #giveUp(): void {
    this.#listener.failed(this.#backoff.outage ?? unreachable(this.#options));
  }
}

/** It goes the same way as the first socket, with the same credentials, but is given up at its first failure. */
export function openExtraSocket(options: ServerOptions, route: string, listener: ExtraSocketListener): ExtraSocket {
  let isClosed = false;
  const close = () => {
    isClosed = true;
    socket.close();
  };
  const dropped = () => {
    if (isClosed) return;
    close();
    listener.dropped();
  };
  const socket: ServerSocket = new ServerSocket(options, () => route, {
    ...listener,
    dropped,
    failed: dropped,
    refused: dropped,
  });
  // The first socket has reached the server, so the connect timeout does not apply.
  socket.reached = true;
  socket.reconnect();
  return { send: (data) => socket.send(data), close };
}
