import { RollroomError } from "../errors.ts";

/** How the instances of one class are saved, in place of a copy of their fields. */
export interface OpaqueHooks<Value> {
  /**
   * Returns bytes that nothing will change, and that are the same on every client. `spare` is what an earlier call
   * returned and no save needs now, so its buffer may be used again.
   */
  save(value: Value, spare?: Uint8Array): Uint8Array;
  /**
   * Returns an instance with the saved contents: `current`, if there is one and it can be written over, or else a new
   * one. The bytes may be loaded again, so it must neither change them nor keep a view of them.
   */
  load(bytes: Uint8Array, current: Value | undefined): Value;
  /** Frees an instance that was replaced, that has left the state, or whose match is closed. */
  dispose?(value: Value): void;
}

/** An opaque class, or with no name the root of a game that has `snapshot` hooks. */
export interface OpaqueType {
  readonly name?: string;
  readonly prototype: object;
  readonly hooks: OpaqueHooks<unknown>;
}

/** The hooks of each class that `opaque` has returned. */
export const listedHooks = /* @__PURE__ */ new WeakMap<object, OpaqueHooks<unknown>>();

/**
 * For a game's `classes`: a class whose instances save themselves, such as a physics world in WebAssembly.
 * What it returns can be used as the class itself.
 */
export function opaque<Type extends { prototype: object }>(type: Type, hooks: OpaqueHooks<Type["prototype"]>): Type {
  if (!type?.prototype || typeof hooks?.save !== "function" || typeof hooks.load !== "function") {
    throw new RollroomError("bad_game", "opaque takes a class, and an object with the functions save and load.");
  }
  // Another name for the class, so that two games can give it different hooks.
  const listed = new Proxy(type, {});
  listedHooks.set(listed, hooks);
  return listed;
}

/** One opaque value, through all the instances that loading gives it. */
export class Holder {
  readonly type: OpaqueType;
  /** Undefined once it is freed, and until it is loaded. */
  instance: unknown;
  /** What it held when it left the state. */
  lastBytes: Uint8Array | undefined;

  constructor(type: OpaqueType, instance?: unknown) {
    this.type = type;
    this.instance = instance;
  }

  load(bytes: Uint8Array): unknown {
    const { name, prototype, hooks } = this.type;
    const loaded = hooks.load(bytes, this.instance);
    if (name && Object.getPrototypeOf(loaded ?? 0) !== prototype) {
      throw new RollroomError("game_error", `The load of classes.${name} must return an instance of that class.`);
    }
    if (loaded !== this.instance) this.free();
    this.instance = loaded;
    return loaded;
  }

  free(): void {
    const { instance } = this;
    this.instance = undefined;
    if (instance !== undefined) this.type.hooks.dispose?.(instance);
  }
}

/** The saved value behind each stand-in. */
export const savedValues = /* @__PURE__ */ new WeakMap<object, SavedValue>();

/** The bytes of an opaque value, or of a stand-in for one. */
export function bytesOfOpaque({ name, hooks }: OpaqueType, value: unknown, spare?: Uint8Array): Uint8Array {
  const saved = savedValues.get(value as object);
  const bytes = saved?.bytes ?? hooks.save(saved ? saved.instance : value, spare);
  // Not `instanceof`, which is false for another realm's.
  if (bytes?.[Symbol.toStringTag] === "Uint8Array") return bytes;
  const hook = name ? `The save of classes.${name}` : "snapshot.save";
  throw new RollroomError("game_error", `${hook} must return a Uint8Array.`);
}

/**
 * An opaque value in a save, or in a decoded state. A copy of the state holds its `standIn`, which loads an instance of
 * its own only when something reads it.
 */
export class SavedValue {
  readonly type: OpaqueType;
  readonly standIn: object;
  /** Undefined if the save passed over it. The stand-in then shows the live value. */
  bytes: Uint8Array | undefined;
  /** The live value that it was saved from, and the instance that was in the state then. */
  holder: Holder | undefined;
  original: unknown;
  wasRead = false;
  readonly #copy: Holder;
  #isLoaded = false;
  #spare: Uint8Array | undefined;

  constructor(type: OpaqueType, bytes?: Uint8Array) {
    this.type = type;
    this.bytes = bytes;
    this.#copy = new Holder(type);
    const read = () => this.instance as object;
    this.standIn = new Proxy(Object.create(type.prototype), {
      get(_, key) {
        const [instance, value] = [read(), Reflect.get(read(), key)];
        // A method may use #private members, which the stand-in lacks.
        const isMethod = typeof value === "function" && key !== "constructor" && !Object.hasOwn(instance, key);
        return isMethod ? value.bind(instance) : value;
      },
      set: (_, key, value) => Reflect.set(read(), key, value),
      has: (_, key) => key in read(),
      ownKeys: () => Reflect.ownKeys(read()),
      getOwnPropertyDescriptor(_, key) {
        const descriptor = Reflect.getOwnPropertyDescriptor(read(), key);
        return descriptor && { ...descriptor, configurable: true };
      },
    });
    savedValues.set(this.standIn, this);
  }

  /** What the stand-in stands for. */
  get instance(): unknown {
    this.wasRead = true;
    if (!this.bytes && this.holder?.instance !== undefined) return this.holder.instance;
    if (!this.#isLoaded) this.#copy.load((this.bytes ?? this.holder?.lastBytes) as Uint8Array);
    this.#isLoaded = true;
    return this.#copy.instance;
  }

  capture(original: unknown, holder: Holder, keepsBytes: boolean): void {
    this.original = original;
    this.holder = holder;
    this.#isLoaded = false;
    this.bytes = keepsBytes ? bytesOfOpaque(this.type, original, this.#spare) : undefined;
    // A stand-in's bytes belong to another save.
    this.#spare = savedValues.has(original as object) ? undefined : this.bytes;
  }

  /** Frees the instance that the stand-in has loaded. */
  release(): void {
    this.#isLoaded = false;
    // An engine that has room for only one state has loaded into the live one.
    if (this.#copy.instance === this.original) this.#copy.instance = undefined;
    this.#copy.free();
  }
}
