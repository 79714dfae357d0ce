import { roomKey } from "../../core/wire/room-code.ts";

/** A room's routes have no dot in them, unlike the files of a game that has a folder called rooms. */
const ROOM_ROUTE = /(?<=^[^?]*\/rooms\/)[^/?.]+(?=(\/\w+){0,2}(\?|$))/;
/** Leaves space for the suffix within a code's 64 characters. */
const MAX_STEM_LENGTH = 52;

/**
 * A room keeps the match that it has, which other rules would read differently. So after each edit of the rules, the
 * codes that were in use lead to new rooms. Pages and links keep their codes, and know nothing of it.
 */
export class FreshRooms {
  readonly #firstUsed = new Map<string, number>();
  #edits = 0;

  rulesChanged(): void {
    this.#edits++;
  }

  /** The path at which the server is to be asked. */
  route(path: string): string {
    return path.replace(ROOM_ROUTE, (code) => {
      const key = keyOf(code);
      if (key === undefined) return code;
      if (!this.#firstUsed.has(key)) this.#firstUsed.set(key, this.#edits);
      if (this.#firstUsed.get(key) === this.#edits) return code;
      return encodeURIComponent(`${[...key].slice(-MAX_STEM_LENGTH).join("")}_edit${this.#edits}`);
    });
  }
}

/** Undefined for what is no code. The server refuses that in its own words. */
function keyOf(code: string): string | undefined {
  try {
    return roomKey(decodeURIComponent(code));
  } catch {
    return undefined;
  }
}
