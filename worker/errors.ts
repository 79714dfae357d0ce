import { type ErrorCode, RollroomError } from "../core/errors.ts";
import { CLOSE_RECONNECT, CLOSE_REFUSED, type Problem, type RoomMessage } from "../core/wire/messages.ts";
import { isOutage, outageError } from "../core/wire/outages.ts";

// How a failure travels from an object to the Worker, and from the Worker to a client.

const HTTP_STATUS: Partial<Record<ErrorCode, number>> = {
  unauthorized: 401,
  not_allowed: 403,
  origin_not_allowed: 403,
  game_not_allowed: 403,
  room_not_found: 404,
  bad_replay: 404,
  rate_limited: 429,
  internal: 500,
  bad_option: 500,
  setup_failed: 500,
  unknown_format: 500,
  overloaded: 503,
  over_quota: 503,
};

/** The messages of these errors can quote the server's own code, so they go only to the log. */
const PRIVATE: ErrorCode[] = ["internal", "game_error"];

/** Cloudflare flags an overload, but tells of a spent allowance or spending limit only in words. */
const OVER_QUOTA = /Exceeded .*(free tier|spending cap)/i;

/** Gives an overload or a spent quota its code, and returns any other error as it is. */
export function withOutageCode(error: unknown): unknown {
  if (!(error instanceof Error)) return error;
  if (OVER_QUOTA.test(error.message)) return outageError("over_quota", error);
  return "overloaded" in error && error.overloaded ? outageError("overloaded", error) : error;
}

/** What a caller may be told of an error. A failure that is the server's own is logged. */
export function problemOf(thrown: unknown): Problem {
  const error = withOutageCode(thrown);
  if (!(error instanceof RollroomError) || PRIVATE.includes(error.code)) {
    console.error("Rollroom could not answer a request.", error);
    return { code: "internal", message: "The server could not answer. Its log says why." };
  }
  if (isOutage(error.code) || error.code === "setup_failed")
    console.error(`Rollroom could not answer a request: ${error.code}.`, error.cause);
  return { code: error.code, message: error.message };
}

/** An error that is thrown through RPC loses its class, so a method that can refuse returns its refusal. */
export type Result<T> = { value: T } | { problem: Problem };

export async function toResult<T>(work: () => T | Promise<T>): Promise<Result<T>> {
  try {
    return { value: await work() };
  } catch (error) {
    return { problem: problemOf(error) };
  }
}

export async function fromResult<T>(call: Promise<Result<T>>): Promise<T> {
  const result = await call.catch((error) => Promise.reject(withOutageCode(error)));
  if ("problem" in result) throw new RollroomError(result.problem.code, result.problem.message);
  return result.value;
}

export const wantsSocket = (request: Request): boolean => request.headers.get("Upgrade")?.toLowerCase() === "websocket";

/**
 * The answer to a request that failed. A browser cannot read why an upgrade failed, so a socket is accepted, told and
 * closed. An unexpected failure may pass, so there the upgrade does fail, and the client tries again.
 */
export function refusal(request: Request, error: unknown): Response {
  const problem = problemOf(error);
  if (problem.code === "internal" || !wantsSocket(request)) {
    return Response.json(problem, { status: HTTP_STATUS[problem.code] ?? 400 });
  }
  const { 0: client, 1: server } = new WebSocketPair();
  server.accept();
  if (isOutage(problem.code)) server.close(CLOSE_RECONNECT, problem.code);
  else {
    server.send(JSON.stringify({ type: "error", problem } satisfies RoomMessage));
    server.close(CLOSE_REFUSED, problem.code);
  }
  return new Response(null, { status: 101, webSocket: client });
}
