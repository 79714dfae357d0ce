import * as v from "valibot";
import { messageOf, RollroomError } from "../core/errors.ts";
import { sendable } from "../core/game/payload.ts";
import type { Access, Authorized, ServerConfig } from "./config.ts";

/** A user's id rides on a socket's attachment, which is small. */
const MAX_USER_LENGTH = 256;
const MAX_AVOIDED_USERS = 100;
const MAX_ORIGIN_LENGTH = 300;
/** What a browser, or Cloudflare Access on its behalf, adds to a request whichever site makes it. */
const AMBIENT_HEADER = /^(cookie$|authorization$|cf-access-)/;

export const userId = v.pipe(v.string(), v.minLength(1), v.maxLength(MAX_USER_LENGTH));
const authorized = v.object({
  user: userId,
  guest: v.optional(v.boolean()),
  profile: v.optional(v.unknown()),
  rating: v.optional(v.pipe(v.number(), v.finite())),
  avoid: v.optional(v.pipe(v.array(userId), v.maxLength(MAX_AVOIDED_USERS))),
});

/** Says whether a page's origin is on the list. An entry such as "https://*.itch.zone" stands for all its subdomains. */
export function originMatcher(origins: readonly string[]): (origin: string) => boolean {
  const patterns = origins.map((origin) => {
    // An app's own scheme, such as capacitor://localhost, has no `origin`.
    const url = URL.canParse(origin) ? new URL(origin) : undefined;
    if (url && /^(\*\.)?[^*]+$/.test(url.host)) return `${url.protocol}//${url.host}`.split("*");
    const examples = '"https://my-game.example" or "https://*.itch.zone"';
    throw new RollroomError("bad_option", `origins must look like ${examples}, not "${origin}".`);
  });
  return (origin) =>
    patterns.some(([start, end]) => (end ? origin.startsWith(start) && origin.endsWith(end) : origin === start));
}

/**
 * The request as `authorize` may see it. The server's own pages, listed sites, and programs that send no origin pass as
 * they are. Any other site is refused, or on a server with no list loses its visitor's cookies.
 */
export function checkOrigin(isListed: ((origin: string) => boolean) | undefined, request: Request): Request {
  const origin = request.headers.get("Origin");
  if (origin === null || origin === new URL(request.url).origin || isListed?.(origin)) return request;
  if (!isListed)
    return new Request(request, { headers: [...request.headers].filter(([name]) => !AMBIENT_HEADER.test(name)) });
  const named = JSON.stringify(origin.slice(0, MAX_ORIGIN_LENGTH));
  throw new RollroomError("origin_not_allowed", `This page's origin is ${named}. Add it to the server's origins.`);
}

/** Returns what the author's hook knows of the user, if anything. */
export async function requireAuthorized<Env>(
  config: ServerConfig<Env>,
  access: Access,
  env: Env,
): Promise<Partial<Authorized>> {
  const verdict = config.authorize ? await config.authorize(access, env) : true;
  if (!verdict) throw new RollroomError("unauthorized", "The server did not accept this client's auth.");
  if (verdict === true) return {};
  try {
    const { profile, ...rest } = v.parse(authorized, typeof verdict === "string" ? { user: verdict } : verdict);
    return { ...rest, profile: profile === undefined ? undefined : sendable(profile, "profile") };
  } catch (error) {
    // The details may quote another user's id, so only the log has them.
    const field = v.isValiError(error) ? (v.getDotPath(error.issues[0]) ?? "answer") : "profile";
    console.error(`authorize gave an invalid ${field}: ${messageOf(error)}`);
    throw new RollroomError("bad_option", `authorize gave an invalid ${field}. The server's log says why.`);
  }
}
