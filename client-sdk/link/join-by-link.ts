import { type ErrorCode, RollroomError, requireOneOf } from "../../core/errors.ts";
import type { Game, GameTypes } from "../../core/game/game.ts";
import { readRoomCode, roomKey } from "../../core/wire/room-code.ts";
import type { Client } from "../client.ts";
import { type ConnectOptions, connect } from "../connect.ts";
import { linkBase, roomInAddress, showInAddress, withRoom } from "./address.ts";
import { answerFor, tokensInUse } from "./roll-call.ts";
import { browserSeats, type KeptSeat, tabSeats } from "./seat-memory.ts";
import { optionsForRecentTable, rememberTable } from "./table-memory.ts";

/** What a tab does when another tab of the browser has a seat in the room: `"join"` as one more player, or `"move"` the seat here. */
export type SecondTab = "join" | "move";

/** The options of `connect`. A `room` is used in place of the one in the address, which is then left alone. */
export interface LinkOptions<T extends GameTypes = GameTypes> extends ConnectOptions<T> {
  /** The page that `client.link` leads to, for a game inside another site's frame. By default it is this page, without its query or hash. */
  linkBase?: string | URL;
  /** By default `"join"` on localhost, where authors test and no friend can be invited, and `"move"` elsewhere. */
  secondTab?: SecondTab | (() => SecondTab | Promise<SecondTab>);
  /** Takes the place of `auth` in a tab that joins as one more player, since a user has only one seat in a room. */
  secondPlayerAuth?: ConnectOptions["auth"];
}

/** A client that can invite others. */
export interface LinkedClient<T extends GameTypes = GameTypes> extends Client<T> {
  /** Brings whoever opens it to this room. */
  readonly link: string;
}

/** The room no longer holds a seat for the token. Being kicked is not among these, or a reload would undo it. */
const LAPSED: ErrorCode[] = [
  "bad_token",
  "seat_expired",
  "match_started",
  "room_expired",
  "closed",
  "desync",
  "too_fast",
];

/** A tick game's room keeps the version that it was made with. A turn game's moves on by itself. */
const isOfOlderRoom = (error: unknown) => error instanceof RollroomError && error.outdated === "room";

/** Whether only this computer can open the page. */
export const isLocalPage = (): boolean => /(^|\.)localhost$|^127(\.\d+){3}$|^\[::1\]$/.test(location.hostname);

/**
 * Joins the room that the page's address names, or makes one and puts it there. The seat is kept over a reload and a
 * closed tab. Resolves once seated.
 */
export async function joinByLink<T extends GameTypes>(
  game: Game<T>,
  options: LinkOptions<NoInfer<T>> = {},
): Promise<LinkedClient<T>> {
  // A bad base is refused before a seat is taken.
  linkBase(options.linkBase);
  const asked = options.room ?? roomInAddress();
  const room = asked === undefined ? undefined : readRoomCode(asked);
  const client = await whileOnPage(options.signal, async (signal) => {
    const attempt = { ...options, signal };
    return (room && (await returnToSeat(game, room, attempt))) || takeNewSeat(game, room, attempt);
  });
  // `null` is what `searchParams.get` gives for a room that is not there.
  if ((options.room ?? undefined) === undefined) showInAddress(room ?? client.room);
  // After a move to a newer room, the address still has the old code.
  if (room !== undefined) remember(seatKey(game, room, options), client);
  return keepSeat(game, client, options);
}

/** Does for a client from elsewhere, such as `quickMatch`, what `joinByLink` does: remembers its seat, and gives it a link. */
export function keepSeat<T extends GameTypes>(
  game: Game<T>,
  client: Client<T>,
  options: Pick<LinkOptions, "url" | "spectate" | "linkBase"> = {},
): LinkedClient<T> {
  const { room, token } = client;
  remember(seatKey(game, room, options), client);
  rememberTable(client as Client);
  const stopAnswering = answerFor(token);
  client.subscribe(() => client.status === "closed" && stopAnswering(client.getSnapshot().error?.code === "replaced"));
  return Object.assign(client, { link: withRoom(linkBase(options.linkBase), room) });
}

/** The token of the seat that this browser remembers in a room, if any. `connect` returns to the seat with it. */
export function rememberedToken(game: Game, room: string, options: Pick<LinkOptions, "url"> = {}): string | undefined {
  return browserSeats.find(seatKey(game, room, { url: options.url }))[0]?.token;
}

/** A page that is left while it joins has not stored its token yet, so it gives back the seat that may be on its way. */
async function whileOnPage<T>(given: AbortSignal | undefined, join: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const attempt = new AbortController();
  const abort = () => attempt.abort(given?.reason);
  const { signal } = attempt;
  if (given?.aborted) abort();
  given?.addEventListener("abort", abort, { signal });
  addEventListener("pagehide", abort, { signal });
  try {
    return await join(signal);
  } finally {
    // This only removes the listeners, since a client that is seated no longer heeds the signal.
    abort();
  }
}

function remember(key: string, { room, token }: Pick<Client, "room" | "token">): void {
  for (const memory of [tabSeats, browserSeats]) memory.keep({ key, room, token });
}

const seatKey = ({ identity }: Game, room: string, { url, spectate }: Pick<LinkOptions, "url" | "spectate">) =>
  JSON.stringify([url ?? "", identity.name, roomKey(room), !!spectate]);

async function returnToSeat<T extends GameTypes>(game: Game<T>, room: string, options: LinkOptions<T>) {
  if (options.token) return undefined;
  for await (const seat of seatsToTry(seatKey(game, room, options), options)) {
    try {
      return await connect(game, { ...options, room: seat.room, token: seat.token });
    } catch (error) {
      // The seat is still held there, so it is remembered in case the page's version goes back.
      if (isOfOlderRoom(error)) continue;
      if (!(error instanceof RollroomError && LAPSED.includes(error.code))) throw error;
      for (const memory of [tabSeats, browserSeats]) memory.forget(seat);
    }
  }
  return undefined;
}

/** The seats that may be this player's, the likeliest first. For a second player it changes `options.auth`. */
async function* seatsToTry(
  key: string,
  options: Pick<LinkOptions, "spectate" | "secondTab" | "auth" | "secondPlayerAuth">,
): AsyncIterable<KeptSeat> {
  const own = tabSeats.find(key).reverse();
  const [visit] = performance.getEntriesByType("navigation") as PerformanceNavigationTiming[];
  // A duplicated tab starts with a copy of the other's storage, so only a reload is sure that the seat is its own.
  if (own.length > 0 && visit?.type === "reload") return yield* own;

  // The browser's oldest seat is the player's own, and any later one is a second tab's.
  const seats = own.length > 0 ? own : browserSeats.find(key);
  const inUse = await tokensInUse(seats);
  for (const seat of own) if (inUse.has(seat.token)) tabSeats.forget(seat);
  const [first] = seats;
  if (first && inUse.has(first.token) && !options.spectate) {
    const { secondTab = isLocalPage() ? "join" : "move" } = options;
    const choice = typeof secondTab === "function" ? await secondTab() : secondTab;
    if (requireOneOf("bad_option", "secondTab", choice, ["join", "move"]) === "move") yield first;
    else options.auth = options.secondPlayerAuth ?? options.auth;
  }
  yield* seats.filter(({ token }) => !inUse.has(token));
}

async function takeNewSeat<T extends GameTypes>(game: Game<T>, room: string | undefined, options: LinkOptions<T>) {
  try {
    return await connect(game, { ...options, ...(optionsForRecentTable(game as Game, room) as object), room });
  } catch (error) {
    if (room === undefined || !isOfOlderRoom(error)) throw error;
    // The new code follows from the old, so that everyone who has the old link meets again.
    const successor = `${room.replace(/_v\d+$/, "").slice(0, 44)}_v${game.identity.version}`;
    return connect(game, { ...options, room: successor, token: undefined, create: true });
  }
}
