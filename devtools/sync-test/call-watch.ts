import { describeHazard } from "./hazards.ts";

export interface ForbiddenCall {
  name: string;
  /** A line of a stack trace, such as `step (game.ts:12:5)`. */
  caller: string;
}

type Callable = (...values: unknown[]) => unknown;

/** Enough to name every culprit of a frame, without a stack trace for each turn of a hot loop. */
const MAX_CALLS = 200;

/** Replaces the globals that a game must not call with ones that take note, until `restore`. They still work. */
export class CallWatch {
  readonly #undo: (() => void)[] = [];
  #calls: ForbiddenCall[] | undefined;

  constructor(allowed: readonly string[]) {
    const watch = (name: string, owner: object | undefined, key: string) => {
      if (owner && key in owner && describeHazard(name) && !allowed.includes(name)) this.#replace(name, owner, key);
    };
    for (const key of Object.getOwnPropertyNames(Math)) watch(`Math.${key}`, Math, key);
    for (const key of ["getRandomValues", "randomUUID"]) watch(`crypto.${key}`, globalThis.crypto, key);
    watch("performance.now", globalThis.performance, "now");
    watch("Date.now", Date, "now");
    watch("Date", globalThis, "Date");
  }

  /** The forbidden calls that `action` makes, each place once. */
  during(action: () => void): ForbiddenCall[] {
    const calls: ForbiddenCall[] = [];
    this.#calls = calls;
    try {
      action();
    } finally {
      this.#calls = undefined;
    }
    return [...new Map(calls.map((call) => [call.name + call.caller, call])).values()];
  }

  restore(): void {
    for (const undo of this.#undo.splice(0).reverse()) undo();
  }

  #replace(name: string, owner: object, key: string): void {
    const note = () => {
      // Above the caller on the stack are this function and the proxy's trap.
      if (this.#calls && this.#calls.length < MAX_CALLS) this.#calls.push({ name, caller: locate(new Error(), 2) });
    };
    const value = new Proxy(Reflect.get(owner, key) as Callable, {
      apply(original, self, values) {
        note();
        return Reflect.apply(original, self, values);
      },
      construct(original, values, target) {
        // A date that is made from a given time reads no clock.
        if (values.length === 0) note();
        return Reflect.construct(original, values, target);
      },
    });
    const own = Object.getOwnPropertyDescriptor(owner, key);
    Object.defineProperty(owner, key, { value, configurable: true, writable: true });
    this.#undo.push(() => (own ? Object.defineProperty(owner, key, own) : Reflect.deleteProperty(owner, key)));
  }
}

/** A frame of an error's stack trace, counting only those that have a place in a source file. */
export function locate(error: unknown, depth = 0): string {
  const stack = (error instanceof Error && error.stack) || "";
  const frames = stack.split("\n").filter((line) => /:\d+:\d+\)?$/.test(line));
  return frames[depth]?.trim().replace(/^at /, "") ?? "an unknown place";
}
