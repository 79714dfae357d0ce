import { COMPILING, DEFERRING, LOCAL_DATE, UNSHARED } from "./hazards.ts";

export interface ForbiddenCall {
  name: string;
  /** A line of a stack trace, such as `step (game.ts:12:5)`. */
  caller: string;
}

type Callable = (...values: unknown[]) => unknown;

/** Enough to name every culprit of a frame, without a stack trace for each turn of a hot loop. */
const MAX_CALLS = 200;

/** What a call that would run later gives back. It passes for a promise, and for Node's handle on a timer. */
const NEVER = /* @__PURE__ */ Object.assign(new Promise(() => {}), { ref() {}, unref() {} });

/** Replaces globals with ones that take note of calls, until `restore`. They still work, unless they would run later. */
export class CallWatch {
  readonly #undo: (() => void)[] = [];
  #calls: ForbiddenCall[] | undefined;

  constructor(allowed: readonly string[], names = UNSHARED) {
    for (const name of names.filter((name) => !allowed.includes(name))) {
      if (name === "await") this.#watchPromises();
      else this.#watch(name);
    }
    // Node's console defers its own work, which is no fault of the game's.
    for (const [key, method] of names.includes("await") ? Object.entries(console) : []) {
      if (typeof method !== "function" || key === "Console") continue;
      this.#replace(console, key, (...values: unknown[]) =>
        this.#noting(undefined, () => method.apply(console, values)),
      );
    }
  }

  /** The forbidden calls that `action` makes, each place once. */
  during(action: () => void): ForbiddenCall[] {
    const calls: ForbiddenCall[] = [];
    this.#noting(calls, action);
    return distinct(calls);
  }

  /** The same for all that runs until `action` settles. */
  async until(action: () => Promise<unknown>): Promise<ForbiddenCall[]> {
    const calls: ForbiddenCall[] = [];
    this.#calls = calls;
    await action().finally(() => {
      this.#calls = undefined;
    });
    return distinct(calls);
  }

  restore(): void {
    for (const undo of this.#undo.splice(0).reverse()) undo();
  }

  #noting(calls: ForbiddenCall[] | undefined, action: () => void): void {
    const outer = this.#calls;
    this.#calls = calls;
    try {
      action();
    } finally {
      this.#calls = outer;
    }
  }

  #note(name: string): void {
    if (!this.#calls || this.#calls.length >= MAX_CALLS) return;
    // Above the caller on the stack are this function and the trap or hook that called it.
    const error = new Error();
    // Node compiles parts of itself on the first use of `fetch` or `import`.
    if (COMPILING.includes(name) && isOfNode(framesOf(error)[2] ?? "")) return;
    this.#calls.push({ name, caller: locate(error, 2) });
  }

  #watch(path: string, name = path): void {
    const keys = path.split(".");
    const key = keys.pop() as string;
    const owner = keys.reduce<object | undefined>((outer, inner) => outer && Reflect.get(outer, inner), globalThis);
    if (!owner || !(key in owner)) return;
    const defers = DEFERRING.includes(path);
    const traps: ProxyHandler<Callable> = {
      apply: (original, self, values) => {
        // Making an instance of a module that was imported compiles nothing.
        if (name !== "WebAssembly.instantiate" || !(values[0] instanceof WebAssembly.Module)) this.#note(name);
        // The callback would meet a match that is gone, and an interval would keep the process alive.
        if (defers && this.#calls) return NEVER;
        return Reflect.apply(original, self, values);
      },
      construct: (original, values, target) => {
        // A date that is made from a given time reads no clock.
        if (name !== "Date" || values.length === 0) this.#note(name);
        else if (values.length > 1) this.#note(LOCAL_DATE);
        return Reflect.construct(original, values, target);
      },
    };
    this.#replace(owner, key, new Proxy(Reflect.get(owner, key) as Callable, traps));
  }

  /** An `await` calls nothing that can be replaced. Node reports it, and a browser shows only `then`. */
  #watchPromises(): void {
    const hooks = globalThis.process?.getBuiltinModule?.("node:v8").promiseHooks;
    if (!hooks) this.#watch("Promise.prototype.then", "await");
    else this.#undo.push(hooks.onInit((_promise, parent) => parent !== undefined && this.#note("await")) as () => void);
  }

  #replace(owner: object, key: string, value: unknown): void {
    const own = Object.getOwnPropertyDescriptor(owner, key);
    Object.defineProperty(owner, key, { value, configurable: true, writable: true });
    this.#undo.push(() => (own ? Object.defineProperty(owner, key, own) : Reflect.deleteProperty(owner, key)));
  }
}

const distinct = (calls: ForbiddenCall[]) =>
  calls.length === 0 ? calls : [...new Map(calls.map((call) => [call.name + call.caller, call])).values()];

/** The frames of an error's stack trace that have a place in a source file. */
const framesOf = (error: unknown) =>
  ((error instanceof Error && error.stack) || "").split("\n").filter((line) => /:\d+:\d+\)?$/.test(line));

const isOfNode = (frame: string) => /[ (]node:/.test(frame);

/** One of those frames, not counting Node's own. */
export function locate(error: unknown, depth = 0): string {
  const frames = framesOf(error).filter((frame) => !isOfNode(frame));
  return frames[depth]?.trim().replace(/^at /, "") ?? "an unknown place";
}
