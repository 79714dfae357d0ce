import { createServer } from "./cloudflare/create-server.ts";

export type { Access, Bindings, EndedMatch, OpenedTurn, ServerConfig } from "./cloudflare/config.ts";
export { createServer, type Server } from "./cloudflare/create-server.ts";
export type { ServerSettings } from "./cloudflare/server-settings.ts";
export type { RoomStatus } from "./room/archive.ts";

/** A server that knows no game, and lets anyone in. */
export const { app, Room, Matchmaker } = /* @__PURE__ */ createServer();
