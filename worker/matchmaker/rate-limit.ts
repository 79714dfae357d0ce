import { RollroomError } from "../../core/errors.ts";
import { namespaceOf, type RoomBindings } from "../config.ts";
import type { ServerSettings } from "../settings.ts";
import { matchmakerFor } from "./stub.ts";

// The requests of one caller are spread over many machines, so they are counted in one object for that caller.

const WINDOW_MS = 60_000;
const COUNT_KEY = "count";
/** A player asks once for each attempt at a direct path, of which a full mesh makes 28 at most. */
const ICE_SERVERS_PER_MINUTE = 30;

/** Who has made a request. Another Worker that calls this one has no address, and is not counted. */
export interface Caller {
  user?: string;
  /** Set if the user cost nothing to make. */
  guest?: boolean;
  address?: string;
}

export const addressOf = (request: Request): string | undefined => request.headers.get("CF-Connecting-IP") ?? undefined;

/** A hash to use in place of a user's id or an address. An object's id is such a hash, and is special to its namespace. */
export const pseudonym = (env: RoomBindings, text: string): string =>
  namespaceOf(env, "Matchmaker").idFromName(text).toString();

/** Whom a request is counted against. Players behind a proxy such as Discord's share an address, so a user comes first. */
export function callerId(env: RoomBindings, { user, guest, address }: Caller): string | undefined {
  return address && pseudonym(env, user && !guest ? `user ${user}` : `address ${networkOf(address)}`);
}

/** Throws if this caller has asked for too many rooms that do not exist. A cost of 0 only checks. */
export function chargeCreation(env: RoomBindings, caller: Caller, settings: ServerSettings, cost = 1): Promise<void> {
  return charge(env, caller, "new codes", settings.roomsPerMinute, cost);
}

export function chargeIceServers(env: RoomBindings, caller: Caller): Promise<void> {
  return charge(env, caller, "TURN credentials", ICE_SERVERS_PER_MINUTE);
}

export async function charge(env: RoomBindings, caller: Caller, what: string, limit: number, cost = 1): Promise<void> {
  const id = callerId(env, caller);
  if (!id || limit === 0 || (await matchmakerFor(env, `${what} ${id}`).count(limit, cost))) return;
  throw new RollroomError("rate_limited", `A player may ask for ${limit} ${what} a minute. Try again shortly.`);
}

/** Runs in the caller's object, and says whether it is within the limit. The alarm only tidies up, since it may be lost. */
export async function count(storage: DurableObjectStorage, limit: number, cost: number): Promise<boolean> {
  const now = Date.now();
  const stored = storage.kv.get<{ spent: number; until: number }>(COUNT_KEY);
  const { spent, until } = stored && now < stored.until ? stored : { spent: 0, until: now + WINDOW_MS };
  if (spent >= limit) return false;
  if (cost === 0) return true;
  storage.kv.put(COUNT_KEY, { spent: spent + cost, until });
  if (spent === 0) await storage.setAlarm(until);
  return true;
}

/** One subscriber has a whole /64 of IPv6 addresses. */
function networkOf(address: string): string {
  if (address.includes(".")) return address;
  const [head, tail = []] = address.split("::").map((part) => part.split(":").filter(Boolean));
  const zeros = Array<string>(Math.max(0, 8 - head.length - tail.length)).fill("0");
  return [...head, ...zeros, ...tail].slice(0, 4).join(":");
}
