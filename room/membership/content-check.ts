import { RollroomError } from "../../core/errors.ts";
import { type ContentLoader, contentMismatch } from "../../core/game/content.ts";
import type { Game } from "../../core/game/game.ts";
import type { Peers } from "../peers/peers.ts";
import { serverSetupFailed } from "../versions.ts";
import type { Expel, Member, Members } from "./members.ts";

interface Dependencies {
  /** The game itself, if the server referees it. */
  rules: Game | undefined;
  contents: ContentLoader;
  members: Pick<Members, "all" | "unready">;
  peers: Pick<Peers, "of" | "broadcast">;
  expel: Expel;
  logError(error: unknown): void;
}

const NO_CONTENT = {
  code: "game_error",
  message: "The server could not load the game's content, and its log says why.",
} as const;

/** The lobby's attempt to start a match. */
interface Attempt {
  round: number;
  options: unknown;
}

/** Holds a match back until the referee is set up and has its content, and sends away the members whose content is not the match's. */
export class ContentCheck {
  readonly #deps: Dependencies;

  constructor(deps: Dependencies) {
    this.#deps = deps;
  }

  /** The referee's game with its content, or undefined while that loads. The first call begins the loading. */
  refereeFor(options: unknown): Game | undefined {
    const { rules, contents } = this.#deps;
    return rules && contents.get(rules, options);
  }

  /**
   * The hash of the match's content: the referee's, or else that of the most members, or else the longest seated's.
   * It is undefined for a game that has no content.
   */
  hashFor({ round, options }: Attempt): number | undefined {
    const hashes = this.#reporters(round).map(({ content }) => content);
    const votes = (hash: number | undefined) => hashes.filter((other) => other === hash).length;
    return this.refereeFor(options)?.content?.hash ?? hashes.toSorted((a, b) => votes(b) - votes(a))[0];
  }

  /** Whether the referee, if any, has its content. If it fails or is `overdue`, the members are no longer ready. */
  isLoaded({ options }: Attempt, overdue: boolean): boolean {
    const { rules, contents, members, peers, logError } = this.#deps;
    try {
      if (!rules || this.refereeFor(options)) return true;
      if (overdue)
        throw new RollroomError("game_error", "The game's setup or content did not finish within loadSeconds.");
    } catch (error) {
      contents.forget(options);
      logError(error);
      members.unready();
      const { code, message } =
        (error as RollroomError).code === "setup_failed" ? serverSetupFailed(error) : NO_CONTENT;
      peers.broadcast({ type: "refused", problem: { code, message: `${message} Get ready to try again.` } });
    }
    return false;
  }

  /** Returns whether any member had to go. */
  expelDiffering(attempt: Attempt): boolean {
    const { rules, contents, peers, expel } = this.#deps;
    const hash = this.hashFor(attempt);
    const differing = this.#reporters(attempt.round).filter(({ content }) => content !== hash);
    const { code, message } = contentMismatch(rules ? "the server" : "the host, or the majority,");
    for (const { id } of differing) {
      peers.of(id)?.refuse({ code, message });
      // A page that is reloaded with this token must hear only that the seat is gone, so that it takes a new one.
      expel(id, { code: "closed", message });
    }
    // It may be the server's copy that is stale.
    if (differing.length > 0) contents.forget(attempt.options);
    return differing.length > 0;
  }

  /** A turn game's pages load no content, and report none. */
  #reporters(round: number): Member[] {
    return this.#deps.members.all.filter(({ loaded, content }) => loaded === round && content !== undefined);
  }
}
