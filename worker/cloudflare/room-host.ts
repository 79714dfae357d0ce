import type { RoomHost } from "../../room/host.ts";
import type { RoomSettings } from "../../room/settings.ts";
import { advertCourier } from "./boards.ts";
import type { RoomBindings, ServerConfig } from "./config.ts";
import { hookHost } from "./hooks.ts";
import { roomStorage } from "./storage.ts";

export function roomHost<Env extends RoomBindings>(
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
    advertise: advertCourier(ctx, env, room),
    entropy() {
      const [high, low] = crypto.getRandomValues(new Uint32Array(2));
      return (high >>> 16) * 2 ** 32 + low;
    },
    ...hookHost(config, ctx, env, room, requestWake),
  };
}
