import { createServer, type Server } from "./cloudflare/create-server.ts";

export type { RoomStatus } from "../room/status.ts";
export type {
  Access,
  EndedMatch,
  OpenedTurn,
  RelayKey,
  RoomBindings,
  SaidMessage,
  ServerConfig,
} from "./cloudflare/config.ts";
export { createServer, type Server } from "./cloudflare/create-server.ts";
export type { ServerSettings } from "./cloudflare/server-settings.ts";

// A server that knows no game, and lets anyone in.
const plain = createServer();
export const app: Server["app"] = plain.app;
export const Room: Server["Room"] = plain.Room;
export const Matchmaker: Server["Matchmaker"] = plain.Matchmaker;
