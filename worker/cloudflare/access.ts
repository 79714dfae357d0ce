import { RollroomError } from "../../core/errors.ts";
import type { Purpose, ServerConfig } from "./config.ts";

/** A user's id rides on a socket's attachment, which is small. */
const MAX_USER_LENGTH = 256;
const MAX_ORIGIN_LENGTH = 300;

/** Each entry as a browser would send it. */
export function normalizeOrigins(origins: readonly string[]): string[] {
  return origins.map((origin) => {
    // An app's own scheme, such as capacitor://localhost, has no `origin`.
    const url = URL.canParse(origin) ? new URL(origin) : undefined;
    if (url?.host && !url.host.includes("*")) return `${url.protocol}//${url.host}`;
    throw new RollroomError("bad_option", `origins must look like "https://my-game.example", not "${origin}".`);
  });
}

/** Only browsers name an origin, and the server's own pages are always welcome. */
export function requireOrigin(origins: readonly string[] | undefined, request: Request): void {
  const origin = request.headers.get("Origin");
  if (!origins || origin === null || origin === new URL(request.url).origin || origins.includes(origin)) return;
  const named = JSON.stringify(origin.slice(0, MAX_ORIGIN_LENGTH));
  throw new RollroomError("origin_not_allowed", `This page's origin is ${named}. Add it to the server's origins.`);
}

/** Returns the user's id, if the author's hook gave one. */
export async function requireAuthorized<Env>(
  config: ServerConfig<Env>,
  purpose: Purpose,
  request: Request,
  env: Env,
): Promise<string | undefined> {
  if (!config.authorize) return undefined;
  const bearer = /^Bearer (.+)$/i.exec(request.headers.get("Authorization") ?? "")?.[1];
  const auth = new URL(request.url).searchParams.get("auth") ?? bearer;
  const verdict = await config.authorize({ ...purpose, auth, request }, env);
  if (!verdict) throw new RollroomError("unauthorized", "The server did not accept this client's auth.");
  if (verdict === true) return undefined;
  if (typeof verdict === "string" && verdict.length <= MAX_USER_LENGTH) return verdict;
  throw new RollroomError(
    "bad_option",
    `authorize must return a boolean, or an id of up to ${MAX_USER_LENGTH} characters.`,
  );
}
