import { createServer, type Server } from "./server.ts";

export type { RoomStatus } from "../room/status.ts";
export type {
  Access,
  Authorized,
  EndedMatch,
  JoinedUser,
  OpenedTurn,
  RelayKey,
  RoomBindings,
  SaidMessage,
  ServerConfig,
  StartedMatch,
} from "./config.ts";
export type { CreateRoomOptions, RoomHandle } from "./owner.ts";
export type { RouteCall } from "./routes.ts";
export { createServer, type Server } from "./server.ts";
export type { ServerSettings } from "./settings.ts";

const plain = createServer();
/** The routes of a server that knows no game and lets anyone in. For anything more, use `createServer`. */
export const app: Server["app"] = plain.app;
/** The Durable Object class of that server's rooms. Export it under this name, for `wrangler.toml` to bind. */
export const Room: Server["Room"] = plain.Room;
/** The Durable Object class of that server's quick match. Export it under this name too. */
export const Matchmaker: Server["Matchmaker"] = plain.Matchmaker;
