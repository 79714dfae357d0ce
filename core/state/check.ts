import { RollroomError } from "../errors.ts";
import { constants } from "./constant.ts";
import {
  ARRAY,
  isCode,
  isHole,
  isObject,
  itemsOf,
  kindOf,
  MAX_DEPTH,
  pathStep,
  TYPED,
  TYPED_ARRAYS,
  type TypedArray,
  UNSUPPORTED,
} from "./containers.ts";

const USE_DATA = "Keep only plain objects, arrays, Maps, Sets, typed arrays and primitives in the state";
const USE_ID = "Store an index or an id instead";

const badState = (path: string, problem: string, cure = USE_DATA) =>
  new RollroomError("bad_state", `${path} ${problem}. ${cure}.`);

/** Throws `bad_state`, with the path and the cure, for whatever a restored or joined copy would not reproduce. */
export function checkState(state: unknown): void {
  inspect(state, false);
}

/** For a fast walk, which keeps no path, once it has met something that it cannot handle. */
export function refuse(state: unknown): never {
  inspect(state, true);
  throw badState("state", "is nested too deeply", USE_ID);
}

/** Saves and encodings keep sharing, so it is refused only where an author is asking for the strict check. */
export function inspect(state: unknown, allowSharing: boolean): void {
  const firstPaths = new Map<object, string>();
  const ancestors = new Set<object>();

  const visit = (value: unknown, path: string): void => {
    if (isCode(value)) throw badState(path, `is a ${typeof value}`, "Store a name, and look it up outside the state");
    if (!isObject(value)) return;
    const kind = kindOf(value);
    if (kind === UNSUPPORTED || (kind >= TYPED && !allowSharing && value.constructor !== TYPED_ARRAYS[kind - TYPED])) {
      throw badState(path, `is an instance of ${value.constructor?.name || "a class"}`);
    }
    const identity = kind >= TYPED ? (value as TypedArray).buffer : value;
    const first = firstPaths.get(identity);
    if (ancestors.has(value)) throw badState(path, `refers back to ${first}, making a cycle`, USE_ID);
    if (first) {
      if (allowSharing || constants.has(value)) return;
      const cure = `${USE_ID}, make a copy, or wrap it in constant() if it never changes`;
      throw badState(path, `is the same ${kind >= TYPED ? "buffer" : "object"} as ${first}`, cure);
    }
    if (ancestors.size >= MAX_DEPTH) throw badState(path, "is nested too deeply", USE_ID);
    firstPaths.set(identity, path);
    if (kind >= TYPED) return;

    for (const key of Reflect.ownKeys(value)) {
      const { enumerable, get, set } = Object.getOwnPropertyDescriptor(value, key) as PropertyDescriptor;
      if (kind === ARRAY && key === "length") continue;
      const saved = typeof key === "string" && (kind < ARRAY || (kind === ARRAY && /^(0|[1-9]\d*)$/.test(key)));
      if (get || set) throw badState(`${path}.${String(key)}`, "is a getter or setter", "Store the value itself");
      if (!saved || !enumerable) {
        throw badState(`${path}.${String(key)}`, "is a property that copies lose", "Make it a field of a plain object");
      }
    }
    const items = itemsOf(value, kind);
    ancestors.add(value);
    for (let index = 0; index < items.length; index++) {
      const item = items[index];
      if (isHole(items, index)) throw badState(`${path}[${index}]`, "is a hole", "Fill the array, or use a Map");
      if (isObject(item) || isCode(item)) visit(item, path + pathStep(kind, items, index));
    }
    ancestors.delete(value);
  };
  visit(state, "state");
}
