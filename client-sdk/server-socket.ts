import ReconnectingWebSocket from "partysocket/ws";
import { RollroomError } from "../core/errors.ts";
import { MAX_TIMER_MS } from "../core/numbers.ts";
import type { WireData } from "../core/wire/messages.ts";
import { isOutage, outageError } from "../core/wire/outages.ts";
import { retryDelay, STABLE_MS } from "./retry-delay.ts";
import { type ServerOptions, serverUrl, timeoutsOf, unreachable, withAuth } from "./server-address.ts";

/** A server that says it is overloaded gets no quick retries: the delays go on as if after this many failures. */
const FAILURES_OF_AN_OUTAGE = 12;
/** A longer gap between two attempts is a device that slept, which does not count as trying. */
const LONGEST_GAP_MS = 90_000;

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

/** A socket to one of the server's routes. It comes back when it is lost, ever more slowly, and in the end gives up. */
export class ServerSocket {
  /** The owner sets this once the server has answered. From then on `reconnectTimeout` applies, and `auth` may fail. */
  reached = false;
  readonly #options: ServerOptions;
  readonly #listener: SocketListener;
  readonly #address: URL;
  readonly #timeouts: { connect: number; reconnect: number };
  readonly #socket: ReconnectingWebSocket;
  /** Set from `reconnect` until `close`. It removes the listeners on the page. */
  #open: AbortController | undefined;
  /** What has happened since the last socket that served. */
  #trouble = { failures: 0, spentMs: 0, outage: undefined as RollroomError | undefined };
  #attemptedAt: number | undefined;
  #firstHeardAt: number | undefined;
  #isUrgent = false;
  #endWait: (() => void) | undefined;
  #connectTimer: ReturnType<typeof setTimeout> | undefined;

  /** Throws if an option is bad. It opens nothing until `reconnect`. */
  constructor(options: ServerOptions, route: string, listener: SocketListener) {
    this.#options = options;
    this.#listener = listener;
    this.#address = serverUrl(options.url, route, "ws");
    this.#timeouts = timeoutsOf(options);
    if (!options.WebSocket && !globalThis.WebSocket) {
      throw new RollroomError("bad_option", 'There is no global WebSocket. Pass one, such as the "ws" package\'s.');
    }
    // The waiting is done in `#nextAddress`, because partysocket's own can be neither cut short nor cancelled.
    const socket = new ReconnectingWebSocket(() => this.#nextAddress(), null, {
      WebSocket: options.WebSocket,
      startClosed: true,
      maxEnqueuedMessages: 0,
      connectionTimeout: 3000,
      maxReconnectionDelay: 0,
    });
    this.#socket = socket;
    socket.binaryType = "arraybuffer";
    socket.onopen = () => listener.opened();
    socket.onmessage = ({ data }) => {
      this.#firstHeardAt ??= Date.now();
      listener.receive(typeof data === "string" ? data : new Uint8Array(data));
    };
    socket.onclose = ({ reason }) => this.#lose(reason);
  }

  send(data: WireData): void {
    this.#socket.send(data as string | Uint8Array<ArrayBuffer>);
  }

  /** Gives up the present socket, if there is one, and opens another. */
  reconnect(): void {
    this.#isUrgent = !this.#open || this.#hasServed;
    if (!this.#open) {
      this.#open = new AbortController();
      const { signal } = this.#open;
      globalThis.addEventListener?.("online", this.#resume, { signal });
      globalThis.document?.addEventListener("visibilitychange", this.#resume, { signal });
    }
    this.#socket.reconnect();
  }

  close(): void {
    this.#open?.abort();
    this.#open = undefined;
    clearTimeout(this.#connectTimer);
    this.#socket.close();
    this.#endWait?.();
  }

  get #hasServed(): boolean {
    return Date.now() - (this.#firstHeardAt ?? Number.POSITIVE_INFINITY) >= STABLE_MS;
  }

  readonly #resume = (): void => {
    if (globalThis.document?.hidden) return;
    this.#trouble.failures = 0;
    this.#endWait?.();
    this.#listener.resumed?.();
  };

  #lose(reason: string): void {
    if (this.#hasServed) {
      this.#trouble = { failures: 0, spentMs: 0, outage: undefined };
      this.#attemptedAt = Date.now();
    }
    this.#firstHeardAt = undefined;
    this.#listener.dropped?.();
    const trouble = this.#trouble;
    if (!isOutage(reason)) return;
    trouble.failures = Math.max(trouble.failures, FAILURES_OF_AN_OUTAGE);
    if (reason === trouble.outage?.code) return;
    trouble.outage = outageError(reason);
    this.#listener.refused(trouble.outage);
  }

  /** partysocket calls this before every attempt, even one that follows an attempt which never made a socket. */
  async #nextAddress(): Promise<string> {
    const trouble = this.#trouble;
    const now = Date.now();
    // A device that knows it is offline costs the server nothing, so it may go on trying.
    const isOnline = globalThis.navigator?.onLine !== false;
    if (isOnline) trouble.spentMs += Math.min(LONGEST_GAP_MS, now - (this.#attemptedAt ?? now));
    this.#attemptedAt = now;
    if (this.reached && trouble.spentMs >= this.#timeouts.reconnect) this.#giveUp();
    if (!this.#isUrgent && this.#open) await this.#wait(retryDelay(trouble.failures++, Math.random()));
    this.#isUrgent = false;
    if (!this.#open) return "";
    const address = await withAuth(this.#address, this.#options.auth).catch((error) => {
      if (!this.reached) this.#listener.failed(error);
      throw error;
    });
    if (this.#open) {
      const within = Math.min(this.#timeouts.connect, MAX_TIMER_MS);
      this.#connectTimer ??= setTimeout(() => this.reached || this.#giveUp(), within);
    }
    return address;
  }

  #wait(ms: number): Promise<void> {
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, ms);
      this.#endWait = () => resolve(clearTimeout(timer));
    });
  }

  #giveUp(): void {
    this.#listener.failed(this.#trouble.outage ?? unreachable(this.#options));
  }
}
