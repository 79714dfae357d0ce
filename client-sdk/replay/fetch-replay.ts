import { RollroomError } from "../../core/errors.ts";
import { roomKey } from "../../core/room-code.ts";
import type { Problem } from "../../core/wire/messages.ts";
import type { ServerOptions } from "../connect.ts";
import { serverUrl } from "../room-url.ts";

export interface FetchReplayOptions extends Omit<ServerOptions, "WebSocket"> {
  room: string;
  /** From 1. By default, the room's latest. */
  match?: number;
}

/** Downloads a match's replay file. Rejects with the server's own refusal, such as `room_not_found`. */
export async function fetchReplay(options: FetchReplayOptions): Promise<Uint8Array<ArrayBuffer>> {
  const { url, room, match, auth, signal } = options;
  const address = serverUrl(url, `rooms/${encodeURIComponent(roomKey(room))}/replay`, "http");
  if (match !== undefined) address.searchParams.set("match", String(match));
  if (auth !== undefined) address.searchParams.set("auth", typeof auth === "string" ? auth : await auth());
  let problem: Partial<Problem> | undefined;
  let cause: unknown;
  try {
    const response = await fetch(address, { signal });
    if (response.ok) return new Uint8Array(await response.arrayBuffer());
    problem = (await response.json()) as Partial<Problem>;
  } catch (error) {
    cause = error;
  }
  if (signal?.aborted) throw new RollroomError("aborted", "The download was aborted.", { cause });
  if (problem?.code && problem.message) throw new RollroomError(problem.code, problem.message);
  throw new RollroomError("unreachable", `No Rollroom server answered at ${url ?? "this origin"}.`, { cause });
}
