import { gameError, RollroomError } from "../errors.ts";
import type { MatchHeader } from "../log/match.ts";
import { type Game, isSetUp, type LoadedContent, setUp } from "./game.ts";
import { requirePayload } from "./payload.ts";

/** A reader may be finishing one match while the next is loading. */
const KEPT_LOADS = 3;

const keyOf = (options: unknown) => JSON.stringify(options ?? {});

const isReady = (game: Game, options: unknown) => !game.rules.content || game.content?.key === keyOf(options);

/** Throws for a game that only stands for one on the server. */
export function requireRules(game: Game): void {
  if (!game.rules.step)
    throw new RollroomError("bad_game", "A remoteGame has no rules. Import the game itself to run it here.");
}

/** The game, set up and with its content for a match of these options. Only such a game can make that match's world. */
export async function prepare<G extends Game>(game: G, options: unknown): Promise<G> {
  requireRules(game);
  await setUp(game);
  if (isReady(game, options)) return game;
  const context = { options: requirePayload(game.rules.options, options ?? {}, "options") };
  let value: unknown;
  try {
    value = await game.rules.content?.(context);
  } catch (cause) {
    throw gameError("The game's content failed to load", cause);
  }
  return withContent(game, options, value);
}

export function withContent<G extends Game>(game: G, options: unknown, value: unknown): G {
  const content: LoadedContent = { key: keyOf(options), value, hash: game.sealContent(value) };
  return { ...game, content };
}

/** `theirs` says whose content is the right one, such as "the server". */
export function contentMismatch(theirs: string): RollroomError {
  const cure = "A file that content loads has changed. Reload the page, and give a changed file a new name or version.";
  return new RollroomError("game_mismatch", `The content loaded here is not what ${theirs} has. ${cure}`);
}

/** What `ctx.content` is. Throws if it is not what the match is played with. */
export function contentFor(game: Game, header: MatchHeader): unknown {
  if (!isReady(game, header.options)) throw new RollroomError("internal", "The game's content has not been loaded.");
  const { content } = game;
  if (content && (header.content ?? content.hash) !== content.hash) throw contentMismatch("this match");
  return content?.value;
}

interface Load {
  game: Game;
  key: string;
  prepared?: Game;
  error?: RollroomError;
}

/** Sets a game up and loads its content, for logic that cannot await, and that asks again when it is told to. */
export class ContentLoader {
  readonly #onSettled: (error?: RollroomError) => void;
  #loads: Load[] = [];

  constructor(onSettled: (error?: RollroomError) => void) {
    this.#onSettled = onSettled;
  }

  /** What `prepare` gives, or undefined until it has. A failure is thrown once, and the next call tries again. */
  get(game: Game, options: unknown): Game | undefined {
    if (isSetUp(game) && isReady(game, options)) return game;
    const key = keyOf(options);
    const known = this.#loads.find((load) => load.game === game && load.key === key);
    if (known?.error) {
      this.forget(options);
      throw known.error;
    }
    if (known) return known.prepared;
    const load: Load = { game, key };
    this.#loads = [...this.#loads, load].slice(-KEPT_LOADS);
    prepare(game, options)
      .then(
        (prepared) => Object.assign(load, { prepared }),
        (error) => Object.assign(load, { error }),
      )
      .then(({ error }) => this.#onSettled(error));
    return undefined;
  }

  forget(options: unknown): void {
    this.#loads = this.#loads.filter(({ key }) => key !== keyOf(options));
  }
}
