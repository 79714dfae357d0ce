import type { RollroomError } from "../../core/errors.ts";
import type { Game, GameTypes } from "../../core/game/game.ts";
import { roomInAddress } from "../link/address.ts";
import { joinByLink, type LinkedClient, type LinkOptions } from "../link/join-by-link.ts";

interface Outcome<T extends GameTypes> {
  client?: LinkedClient<T>;
  error?: RollroomError;
}

/** A component's newest options. */
type Holder<T extends GameTypes> = { current: LinkOptions<T> };

interface SharedSeat<T extends GameTypes = GameTypes> {
  game: Game<T>;
  /** The server, and whether it is only to watch. */
  kind: string;
  /** The room that was asked for, if any. */
  room: string | undefined;
  holders: Map<Holder<T>, (outcome: Outcome<T>) => void>;
  outcome?: Outcome<T>;
  attempt: AbortController;
}

const seats = new Set<SharedSeat>();

/** Calls `settle` with the client of this room, which is joined unless it has been. Returns a function that lets go of it. */
export function shareSeat<T extends GameTypes>(
  game: Game<T>,
  holder: Holder<T>,
  settle: (outcome: Outcome<T>) => void,
) {
  const all = seats as unknown as Set<SharedSeat<T>>;
  const { url, spectate } = holder.current;
  const kind = JSON.stringify([url, !!spectate]);
  const room = holder.current.room ?? roomInAddress();
  const isSame = (other: SharedSeat<T>) =>
    other.game === game &&
    other.kind === kind &&
    (other.room === room || (!!room && other.outcome?.client?.room === room));
  const seat: SharedSeat<T> = [...all].find(isSame) ?? {
    game,
    kind,
    room,
    holders: new Map(),
    attempt: new AbortController(),
  };
  // StrictMode lets go at once after its first run. Waiting for the next task means that that run takes no seat.
  if (!all.has(seat)) setTimeout(join, 0, seat);
  all.add(seat);
  seat.holders.set(holder, settle);
  if (seat.outcome) settle(seat.outcome);
  return () => {
    seat.holders.delete(holder);
    if (seat.holders.size > 0) return;
    all.delete(seat);
    seat.attempt.abort();
    seat.outcome?.client?.close();
  };
}

async function join(seat: SharedSeat): Promise<void> {
  const { signal } = seat.attempt;
  if (signal.aborted) return;
  const [{ current: options }] = seat.holders.keys();
  // A socket that is opened hours later needs the newest render's credentials.
  const auth = () => {
    const given = [...seat.holders.keys()].find(({ current }) => current.auth)?.current.auth ?? options.auth ?? "";
    return typeof given === "string" ? given : given();
  };
  try {
    seat.outcome = { client: await joinByLink(seat.game, { ...options, auth: options.auth && auth, signal }) };
  } catch (error) {
    seat.outcome = { error: error as RollroomError };
  }
  if (signal.aborted) seat.outcome.client?.close();
  for (const settle of seat.holders.values()) settle(seat.outcome);
}
