import { gameError, RollroomError } from "../core/errors.ts";

/** How to reach a server. */
export interface ServerOptions {
  /** By default, the page's own origin. */
  url?: string | URL;
  /** Given to the server's `authorize` hook. A function is called for each new socket, and has 10 s. */
  auth?: string | (() => string | Promise<string>);
  /** Aborts the attempt, and frees the seat unless a `token` held it already. */
  signal?: AbortSignal;
  /** Needed where there is no global one, as in Node 20. */
  WebSocket?: new (
    url: string,
  ) => unknown;
}

/** Sockets that may fail before a server that has never answered is given up on. */
const MAX_ATTEMPTS = 4;
/** A request for a token that was made as the network went can hang for good. */
const AUTH_MS = 10_000;

/** A route of the server at `base`, which may be http or ws, relative to the page, and have a path of its own. */
export function serverUrl(base: string | URL | undefined, route: string, scheme: "http" | "ws"): URL {
  try {
    const url = new URL(withScheme(String(base ?? "/")), globalThis.location?.href);
    const secure = /^(?:http|ws)(s?):$/.exec(url.protocol)?.[1];
    if (secure === undefined) throw new TypeError();
    return new URL(`${scheme}${secure}://${url.host}${url.pathname.replace(/\/+$/, "")}/${route}`);
  } catch {
    throw new RollroomError(
      "bad_option",
      `url must be the server's address, such as "https://my-game.example", not ${base}.`,
    );
  }
}

/** People leave the scheme out, and "my-game.example" alone would be a path on the page's own host. */
export function withScheme(pasted: string): string {
  const address = pasted.replace(/\p{Cf}/gu, "").trim();
  if (/^(localhost|[\d.]{7,}|\[[\da-f:]+\])(:\d+)?(\/|$)/i.test(address)) return `http://${address}`;
  return /^[^/:.][^/:]*\.\p{L}[^/:.]+\.?(:\d+)?(\/|$)/u.test(address) ? `https://${address}` : address;
}

export async function withAuth(address: URL, auth: ServerOptions["auth"]): Promise<string> {
  let timer: ReturnType<typeof setTimeout> | undefined;
  const ask = (give: () => string | Promise<string>) =>
    new Promise<string>((resolve, reject) => {
      timer = setTimeout(reject, AUTH_MS, new Error(`No answer in ${AUTH_MS} ms.`));
      Promise.resolve(give()).then(resolve, reject);
    });
  try {
    if (auth !== undefined) address.searchParams.set("auth", typeof auth === "string" ? auth : await ask(auth));
    return address.href;
  } catch (cause) {
    throw gameError("auth failed", cause);
  } finally {
    clearTimeout(timer);
  }
}

/**
 * Checks what a socket needs, and gives the address for each attempt. Those are counted here, because partysocket
 * reports nothing of use about one that never made a socket. `onTrouble` hears of each reason to give up.
 */
export function dial(options: ServerOptions, route: string, onTrouble: (error: RollroomError) => void) {
  const address = serverUrl(options.url, route, "ws");
  if (!options.WebSocket && !globalThis.WebSocket) {
    throw new RollroomError("bad_option", 'There is no global WebSocket. Pass one, such as the "ws" package\'s.');
  }
  let attempts = 0;
  return (): Promise<string> => {
    if (++attempts > MAX_ATTEMPTS) onTrouble(unreachable(options));
    const next = withAuth(address, options.auth);
    next.catch(onTrouble);
    return next;
  };
}

export function unreachable({ url }: ServerOptions, cause?: unknown): RollroomError {
  return new RollroomError("unreachable", `No Rollroom server answered at ${url ?? "this origin"}.`, { cause });
}
