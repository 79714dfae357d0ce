import {
  type Client,
  type ConnectOptions,
  connect,
  type ErrorCode,
  type Game,
  RollroomError,
  type Types,
} from "rollroom";
import * as v from "valibot";
import { onAbort } from "./slot.ts";
import { stored } from "./storage.ts";

const REMEMBERED = 100;
const SEAT_IS_GONE: ErrorCode[] = ["bad_token", "seat_expired", "closed"];

const seatList = v.array(v.object({ room: v.string(), token: v.string() }));
const ofTab = stored("sessionStorage", "seats", seatList, []);
const ofBrowser = stored("localStorage", "seats", seatList, []);

/** Connects, to the seat that this visitor had in the room if it is still theirs. */
export async function takeSeat<T extends Types<Game>>(game: Game<T>, options: ConnectOptions<T>): Promise<Client<T>> {
  const token = options.room && !options.spectate ? await recall(options.room) : undefined;
  try {
    return await connect(game, { ...options, token });
  } catch (error) {
    if (!(token && error instanceof RollroomError && SEAT_IS_GONE.includes(error.code))) throw error;
    for (const seats of [ofTab, ofBrowser]) seats.set(seats.get().filter((seat) => seat.token !== token));
    return takeSeat(game, options);
  }
}

/** Makes the seat survive a reload and a closed tab. Until `signal` aborts, other tabs leave it alone. */
export function rememberSeat(
  { room, token, seat }: Pick<Client, "room" | "token" | "seat">,
  signal: AbortSignal,
): void {
  if (seat < 0) return;
  for (const seats of [ofTab, ofBrowser]) {
    const others = seats.get().filter((other) => other.token !== token);
    seats.set([{ room: spelling(room), token }, ...others].slice(0, REMEMBERED));
  }
  const released = new Promise<void>((release) => onAbort(signal, release));
  navigator.locks?.request(token, { mode: "shared" }, () => released);
}

/** This tab's own seat, or else one that no open tab is using: so a second tab is a second player. */
async function recall(room: string): Promise<string | undefined> {
  const { held = [] } = (await navigator.locks?.query()) ?? {};
  const unused = ofBrowser.get().filter(({ token }) => !held.some(({ name }) => name === token));
  return [...ofTab.get(), ...unused].find((seat) => seat.room === spelling(room))?.token;
}

function spelling(room: string): string {
  return room.toLowerCase().replace(/[\s-]/g, "");
}
