import type { RoomHost } from "../../room/host.ts";
import type { RoomSettings } from "../../room/settings.ts";
import type { ServerConfig } from "./config.ts";
import { hookHost } from "./hooks.ts";
import { roomStorage } from "./storage.ts";

export function roomHost<Env>(
  config: ServerConfig<Env>,
  settings: RoomSettings,
  ctx: DurableObjectState,
  env: Env,
  room: string,
  requestWake: () => void,
): RoomHost {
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
    ...hookHost(config, ctx, env, room, requestWake),
  };
}
