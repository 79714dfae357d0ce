import ReconnectingWebSocket from "partysocket/ws";
import { type RollroomError, requireOneOf } from "../core/errors.ts";
import { type Game, type GameTypes, setUp } from "../core/game.ts";
import { mintRoomCode, readRoomCode, roomKey } from "../core/room-code.ts";
import type { Matched } from "../core/wire/matchmaking.ts";
import type { Client, PlayOptions } from "./client.ts";
import { fetchRoute } from "./fetch-route.ts";
import { dial, type ServerOptions } from "./server-address.ts";
import type { SessionOptions } from "./session/options.ts";
import { Session } from "./session/session.ts";
import { SessionClient } from "./session/session-client.ts";
import { whenSeated } from "./session/when-seated.ts";

export interface ConnectOptions<T extends GameTypes = GameTypes> extends PlayOptions<T>, ServerOptions {
  /** Without it, a code is minted: see `client.room`. */
  room?: string;
  /** Without a `room`, "short" has the server mint a code of a few letters, to be read from a television. */
  code?: "short";
  /** Shows a new room in `listRooms`. */
  listed?: boolean;
  /** False refuses a room that does not exist. */
  create?: boolean;
  spectate?: boolean;
  /** With `spectate`, makes a shared screen: it runs the table, and has no seat. It must be the first in its room. */
  host?: boolean;
  /** An earlier `client.token`, to take the same seat again. */
  token?: string;
}

/** Resolves once seated. */
export async function connect<T extends GameTypes>(
  game: Game<T>,
  options: ConnectOptions<NoInfer<T>> = {},
): Promise<Client<T>> {
  const room = readRoomCode(options.room ?? (await mintCode(options)));
  const { near } = options as Partial<Matched>;
  const address = dial(options, `rooms/${encodeURIComponent(roomKey(room))}${near ? `?near=${near}` : ""}`, giveUp);
  const now = options.now ?? (() => performance.now());

  let timer: ReturnType<typeof setTimeout> | undefined;
  const socket = new ReconnectingWebSocket(address, null, {
    WebSocket: options.WebSocket,
    startClosed: true,
    maxEnqueuedMessages: 0,
    connectionTimeout: 3000,
    // The delays are random so that a room's clients do not all return at once, and short since a room waits only 2 s.
    minReconnectionDelay: 150 + 100 * Math.random(),
    reconnectionDelayGrowFactor: 1.2,
    maxReconnectionDelay: 1000 + 400 * Math.random(),
  });
  const session = new Session(game, { ...options, ...identify(options.token), room, now } as SessionOptions, {
    send: (data) => socket.send(data as string | Uint8Array<ArrayBuffer>),
    reconnect: () => socket.reconnect(),
    close() {
      clearTimeout(timer);
      socket.close();
    },
    wakeAt(time) {
      clearTimeout(timer);
      timer = setTimeout(() => session.wake(), time - now());
    },
  });

  /** Once it has a seat, a client tries for as long as it is open. */
  function giveUp(error: RollroomError) {
    if (session.status !== "connecting") return;
    session.close(error);
    session.events.deliver();
  }

  socket.binaryType = "arraybuffer";
  socket.onopen = () => session.opened();
  socket.onmessage = ({ data }) => session.receive(typeof data === "string" ? data : new Uint8Array(data));
  socket.onclose = () => session.dropped();
  setUp(game).then(() => session.status !== "closed" && socket.reconnect(), giveUp);
  await whenSeated(session, options.signal);
  return new SessionClient(session) as unknown as Client<T>;
}

function mintCode(options: ServerOptions & Pick<ConnectOptions, "code">): string | Promise<string> {
  if (!options.code) return mintRoomCode();
  requireOneOf("bad_option", "code", options.code, ["short"]);
  return fetchRoute(options, "short-code", async (response) => ((await response.json()) as { room: string }).room);
}

/** `null` is what `sessionStorage` gives for a token that was never stored. */
function identify(token: string | null | undefined): { token: string; returning: boolean } {
  const minted = () =>
    Array.from(crypto.getRandomValues(new Uint32Array(4)), (word) => word.toString(36).padStart(7, "0"));
  return { token: token ?? minted().join(""), returning: typeof token === "string" };
}
