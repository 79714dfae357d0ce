import { type Game, type GameTypes, RollroomError } from "rollroom";
import { randomHex } from "./hashes.ts";
import type { FinishedGame, Leaderboard, OpenGame, Page } from "./shapes.ts";

export type { FinishedGame, Leaderboard, ListedPlayer, OpenGame, Page, Standing } from "./shapes.ts";

/** Which server `connectRecords` asks, and as whom. */
export interface RecordsOptions {
  /** The server's whole address, or its path on this site. By default, the page's own origin. */
  url?: string | URL;
  /** For accounts of your own: what your `authorize` takes. Without it, the player is this browser's guest. */
  auth?: string | (() => string | Promise<string>);
}

/** A player's records. Every call rejects with a `RollroomError` if it fails. */
export interface Records {
  /** Spread these into the options of `mountLobby`, `joinByLink`, `quickMatch` or `connect`, to play as this player. */
  readonly options: RecordsOptions & { secondPlayerAuth?: string };
  /** The player's own id, by which the owner's console finds them. It is no secret, and signs nobody in. */
  id(): Promise<string>;
  /** The best hundred, and the player's own place. */
  leaderboard(game: Game): Promise<Leaderboard>;
  /** The rooms in which the player has a seat. */
  openGames(game: Game, after?: string): Promise<Page<OpenGame>>;
  /** The player's finished matches, the latest first. */
  finishedGames<T extends GameTypes>(game: Game<T>, after?: string): Promise<Page<FinishedGame<T["result"]>>>;
  /** Keeps quick match from seating the player with an opponent again. `player` is an index into that match's `players`. */
  block(match: { room: string; match: number }, player: number): Promise<void>;
  /** Takes a block back. */
  unblock(match: { room: string; match: number }, player: number): Promise<void>;
  /** A link to this page, or to `page`, that makes another device this guest too. It works once, for ten minutes. */
  transferLink(page?: string | URL): Promise<string>;
  /**
   * If such a link opened this page, takes it out of the address and becomes its guest. Anyone can send a link, so
   * `agrees` is asked first: by default, the browser's `confirm`. Resolves to whether the guest changed.
   */
  acceptTransfer(agrees?: () => boolean | Promise<boolean>): Promise<boolean>;
}

const TRANSFER = /^#transfer=(\w+)$/;
const QUESTION =
  "Play here as the player who made this link? Any games and rating that this browser has are left behind.";
/** A match is recorded a moment after its players have seen it end. */
const BLOCK_RETRIES_MS = [500, 2000];

/** The page's side of `createServerWithRecords`. It makes no request until it is asked for something. */
export function connectRecords({ url, auth: account }: RecordsOptions = {}): Records {
  const base = new URL(url ?? "/", globalThis.location?.href).href.replace(/^ws/, "http").replace(/\/+$/, "");
  const guest = guestOf(base);
  const auth = account ?? (() => guest.get() ?? guest.set(`guest.${randomHex(32)}`));
  /** A visitor who has only looked at the page has no games, and costs no request. */
  const isNew = () => account === undefined && !guest.get();

  async function call<Answer>(path: string, body?: object): Promise<Answer> {
    const headers = { Authorization: `Bearer ${typeof auth === "function" ? await auth() : auth}` };
    const post = body && { method: "POST", body: JSON.stringify(body) };
    let problem: Partial<RollroomError> | undefined;
    let cause: unknown;
    try {
      const response = await fetch(`${base}/records/${path}`, { headers, ...post });
      if (response.ok) return (await response.json()) as Answer;
      problem = (await response.json()) as Partial<RollroomError>;
    } catch (error) {
      cause = error;
    }
    if (problem?.code && problem.message) throw new RollroomError(problem.code, problem.message);
    throw new RollroomError("unreachable", `No server with records answered at ${base}.`, { cause });
  }

  const list = <Answer>(path: string, { identity }: Game, after?: string) =>
    call<Answer>(`${path}?${new URLSearchParams({ game: identity.name, ...(after && { after }) })}`);

  async function setBlock(body: object, [delay, ...delays] = BLOCK_RETRIES_MS): Promise<void> {
    try {
      await call("block", body);
    } catch (error) {
      if (delay === undefined || (error as RollroomError).code !== "room_not_found") throw error;
      await new Promise((resolve) => setTimeout(resolve, delay));
      await setBlock(body, delays);
    }
  }

  return {
    options: account === undefined ? { url, auth, secondPlayerAuth: "" } : { url, auth },
    id: () => call("id"),
    leaderboard: (game) => list("leaderboard", game),
    openGames: async (game, after) => (isNew() ? { items: [] } : list("open", game, after)),
    finishedGames: async (game, after) => (isNew() ? { items: [] } : list("finished", game as Game, after)),
    block: ({ room, match }, player) => setBlock({ room, match, player, blocked: true }),
    unblock: ({ room, match }, player) => setBlock({ room, match, player, blocked: false }),

    async transferLink(page = location.origin + location.pathname) {
      // A browser sends no fragment to any server, so the code enters no log.
      return new URL(`#transfer=${await call<string>("offer-transfer", {})}`, page).href;
    },
    async acceptTransfer(agrees = () => confirm(QUESTION)) {
      const code = TRANSFER.exec(location.hash)?.[1];
      if (!code) return false;
      history.replaceState(history.state, "", location.pathname + location.search);
      if (!(await agrees())) return false;
      guest.set(await call("accept-transfer", { code }));
      return true;
    },
  };
}

/** Each server has a credential of its own, so that none can sign in at another. Blocked storage keeps it for one visit. */
function guestOf(server: string) {
  const key = `rollroom:guest:${server}`;
  let unstored: string | undefined;
  function set(credential: string): string {
    try {
      localStorage.setItem(key, credential);
    } catch {
      unstored = credential;
    }
    return credential;
  }
  function read(): string | null {
    try {
      return localStorage.getItem(key);
    } catch {
      return null;
    }
  }
  return { set, get: () => unstored ?? read() };
}
