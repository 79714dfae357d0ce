import { type ErrorCode, RollroomError } from "../core/errors.ts";
import { type Game, type GameTypes, setUp } from "../core/game.ts";
import { MAX_TIMER_MS } from "../core/numbers.ts";
import type { Seek } from "../core/wire/matchmaking.ts";
import { PROTOCOL } from "../core/wire/messages.ts";
import type { Client, PlayOptions } from "./client.ts";
import { connect } from "./connect.ts";
import { seek } from "./seek.ts";
import type { ServerOptions } from "./server-address.ts";
import { resolveOptions, type SessionOptions } from "./session/options.ts";

export interface QuickMatchOptions<T extends GameTypes = GameTypes> extends PlayOptions<T>, ServerOptions {
  /** Only those who name the same region meet. By default it is the continent that the request comes from. */
  region?: string;
  /** Milliseconds until it rejects with `no_match`. A minute by default, and it may be Infinity. */
  timeout?: number;
}

/** A little longer than the room itself waits for those who were sent to it. */
const ARRIVAL_MS = 6000;
/** The others did not wait for this client. */
const TOO_LATE: ErrorCode[] = ["match_started", "room_full", "room_expired"];

/** Resolves once seated among enough strangers to play. They all asked for the same game, version and options. */
export async function quickMatch<T extends GameTypes>(
  game: Game<T>,
  options: QuickMatchOptions<NoInfer<T>> = {},
): Promise<Client<T>> {
  const { timeout = 60_000, signal } = options;
  if (!(timeout > 0)) throw new RollroomError("bad_option", `timeout is in milliseconds, above 0, not ${timeout}.`);
  const { localSeats = 1, late, options: matchOptions } = resolveOptions(game, options as SessionOptions);
  const request: Seek = {
    type: "seek",
    protocol: PROTOCOL,
    game: game.identity,
    localSeats,
    options: matchOptions,
    late,
  };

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
      const client = await tryOnce(game, request, { ...options, signal: search.signal });
      if (client) return client;
    }
  } catch (error) {
    throw search.signal.reason ?? error;
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener("abort", cancel);
  }
}

/** Gives nothing if the room that the matchmaker named did not come together. */
async function tryOnce<T extends GameTypes>(
  game: Game<T>,
  request: Seek,
  options: QuickMatchOptions<T> & { signal: AbortSignal },
): Promise<Client<T> | undefined> {
  const { room, gather } = await seek(request, options);
  const invitation = { ...options, room, gather };
  try {
    const client = await connect(game, invitation);
    if (await othersArrive(client, gather, game.identity.seats.min, options.signal)) return client;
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
