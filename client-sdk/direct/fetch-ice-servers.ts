import { RollroomError } from "../../core/errors.ts";
import type { Problem } from "../../core/wire/messages.ts";
import type { ServerOptions } from "../connect.ts";
import { serverUrl } from "../room-url.ts";

/** Asks a server that has a `relayKey` for short-lived TURN credentials. Fits `direct({ iceServers })`. */
export async function fetchIceServers({
  url,
  auth,
}: Pick<ServerOptions, "url" | "auth"> = {}): Promise<RTCIceServer[]> {
  const address = serverUrl(url, "ice-servers", "http");
  if (auth !== undefined) address.searchParams.set("auth", typeof auth === "string" ? auth : await auth());
  const answer = await fetch(address)
    .then((response) => response.json() as Promise<Partial<Problem & { iceServers: RTCIceServer[] }>>)
    .catch(() => undefined);
  if (answer?.iceServers) return answer.iceServers;
  if (answer?.code && answer.message) throw new RollroomError(answer.code, answer.message);
  throw new RollroomError("unreachable", `No Rollroom server with a relayKey answered at ${url ?? "this origin"}.`);
}
