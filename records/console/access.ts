import type { RecordsBindings } from "../database.ts";
import { digest } from "../hashes.ts";

/** Guesses are not counted, so the secret must be beyond guessing. */
const MIN_SECRET_LENGTH = 16;
const LOOPBACK = /(^|\.)localhost$|^127(\.\d+){3}$|^\[::1\]$/;

export const CLOSED = `The console is closed. To open it, give the Worker a secret of ${MIN_SECRET_LENGTH} characters or more:

    npx wrangler secret put CONSOLE_SECRET
`;

export async function accessOf(request: Request, env: RecordsBindings): Promise<"closed" | "locked" | "open"> {
  if (env.CONSOLE_SECRET) return env.CONSOLE_SECRET.length >= MIN_SECRET_LENGTH ? "locked" : "closed";
  return (await isLocal(request, env)) ? "open" : "closed";
}

/**
 * The database says whether it is Wrangler's stand-in, and no request has a say in that. The host's name can only close
 * the console further: to a tunnel, the local network, or a site that points its own name at this machine.
 */
async function isLocal(request: Request, env: RecordsBindings): Promise<boolean> {
  if (!LOOPBACK.test(new URL(request.url).hostname) || !env.RECORDS) return false;
  const { meta } = await env.RECORDS.prepare("SELECT 1").run();
  return meta.served_by === "miniflare.db";
}

/**
 * Even an open console needs the header. No browser adds it by itself, and another site's page cannot send it without
 * the leave of a preflight, which it never gets.
 */
export async function mayEnter(request: Request, env: RecordsBindings): Promise<boolean> {
  const given = /^Bearer\b ?(.*)$/.exec(request.headers.get("Authorization") ?? "")?.[1];
  if (given === undefined) return false;
  const access = await accessOf(request, env);
  if (access !== "locked") return access === "open";
  // The hashes have one length, so the comparison tells nothing of the secret's. A header can carry only ASCII.
  const secret = encodeURIComponent(env.CONSOLE_SECRET as string);
  const subtle = crypto.subtle as SubtleCrypto & { timingSafeEqual(a: ArrayBuffer, b: ArrayBuffer): boolean };
  return subtle.timingSafeEqual(await digest("console", given), await digest("console", secret));
}
