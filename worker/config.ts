import { RollroomError } from "../core/errors.ts";
import type { Game, Types } from "../core/game/game.ts";
import type { ChatMessage, JoinNotice, MatchEndNotice, MatchStartNotice, TurnNotice } from "../room/host.ts";
import type { ServerSettings } from "./settings.ts";

/** A key to Cloudflare's TURN service. It never leaves the server. */
export interface RelayKey {
  /** The key's id. */
  id: string;
  /** The key's API token. */
  token: string;
  /** How long credentials last: four hours by default, and 48 at most. */
  ttlSeconds?: number;
  /** Where the service is, for a test to point at a mock. */
  endpoint?: string;
}

/** What `wrangler.toml` must bind, and the one variable that it may set. */
export interface RoomBindings {
  /** Bound to the exported class `Room`. */
  Room: DurableObjectNamespace;
  /** Bound to the exported class `Matchmaker`. */
  Matchmaker: DurableObjectNamespace;
  /** An object, or its JSON. It overrides the settings in code. */
  ROLLROOM_SETTINGS?: string | Partial<ServerSettings>;
}

/** What a request is for, with the room or the game that it names. A spectator and a shared screen are `seatless`. */
export type Purpose =
  | { action: "connect"; room: string; game?: undefined; seatless: boolean }
  | { action: "status" | "replay" | "desync" | "ice-servers"; room: string; game?: undefined }
  | { action: "quick-match" | "list"; game: string; room?: undefined }
  | { action: "route"; game?: undefined; room?: undefined };

/** What `authorize` is asked about. `auth` is the client's option of that name, or a bearer token. */
export type Access = Purpose & { auth: string | undefined; request: Request };

/** What every hook is told. */
interface FromRoom {
  /** The room's code in lower case, with no spaces or dashes. It equals `client.roomKey`. */
  room: string;
}

/** What is also told to the hooks that are called again after a failure. */
interface Repeatable extends FromRoom {
  /** A hook may be called more than once for the same thing. It then gets the same id. */
  id: string;
}

/** What `onJoin` is told. */
export interface JoinedUser extends JoinNotice, Repeatable {}

/** What `onMatchStart` is told. */
export interface StartedMatch<Options = unknown, Player = unknown>
  extends MatchStartNotice<Options, Player>,
    Repeatable {}

/** What `onMatchEnd` is told. */
export interface EndedMatch<Result = unknown, Player = unknown, Options = unknown>
  extends MatchEndNotice<Result, Player, Options>,
    Repeatable {}

/** What `onTurn` is told. */
export interface OpenedTurn<Player = unknown> extends TurnNotice<Player>, Repeatable {}

/** What `onMessage` is asked about. If the game is in `games`, its `data` has passed the `message` schema. */
export interface SaidMessage extends ChatMessage, FromRoom {}

/** Who `authorize` has found a request to be from. No page can set any of it. */
export interface Authorized {
  /** An id of up to 256 characters. The hooks are given it, and no client is. */
  user: string;
  /** Set it if anyone can make such a user at will. Limits then count its address, and not its id. */
  guest?: boolean;
  /** Up to 4,096 bytes of JSON, which the rules get in `ctx.profiles`. */
  profile?: unknown;
  /** For quick match, on a scale such as Elo's. */
  rating?: number;
  /** Up to 100 users whom quick match is not to seat with this one. */
  avoid?: readonly string[];
}

/** What `authorize` returns: true, a user or their id to let a request in, and anything falsy to refuse it. */
type Verdict = Authorized | string | boolean | null | undefined;

/** What `createServer` takes: the games that it referees, who may come in, its hooks and its limits. */
export interface ServerConfig<Env = RoomBindings, G extends Game = Game> {
  /** Games to referee. The hooks take their types from these. */
  games?: readonly G[];
  /** Names of tick games that may be played besides `games`, with no referee. A server with neither hosts any. */
  allowGames?: readonly string[];
  /** Other sites whose pages may use this server, such as "https://my-game.example" or "https://*.itch.zone". Any, if absent, but without cookies. */
  origins?: readonly string[];
  /** Thresholds and limits. The variable `ROLLROOM_SETTINGS` overrides these. */
  settings?: Partial<ServerSettings>;
  /** True or a user's id lets the request in. The id is given to the other hooks, and never to a client. */
  authorize?(access: Access, env: Env): Verdict | Promise<Verdict>;
  /** A Cloudflare TURN key, from the Worker's secrets. With it, the server mints credentials for the direct path. */
  relayKey?(env: Env): RelayKey;
  /** Called when a user takes a seat in a room. Of the calls that throw, the last 64 are made again. */
  onJoin?(join: JoinedUser, env: Env): unknown;
  /** Called at least once for each match that starts. */
  onMatchStart?(match: StartedMatch<Types<G>["options"], Types<G>["player"]>, env: Env): unknown;
  /** Called at least once for each match that ends. If it throws, it is called again later. */
  onMatchEnd?(match: EndedMatch<Types<G>["result"], Types<G>["player"], Types<G>["options"]>, env: Env): unknown;
  /** Called for each turn in which a person is to move. Of the calls that throw, the last eight are made again. */
  onTurn?(turn: OpenedTurn<Types<G>["player"]>, env: Env): unknown;
  /** Sees each chat message first. Return false to drop it, other data to send that instead, or nothing to let it pass. */
  onMessage?(message: SaidMessage, env: Env): unknown;
}

export function namespaceOf(env: RoomBindings, name: "Room" | "Matchmaker"): DurableObjectNamespace {
  if (env[name]) return env[name];
  throw new RollroomError("bad_option", `The server has no Durable Object binding named ${name}. See wrangler.toml.`);
}
