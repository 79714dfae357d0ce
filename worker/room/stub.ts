import type { Hello } from "../../core/wire/messages.ts";
import { isOutage, outageError } from "../../core/wire/outages.ts";
import type { Place } from "../../room/audience/balancer.ts";
import type { Visitor } from "../../room/host.ts";
import type { Pairing } from "../../room/matchmaking/pool.ts";
import { looksShort, MAX_SHORT_CODE_LENGTH, mintShortCode } from "../../room/matchmaking/short-code.ts";
import { audienceFull } from "../../room/membership/admission.ts";
import type { Order } from "../../room/room.ts";
import { namespaceOf, type RoomBindings } from "../config.ts";
import { fromResult, type Result } from "../errors.ts";
import { type Caller, chargeCreation } from "../matchmaker/rate-limit.ts";
import { upgradeWith } from "../runtime/upgrade.ts";
import type { ServerSettings } from "../settings.ts";
import type { RoomQueries } from "./queries.ts";

/** After this many short codes that were taken, the next is a letter longer. */
const TRIES_AT_A_LENGTH = 3;
const MAX_TRIES = 9;

/** Which object a room is in. */
export interface Destination {
  /** The room's key, and for a room behind a pointer a slash and a random id. */
  name: string;
  jurisdiction?: string;
}

/** With what a matchmaker has left there: a location hint for a new room, and whether it sent this guest. */
export type Located = Destination & Pick<Pairing, "near"> & Pick<Visitor, "matched"> & Pick<SocketFacts, "isReserved">;

/** Who is coming to a room. `pass` is what the page says that a matchmaker gave it. */
export type Guest = Caller & Pick<Visitor, "profile" | "avoidedUsers" | "seatless"> & { pass?: string };

/** The RPC methods of a `Room` object. Calls carry its name, which an object that an alarm woke does not know. */
export interface RoomRpc {
  /** Says which object holds the room of this key. With `creates`, a key that has no room is given an object for one. */
  locate(key: string, guest: Guest, creates: boolean): Promise<Result<Located>>;
  /** Reserves the key, unless it is taken: as a caller's short code, or for a quick match. A running one only gains the pairing. */
  claim(key: string, caller: Caller, pairing?: Pairing): Promise<Result<boolean>>;
  ask(name: string, query: keyof RoomQueries, args: unknown[]): Promise<Result<unknown>>;
  obey(name: string, order: Order): Promise<Result<void>>;
  erasePointer(): Promise<Result<void>>;
  placeSpectator(key: string): Promise<Result<Place>>;
  wakeRelay(name: string): Promise<void>;
}

/** What a `Room` object is told of a socket. */
export interface SocketFacts {
  name: string;
  visitor: Visitor;
  /** Only those whom quick match sent may create this room, and the visitor is not one of them. */
  isReserved?: boolean;
  /** For a spectator's socket to a relay. */
  toRelay?: true;
  /** For a relay's socket to its room. */
  fromRelay?: { index: number; resume: Hello["resume"] };
}

export const keyOfObject = (name: string): string => name.split("/")[0];

export function roomObject(env: RoomBindings, { name, jurisdiction }: Destination, hint?: string) {
  const everywhere = namespaceOf(env, "Room");
  const namespace = jurisdiction ? everywhere.jurisdiction(jurisdiction as DurableObjectJurisdiction) : everywhere;
  const options = hint ? { locationHint: hint as DurableObjectLocationHint } : undefined;
  return namespace.getByName(name, options) as DurableObjectStub & RoomRpc;
}

/** The one way to a room. Each call first asks the object that the key names where the room is. */
export function roomStub(env: RoomBindings, settings: ServerSettings, key: string, caller: Guest = {}) {
  const object = (destination: Destination, near?: string) =>
    roomObject(env, destination, settings.locationHint ?? near);
  const locate = (creates: boolean) => fromResult(object({ name: key }).locate(key, caller, creates));
  function open(to: Located, role: Pick<SocketFacts, "toRelay" | "fromRelay"> = {}): Promise<Response> {
    const { user, profile, avoidedUsers, seatless } = caller;
    const visitor = { user, profile, avoidedUsers, seatless, matched: to.matched };
    return object(to, to.near).fetch(
      upgradeWith({ ...role, name: to.name, visitor, isReserved: to.isReserved } satisfies SocketFacts),
    );
  }
  const balancer = { name: `${key}/audience`, jurisdiction: settings.jurisdiction };
  const relay = (index: number) => ({ ...balancer, name: `${balancer.name}/${index}` });
  const connect = async () => open(await locate(true));

  return {
    connect,
    claim: (pairing?: Pairing) => fromResult(object({ name: key }, pairing?.near).claim(key, caller, pairing)),

    async ask<Q extends keyof RoomQueries>(query: Q, ...args: Parameters<RoomQueries[Q]>) {
      const to = await locate(false);
      return (await fromResult(object(to).ask(to.name, query, args))) as ReturnType<RoomQueries[Q]>;
    },

    async obey(order: Order): Promise<void> {
      const to = await locate(order.type === "create");
      await fromResult(object(to).obey(to.name, order));
    },

    erasePointer: () => fromResult(object({ name: key }).erasePointer()),

    async connectRelay(index: number, resume: Hello["resume"]): Promise<Response> {
      return open(await locate(true), { fromRelay: { index, resume } });
    },

    /** Opens a spectator's socket, to the room or to the relay that the room's balancer picks. */
    async spectate(): Promise<Response> {
      const place = await fromResult(object(balancer).placeSpectator(key));
      if (place === 0) return connect();
      // A caller who has guessed too many short codes is refused a right one too, and a relay must be no way round that.
      if (looksShort(key)) await chargeCreation(env, caller, settings, 0);
      if (place === "full") throw audienceFull();
      if (typeof place === "string") throw isOutage(place) ? outageError(place) : new Error("A room gave no census.");
      return open(relay(place), { toRelay: true });
    },

    wakeRelay: (index: number) => object(relay(index)).wakeRelay(relay(index).name),
  };
}

/** Reserves `first`, or another short code if that is taken. */
export async function claimShortCode(env: RoomBindings, settings: ServerSettings, first: string, caller?: Guest) {
  for (let tries = 1, code = first; tries <= MAX_TRIES; tries++) {
    if (await roomStub(env, settings, code, caller).claim()) return code;
    const length = settings.shortCodeLength + Math.floor(tries / TRIES_AT_A_LENGTH);
    code = mintShortCode(Math.min(length, MAX_SHORT_CODE_LENGTH));
  }
  throw new Error(`None of ${MAX_TRIES} short codes could be claimed.`);
}
