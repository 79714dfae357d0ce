import type { RoomHost, RoomNotice } from "../../room/host.ts";
import type { RoomSettings } from "../../room/settings.ts";
import type { ServerConfig } from "./config.ts";
import { roomStorage } from "./storage.ts";

export function roomHost<Env>(
  config: ServerConfig<Env>,
  settings: RoomSettings,
  ctx: DurableObjectState,
  env: Env,
  room: string,
  requestWake: () => void,
): RoomHost {
  /** A hook runs after the players have been told, and hears only of what is durable. */
  async function callHook(notice: Exclude<RoomNotice, { type: "error" }>): Promise<void> {
    try {
      await ctx.storage.sync();
      if (notice.type === "matchEnd") await config.onMatchEnd?.({ ...notice.notice, room }, env);
      else await config.onTurn?.({ ...notice.notice, room }, env);
    } catch (error) {
      console.error(`${notice.type === "matchEnd" ? "onMatchEnd" : "onTurn"} threw in room ${room}.`, error);
    }
  }

  return {
    settings,
    requestWake,
    storage: roomStorage(ctx.storage),
    games: config.games ?? [],
    allowGames: config.allowGames,
    entropy() {
      const [high, low] = crypto.getRandomValues(new Uint32Array(2));
      return (high >>> 16) * 2 ** 32 + low;
    },
    notify(notice) {
      if (notice.type === "error") console.error(`Error in room ${room}.`, notice.error);
      // The room goes on using the objects in a notice, so a hook gets its own.
      else ctx.waitUntil(callHook(structuredClone(notice)));
    },
  };
}
