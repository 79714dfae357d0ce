import { RollroomError } from "../core/errors.ts";
import type { ClientMessage, RoomMessage, WireData } from "../core/wire/messages.ts";
import { downlink } from "../core/wire/records.ts";
import type { ToRelay } from "./audience/messages.ts";

// The room of a secret game works by allow-list, so that a message which is added later stays closed until it is
// listed here. Nothing on these lists may depend on the state, except through the game's own view, effects and result.

const MAY_SEND: readonly (RoomMessage | ToRelay)["type"][] = [
  ...(["welcome", "room", "change", "message", "signal", "refused", "error"] as const),
  ...(["view", "turn", "done", "live", "ended"] as const),
  ...(["banned", "private"] as const),
];

const MAY_RECEIVE: readonly ClientMessage["type"][] = [
  ...(["ready", "player", "link", "loaded", "leave", "say", "signal"] as const),
  ...(["options", "addBot", "kick", "setHost", "lock", "start"] as const),
  ...(["command", "move"] as const),
];

/** Throws if a secret game's room is about to send this. That would be a bug in Rollroom, so the room stops. */
export function requirePublic(data: WireData): void {
  const isText = typeof data === "string";
  const types = isText ? [/^\{"type":"(\w+)"/.exec(data)?.[1]] : downlink.decode(data).map(({ type }) => type);
  const closed = types.filter((type) => (isText ? !MAY_SEND.some((allowed) => allowed === type) : type !== "pong"));
  if (closed.length > 0) throw new Error(`The room of a secret game was about to send ${closed[0]}.`);
}

/** Throws `bad_message` for what only a reader of the log would send. */
export function requireForViews(type: string): void {
  if (type === "ping" || MAY_RECEIVE.some((allowed) => allowed === type)) return;
  throw new RollroomError("bad_message", `A secret game takes no ${type}.`);
}
