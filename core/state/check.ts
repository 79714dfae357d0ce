import { RollroomError, warn } from "../errors.ts";
import { Sequence } from "../game/random.ts";
import { type Classes, NO_CLASSES, obstacleIn } from "./classes.ts";
import { constants } from "./constant.ts";
import {
  ARRAY,
  builtInKind,
  INSTANCE,
  isCode,
  isObject,
  kindOf,
  sourceOf,
  TYPED,
  type TypedArray,
} from "./containers.ts";
import { type Place, pathOf, walk } from "./walk.ts";

/** Listing a typed array's properties lists every index too, which is too slow in play for a larger one. */
const MAX_SEARCHED_LENGTH = 1 << 16;

const KEPT_RANDOM =
  " is ctx.random or a stream, which is saved already. Pass it to the method that draws, and keep only a stream's name";
const NO_CLASS = " inherits from an object that is no listed class's prototype. List its class, or copy the fields";

const badState = (place: Place, problem: string) => new RollroomError("bad_state", `${pathOf(place)}${problem}.`);

/**
 * Throws `bad_state`, with the path and the cure, for whatever a restored or joined copy would not reproduce.
 * It only warns of a property on a typed array: a copy loses that too, but the rules may never read it.
 */
export function checkState(state: unknown, classes = NO_CLASSES, maxSearchedLength = MAX_SEARCHED_LENGTH): void {
  if (classes.root) return;
  const buffers = new Map<unknown, Place>();
  for (const place of walk(state, (value) => classes.opaqueTypeOf(value))) {
    checkSavable(place, classes);
    const { value } = place;
    if (place.first || !isObject(value)) continue;
    const kind = kindOf(value);
    if (kind < TYPED) {
      checkProperties(place, kind);
      continue;
    }
    const { buffer, length } = value as TypedArray;
    const other = buffers.get(buffer);
    if (builtInKind(Object.getPrototypeOf(value)) !== kind) {
      throw badState(place, ` is an instance of ${value.constructor.name}. Use the typed array that it extends`);
    }
    if (other && !constants.has(value)) {
      throw badState(place, ` is the same buffer as ${pathOf(other)}. Give each typed array its own`);
    }
    buffers.set(buffer, place);
    for (const key of length > maxSearchedLength ? [] : Reflect.ownKeys(value).slice(length)) {
      const problem = "is a property on a typed array, which rollbacks and late joiners lose";
      warn(badState(place, `.${String(key)} ${problem}. Make it a field of a plain object`));
    }
  }
}

/** Saves and hashes keep no paths. When one meets a value that it cannot handle, this finds the path and throws. */
export function refuse(state: unknown, classes: Classes): never {
  for (const place of walk(state, (value) => classes.opaqueTypeOf(value))) checkSavable(place, classes);
  throw new RollroomError("bad_state", "The state changed while it was being read. Keep getters out of it.");
}

function checkSavable(place: Place, classes: Classes): void {
  const { value } = place;
  if (isCode(value) && classes.nameOf(value) === undefined) {
    const cure = typeof value === "symbol" ? "Use a string" : "Make it a method, or list it in the game's classes";
    throw badState(place, ` is a ${typeof value}. ${cure}`);
  }
  if (place.first || !isObject(value)) return;
  const kind = kindOf(value);
  const prototype = Object.getPrototypeOf(value);
  if (kind === INSTANCE && classes.nameOf(prototype) === undefined) {
    if (value instanceof Sequence) throw badState(place, KEPT_RANDOM);
    const obstacle = obstacleIn(prototype);
    if (!obstacle && !sourceOf(prototype)) throw badState(place, NO_CLASS);
    const problem = obstacle ?? "which is not listed. Add it to the game's classes";
    throw badState(place, ` is an instance of ${prototype.constructor?.name || "a class"}, ${problem}`);
  }
  const hole = kind === ARRAY ? (value as unknown[]).findIndex((_, index) => !(index in value)) : -1;
  if (hole >= 0) throw badState(place, `[${hole}] is a hole. Fill the array, or use a Map`);
}

function checkProperties(place: Place, kind: number): void {
  const container = place.value as object;
  for (const key of Reflect.ownKeys(container)) {
    if (kind === ARRAY && key === "length") continue;
    const { enumerable, get, set } = Object.getOwnPropertyDescriptor(container, key) as PropertyDescriptor;
    const saved = typeof key === "string" && (kind < ARRAY || (kind === ARRAY && /^(0|[1-9]\d*)$/.test(key)));
    if (get || set) throw badState(place, `.${String(key)} is a getter or setter. Declare it in a listed class`);
    if (!saved || !enumerable) {
      throw badState(place, `.${String(key)} is a property that copies lose. Make it a field of a plain object`);
    }
  }
}

/** Whether two references in a state of plain data lead to one object that is not a constant. */
export function sharesObjects(state: unknown): boolean {
  for (const { first } of walk(state, (it) => constants.has(it) || kindOf(it) === INSTANCE)) if (first) return true;
  return false;
}
