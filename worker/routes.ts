import { Hono, type MiddlewareHandler } from "hono";
import { cors } from "hono/cors";
import { RollroomError } from "../core/errors.ts";
import { remoteIdentity } from "../core/game/identity.ts";
import { isProbe } from "../core/game/probes.ts";
import { MAX_NAME_LENGTH } from "../core/limits.ts";
import { CREDENTIALS_HEADER, type Credentials, readCredentials, SUBPROTOCOL } from "../core/wire/credentials.ts";
import { roomKey } from "../core/wire/room-code.ts";
import type { MatchFileKind } from "../room/host.ts";
import { mintShortCode } from "../room/matchmaking/short-code.ts";
import { hashUsers, type Seeker, toSeeker } from "../room/matchmaking/ticket.ts";
import { requireAllowedGame } from "../room/membership/admission.ts";
import { resolveGame } from "../room/versions.ts";
import { checkOrigin, originMatcher, requireAuthorized } from "./access.ts";
import type { Authorized, Purpose, RoomBindings, ServerConfig } from "./config.ts";
import { refusal, wantsSocket } from "./errors.ts";
import { mintIceServers } from "./ice-servers.ts";
import { addressOf, type Caller, chargeCreation, chargeIceServers } from "./matchmaker/rate-limit.ts";
import { matchmakerFor } from "./matchmaker/stub.ts";
import { claimShortCode, roomStub } from "./room/stub.ts";
import { upgradeWith } from "./runtime/upgrade.ts";
import { settingsOf } from "./settings.ts";

const NO_STORE = { "Cache-Control": "no-store" };
/** Each preflight is a billed request, so a browser may keep the answer for as long as Chromium will. */
const PREFLIGHT_SECONDS = 7200;

interface Context {
  config: ServerConfig;
  env: RoomBindings;
  request: Request;
  credentials: Credentials;
  query: Partial<Record<string, string>>;
  /** The room's code, as the path has it. */
  code: string;
}

type Answers = Partial<Record<"http" | "socket", (context: Context) => Promise<Response>>>;

/** What the function that answers a route of your own is given. */
export interface RouteCall<Env> {
  /** The request, as `authorize` saw it. */
  request: Request;
  /** The Worker's bindings. */
  env: Env;
  /** The caller's `auth`, or bearer token. */
  auth: string | undefined;
  /** The id that `authorize` gave, if it gave one. */
  user: string | undefined;
}

export function createRoutes<Env extends RoomBindings>(config: ServerConfig<Env>) {
  const isListed = config.origins && originMatcher(config.origins);
  const origin = isListed ? (named: string) => (isListed(named) ? named : undefined) : "*";
  const allowHeaders = ["Authorization", CREDENTIALS_HEADER, "Content-Type"];
  const allowOrigins = cors({ origin, allowMethods: ["GET", "POST"], allowHeaders, maxAge: PREFLIGHT_SECONDS });
  const app = new Hono<{ Bindings: Env }>();

  /** Each route carries its own guards, so that none of them spills into an app that this one is mounted in. */
  function route(path: string, answers: Answers, method = "GET") {
    app.on(
      [method, "OPTIONS"],
      path,
      (c, next) => (wantsSocket(c.req.raw) ? nameSubprotocol(c, next) : allowOrigins(c, next)),
      async ({ req, env }) => {
        try {
          const request = checkOrigin(isListed, req.raw);
          const credentials = readCredentials(req.raw.headers);
          const answer = wantsSocket(request) ? answers.socket : answers.http;
          if (!answer)
            throw new RollroomError("bad_message", `This route ${answers.http ? "is no" : "needs a"} socket.`);
          return await answer({
            config,
            env: env as Env,
            request,
            credentials,
            query: req.query(),
            code: req.param("code") ?? "",
          });
        } catch (error) {
          return refusal(req.raw, error);
        }
      },
    );
  }

  route("/rooms", { http: listRooms });
  route("/rooms/:code", { http: roomStatus, socket: joinRoom });
  route("/rooms/:code/again/:attempt", { socket: joinRoom });
  route("/rooms/:code/replay", { http: (context) => matchFile(context, "replay") });
  route("/rooms/:code/desync", { http: (context) => matchFile(context, "desync") });
  route("/short-code", { http: shortCode });
  route("/quick-match", { socket: quickMatch });
  if (config.relayKey) route("/rooms/:code/ice-servers", { http: iceServers });

  function addRoute(method: "GET" | "POST", path: string, answer: (call: RouteCall<Env>) => Promise<unknown>): void {
    async function http(context: Context): Promise<Response> {
      const { request, env, credentials } = context;
      const { user } = await authorize(context, { action: "route" });
      const body = await answer({ request, env: env as Env, auth: credentials.auth, user });
      return Response.json(body ?? null, { headers: NO_STORE });
    }
    route(path, { http }, method);
  }
  return { app, addRoute };
}

/** A browser fails a socket unless the answer names a subprotocol that it offered. */
const nameSubprotocol: MiddlewareHandler = async (c, next) => {
  await next();
  const { webSocket } = c.res;
  if (!webSocket || c.req.header("Sec-WebSocket-Protocol")?.split(",")[0] !== SUBPROTOCOL) return;
  c.res = new Response(null, { status: 101, webSocket, headers: { "Sec-WebSocket-Protocol": SUBPROTOCOL } });
};

async function authorize(context: Context, purpose: Purpose): Promise<Caller & Partial<Authorized>> {
  const { config, env, request, credentials } = context;
  const authorized = await requireAuthorized(config, { ...purpose, auth: credentials.auth, request }, env);
  return { ...authorized, address: addressOf(request) };
}

async function authorizedRoom(context: Context, action: "connect" | "status" | MatchFileKind) {
  const { config, env, code, credentials, query } = context;
  const room = roomKey(code);
  const seatless = query.spectate !== undefined || query.screen !== undefined;
  const purpose: Purpose = action === "connect" ? { action, room, seatless } : { action, room };
  const { user, guest, address, profile, avoid } = await authorize(context, purpose);
  const caller = { user, guest, address, profile, seatless, avoidedUsers: hashUsers(avoid), pass: credentials.pass };
  return roomStub(env, settingsOf(config, env), room, caller);
}

async function joinRoom(context: Context): Promise<Response> {
  const room = await authorizedRoom(context, "connect");
  return context.query.spectate === undefined ? room.connect() : room.spectate();
}

async function roomStatus(context: Context): Promise<Response> {
  const { status, time } = await (await authorizedRoom(context, "status")).ask("status");
  // `rollroom doctor` reads the rate of the room's clock from this header.
  return Response.json(status, { headers: { ...NO_STORE, "Room-Time": String(time) } });
}

async function matchFile(context: Context, kind: MatchFileKind): Promise<Response> {
  const room = await authorizedRoom(context, kind);
  const { match } = context.query;
  if (match !== undefined && !/^[1-9]\d{0,8}$/.test(match)) {
    throw new RollroomError("bad_message", "match is a number, from 1.");
  }
  const { name, body } = await room.ask("file", kind, match ? Number(match) : undefined, "anyone");
  const disposition = `attachment; filename*=UTF-8''${encodeURIComponent(name)}`;
  return new Response(body, {
    headers: { ...NO_STORE, "Content-Type": "application/octet-stream", "Content-Disposition": disposition },
  });
}

async function listRooms(context: Context): Promise<Response> {
  const { config, env, query } = context;
  const { game = "", version = "", after, remote } = query;
  if (!game || game.length > MAX_NAME_LENGTH || !/^\d{1,16}$/.test(version)) {
    throw new RollroomError("bad_message", "A list of rooms needs a game's name and its version.");
  }
  const { user } = await authorize(context, { action: "list", game });
  requireAllowedGame(config.allowGames, game);
  // No room of a remoteGame that the server lacks could ever be listed, so its author is told why.
  if (remote) resolveGame(config.games ?? [], remoteIdentity(game, Number(version)));
  const page = await matchmakerFor(env, { game, version: Number(version) }).list(after && roomKey(after), user);
  return Response.json(page, { headers: NO_STORE });
}

async function shortCode(context: Context): Promise<Response> {
  const { config, env } = context;
  const settings = settingsOf(config, env);
  const room = mintShortCode(settings.shortCodeLength);
  const caller = await authorize(context, { action: "connect", room, seatless: false });
  return Response.json({ room: await claimShortCode(env, settings, room, caller) }, { headers: NO_STORE });
}

async function quickMatch(context: Context): Promise<Response> {
  const { config, env, request, query } = context;
  const { continent = "", latitude, longitude } = request.cf ?? {};
  const { game = "", region: given = String(continent) } = query;
  if (!game || Math.max(game.length, given.length) > MAX_NAME_LENGTH) {
    const needs = `a game and a region of at most ${MAX_NAME_LENGTH} characters`;
    throw new RollroomError("bad_message", `A quick match needs ${needs}.`);
  }
  const caller = await authorize(context, { action: "quick-match", game });
  requireAllowedGame(isProbe(game) ? [] : config.allowGames, game);
  // A search may end in a new room, which its players then do not have to create.
  await chargeCreation(env, caller, settingsOf(config, env));
  const region = given.toUpperCase();
  const seeker: Seeker = toSeeker(caller, region);
  if (latitude && longitude) seeker.coordinates = [Number(latitude), Number(longitude)];
  return matchmakerFor(env, { game, region }).fetch(upgradeWith(seeker));
}

async function iceServers(context: Context): Promise<Response> {
  const { config, env, code, credentials } = context;
  const room = roomKey(code);
  const caller = await authorize(context, { action: "ice-servers", room });
  const stub = roomStub(env, settingsOf(config, env), room, caller);
  if (!(await stub.ask("holdsSeat", { token: credentials.token, user: caller.user }))) {
    throw new RollroomError("not_allowed", "TURN credentials are only for a player who has a seat in this room.");
  }
  await chargeIceServers(env, caller);
  return Response.json(await mintIceServers(config.relayKey?.(env)), { headers: NO_STORE });
}
