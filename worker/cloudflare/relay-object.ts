import { CLOSE_RECONNECT, type Hello } from "../../core/wire/messages.ts";
import { RelayLogic } from "../../room/audience/relay.ts";
import type { RoomSocket } from "../../room/host.ts";
import { callRoom } from "./call-room.ts";
import type { RoomBindings } from "./config.ts";
import type { ServerSettings } from "./server-settings.ts";
import { Timer } from "./timer.ts";

const RELAY_PATH = "/relay";

interface RelayCall {
  index: number;
  resume: Hello["resume"];
}

/** What a relay has asked of its room, if this is the address of a relay's socket. */
export function readRelayCall({ pathname, searchParams }: URL): RelayCall | undefined {
  return pathname === RELAY_PATH ? JSON.parse(searchParams.get("call") as string) : undefined;
}

/** A socket that is not for hibernation. The one to the room is made before there is a `WebSocket` behind it. */
class PlainSocket implements RoomSocket {
  raw: WebSocket | undefined;
  closed = false;

  send(data: string | Uint8Array): void {
    this.raw?.send(data as string | Uint8Array<ArrayBuffer>);
  }

  close(code = CLOSE_RECONNECT, reason = "reconnect"): void {
    this.closed = true;
    try {
      this.raw?.close(code, reason);
    } catch {
      // It was closed already.
    }
  }

  attach(): void {}
}

/** Gives a relay's logic its sockets, clock and timer. It never hibernates, because it holds a socket to its room. */
export class RelayObject {
  readonly #create: () => RelayLogic;
  readonly #timer = new Timer(() => this.#handle((logic, now) => logic.wake(now)));
  readonly #sockets = new Set<PlainSocket>();
  #logic: RelayLogic | undefined;

  constructor(env: RoomBindings, settings: ServerSettings, room: string, index: number) {
    const dial = (resume: Hello["resume"]) => {
      const socket = new PlainSocket();
      const query = new URLSearchParams({ call: JSON.stringify({ index, resume } satisfies RelayCall) });
      callRoom(env, settings, { room, path: `${RELAY_PATH}?${query}`, socket: true }).then(
        ({ webSocket }) => (webSocket ? this.#listen(socket, webSocket) : this.#lose(socket)),
        () => this.#lose(socket),
      );
      return socket;
    };
    this.#create = () => new RelayLogic({ settings, silenceMs: 1000 * settings.silenceSeconds, dial });
  }

  async fetch(request: Request): Promise<Response> {
    const { 0: client, 1: server } = new WebSocketPair();
    const socket = new PlainSocket();
    const user = new URL(request.url).searchParams.get("user") ?? undefined;
    this.#listen(socket, server);
    this.#logic ??= this.#create();
    this.#handle((logic, now) => logic.open(socket, user, now));
    return new Response(null, { status: 101, webSocket: client });
  }

  #listen(socket: PlainSocket, raw: WebSocket): void {
    socket.raw = raw;
    raw.binaryType = "arraybuffer";
    raw.accept();
    if (socket.closed) {
      socket.close();
      return;
    }
    this.#sockets.add(socket);
    raw.addEventListener("message", ({ data }) => {
      const message = typeof data === "string" ? data : new Uint8Array(data);
      this.#handle((logic, now) => logic.receive(socket, message, now));
    });
    raw.addEventListener("close", () => this.#lose(socket));
    raw.addEventListener("error", () => this.#lose(socket));
  }

  #lose(socket: PlainSocket): void {
    this.#sockets.delete(socket);
    this.#handle((logic, now) => logic.close(socket, now));
  }

  #handle(event: (logic: RelayLogic, now: number) => void): void {
    const logic = this.#logic;
    if (!logic) return;
    try {
      event(logic, Date.now());
      this.#timer.wakeBy(logic.timer);
      if (!logic.isEmpty) return;
    } catch (error) {
      console.error("Rollroom is restarting a relay that failed.", error);
    }
    this.#logic = undefined;
    for (const socket of this.#sockets) socket.close();
    this.#sockets.clear();
  }
}
