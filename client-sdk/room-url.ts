import { RollroomError } from "../core/errors.ts";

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
