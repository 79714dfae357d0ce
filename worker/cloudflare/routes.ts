import { Hono, type HonoRequest } from "hono";
import { cors } from "hono/cors";
import { RollroomError } from "../../core/errors.ts";
import { MAX_NAME_LENGTH } from "../../core/limits.ts";
import { roomKey } from "../../core/room-code.ts";
import { requireAllowedGame } from "../../room/membership/admission.ts";
import { normalizeOrigins, requireAuthorized, requireOrigin } from "./access.ts";
import { namespaceOf, type RoomBindings, type ServerConfig } from "./config.ts";
import { answerIceServers } from "./ice-servers.ts";
import { refusal, wantsSocket } from "./refusal.ts";

export function createRoutes<Env extends RoomBindings>(config: ServerConfig<Env>): Hono<{ Bindings: Env }> {
  const origins = config.origins && normalizeOrigins(config.origins);
  const allowOrigins = cors({ origin: origins ?? "*", allowMethods: ["GET"], allowHeaders: ["Authorization"] });
  const app = new Hono<{ Bindings: Env }>();

  /** Each route carries its own guards, so that none of them spills into an app that this one is mounted in. */
  function route(path: string, answer: (req: HonoRequest, env: Env) => Promise<Response>): void {
    app.on(
      ["GET", "OPTIONS"],
      path,
      (c, next) => (wantsSocket(c.req.raw) ? next() : allowOrigins(c, next)),
      async (c) => {
        try {
          requireOrigin(origins, c.req.raw);
          return await answer(c.req, c.env as Env);
        } catch (error) {
          return refusal(c.req.raw, error);
        }
      },
    );
  }

  async function askRoom(
    req: HonoRequest,
    env: Env,
    action: "connect" | "status" | "replay" | "desync",
  ): Promise<Response> {
    if (action !== "connect" && wantsSocket(req.raw)) throw new RollroomError("bad_message", "This is no socket.");
    const room = roomKey(req.param("code") ?? "");
    const user = await requireAuthorized(config, { action, room }, req.raw, env);
    const stub = namespaceOf(env, "Room").getByName(room);
    const url = new URL(`https://room/${action}`);
    if (action === "connect") {
      if (user) url.searchParams.set("user", user);
      return stub.fetch(url, { headers: { Upgrade: "websocket", Address: req.header("CF-Connecting-IP") ?? "" } });
    }
    const match = req.query("match");
    if (match !== undefined) {
      if (!/^[1-9]\d{0,8}$/.test(match)) throw new RollroomError("bad_message", "match is a number, from 1.");
      url.searchParams.set("match", match);
    }
    const fetched = await stub.fetch(url);
    const response = new Response(fetched.body, fetched);
    response.headers.set("Cache-Control", "no-store");
    return response;
  }

  async function askMatchmaker(req: HonoRequest, env: Env): Promise<Response> {
    const { game = "", region = String(req.raw.cf?.continent ?? "") } = req.query();
    if (!wantsSocket(req.raw) || !game || Math.max(game.length, region.length) > MAX_NAME_LENGTH) {
      const needs = `a WebSocket, and a game and region of at most ${MAX_NAME_LENGTH} characters`;
      throw new RollroomError("bad_message", `A quick match needs ${needs}.`);
    }
    await requireAuthorized(config, { action: "quick-match", game }, req.raw, env);
    requireAllowedGame(config.allowGames, game);
    const stub = namespaceOf(env, "Matchmaker").getByName(JSON.stringify([game, region.toUpperCase()]));
    return stub.fetch("https://matchmaker/", { headers: { Upgrade: "websocket" } });
  }

  route("/rooms/:code", (req, env) => askRoom(req, env, wantsSocket(req.raw) ? "connect" : "status"));
  route("/rooms/:code/replay", (req, env) => askRoom(req, env, "replay"));
  route("/rooms/:code/desync", (req, env) => askRoom(req, env, "desync"));
  route("/quick-match", askMatchmaker);
  if (config.relayKey) route("/ice-servers", (req, env) => answerIceServers(config, req.raw, env));
  return app;
}
