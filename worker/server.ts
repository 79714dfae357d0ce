import type { DurableObject } from "cloudflare:workers";
import type { Hono } from "hono";
import { requireInteger } from "../core/errors.ts";
import type { Game, GameTypes } from "../core/game/game.ts";
import { roomKey } from "../core/wire/room-code.ts";
import type { MatchFileKind } from "../room/host.ts";
import type { RoomBindings, ServerConfig } from "./config.ts";
import { withProbes } from "./hosting.ts";
import { MatchmakerObject } from "./matchmaker/object.ts";
import { addressOf, charge } from "./matchmaker/rate-limit.ts";
import { type CreateRoomOptions, createRoom, type RoomHandle, roomHandle } from "./owner.ts";
import { RoomObject } from "./room/object.ts";
import { roomStub } from "./room/stub.ts";
import { createRoutes, type RouteCall } from "./routes.ts";
import { resolveServerSettings, settingsOf } from "./settings.ts";

/** A Durable Object class, for the Worker to export. */
type ObjectClass<Env> = new (ctx: DurableObjectState, env: Env) => DurableObject<Env>;

/** What `createServer` returns. */
export interface Server<Env extends object = object> {
  /** The routes. Export this as the Worker's default, or mount it in a Hono app of your own. */
  app: Hono<{ Bindings: Env & RoomBindings }>;
  /** The Durable Object class of rooms. Export it under this name. */
  Room: ObjectClass<Env & RoomBindings>;
  /** The Durable Object class of quick match and the list of rooms. Export it under this name. */
  Matchmaker: ObjectClass<Env & RoomBindings>;
  /** Makes a room that has no host, and gives its code. */
  createRoom<T extends GameTypes>(
    env: RoomBindings,
    game: Game<T>,
    options?: CreateRoomOptions<NoInfer<T>>,
  ): Promise<string>;
  /** The room of any code, for your own code to read, moderate, close or erase. */
  room(env: RoomBindings, room: string): RoomHandle;
  /** A match's replay file, by default the latest match's. It is given even for a secret game, and asks no `authorize`. */
  replay(env: RoomBindings, room: string, match?: number): Promise<Uint8Array<ArrayBuffer>>;
  /** The report of a match's first desync, on the same terms as `replay`. */
  desyncReport(env: RoomBindings, room: string, match?: number): Promise<Uint8Array<ArrayBuffer>>;
  /** Adds a route of your own to `app`, behind `origins` and `authorize`. What `answer` gives is sent as JSON. */
  route(method: "GET" | "POST", path: string, answer: (call: RouteCall<Env & RoomBindings>) => Promise<unknown>): void;
  /** Counts a request against its address, and rejects with `rate_limited` past the limit. `what` names the count. */
  limit(env: RoomBindings, request: Request, what: string, perMinute: number): Promise<void>;
}

/** Makes a server. `Env` is the type of your own bindings, for the hooks. If you give it, give `typeof games` after it. */
export function createServer<Env extends object = object, const Games extends readonly Game[] = readonly Game[]>(
  given: Omit<ServerConfig<Env & RoomBindings, Games[number]>, "games"> & { games?: Games } = {},
): Server<Env> {
  const config = withProbes<Env & RoomBindings>(given);
  // A bad setting fails the deploy, and not the first player.
  resolveServerSettings(config.settings);

  const readFile = (kind: MatchFileKind) => async (env: RoomBindings, code: string, match?: number) => {
    if (match !== undefined) requireInteger("bad_option", "match", match, 1, 999_999_999);
    const { body } = await roomStub(env, settingsOf(config, env), roomKey(code)).ask("file", kind, match, "server");
    return new Uint8Array(await new Response(body).arrayBuffer());
  };

  const { app, addRoute } = createRoutes(config);

  return {
    app,
    route: addRoute,
    limit: (env, request, what, perMinute) => charge(env, { address: addressOf(request) }, what, perMinute),
    createRoom: (env, game, options = {}) =>
      createRoom(config as ServerConfig, env, game as Game, options as CreateRoomOptions),
    room: (env, code) => roomHandle(config as ServerConfig, env, code),
    replay: readFile("replay"),
    desyncReport: readFile("desync"),
    Room: class Room extends RoomObject<Env & RoomBindings> {
      protected readonly config: ServerConfig<Env & RoomBindings> = config;
    },
    Matchmaker: class Matchmaker extends MatchmakerObject<Env & RoomBindings> {
      protected readonly config: ServerConfig<Env & RoomBindings> = config;
    },
  };
}
