import type { DurableObject } from "cloudflare:workers";
import type { Hono } from "hono";
import type { Game } from "../../core/game.ts";
import type { RoomBindings, ServerConfig } from "./config.ts";
import { MatchmakerObject } from "./matchmaker-object.ts";
import { RoomObject } from "./room-object.ts";
import { createRoutes } from "./routes.ts";
import { resolveServerSettings } from "./server-settings.ts";

type ObjectClass<Env> = new (ctx: DurableObjectState, env: Env) => DurableObject<Env>;

/** A Worker exports both classes by these names, and either exports the app as its default or mounts it. */
export interface Server<Env extends object = object> {
  app: Hono<{ Bindings: Env & RoomBindings }>;
  Room: ObjectClass<Env & RoomBindings>;
  Matchmaker: ObjectClass<Env & RoomBindings>;
}

/** `Env` is the type of the author's own bindings, for the hooks. If you give it, give `typeof games` after it. */
export function createServer<Env extends object = object, const Games extends readonly Game[] = readonly Game[]>(
  config: Omit<ServerConfig<Env & RoomBindings, Games[number]>, "games"> & { games?: Games } = {},
): Server<Env> {
  // A bad setting fails the deploy, and not the first player.
  resolveServerSettings(config.settings);
  return {
    app: createRoutes(config),
    Room: class Room extends RoomObject<Env & RoomBindings> {
      protected readonly config: ServerConfig<Env & RoomBindings> = config;
    },
    Matchmaker: class Matchmaker extends MatchmakerObject<Env & RoomBindings> {
      protected readonly config: ServerConfig<Env & RoomBindings> = config;
    },
  };
}
