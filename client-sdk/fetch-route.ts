import { RollroomError } from "../core/errors.ts";
import type { Problem } from "../core/wire/messages.ts";
import { type ServerOptions, serverUrl, unreachable, withAuth } from "./server-address.ts";

/** Gets one of the server's routes. Rejects with the server's own refusal, such as `room_not_found`. */
export async function fetchRoute<T>(
  options: ServerOptions,
  route: string,
  read: (response: Response) => Promise<T>,
): Promise<T> {
  const { url, auth, signal } = options;
  const address = await withAuth(serverUrl(url, route, "http"), auth);
  let problem: Partial<Problem> | undefined;
  let cause: unknown;
  try {
    const response = await fetch(address, { signal });
    if (response.ok) return await read(response);
    problem = (await response.json()) as Partial<Problem>;
  } catch (error) {
    cause = error;
  }
  if (signal?.aborted) throw new RollroomError("aborted", "The download was aborted.", { cause });
  if (problem?.code && problem.message) throw new RollroomError(problem.code, problem.message);
  throw unreachable(options, cause);
}
