import type { RoomHost } from "../../room/host.ts";
import { resolveSettings } from "../../room/settings.ts";

/** More seconds, turns, bytes or messages than any game will reach. The room's arithmetic needs a finite number. */
export const UNLIMITED = 1e12;

/** What the room needs in order to run in a page: rows in a map, and none of the limits that protect a server. */
export function memoryHost(entropy: () => number): RoomHost {
  const rows = new Map<string, Uint8Array>();
  return {
    settings: {
      ...resolveSettings({ pacing: false, countdownMs: 0, keptMatches: 1, segmentSeconds: 1 }),
      // This also has the room ask for every input at once, so that a frame is confirmed in the update that runs it.
      deadlineMs: UNLIMITED,
      fastestPace: UNLIMITED,
      maxLeadMs: UNLIMITED,
      loadSeconds: UNLIMITED,
      idleSeconds: UNLIMITED,
      turnIdleSeconds: UNLIMITED,
      maxMatchSeconds: UNLIMITED,
      maxTurns: UNLIMITED,
      maxCommands: UNLIMITED,
      maxMatchBytes: UNLIMITED,
      messagesPerSecond: UNLIMITED,
    },
    storage: {
      get: (key) => rows.get(key),
      put(changed, _holdSends, done) {
        for (const [key, value] of changed) rows.set(key, value);
        done();
      },
      delete: (key) => rows.delete(key),
      clear: () => rows.clear(),
    },
    // A referee would run the game a second time, to check the only client that there is.
    games: [],
    entropy,
    // This storage answers within the event that writes, so the room has nothing to be woken for.
    requestWake() {},
    notify(notice) {
      if (notice.type === "error") console.error(notice.error);
    },
  };
}
