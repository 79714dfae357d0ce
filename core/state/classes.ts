import { RollroomError } from "../errors.ts";
import type { SnapshotHooks } from "../game/definition.ts";
import { constant } from "./constant.ts";
import { builtInKind, INSTANCE, isObject, kindOf, RECORD, sourceOf } from "./containers.ts";
import { listedHooks, type OpaqueType } from "./opaque.ts";

/** Why no instance with this prototype can be saved, with the cure. Undefined if nothing stands in the way. */
export function obstacleIn(prototype: object | null): string | undefined {
  if (!prototype || builtInKind(prototype) === RECORD) return undefined;
  const source = sourceOf(prototype);
  if (!source && Object.hasOwn(prototype, "next") && Symbol.iterator in prototype) {
    return "which is a generator or an iterator. Keep its progress in ordinary fields";
  }
  const tag = Object.getOwnPropertyDescriptor(prototype, Symbol.toStringTag)?.value;
  if (`${tag}`.startsWith("WebAssembly.")) {
    return "which belongs to WebAssembly. Keep the module in the state with wasmClass, from rollroom/wasm";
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

/** The names under which a game's classes, functions and constants are hashed and sent. */
export class Classes {
  readonly names: readonly string[];
  /** The game's `constants`. */
  readonly constants: object;
  /** With `snapshot` hooks, the whole state is one opaque value. */
  readonly root: OpaqueType | undefined;
  readonly hasOpaque: boolean;
  /** Whether any opaque value has to be freed. */
  readonly disposes: boolean;
  readonly #opaque = new Map<unknown, OpaqueType>();
  readonly #names = new Map<unknown, string>();
  readonly #values = new Map<unknown, { prototype?: object }>();

  constructor(
    listed: object = {},
    { snapshot, constants = {} }: { snapshot?: SnapshotHooks<unknown>; constants?: object } = {},
  ) {
    this.names = Object.keys(listed);
    this.constants = constant({ ...constants });
    for (const [name, given] of Object.entries(listed)) {
      // An instance stands for a class that its library does not export.
      const isSample = isObject(given) && kindOf(given) === INSTANCE;
      const value = isSample ? { prototype: Object.getPrototypeOf(given) } : given;
      if (!isSample && typeof value !== "function") {
        const problem = `must be a class, a function or an instance of a class, not ${typeof value}`;
        throw new RollroomError("bad_game", `classes.${name} ${problem}.`);
      }
      this.#values.set(name, value);
      this.#names.set(value, name);
      const { prototype } = value;
      const hooks = listedHooks.get(value);
      if (hooks) this.#opaque.set(prototype, { name, prototype, hooks });
      else if (prototype && !obstacleIn(prototype)) this.#names.set(prototype, name);
    }
    this.root = snapshot && {
      prototype: Object.prototype,
      hooks: {
        save: (state) => snapshot.save(state),
        // A copy, since this hook may keep the bytes that it is given.
        load: (bytes) => snapshot.load(new Uint8Array(bytes)),
        dispose: snapshot.dispose?.bind(snapshot),
      },
    };
    const types = this.root ? [this.root] : [...this.#opaque.values()];
    this.hasOpaque = types.length > 0;
    this.disposes = types.some(({ hooks }) => hooks.dispose);
  }

  /** Undefined unless the value is an instance of an opaque class, or a stand-in for one. */
  opaqueTypeOf(value: object): OpaqueType | undefined {
    return this.hasOpaque ? this.#opaque.get(Object.getPrototypeOf(value)) : undefined;
  }

  opaqueTypeNamed(name: unknown): OpaqueType | undefined {
    return this.#opaque.get(this.named(name)?.prototype);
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
