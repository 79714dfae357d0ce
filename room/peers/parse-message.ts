import * as v from "valibot";
import { RollroomError } from "../../core/errors.ts";
import { payloadBytes } from "../../core/game/payload.ts";
import {
  MAX_CHAT_BYTES,
  MAX_COMMAND_BYTES,
  MAX_CRASH_MESSAGE_LENGTH,
  MAX_MOVE_BYTES,
  MAX_PAYLOAD_BYTES,
  MAX_ROLLBACK,
  MAX_SEATS,
} from "../../core/limits.ts";
import { type ClientMessage, PROTOCOL, protocolMismatch } from "../../core/wire/messages.ts";
import { gameIdentity, payload, whole } from "../../core/wire/schemas.ts";

/** A WebRTC description is larger than any payload. */
const MAX_SIGNAL_BYTES = 8192;

const seat = whole(0, MAX_SEATS - 1);
const millis = whole(0, 600_000);

const message = <const Type extends string, Entries extends v.ObjectEntries>(type: Type, entries: Entries) =>
  v.object({ type: v.literal(type), ...entries });

const request = <const Type extends string, Entries extends v.ObjectEntries>(type: Type, entries: Entries) =>
  message(type, { id: v.optional(whole(1)), ...entries });

const clientMessage: v.GenericSchema<unknown, ClientMessage> = v.variant("type", [
  message("hello", {
    protocol: whole(),
    host: v.optional(v.boolean()),
    bots: v.optional(v.pipe(v.array(payload()), v.maxLength(MAX_SEATS))),
    game: gameIdentity,
    token: v.pipe(v.string(), v.maxLength(256)),
    returning: v.boolean(),
    create: v.boolean(),
    localSeats: whole(0, MAX_SEATS),
    ready: v.boolean(),
    player: payload(),
    maxRollback: v.optional(whole(0, MAX_ROLLBACK)),
    options: payload(),
    late: v.optional(v.picklist(["fill", "wait"])),
    gather: v.optional(whole(1, MAX_SEATS)),
    seat: v.optional(seat),
    listed: v.optional(v.boolean()),
    resume: v.optional(v.object({ match: whole(), from: whole(), confirmed: whole() })),
    offlineMs: v.optional(whole()),
  }),
  message("extraKey", {}),
  message("extra", { key: whole() }),
  request("ready", { ready: v.boolean(), options: payload() }),
  request("player", { index: seat, data: payload() }),
  request("options", { data: payload() }),
  request("addBot", { player: payload() }),
  request("kick", { seat, member: v.optional(whole()) }),
  request("setHost", { seat, member: v.optional(whole()) }),
  request("lock", { locked: v.boolean() }),
  request("mute", { muted: v.boolean() }),
  request("start", {}),
  message("say", { data: payload(MAX_CHAT_BYTES), to: v.optional(v.pipe(v.array(seat), v.maxLength(MAX_SEATS))) }),
  message("link", { rtt: millis, jitter: millis }),
  message("loaded", { round: whole(), content: v.optional(whole()) }),
  message("leave", { ifNew: v.optional(v.boolean()) }),
  message("signal", { to: whole(), data: payload(MAX_SIGNAL_BYTES) }),
  message("command", { id: whole(1), seat, data: payload(MAX_COMMAND_BYTES) }),
  message("move", { id: whole(1), seat, data: payload(MAX_MOVE_BYTES), opened: whole() }),
  message("outcome", { outcome: v.object({ frame: whole(1), result: payload() }) }),
  message("diverged", { frame: whole() }),
  message("rebuilt", {}),
  message("closedSeats", { seats: v.pipe(v.array(seat), v.maxLength(MAX_SEATS)) }),
  message("crashed", {
    frame: whole(),
    message: v.pipe(v.string(), v.maxLength(MAX_CRASH_MESSAGE_LENGTH)),
    survived: v.optional(v.boolean()),
  }),
  message("sync", { snapshot: v.boolean() }),
]);

/** A hello of another protocol may have any shape, so that is checked first. */
const foreignHello = v.object({ type: v.literal("hello"), protocol: v.pipe(v.number(), v.notValue(PROTOCOL)) });

export function parseMessage(text: string, maxMoveBytes = MAX_PAYLOAD_BYTES): ClientMessage {
  const json = v.safeParse(v.pipe(v.string(), v.parseJson()), text);
  if (!json.success) throw new RollroomError("bad_message", "A text message must be JSON.");
  if (v.is(foreignHello, json.output)) throw protocolMismatch(json.output.protocol);
  const result = v.safeParse(clientMessage, json.output, { abortEarly: true });
  if (result.success) {
    const { output } = result;
    if (output.type !== "move" || payloadBytes(output.data) <= maxMoveBytes) return output;
    throw new RollroomError("bad_message", `A move of this game may be ${maxMoveBytes} bytes at most.`);
  }
  const [issue] = result.issues;
  const where = v.getDotPath(issue) ?? "the top";
  throw new RollroomError("bad_message", `Invalid message at ${where}: ${issue.message.slice(0, 200)}`);
}
