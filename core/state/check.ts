import { RollroomError } from "../errors.ts";
import { Sequence } from "../game/random.ts";
import { type Classes, NO_CLASSES, obstacleIn } from "./classes.ts";
import { constants } from "./constant.ts";
import {
  ARRAY,
  builtInKind,
  hasFields,
  INSTANCE,
  isCode,
  isObject,
  isTyped,
  KEYED_ARRAY,
  kindOf,
  sourceOf,
  type TypedArray,
} from "./containers.ts";
import { searchForNames } from "./typed-names.ts";
import { type Place, pathOf, walk } from "./walk.ts";

const MAX_LISTED = 40;
const MAX_PASTED = 200;

const KEPT_RANDOM =
  " is ctx.random or a stream, which is saved already. Pass it to the method that draws, and keep only a stream's name";
const NO_CLASS = " inherits from an object that is no listed class's prototype. List one like it, or copy the fields";
/** What Rapier, wasm-bindgen and Emscripten give an object whose data is in their memory. */
const ENGINE_METHODS = ["takeSnapshot", "__destroy_into_raw", "__destroy__", "isAliasOf"];
const USE_OPAQUE =
  "whose data seems to be in an engine's own memory. List the class that owns it as opaque(Class, { save, load })";

/** Whatever a restored or joined copy would not reproduce, in any number of states. Each kind is named once. */
export class Obstacles {
  readonly #classes: Classes;
  readonly #problems = new Map<unknown, string>();
  /** What to write in `classes` for each one that is not listed. */
  readonly #unlisted: string[] = [];

  constructor(classes: Classes) {
    this.#classes = classes;
  }

  /** Only a `thorough` search finds what a save passes over in silence, such as a getter. */
  search(state: unknown, thorough: boolean): this {
    const classes = this.#classes;
    const buffers = new Map<unknown, Place>();
    for (const place of walk(state, (value) => classes.opaqueTypeOf(value))) {
      const { value } = place;
      if (isCode(value) && classes.nameOf(value) === undefined) {
        const cure = typeof value === "symbol" ? "Use a string" : "Make it a method, or list it in the game's classes";
        this.#add(place, ` is a ${typeof value}. ${cure}`);
      }
      if (place.first || !isObject(value)) continue;
      const kind = kindOf(value);
      if (kind === INSTANCE) this.#checkClass(place);
      if (!thorough || place.isClosed) continue;
      if (isTyped(kind)) this.#checkTyped(place, kind, buffers);
      else this.#checkProperties(place, kind);
    }
    return this;
  }

  /** A `bad_state` error with each path and its cure. Undefined if there is none. */
  get error(): RollroomError | undefined {
    const lines = [...this.#problems.values()];
    if (lines.length === 0) return undefined;
    if (lines.length > MAX_LISTED) lines.push(`And ${lines.splice(MAX_LISTED).length} more.`);
    if (this.#unlisted.length > 0)
      lines.push(
        `${this.#classes.names.length > 0 ? "Add to " : ""}classes: { ${this.#unlisted.slice(0, MAX_PASTED).join(", ")} },`,
      );
    return new RollroomError("bad_state", lines.join("\n  "));
  }

  /** By default, `state.bullets[3].onHit` stands for every bullet's. */
  #add(place: Place, problem: string, sort?: unknown): void {
    if (this.#problems.has(sort)) return;
    const line = `${pathOf(place)}${problem}.`;
    const key = sort ?? line.replace(/\d+/g, "");
    if (!this.#problems.has(key)) this.#problems.set(key, line);
  }

  #checkClass(place: Place): void {
    const prototype = Object.getPrototypeOf(place.value);
    if (this.#classes.nameOf(prototype) !== undefined) return;
    const isRandom = place.value instanceof Sequence;
    const obstacle = ENGINE_METHODS.some((method) => method in prototype) ? USE_OPAQUE : obstacleIn(prototype);
    place.isClosed = isRandom || obstacle !== undefined;
    if (this.#problems.has(prototype)) return;
    const name = sourceOf(prototype) && prototype.constructor.name;
    const problem = obstacle ?? "which is not listed. Add it to the game's classes";
    if (isRandom) this.#add(place, KEPT_RANDOM, prototype);
    else if (!obstacle && !sourceOf(prototype)) this.#add(place, NO_CLASS, prototype);
    else this.#add(place, ` is an instance of ${name || "a class"}, ${problem}`, prototype);
    if (place.isClosed) return;
    const isFree = name && ![...this.#classes.names, ...this.#unlisted].includes(name);
    this.#unlisted.push(isFree ? name : `Class${this.#unlisted.length + 1}: /* an object like ${pathOf(place)} */`);
  }

  #checkTyped(place: Place, kind: number, buffers: Map<unknown, Place>): void {
    const array = place.value as TypedArray;
    const other = buffers.get(array.buffer);
    if (builtInKind(Object.getPrototypeOf(array)) !== kind) {
      this.#add(place, ` is an instance of ${array.constructor.name}. Use the typed array that it extends`);
    } else if (other && !constants.has(array)) {
      this.#add(place, ` is the same buffer as ${pathOf(other)}. Give each typed array its own`);
    }
    buffers.set(array.buffer, place);
    searchForNames(array);
  }

  #checkProperties(place: Place, kind: number): void {
    const container = place.value as object;
    const isArray = kind === ARRAY || kind === KEYED_ARRAY;
    for (const key of Reflect.ownKeys(container)) {
      const { enumerable, writable, get, set } = Object.getOwnPropertyDescriptor(container, key) as PropertyDescriptor;
      if (isArray && key === "length") {
        // A restore could not tell that a step had done this, and so would not undo it.
        if (!writable && Object.isExtensible(container))
          this.#add(place, ".length is read-only. Seal the array instead");
        continue;
      }
      const saved = enumerable && typeof key === "string" && (isArray || hasFields(kind));
      if (get || set) this.#add(place, `.${String(key)} is a getter or setter. Declare it in a listed class`);
      else if (!saved) {
        this.#add(place, `.${String(key)} is a property that copies lose. Make it a field of a plain object`);
      }
    }
  }
}

/** Throws `bad_state` for all that a copy would not reproduce. */
export function checkState(state: unknown, classes = NO_CLASSES): void {
  if (classes.root) return;
  const { error } = new Obstacles(classes).search(state, true);
  if (error) throw error;
}

/** Saves and hashes keep no paths. When one meets a value that it cannot handle, this finds the paths and throws. */
export function refuse(state: unknown, classes: Classes): never {
  const { error } = new Obstacles(classes).search(state, false);
  throw error ?? new RollroomError("bad_state", "The state changed while it was being read. Keep getters out of it.");
}

/** Whether two references in a state of plain data lead to one object that is not a constant. */
export function sharesObjects(state: unknown): boolean {
  const skips = (container: object) => constants.has(container) || kindOf(container) === INSTANCE;
  for (const { first } of walk(state, skips, false)) if (first) return true;
  return false;
}
