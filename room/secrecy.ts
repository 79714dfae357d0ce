import type { RoomMessage, WireData } from "../core/wire/messages.ts";
import { downlink } from "../core/wire/records.ts";
import type { ToRelay } from "./audience/messages.ts";

// The room of a secret game works by allow-list, so that a message which is added later stays closed until it is
// listed here. Nothing on the list may depend on the state, except through the game's own view, effects and result.

const MAY_SEND: readonly (RoomMessage | ToRelay)["type"][] = [
  "welcome",
  "room",
  "change",
  "message",
  "signal",
  "extraKey",
  "refused",
  "error",
  "view",
  "turn",
  "done",
  "live",
  "ended",
  "banned",
  "private",
];

/** Throws if a secret game's room is about to send this. That would be a bug in Rollroom, so the room stops. */
export function requirePublic(data: WireData): void {
  const isText = typeof data === "string";
  const types = isText ? [/^\{"type":"(\w+)"/.exec(data)?.[1]] : downlink.decode(data).map(({ type }) => type);
  const closed = types.filter((type) => (isText ? !MAY_SEND.some((allowed) => allowed === type) : type !== "pong"));
  if (closed.length > 0) throw new Error(`The room of a secret game was about to send ${closed[0]}.`);
}
