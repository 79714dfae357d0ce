import { RollroomError } from "rollroom";
import type { RouteCall, Server } from "rollroom/worker";
import * as v from "valibot";
import { setBlock } from "./blocks.ts";
import { open, type RecordsBindings } from "./database.ts";
import { acceptTransfer, guestId, offerTransfer } from "./guests.ts";
import { leaderboard } from "./leaderboard.ts";
import { finishedGames, openGames } from "./my-games.ts";
import type { Context } from "./rooms.ts";

const WRITES_PER_MINUTE = 10;
const MAX_BODY_BYTES = 2000;

export const text = v.pipe(v.string(), v.maxLength(512));
const list = v.object({ game: text, after: v.optional(text) });
const whole = v.pipe(v.number(), v.integer(), v.minValue(0));
const block = v.object({ room: text, match: whole, player: whole, blocked: v.boolean() });

/** A GET's query, or a POST's JSON. */
export async function readInput<Input>(request: Request, schema: v.GenericSchema<unknown, Input>): Promise<Input> {
  let given: unknown = Object.fromEntries(new URL(request.url).searchParams);
  if (request.method === "POST") {
    const isSmall = Number(request.headers.get("Content-Length") ?? Number.NaN) <= MAX_BODY_BYTES;
    given = isSmall ? await request.json().catch(() => undefined) : undefined;
  }
  const input = v.safeParse(schema, given);
  if (input.success) return input.output;
  throw new RollroomError("bad_message", `This request has no valid ${v.getDotPath(input.issues[0]) ?? "JSON"}.`);
}

function signedIn(user: string | undefined): string {
  if (user !== undefined) return user;
  throw new RollroomError("unauthorized", "This needs a user: a guest's credential, or an id from authorize.");
}

/** What `rollroom/records/client` calls. */
export function addPlayerRoutes(server: Server<RecordsBindings>): void {
  function route<Input>(
    method: "GET" | "POST",
    path: string,
    schema: v.GenericSchema<unknown, Input>,
    answer: (input: Input, call: Context & RouteCall<unknown>) => Promise<unknown>,
  ): void {
    server.route(method, `/records/${path}`, async (call) => {
      const { request, env } = call;
      const input = await readInput(request, schema);
      if (method === "POST") await server.limit(env, request, "changes to records", WRITES_PER_MINUTE);
      return answer(input, { ...call, server, db: await open(env) });
    });
  }

  server.route("GET", "/records/id", async ({ user }) => signedIn(user));
  route("GET", "leaderboard", list, ({ game }, { db, user }) => leaderboard(db, game, user));
  route("GET", "open", list, ({ game, after }, call) => openGames(call, signedIn(call.user), game, after));
  route("GET", "finished", list, ({ game, after }, { db, user }) => finishedGames(db, signedIn(user), game, after));
  route("POST", "block", block, (input, { db, user }) => setBlock(db, signedIn(user), input, input.blocked));
  route("POST", "accept-transfer", v.object({ code: text }), ({ code }, { db }) => acceptTransfer(db, code));
  route("POST", "offer-transfer", v.object({}), async (_, { db, user, auth }) => {
    if (auth && user !== undefined && user === (await guestId(auth))) return offerTransfer(db, user, auth);
    throw new RollroomError("not_allowed", "Only a guest is moved by a link. An account signs in on the other device.");
  });
}
