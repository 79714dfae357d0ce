import { requireInteger } from "../../core/errors.ts";
import { type Game, type GameTypes, setUp } from "../../core/game.ts";
import { MAX_TIMER_MS } from "../../core/numbers.ts";
import { SeededRandom } from "../../core/random.ts";
import type { WireData } from "../../core/wire/messages.ts";
import type { Client, PlayOptions } from "../client.ts";
import type { SessionOptions } from "../session/options.ts";
import { Session } from "../session/session.ts";
import { SessionClient } from "../session/session-client.ts";
import { whenSeated } from "../session/when-seated.ts";
import { LocalRoom } from "./local-room.ts";

export interface LocalOptions<T extends GameTypes = GameTypes> extends PlayOptions<T> {
  /** Makes the match repeatable. */
  seed?: number;
}

export interface LocalClient<T extends GameTypes = GameTypes> extends Client<T> {
  readonly paused: boolean;
  /** Stops the clock, a turn's included. */
  pause(): void;
  resume(): void;
}

/** The same client with no network. It has every seat that the game needs, unless `localSeats` asks for more. */
export async function connectLocal<T extends GameTypes>(
  game: Game<T>,
  options: LocalOptions<NoInfer<T>> = {},
): Promise<LocalClient<T>> {
  const { min, max } = game.identity.seats;
  const localSeats = requireInteger("bad_option", "localSeats", options.localSeats ?? min, min, max);
  const random = new SeededRandom(options.seed ?? Math.random() * 2 ** 48);
  const clock = options.now ?? (() => performance.now());
  await setUp(game);

  let pausedAt: number | undefined;
  let pausedFor = 0;
  const now = () => (pausedAt ?? clock()) - pausedFor;

  // Replies wait until the session has finished what it is doing, as they would on a network.
  const replies: WireData[] = [];
  let timer: ReturnType<typeof setTimeout> | undefined;
  function deliver() {
    room.wake();
    while (replies.length > 0) session.receive(replies.shift() as WireData);
    clearTimeout(timer);
    const timed = Number.isFinite(room.deadline) && pausedAt === undefined && session.status !== "closed";
    if (timed) timer = setTimeout(deliver, Math.min(room.deadline - now(), MAX_TIMER_MS));
  }
  const reply = (data: WireData) => replies.push(data) === 1 && queueMicrotask(deliver);

  const room = new LocalRoom(game.identity, reply, () => random.uint32(), now);
  // The game's own `netcode` is for a network.
  const offline = { delay: 0, maxRollback: 8, ...options, localSeats, room: "local", token: "", now };
  const session = new Session(game, offline as SessionOptions, {
    messagesPerSecond: 1e9,
    send: (data) => room.receive(data),
    close: () => clearTimeout(timer),
    reconnect() {},
    wakeAt() {},
  });

  class Local extends SessionClient {
    get paused() {
      return pausedAt !== undefined;
    }

    pause() {
      pausedAt ??= clock();
      deliver();
    }

    resume() {
      pausedFor += clock() - (pausedAt ?? clock());
      pausedAt = undefined;
      deliver();
    }

    override update() {
      deliver();
      super.update();
      deliver();
    }
  }

  const seated = whenSeated(session);
  session.opened();
  await seated;
  if (session.error) throw session.error;
  return new Local(session) as unknown as LocalClient<T>;
}
