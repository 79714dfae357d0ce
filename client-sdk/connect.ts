import { type RollroomError, requireOneOf } from "../core/errors.ts";
import { type Game, type GameTypes, setUp } from "../core/game/game.ts";
import { mintRoomCode, readRoomCode, roomKey } from "../core/wire/room-code.ts";
import type { Client, PlayOptions } from "./client.ts";
import { fetchRoute, type ServerOptions, timeoutsOf } from "./server-address.ts";
import { openExtraSocket, retryDelay, ServerSocket } from "./server-socket.ts";
import type { SessionOptions } from "./session/options.ts";
import { Session } from "./session/session.ts";

/** Which server and room `connect` goes to, and how this client plays there. */
export interface ConnectOptions<T extends GameTypes = GameTypes> extends PlayOptions<T>, ServerOptions {
  /** Without it, a code is minted: see `client.room`. */
  room?: string;
  /** Without a `room`, "short" has the server mint a code of a few letters, to be read from a television. */
  code?: "short";
  /** Shows a new room in `listRooms`. */
  listed?: boolean;
  /** False refuses a room that does not exist. */
  create?: boolean;
  /** Watches, and takes no seat. */
  spectate?: boolean;
  /** With `spectate`, makes a shared screen: it runs the table, and has no seat. It must be the first in its room. */
  host?: boolean;
  /** An earlier `client.token`, to take the same seat again. */
  token?: string;
}

/** The development tools set `watch`, so that they see every client with no line from the author. */
export const connections: { watch?(game: Game, client: Client, server: ServerOptions): void } = {};

/** Joins a room, or makes it. Resolves once the client has its seat. */
export async function connect<T extends GameTypes>(
  game: Game<T>,
  options: ConnectOptions<NoInfer<T>> = {},
): Promise<Client<T>> {
  const room = readRoomCode(options.room ?? (await mintCode(options)));
  // The server authorizes a socket and may send it to a relay before it reads any message, so one with no seat says so.
  const query = options.spectate ? (options.host ? "?screen" : "?spectate") : "";
  const path = `rooms/${encodeURIComponent(roomKey(room))}`;
  // Firefox adds a growing delay of its own before each socket to a path that has failed, so no path is tried twice.
  const route = (attempt: number) => `${path}${attempt > 0 ? `/again/${attempt}` : ""}${query}`;
  const now = options.now ?? (() => performance.now());

  let timer: ReturnType<typeof setTimeout> | undefined;
  const socket: ServerSocket = new ServerSocket(options, route, {
    opened: () => session.opened(),
    receive(data) {
      socket.reached = true;
      session.receive(data);
    },
    dropped: () => session.dropped(),
    resumed: () => session.link.probe(),
    refused(error) {
      if (session.status === "connecting") return giveUp(error);
      session.events.emit("error", error);
      session.events.deliver();
    },
    failed: giveUp,
  });
  const session = new Session(game, { ...options, ...identify(options.token), room, now } as SessionOptions, {
    send: (data) => socket.send(data),
    reconnect: () => socket.reconnect(),
    close() {
      clearTimeout(timer);
      socket.close();
    },
    wakeAt(time) {
      clearTimeout(timer);
      timer = setTimeout(() => session.wake(), time - now());
    },
    openExtra: (listener) => openExtraSocket(options, path, listener),
  });

  function giveUp(error: RollroomError): void {
    session.close(error);
    session.events.deliver();
  }

  setUp(game).then(() => session.status !== "closed" && socket.reconnect(), giveUp);
  await session.whenSeated(options.signal);
  connections.watch?.(game as Game, session.client as unknown as Client, options);
  return session.client as unknown as Client<T>;
}

function mintCode(options: ServerOptions & Pick<ConnectOptions, "code">): string | Promise<string> {
  if (!options.code) return mintRoomCode();
  requireOneOf("bad_option", "code", options.code, ["short"]);
  return fetchShortCode(options);
}

/** Retries until the connect timeout, as a socket would, so that a moment's failure does not fail `connect`. */
async function fetchShortCode(options: ServerOptions): Promise<string> {
  const until = Date.now() + timeoutsOf(options).connect;
  for (let failures = 0; ; failures++) {
    try {
      return (await fetchRoute(options, "short-code", (response) => response.json() as Promise<{ room: string }>)).room;
    } catch (error) {
      const wait = retryDelay(failures, Math.random());
      // During a deploy, a call between the server's objects can fail as `internal`.
      if (!["unreachable", "internal"].includes((error as RollroomError).code) || Date.now() + wait > until)
        throw error;
      await new Promise((resolve) => setTimeout(resolve, wait));
    }
  }
}

/** `null` is what `sessionStorage` gives for a token that was never stored. */
function identify(token: string | null | undefined): { token: string; returning: boolean } {
  const minted = () =>
    Array.from(crypto.getRandomValues(new Uint32Array(4)), (word) => word.toString(36).padStart(7, "0"));
  return { token: token ?? minted().join(""), returning: typeof token === "string" };
}
