import { RollroomError } from "../../core/errors.ts";
import { namespaceOf, type RoomBindings } from "./config.ts";

// The rooms of one address are spread over many machines, so they are counted in an object of its own. That is a
// Matchmaker with nobody waiting in it, which spares every server a third binding.

const WINDOW_MS = 60_000;
const COUNT_KEY = "rooms";

export interface CreationCounter {
  countCreation(limit: number): Promise<boolean>;
}

/** Throws if this address has created too many rooms lately. Another Worker that calls this one has no address. */
export async function chargeCreation(env: RoomBindings, address: string | null, perMinute: number): Promise<void> {
  if (!address || perMinute === 0) return;
  const counter = namespaceOf(env, "Matchmaker").getByName(`address ${networkOf(address)}`);
  if (await (counter as unknown as CreationCounter).countCreation(perMinute)) return;
  throw new RollroomError("rate_limited", `An address may create ${perMinute} rooms a minute. Try again shortly.`);
}

/** The counter's side. Its alarm ends the window by clearing the storage. */
export async function countCreation(storage: DurableObjectStorage, limit: number): Promise<boolean> {
  const count = storage.kv.get<number>(COUNT_KEY) ?? 0;
  if (count >= limit) return false;
  storage.kv.put(COUNT_KEY, count + 1);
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
