import { RollroomError } from "../../core/errors.ts";
import type { Game } from "../../core/game.ts";
import type { MatchEndNotice, TurnNotice } from "../../room/host.ts";
import type { RelayKey } from "./ice-servers.ts";
import type { ServerSettings } from "./server-settings.ts";

/** What `wrangler.toml` must bind, and the one variable that it may set. */
export interface RoomBindings {
  Room: DurableObjectNamespace;
  Matchmaker: DurableObjectNamespace;
  /** An object, or its JSON. It overrides the settings in code. */
  ROLLROOM_SETTINGS?: string | Partial<ServerSettings>;
}

export type Purpose =
  | { action: "connect" | "status" | "replay" | "desync"; room: string; game?: undefined }
  | { action: "quick-match"; game: string; room?: undefined }
  | { action: "ice-servers"; game?: undefined; room?: undefined };

/** What `authorize` is asked about. `auth` is the client's option of that name, or a bearer token. */
export type Access = Purpose & { auth: string | undefined; request: Request };

export interface EndedMatch extends MatchEndNotice {
  room: string;
}

export interface OpenedTurn extends TurnNotice {
  room: string;
}

type Verdict = string | boolean | null | undefined;

export interface ServerConfig<Env = RoomBindings> {
  /** Games to referee. */
  games?: readonly Game[];
  /** Names of the games that may be played. Any, if absent. */
  allowGames?: readonly string[];
  /** Other sites whose pages may use this server, such as "https://my-game.example". Any, if absent. */
  origins?: readonly string[];
  settings?: Partial<ServerSettings>;
  /** True or a user's id lets the request in. The id is given to the other hooks, and never to a client. */
  authorize?(access: Access, env: Env): Verdict | Promise<Verdict>;
  /** A Cloudflare TURN key, from the Worker's secrets. With it, `/ice-servers` mints credentials for the direct path. */
  relayKey?(env: Env): RelayKey;
  onMatchEnd?(match: EndedMatch, env: Env): unknown;
  onTurn?(turn: OpenedTurn, env: Env): unknown;
}

export function namespaceOf(env: RoomBindings, name: "Room" | "Matchmaker"): DurableObjectNamespace {
  if (env[name]) return env[name];
  throw new RollroomError("bad_option", `The server has no Durable Object binding named ${name}. See wrangler.toml.`);
}
