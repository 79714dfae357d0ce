import { RollroomError } from "../../core/errors.ts";
import { namespaceOf, type RoomBindings } from "./config.ts";
import { callObject } from "./platform-errors.ts";
import type { ServerSettings } from "./server-settings.ts";

// The rooms of one caller are spread over many machines, so they are counted in an object of its own. That is a
// Matchmaker with nobody waiting in it, which spares every server a third binding.

const WINDOW_MS = 60_000;
const COUNT_KEY = "rooms";

type Limit = Pick<ServerSettings, "roomsPerMinute">;

export interface CreationCounter {
  countCreation(limit: number, cost?: number): Promise<boolean>;
}

/**
 * Whom a request to a room is counted against: its user, since players behind a proxy such as Discord's share an
 * address, or else its address. Another Worker that calls this one has no address, and is not counted.
 */
export function callerOf(request: Request): string | undefined {
  return callerAt(request.headers.get("Address"), new URL(request.url).searchParams.get("user"));
}

/** The same, for the Worker, which has both to hand. */
export function callerAt(address?: string | null, user?: string | null): string | undefined {
  if (!address) return undefined;
  return user ? `user ${user}` : `address ${networkOf(address)}`;
}

/** Throws if this caller has asked for too many rooms that do not exist. A cost of 0 only checks. */
export async function chargeCreation(
  env: RoomBindings,
  caller: string | undefined,
  { roomsPerMinute }: Limit,
  cost = 1,
): Promise<void> {
  if (!caller || roomsPerMinute === 0) return;
  const counter = () => namespaceOf(env, "Matchmaker").getByName(caller) as unknown as CreationCounter;
  if (await callObject(() => counter().countCreation(roomsPerMinute, cost))) return;
  throw new RollroomError("rate_limited", `A player may try ${roomsPerMinute} new codes a minute. Try again shortly.`);
}

/** The counter's side. Its alarm ends the window by clearing the storage. */
export async function countCreation(storage: DurableObjectStorage, limit: number, cost = 1): Promise<boolean> {
  const count = storage.kv.get<number>(COUNT_KEY) ?? 0;
  if (count >= limit) return false;
  if (cost === 0) return true;
  storage.kv.put(COUNT_KEY, count + cost);
  if (count === 0) await storage.setAlarm(Date.now() + WINDOW_MS);
  return true;
}

/** One subscriber has a whole /64 of IPv6 addresses. */
function networkOf(address: string): string {
  if (address.includes(".")) return address;
  const [head, tail = []] = address.split("::").map((part) => part.split(":").filter(Boolean));
  const zeros = Array<string>(Math.max(0, 8 - head.length - tail.length)).fill("0");
  return [...head, ...zeros, ...tail].slice(0, 4).join(":");
}
