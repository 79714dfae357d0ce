import { type ErrorCode, RollroomError } from "../../core/errors.ts";
import { CLOSE_RECONNECT, CLOSE_REFUSED, type Problem, type RoomMessage } from "../../core/wire/messages.ts";
import { isOutage } from "../../core/wire/outages.ts";
import { withOutageCode } from "./platform-errors.ts";

const HTTP_STATUS: Partial<Record<ErrorCode, number>> = {
  unauthorized: 401,
  not_allowed: 403,
  origin_not_allowed: 403,
  game_not_allowed: 403,
  room_not_found: 404,
  bad_replay: 404,
  rate_limited: 429,
  bad_option: 500,
  unknown_format: 500,
  overloaded: 503,
  over_quota: 503,
};

/** Their messages can quote the server's own code. */
const PRIVATE: ErrorCode[] = ["internal", "game_error"];

export const wantsSocket = (request: Request): boolean => request.headers.get("Upgrade")?.toLowerCase() === "websocket";

export function requireNoSocket(request: Request): void {
  if (wantsSocket(request)) throw new RollroomError("bad_message", "This is no socket.");
}

/**
 * The answer to a request that failed. A browser cannot read why an upgrade failed, so a socket is accepted, told and
 * closed. An unexpected failure may pass, so there the upgrade does fail, and the client tries again.
 */
export function refusal(request: Request, thrown: unknown): Response {
  const error = withOutageCode(thrown);
  if (!(error instanceof RollroomError) || PRIVATE.includes(error.code)) {
    console.error("Rollroom could not answer a request.", error);
    const problem: Problem = { code: "internal", message: "The server could not answer. Its log says why." };
    return Response.json(problem, { status: 500 });
  }
  const problem: Problem = { code: error.code, message: error.message };
  if (isOutage(error.code)) console.error(`Rollroom could not answer a request: ${error.code}.`, error.cause);
  if (!wantsSocket(request)) return Response.json(problem, { status: HTTP_STATUS[problem.code] ?? 400 });

  const { 0: client, 1: server } = new WebSocketPair();
  server.accept();
  if (isOutage(problem.code)) server.close(CLOSE_RECONNECT, problem.code);
  else {
    server.send(JSON.stringify({ type: "error", problem } satisfies RoomMessage));
    server.close(CLOSE_REFUSED, problem.code);
  }
  return new Response(null, { status: 101, webSocket: client });
}
