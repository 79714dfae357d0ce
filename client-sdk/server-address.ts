import { RollroomError } from "../core/errors.ts";

/** How to reach a server. */
export interface ServerOptions {
  /** By default, the page's own origin. */
  url?: string | URL;
  /** Given to the server's `authorize` hook. A function is called for each new socket. */
  auth?: string | (() => string | Promise<string>);
  /** Aborts the attempt, and frees the seat. */
  signal?: AbortSignal;
  /** Needed where there is no global one, as in Node 20. */
  WebSocket?: new (
    url: string,
  ) => unknown;
}

/** A route of the server at `base`, which may be http or ws, relative to the page, and have a path of its own. */
export function serverUrl(base: string | URL | undefined, route: string, scheme: "http" | "ws"): URL {
  try {
    const url = new URL(base ?? "/", globalThis.location?.href);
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

export async function withAuth(address: URL, auth: ServerOptions["auth"]): Promise<string> {
  if (auth !== undefined) address.searchParams.set("auth", typeof auth === "string" ? auth : await auth());
  return address.href;
}

/** Checks what a socket needs, and returns a function that gives its address. */
export function socketAddress({ url, auth, WebSocket }: ServerOptions, route: string): () => Promise<string> {
  const address = serverUrl(url, route, "ws");
  if (!WebSocket && !globalThis.WebSocket) {
    throw new RollroomError("bad_option", 'There is no global WebSocket. Pass one, such as the "ws" package\'s.');
  }
  return () => withAuth(address, auth);
}

export function unreachable({ url }: ServerOptions, cause?: unknown): RollroomError {
  return new RollroomError("unreachable", `No Rollroom server answered at ${url ?? "this origin"}.`, { cause });
}
