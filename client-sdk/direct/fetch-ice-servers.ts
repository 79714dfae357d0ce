import { fetchRoute } from "../fetch-route.ts";
import type { ServerOptions } from "../server-address.ts";

/** Asks a server that has a `relayKey` for short-lived TURN credentials. Fits `direct({ iceServers })`. */
export function fetchIceServers(options: Pick<ServerOptions, "url" | "auth"> = {}): Promise<RTCIceServer[]> {
  return fetchRoute(options, "ice-servers", async (response) => {
    const { iceServers } = (await response.json()) as { iceServers?: RTCIceServer[] };
    if (!iceServers) throw new Error("The server has no relayKey.");
    return iceServers;
  });
}
