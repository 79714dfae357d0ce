import { RollroomError } from "../core/errors.ts";
import type { Matched, MatchmakerMessage, Seek } from "../core/wire/matchmaking.ts";
import { KEEP_ALIVE, KEEP_ALIVE_MS } from "../core/wire/messages.ts";
import type { ServerOptions } from "./server-address.ts";
import { ServerSocket } from "./server-socket.ts";

/** Waits at the matchmaker until it names a room. A socket that is lost, as in a deploy, queues again. */
export function seek(
  game: string,
  request: () => Seek,
  options: ServerOptions & { region?: string; signal: AbortSignal },
): Promise<Matched> {
  const { region, signal } = options;
  const query = new URLSearchParams({ game, ...(region !== undefined && { region }) });
  let answered = true;
  let stop: (() => void) | undefined;

  return new Promise<Matched>((resolve, reject) => {
    const socket: ServerSocket = new ServerSocket(options, `quick-match?${query}`, {
      opened() {
        socket.reached = answered = true;
        socket.send(JSON.stringify(request()));
      },
      receive(data) {
        answered = true;
        if (data === KEEP_ALIVE.response) return;
        const message: MatchmakerMessage = JSON.parse(data as string);
        if (message.type === "matched") resolve(message);
        else reject(new RollroomError(message.problem.code, message.problem.message));
      },
      refused: reject,
      failed: reject,
    });
    signal.throwIfAborted();
    const abort = () => reject(signal.reason);
    const keepAlive = setInterval(() => {
      if (answered) socket.send(KEEP_ALIVE.request);
      else socket.reconnect();
      answered = !answered;
    }, KEEP_ALIVE_MS);
    stop = () => {
      signal.removeEventListener("abort", abort);
      clearInterval(keepAlive);
      socket.close();
    };
    signal.addEventListener("abort", abort);
    socket.reconnect();
  }).finally(() => stop?.());
}
