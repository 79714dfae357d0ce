import type { Game } from "../../core/game/game.ts";
import type { World } from "../../core/game/world.ts";
import { decodeImage } from "../../core/game/world-save.ts";
import { DATE, INSTANCE, isObject, KEYED_ARRAY, kindOf } from "../../core/state/containers.ts";
import { savedValues } from "../../core/state/opaque.ts";
import { count } from "../count.ts";
import { diffStates, type StateDifference } from "./diff.ts";

/** A call to `ctx.trace`. The value is kept as text, since the step goes on to change it. */
export interface Fencepost {
  label: string;
  value: string;
}

const MAX_FIELDS = 12;
/** A count above this would only take time. */
const MAX_COUNTED_FIELDS = 1000;
const MAX_VALUE_LENGTH = 100;
/** An object that refers to others can lead to the whole state, by very many ways. */
const MAX_SHOWN_OBJECTS = 500;
const MAX_SHOWN_ELEMENTS = 10_000;

// The two ways in which equal states can have different hashes.
const HASH_HOOK_DIFFERS = "the saved bytes are the same, but snapshot.hash is not";
export const CONSTANT_CHANGED =
  "an instance, a Map, a Set or a typed array inside a constant() has been changed, or inside ctx.content";

/** Like JSON, but with what JSON hides: -0, NaN, undefined, classes, and the contents of Maps and Sets. */
export function showValue(root: unknown): string {
  const ancestors: unknown[] = [];
  let shown = 0;
  const show = (value: unknown): string => {
    if (typeof value === "string") return JSON.stringify(value);
    if (typeof value === "function") return value.name;
    if (!isObject(value)) return Object.is(value, -0) ? "-0" : String(value);
    if (savedValues.has(value)) return `an opaque ${savedValues.get(value)?.type.name}`;
    if (ancestors.includes(value)) return "(cycle)";
    if (++shown > MAX_SHOWN_OBJECTS) return "...";
    const kind = kindOf(value);
    if (kind === DATE) return `Date(${(value as Date).getTime()})`;
    ancestors.push(value);
    const fields = () => Object.entries(value).map(([key, item]) => `${key}: ${show(item)}`);
    const items = ArrayBuffer.isView(value) ? [].slice.call(value, 0, MAX_SHOWN_ELEMENTS) : value;
    const text =
      Symbol.iterator in value && kind !== INSTANCE && kind !== KEYED_ARRAY
        ? `[${Array.from(items as Iterable<unknown>, show).join(", ")}]`
        : `${kind === INSTANCE ? `${value.constructor?.name} ` : ""}{ ${fields().join(", ")} }`;
    ancestors.pop();
    return text;
  };
  return show(root);
}

/** The list fills as the world steps, until something else observes it. */
export function collectFenceposts(world: World): Fencepost[] {
  const fenceposts: Fencepost[] = [];
  world.observer = { trace: (label, value) => fenceposts.push({ label, value: showValue(value) }) };
  return fenceposts;
}

const shorten = (text: string) => (text.length > MAX_VALUE_LENGTH ? `${text.slice(0, MAX_VALUE_LENGTH)}...` : text);

function describeDifference({ path, a, b }: StateDifference): string {
  const [place] = path.split(" (first seen at)");
  if (place === path) return `${path} is ${shorten(showValue(b))}, not ${shorten(showValue(a))}`;
  const identity = (first: unknown) => (first === place ? "an object of its own" : `the same object as ${first}`);
  return `${place} is ${identity(b)}, not ${identity(a)}. If that object belongs to the module, list it in the game's constants`;
}

/** One line for each of the first few fields in which two encoded worlds differ, and one that counts the rest. */
export function describeFields(game: Game, expected: Uint8Array, actual: Uint8Array): string[] {
  const [a, b] = [expected, actual].map((bytes) => decodeImage(bytes, game));
  const fields = diffStates(a.state, b.state, MAX_FIELDS + MAX_COUNTED_FIELDS);
  const differences = [
    ...fields.slice(0, MAX_FIELDS),
    ...diffStates(a.table.outcome, b.table.outcome, 1).map((it) => ({ ...it, path: it.path.replace("state", "end") })),
  ];
  const lines = differences.map(describeDifference);
  const more = fields.length - MAX_FIELDS;
  if (more > 0) lines.push(`and ${more < MAX_COUNTED_FIELDS ? "" : "at least "}${count(more, "more field")}`);
  if (diffStates(a.random, b.random, 1).length > 0) lines.push("ctx.random was drawn from a different number of times");
  if (diffStates(a.scopes, b.scopes, 1).length > 0) {
    lines.push("ctx.id or a stream of ctx.random was called a different number of times");
  }
  return lines.length > 0 ? lines : [a.state instanceof Uint8Array ? HASH_HOOK_DIFFERS : CONSTANT_CHANGED];
}

export function describeFencepost(expected: readonly Fencepost[], actual: readonly Fencepost[]): string | undefined {
  const show = (post?: Fencepost) => (post ? `"${post.label}" with ${shorten(post.value)}` : "missing");
  for (let index = 0; index < Math.max(expected.length, actual.length); index++) {
    const [a, b] = [expected.at(index), actual.at(index)];
    if (a?.label === b?.label && a?.value === b?.value) continue;
    return `the first differing fencepost, number ${index + 1} of the frame, is ${show(b)}, not ${show(a)}`;
  }
  return undefined;
}
