/** The functions of `Math` whose results the language leaves to each engine. `math` has them all. */
const INEXACT_MATH: readonly string[] = [
  "sin",
  "cos",
  "tan",
  "asin",
  "acos",
  "atan",
  "atan2",
  "sinh",
  "cosh",
  "tanh",
  "asinh",
  "acosh",
  "atanh",
  "exp",
  "expm1",
  "log",
  "log1p",
  "log2",
  "log10",
  "pow",
  "cbrt",
  "hypot",
];

/** The methods of a `Date` that go by the player's time zone. */
const LOCAL_TIME: readonly string[] = [
  ...["FullYear", "Month", "Date", "Hours", "Minutes"].flatMap((part) => [`get${part}`, `set${part}`]),
  ...["getDay", "getTimezoneOffset", "toString", "toDateString", "toTimeString"],
].map((method) => `Date.prototype.${method}`);

/** What `new Date(2030, 0, 1)` is reported as. */
export const LOCAL_DATE = "new Date(year, month)";

/** Globals whose results differ from one client to the next. */
export const UNSHARED: readonly string[] = [
  ...INEXACT_MATH.map((method) => `Math.${method}`),
  "Math.random",
  "crypto.getRandomValues",
  "crypto.randomUUID",
  "performance.now",
  ...LOCAL_TIME,
  "Date.now",
  "Date",
];

/** Globals that do nothing but call a function later. */
export const TIMERS: readonly string[] = [
  "setTimeout",
  "setInterval",
  "setImmediate",
  "queueMicrotask",
  "requestAnimationFrame",
  "requestIdleCallback",
  "process.nextTick",
  "scheduler.postTask",
];

/** Every way of running later. "await" stands for a promise's `then` too. */
export const DEFERRING: readonly string[] = [
  ...TIMERS,
  "await",
  "fetch",
  "postMessage",
  "MessagePort.prototype.postMessage",
  "BroadcastChannel.prototype.postMessage",
  "AbortSignal.timeout",
];

/** These make code from text or bytes, which a Worker may not do once it has started. */
export const COMPILING: readonly string[] = [
  "eval",
  "Function",
  "WebAssembly.compile",
  "WebAssembly.compileStreaming",
  "WebAssembly.instantiate",
  "WebAssembly.instantiateStreaming",
  "WebAssembly.Module",
];

const LATER =
  "runs code after the frame is over, where no rollback undoes it. Count frames in the state, and ctx.emit sounds.";
const RANDOM = "gives every client another number. Use ctx.random.";
const TIME_ZONE = "goes by each player's time zone. Use Date.UTC and the UTC methods.";
const CLOCK = "reads a clock that no other client shares. Count frames with ctx.frame.";

/** Why a global such as `"Math.sin"` must not be used in a game's rules, and what to use. Undefined if it may be. */
export function describeHazard(name: string): string | undefined {
  if (["Math.random", "crypto.getRandomValues", "crypto.randomUUID"].includes(name)) return `${name} ${RANDOM}`;
  if (["Date", "Date.now", "performance.now"].includes(name)) return `${name} ${CLOCK}`;
  if ([...LOCAL_TIME, LOCAL_DATE].includes(name)) return `${name} ${TIME_ZONE}`;
  if (DEFERRING.includes(name)) return `${name === "await" ? "await, or a promise's then," : name} ${LATER}`;
  if (COMPILING.includes(name)) {
    const cure = name.startsWith("WebAssembly") ? "Import the .wasm file instead." : "Write the function out.";
    return `${name} compiles code, which Cloudflare forbids in a referee. ${cure}`;
  }
  const inexact = INEXACT_MATH.find((method) => name === `Math.${method}`);
  return inexact && `${name} rounds differently on each engine. Use math.${inexact} from rollroom, or exactMath.`;
}
