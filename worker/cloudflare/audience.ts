import { RollroomError } from "../../core/errors.ts";
import { isOutage, outageError } from "../../core/wire/outages.ts";
import type { Census } from "../../room/audience/messages.ts";
import { type NoAnswer, type Place, Usher } from "../../room/audience/usher.ts";
import { looksShort } from "../../room/matchmaking/short-code.ts";
import { audienceFull } from "../../room/membership/admission.ts";
import { callRoom, type RoomCall, roomStub } from "./call-room.ts";
import type { RoomBindings } from "./config.ts";
import { callerAt, chargeCreation } from "./creation-limit.ts";
import { callObject, withOutageCode } from "./platform-errors.ts";
import { RelayObject } from "./relay-object.ts";
import type { ServerSettings } from "./server-settings.ts";

// A room's usher and relays are objects of the Room class too, so that a server needs no other binding. The usher is
// named `<room>/audience`, and a relay `<room>/audience/<index>`. Neither stores anything.

const AUDIENCE = "audience";

export interface AudienceObject {
  fetch(request: Request): Promise<Response>;
}

/** Whether the object of this name is an usher or a relay. */
export const servesAudience = (name = ""): boolean => name.split("/")[1] === AUDIENCE;

export function audienceObject(name: string, env: RoomBindings, settings: ServerSettings): AudienceObject {
  const [room, , index] = name.split("/");
  if (index) return new RelayObject(env, settings, room, Number(index));
  const usher = new Usher({
    settings,
    now: () => Date.now(),
    after: (ms, action) => void setTimeout(action, ms),
    takeCensus: (done) => void takeCensus(env, settings, room).catch(explain).then(done),
  });
  return { fetch: async () => Response.json(await new Promise<Place>((resolve) => usher.place(resolve))) };
}

/** Passes a spectator's socket to the room, or to the relay that the usher names. */
export async function seatSpectator(
  env: RoomBindings,
  settings: ServerSettings,
  call: Pick<RoomCall, "room" | "user" | "address">,
): Promise<Response> {
  const { room, user, address } = call;
  const ask = (name: string, url: string, init?: RequestInit) =>
    callObject(() => roomStub(env, { name, jurisdiction: settings.jurisdiction }).fetch(url, init));
  const answer = await ask(`${room}/${AUDIENCE}`, "https://usher/");
  // During a deploy, the object may still run code that knows of no usher.
  const place = answer.ok ? await answer.json<Place>() : 0;
  if (place === 0) return callRoom(env, settings, { ...call, path: "/connect", socket: true });
  // The room would refuse a right guess of its code like a wrong one, and a relay must be no way round that.
  if (looksShort(room)) await chargeCreation(env, callerAt(address, user), settings, 0);
  if (place === "full") throw audienceFull();
  if (place === "unknown") throw new Error("A room did not answer its usher.");
  if (typeof place === "string") throw outageError(place);
  const query = new URLSearchParams(user ? { user } : {});
  return ask(`${room}/${AUDIENCE}/${place}`, `https://relay/?${query}`, { headers: { Upgrade: "websocket" } });
}

/** A room that refuses, for whatever reason, can tell each spectator why. */
async function takeCensus(env: RoomBindings, settings: ServerSettings, room: string): Promise<Census | "absent"> {
  const answer = await callRoom(env, settings, { room, path: "/census" });
  // A room of the first release takes any path that it does not know for its desync report's.
  if (answer.ok && answer.headers.get("Content-Type")?.includes("json")) return answer.json<Census>();
  await answer.body?.cancel();
  return "absent";
}

/** The spectators' Workers are given only a code, so the cause is logged here. */
function explain(thrown: unknown): NoAnswer {
  const error = withOutageCode(thrown);
  const code = error instanceof RollroomError && isOutage(error.code) ? error.code : "unknown";
  console.error(`Rollroom could not count a room's spectators: ${code}.`, thrown);
  return code;
}
