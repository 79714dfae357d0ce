import { RollroomError } from "../../core/errors.ts";
import { prepare } from "../../core/game/content.ts";
import { type Game, isSetUp, RULE_NAMES, setUp } from "../../core/game/game.ts";
import { isPromise, notSynchronous } from "../../core/game/step-contract.ts";
import { CallWatch, type ForbiddenCall } from "./call-watch.ts";
import { COMPILING, describeHazard } from "./hazards.ts";

const ALLOW = "If that can never change the state, name the call in the allow option (--allow).";
const NO_REFEREE = "If no server runs this game, name the call in the allow option (--allow).";

/** What each game's `setup` compiled. It runs only once, which may be under a tool that has no referee. */
const compiledInSetup = new WeakMap<object, ForbiddenCall[]>();
/** Globals are replaced while a `setup` runs, so they take turns. */
let lastSetup: Promise<unknown> = Promise.resolve();

/** `prepare`, for a tool. It notes what the game's `setup` compiles, for a later `RuleWatch`. */
export async function prepareWatched<G extends Game>(game: G, options: unknown): Promise<G> {
  if (!isSetUp(game)) {
    const watched = lastSetup.then(() => watchSetup(game));
    lastSetup = watched.catch(() => {});
    await watched;
  }
  return prepare(game, options);
}

async function watchSetup(game: Game): Promise<void> {
  if (isSetUp(game)) return;
  const watch = new CallWatch([], COMPILING);
  try {
    compiledInSetup.set(game.rules, await watch.until(() => setUp(game)));
  } finally {
    watch.restore();
  }
}

/** Looks out for some of the `DEFERRING` and `COMPILING` calls, in a game's own functions alone, until `restore`. */
export class RuleWatch<G extends Game> {
  /** The game to play in place of the given one, which must have been through `prepareWatched`. */
  readonly game: G;
  /** The first offence. */
  problem: RollroomError | undefined;
  readonly #calls: CallWatch;

  /** With `throws`, a rule that has made such a call throws as it returns. */
  constructor(game: G, names: readonly string[], allowed: readonly string[] = [], throws = false) {
    const inSetup = compiledInSetup.get(game.rules) ?? [];
    this.problem = complaint(
      "setup",
      inSetup.filter(({ name }) => names.includes(name) && !allowed.includes(name)),
    );
    this.#calls = new CallWatch(allowed, names);
    const rules = Object.assign(Object.create(game.rules), { setup: undefined });
    for (const name of RULE_NAMES) {
      const rule = game.rules[name];
      if (typeof rule !== "function") continue;
      rules[name] = (...values: unknown[]) => {
        let result: unknown;
        const calls = this.#calls.during(() => {
          result = Reflect.apply(rule, game.rules, values);
        });
        if (calls.length === 0) return result;
        const awaits = isPromise(result) && calls.some((call) => call.name === "await");
        const problem = awaits ? notSynchronous(name) : complaint(name, calls);
        this.problem ??= problem;
        if (throws && problem) throw problem;
        return result;
      };
    }
    this.game = { ...game, rules };
  }

  restore(): void {
    this.#calls.restore();
  }
}

/** Rollroom's saves generate code where they may, and do without it on a server. */
const isOwn = ({ caller }: ForbiddenCall) => /core\/state\/compile\./.test(caller);

function complaint(rule: string, calls: ForbiddenCall[]): RollroomError | undefined {
  const theirs = calls.filter((call) => !isOwn(call));
  if (theirs.length === 0) return undefined;
  const lines = theirs.map(({ name, caller }) => `\n  ${describeHazard(name)}\n    at ${caller}`);
  const compiles = theirs.every(({ name }) => COMPILING.includes(name));
  const message = `${rule} called what it must not:${lines.join("")}\n${compiles ? NO_REFEREE : ALLOW}`;
  return new RollroomError(compiles ? "bad_game" : "nondeterministic", message);
}
