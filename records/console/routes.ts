import { Hono } from "hono";
import { RollroomError } from "rollroom";
import * as v from "valibot";
import { open } from "../database.ts";
import { randomHex } from "../hashes.ts";
import { bestPlayers } from "../leaderboard.ts";
import type { Ranking } from "../ratings.ts";
import type { Context } from "../rooms.ts";
import { readInput, text } from "../routes.ts";
import { accessOf, CLOSED, mayEnter } from "./access.ts";
import { ban, erase, exportUser, keptMatch, unban } from "./actions.ts";
import { script, style } from "./bundle.js";
import { aboutUser, allMatches, bannedUsers, faultyMatches, matchesOf, runningMatches, statsOf } from "./queries.ts";

const PRIVATE = { "Cache-Control": "no-store", "X-Content-Type-Options": "nosniff" };

const list = v.object({ after: v.optional(text) });
const ofUser = v.object({ user: v.pipe(text, v.nonEmpty()), after: v.optional(text) });
const ofMatch = v.object({ id: text });
const period = v.object({ days: v.picklist(["2", "30", "90"]) });

export function consoleRoutes(server: Context["server"], rated: readonly Ranking[]) {
  const app = new Hono<{ Bindings: Context["env"] }>();

  app.get("/console", async ({ req, env }) => {
    const access = await accessOf(req.raw, env);
    return access === "closed" ? new Response(CLOSED, { status: 404, headers: PRIVATE }) : page(access);
  });

  function route<Input>(
    method: "GET" | "POST",
    path: string,
    schema: v.GenericSchema<unknown, Input>,
    answer: (input: Input, context: Context) => Promise<unknown>,
  ): void {
    app.on(method, `/console/${path}`, async ({ req, env }) => {
      const refuse = (status: number, message: string) => Response.json({ message }, { status, headers: PRIVATE });
      if (!(await mayEnter(req.raw, env))) return refuse(401, "That is not the console's secret.");
      try {
        const body = await answer(await readInput(req.raw, schema), { server, env, db: await open(env) });
        if (!(body instanceof Uint8Array)) return Response.json(body ?? null, { headers: PRIVATE });
        return new Response(body as BodyInit, { headers: { ...PRIVATE, "Content-Type": "application/octet-stream" } });
      } catch (error) {
        // Only the owner gets this far, so the cause is not hidden.
        return refuse(error instanceof RollroomError ? 400 : 500, (error as Error).message);
      }
    });
  }

  route("GET", "now", list, ({ after }, context) => runningMatches(context, after));
  route("GET", "matches", list, ({ after }, { db }) => allMatches(db, after));
  route("GET", "faults", list, ({ after }, { db }) => faultyMatches(db, after));
  route("GET", "stats", period, ({ days }, { db }) => statsOf(db, Number(days)));
  route("GET", "bans", list, ({ after }, { db }) => bannedUsers(db, after));
  route("GET", "user", ofUser, ({ user }, { db }) => aboutUser(db, user));
  route("GET", "user-matches", ofUser, ({ user, after }, { db }) => matchesOf(db, user, after));
  route("GET", "export", ofUser, ({ user }, { db }) => exportUser(db, user));
  route("GET", "leaderboards", list, (_, { db }) =>
    Promise.all(rated.map(async ({ game }) => ({ game, players: await bestPlayers(db, game) }))),
  );
  for (const file of ["replay", "desyncReport"] as const) {
    route("GET", file, ofMatch, async ({ id }, context) => {
      const { room, number } = await keptMatch(context, id);
      return server[file](context.env, room, number);
    });
  }
  route("POST", "close", ofMatch, async ({ id }, context) =>
    server.room(context.env, (await keptMatch(context, id)).room).close(),
  );
  route("POST", "ban", ofUser, ({ user, after }, context) => ban(context, user, after));
  route("POST", "unban", ofUser, ({ user }, { db }) => unban(db, user));
  route("POST", "erase", ofUser, ({ user }, context) => erase(context, user));
  return app;
}

/** The page has no data in it. It loads nothing from elsewhere, and no other page may frame it. */
function page(access: "open" | "locked"): Response {
  const nonce = randomHex(16);
  const own = `script-src 'nonce-${nonce}'; style-src 'nonce-${nonce}'; connect-src 'self'; img-src data:`;
  const html = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Console · Rollroom</title>
<link rel="icon" href="data:,">
<style nonce="${nonce}">${style}</style>
<body data-access="${access}">
<script type="module" nonce="${nonce}">${script}</script>`;
  return new Response(html, {
    headers: {
      ...PRIVATE,
      "Content-Type": "text/html; charset=utf-8",
      "Content-Security-Policy": `default-src 'none'; ${own}; base-uri 'none'; form-action 'none'; frame-ancestors 'none'`,
      // The game's own page has the same origin, and must not reach into a console that it has opened.
      "Cross-Origin-Opener-Policy": "noopener-allow-popups",
    },
  });
}
