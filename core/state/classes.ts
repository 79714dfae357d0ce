import { RollroomError } from "../errors.ts";
import { builtInKind, RECORD, sourceOf } from "./containers.ts";

/** Why no instance with this prototype can be saved, with the cure. Undefined if nothing stands in the way. */
export function obstacleIn(prototype: object | null): string | undefined {
  if (!prototype || builtInKind(prototype) === RECORD) return undefined;
  const source = sourceOf(prototype);
  if (!source && Object.hasOwn(prototype, "next") && Symbol.iterator in prototype) {
    return "which is a generator or an iterator. Keep its progress in ordinary fields";
  }
  if (/\[native code]\s*}$/.test(source)) {
    return `whose data is hidden in the built-in ${prototype.constructor.name}. Keep the data in ordinary fields`;
  }
  // A static member belongs to the class, so its instances can still be copied. A minifier writes it as `static#a`.
  const member = source
    .match(/(?<=[\w$)\]?]\.)#(?!\d)[\w$]+/g)
    ?.find((name) => !source.match(/\bstatic\b[\w *]*#[\w$]+/g)?.some((declared) => declared.endsWith(name)));
  if (member) return `whose ${member} is out of a copy's reach. Drop the #; TypeScript's private is fine`;
  return obstacleIn(Object.getPrototypeOf(prototype));
}

/** A game's `classes`: the names under which its classes and functions are hashed and sent. */
export class Classes {
  readonly #names = new Map<unknown, string>();
  readonly #values = new Map<unknown, { prototype?: object }>();

  constructor(listed: object = {}) {
    for (const [name, value] of Object.entries(listed)) {
      if (typeof value !== "function") {
        throw new RollroomError("bad_game", `classes.${name} must be a class or a function, not ${typeof value}.`);
      }
      this.#values.set(name, value);
      this.#names.set(value, name);
      if (value.prototype && !obstacleIn(value.prototype)) this.#names.set(value.prototype, name);
    }
  }

  /** The name of a listed function, or of the prototype of a listed class whose instances can be saved. */
  nameOf(functionOrPrototype: unknown): string | undefined {
    return this.#names.get(functionOrPrototype);
  }

  named(name: unknown): { prototype?: object } | undefined {
    return this.#values.get(name);
  }
}

export const NO_CLASSES = /* @__PURE__ */ new Classes();
