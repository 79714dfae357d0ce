import type { StandardSchemaV1 } from "@standard-schema/spec";
import { messageOf, RollroomError } from "./errors.ts";
import { MAX_PAYLOAD_BYTES, MAX_PAYLOAD_DEPTH } from "./limits.ts";

/** The type of a JSON payload: any Standard Schema, or `json<T>()`. */
export type Payload<T = unknown> = StandardSchemaV1<unknown, T>;

/** Declares a payload's type without checking it at run time. */
export function json<T>(): Payload<T> {
  return { "~standard": { version: 1, vendor: "rollroom", validate: (value) => ({ value: value as T }) } };
}

/** The value as a peer would receive it. */
export function viaJson(value: unknown, name: string): unknown {
  try {
    const text = JSON.stringify(value);
    return text === undefined ? undefined : JSON.parse(text);
  } catch (cause) {
    throw new RollroomError("bad_payload", `The ${name} must be JSON: ${messageOf(cause)}`, { cause });
  }
}

export type Parsed = { value: unknown; problem?: undefined } | { value?: undefined; problem: string };

/** Reads a fresh copy, so that a game may keep and change what it is given without touching the log. */
export function parsePayload(schema: Payload | undefined, value: unknown, name: string): Parsed {
  const copy = viaJson(value, name);
  const result = schema?.["~standard"].validate(copy) ?? { value: copy };
  if (result instanceof Promise) throw new RollroomError("bad_game", `The schema of the ${name} must be synchronous.`);
  if (!result.issues) return { value: result.value };
  const [{ path = [], message }] = result.issues;
  const keys = path.map((part) => `.${String(typeof part === "object" ? part.key : part)}`);
  return { problem: `${name}${keys.join("")}: ${message}` };
}

export function requirePayload(schema: Payload | undefined, value: unknown, name: string): unknown {
  const parsed = parsePayload(schema, value, name);
  if (parsed.problem !== undefined) throw new RollroomError("bad_payload", `Invalid ${parsed.problem}`);
  return parsed.value;
}

export function payloadBytes(value: unknown): number {
  return new TextEncoder().encode(JSON.stringify(value)).length;
}

const isShallow = (value: unknown, levels: number): boolean =>
  typeof value !== "object" ||
  value === null ||
  (levels > 0 && Object.values(value).every((item) => isShallow(item, levels - 1)));

export const fitsPayload = (value: unknown, limit: number): boolean =>
  isShallow(value, MAX_PAYLOAD_DEPTH) && payloadBytes(value) <= limit;

/** The value as a peer would receive it. Throws if the room would not take it. */
export function sendable(value: unknown, name: string, limit = MAX_PAYLOAD_BYTES): unknown {
  const copy = viaJson(value, name);
  if (fitsPayload(copy, limit)) return copy;
  const most = `${limit} bytes of JSON, and ${MAX_PAYLOAD_DEPTH} levels deep`;
  throw new RollroomError("too_large", `The ${name} may be at most ${most}.`);
}
