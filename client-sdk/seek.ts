import ReconnectingWebSocket from "partysocket/ws";
import { RollroomError } from "../core/errors.ts";
import type { Matched, MatchmakerMessage, Seek } from "../core/wire/matchmaking.ts";
import { KEEP_ALIVE, KEEP_ALIVE_MS } from "../core/wire/messages.ts";
import { dial, type ServerOptions } from "./server-address.ts";

/** Waits at the matchmaker until it names a room. A socket that is lost, as in a deploy, queues again. */
export function seek(
  game: string,
  request: () => Seek,
  options: ServerOptions & { region?: string; signal: AbortSignal },
): Promise<Matched> {
  const { region, signal } = options;
  const query = new URLSearchParams({ game, ...(region !== undefined && { region }) });
  let reached = false;
  let fail: (error: unknown) => void;
  const address = dial(options, `quick-match?${query}`, (error) => reached || fail(error));
  signal.throwIfAborted();

  const socket = new ReconnectingWebSocket(address, null, {
    WebSocket: options.WebSocket,
    maxEnqueuedMessages: 0,
    minReconnectionDelay: 250 + 250 * Math.random(),
    maxReconnectionDelay: 2000,
  });
  let answered = true;
  const keepAlive = setInterval(() => {
    if (answered) socket.send(KEEP_ALIVE.request);
    else socket.reconnect();
    answered = !answered;
  }, KEEP_ALIVE_MS);

  const abort = () => fail(signal.reason);
  return new Promise<Matched>((resolve, reject) => {
    fail = reject;
    signal.addEventListener("abort", abort);
    socket.onopen = () => {
      reached = answered = true;
      socket.send(JSON.stringify(request()));
    };
    socket.onmessage = ({ data }) => {
      answered = true;
      if (data === KEEP_ALIVE.response) return;
      const message: MatchmakerMessage = JSON.parse(data);
      if (message.type === "matched") resolve(message);
      else reject(new RollroomError(message.problem.code, message.problem.message));
    };
  }).finally(() => {
    signal.removeEventListener("abort", abort);
    clearInterval(keepAlive);
    socket.close();
  });
}
