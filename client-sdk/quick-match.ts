import { type ErrorCode, RollroomError, requireInteger } from "../core/errors.ts";
import { type Game, type GameTypes, setUp } from "../core/game/game.ts";
import { MAX_NAME_LENGTH } from "../core/limits.ts";
import { MAX_TIMER_MS, range } from "../core/numbers.ts";
import {
  MAX_AVOIDED_ROOMS,
  type Matched,
  type MatchmakerMessage,
  type Party,
  type Seek,
} from "../core/wire/matchmaking.ts";
import { KEEP_ALIVE, KEEP_ALIVE_MS, PROTOCOL } from "../core/wire/messages.ts";
import { roomKey } from "../core/wire/room-code.ts";
import type { Client, PlayOptions } from "./client.ts";
import { connect } from "./connect.ts";
import type { ServerOptions } from "./server-address.ts";
import { ServerSocket } from "./server-socket.ts";
import { resolveOptions, type SessionOptions } from "./session/options.ts";

/** Whom `quickMatch` pairs this player with, and how long it waits. */
export interface QuickMatchOptions<T extends GameTypes = GameTypes> extends PlayOptions<T>, ServerOptions {
  /** Only those who name the same region meet. By default it is the continent that the request comes from. */
  region?: string;
  /** Milliseconds until it rejects with `no_match`. By default a minute more than `botsAfter`. It may be Infinity. */
  timeout?: number;
  /** After this many milliseconds, it starts with whoever has come. Bots make up `seats.min`, or are as `bots` says. */
  botsAfter?: number;
  /** In a `dropIn` game: takes a free or bot-held seat in a running quick match, and offers those of a new one. */
  backfill?: boolean;
  /** Friends who give the same party wait for each other, and are seated side by side. */
  party?: Party;
}

/** A little longer than the room itself waits for those who were sent to it. */
const ARRIVAL_MS = 6000;
/** Refusals after which the search goes on: the match started without this client, or a running room refused it. */
const TOO_LATE: ErrorCode[] = ["match_started", "room_full", "room_expired", "room_not_found", "kicked"];

/** Resolves once seated among enough strangers to play. They all asked for the same game, version and options. */
export async function quickMatch<T extends GameTypes>(
  game: Game<T>,
  options: QuickMatchOptions<NoInfer<T>> = {},
): Promise<Client<T>> {
  const { botsAfter, backfill, party, timeout = 60_000 + (botsAfter ?? 0), signal } = options;
  checkOptions(game as Game, options, timeout);
  const { localSeats = 1, late, bots, options: matchOptions } = resolveOptions(game, options as SessionOptions);
  const startedAt = performance.now();
  const avoid: string[] = [];
  const request = (): Seek => ({
    type: "seek",
    protocol: PROTOCOL,
    game: game.identity,
    localSeats,
    options: matchOptions,
    late,
    bots: (bots as unknown[] | undefined)?.length,
    backfill,
    party,
    // Queueing again does not start the wait over.
    botsAfter: botsAfter && Math.max(0, Math.ceil(startedAt + botsAfter - performance.now())),
    avoid: backfill ? avoid.slice(-MAX_AVOIDED_ROOMS) : undefined,
  });

  const search = new AbortController();
  const cancel = () => search.abort(new RollroomError("aborted", "The search was aborted.", { cause: signal?.reason }));
  const giveUp = () => search.abort(new RollroomError("no_match", `Nobody to play with came in ${timeout} ms.`));
  const timer = setTimeout(giveUp, Math.min(timeout, MAX_TIMER_MS));
  if (signal?.aborted) cancel();
  signal?.addEventListener("abort", cancel);
  try {
    await new Promise((resolve, reject) => {
      search.signal.throwIfAborted();
      search.signal.addEventListener("abort", reject);
      setUp(game).then(resolve, reject);
    });
    for (;;) {
      const searching = { ...options, signal: search.signal };
      const matched = await seek(game.identity.name, request, searching);
      const client = await enter(game, matched, searching);
      if (client) return client;
      if (matched.running) avoid.push(roomKey(matched.room));
    }
  } catch (error) {
    throw search.signal.reason ?? error;
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener("abort", cancel);
  }
}

function checkOptions(
  { identity }: Game,
  options: Pick<QuickMatchOptions, "botsAfter" | "backfill" | "party" | "localSeats">,
  timeout: number,
): void {
  const { botsAfter, backfill, party, localSeats = 1 } = options;
  const bad = (message: string) => new RollroomError("bad_option", message);
  if (botsAfter !== undefined && !(botsAfter >= 0 && botsAfter < timeout)) {
    throw bad(`botsAfter is in milliseconds, from 0 and below the timeout, not ${botsAfter}.`);
  }
  if (!(timeout > 0)) throw bad(`timeout is in milliseconds, above 0, not ${timeout}.`);
  if (party) {
    requireInteger("bad_option", "party.size", party.size, localSeats, identity.seats.max);
    const isCode = typeof party.code === "string" && party.code && party.code.length <= MAX_NAME_LENGTH;
    if (!isCode) throw bad(`party.code is text of 1 to ${MAX_NAME_LENGTH} characters.`);
  }
  // The matchmaker checks the rest for a game that only the server has.
  if (identity.remote) return;
  if (botsAfter !== undefined && !identity.bots) throw bad(`botsAfter needs a bot function in ${identity.name}.`);
  if (backfill && !identity.dropIn) throw bad(`backfill needs dropIn in ${identity.name}.`);
}

/** The matchmaker has decided how many bots there are, and the author's list only names them. */
function botsFor<T extends GameTypes>({ bots: count = 0 }: Matched, { bots }: QuickMatchOptions<T>) {
  return typeof bots === "object" && bots.length > 0 ? range(count).map((index) => bots[index % bots.length]) : count;
}

/** Joins the room that the matchmaker named. Gives undefined if too few players came, or this one came too late. */
async function enter<T extends GameTypes>(
  game: Game<T>,
  matched: Matched,
  options: QuickMatchOptions<T> & { signal: AbortSignal },
): Promise<Client<T> | undefined> {
  const { room, seats, pass, running } = matched;
  const invitation = { ...options, room, pass, create: !running, bots: botsFor(matched, options) };
  try {
    const client = await connect(game, invitation);
    const { min } = client.identity.seats;
    if (await othersArrive(client, Math.max(seats, min), min, options.signal)) return client;
    const { error } = client.getSnapshot();
    client.leave();
    if (error) throw error;
  } catch (error) {
    if (!(error instanceof RollroomError && TOO_LATE.includes(error.code))) throw error;
  }
  return undefined;
}

function othersArrive<T extends GameTypes>(
  client: Client<T>,
  sent: number,
  needed: number,
  signal: AbortSignal,
): Promise<boolean> {
  function present(count: number): boolean {
    const { status, seats } = client.getSnapshot();
    if (status === "loading" || status === "playing") return true;
    return status === "lobby" && seats.length >= count && seats.every(({ online }) => online);
  }

  return new Promise((resolve) => {
    function finish(arrived: boolean) {
      clearTimeout(timer);
      unsubscribe();
      signal.removeEventListener("abort", check);
      resolve(arrived);
    }
    function check() {
      if (signal.aborted || client.status === "closed") finish(false);
      else if (present(sent)) finish(true);
    }
    const timer = setTimeout(() => finish(present(needed)), ARRIVAL_MS);
    const unsubscribe = client.subscribe(check);
    signal.addEventListener("abort", check);
    check();
  });
}

/** Waits at the matchmaker until it names a room. A socket that is lost, as in a deploy, queues again. */
export function seek(
  game: string,
  request: () => Seek,
  options: ServerOptions & { region?: string; signal: AbortSignal },
): Promise<Matched> {
  const { region, signal } = options;
  const query = new URLSearchParams({ game, ...(region !== undefined && { region }) });
  let answered = true;
  let stop: (() => void) | undefined;

  return new Promise<Matched>((resolve, reject) => {
    const socket: ServerSocket = new ServerSocket(options, () => `quick-match?${query}`, {
      opened() {
        socket.reached = answered = true;
        socket.send(JSON.stringify(request()));
      },
      receive(data) {
        answered = true;
        if (data === KEEP_ALIVE.response) return;
        const message: MatchmakerMessage = JSON.parse(data as string);
        if (message.type === "matched") resolve(message);
        else reject(new RollroomError(message.problem.code, message.problem.message));
      },
      refused: reject,
      failed: reject,
    });
    signal.throwIfAborted();
    const abort = () => reject(signal.reason);
    const keepAlive = setInterval(() => {
      if (answered) socket.send(KEEP_ALIVE.request);
      else socket.reconnect();
      answered = !answered;
    }, KEEP_ALIVE_MS);
    stop = () => {
      signal.removeEventListener("abort", abort);
      clearInterval(keepAlive);
      socket.close();
    };
    signal.addEventListener("abort", abort);
    socket.reconnect();
  }).finally(() => stop?.());
}
