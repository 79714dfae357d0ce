import { RollroomError } from "../../core/errors.ts";
import { isOnline, type Member } from "../membership/members.ts";
import type { Row, Stored } from "../storage/row.ts";
import type { TickContext } from "./context.ts";

const MAX_DROPS_LOGGED = 5;

interface Crash {
  member: number;
  frame: number;
  message: string;
}

type Dependencies = Pick<TickContext, "roster" | "log" | "ending" | "telemetry" | "isPresent" | "logError">;

/**
 * Ends a match whose game throws on its clients. A client closes when that happens, often on a frame that is still a
 * guess, so not even a referee is sure to see the throw for itself.
 */
export class CrashReports {
  readonly #deps: Dependencies;
  readonly #droppedOn = new Set<number>();
  readonly #state: Stored<{ crashes: readonly Crash[] }>;

  constructor(row: Row, deps: Dependencies) {
    this.#deps = deps;
    this.#state = row.claim<{ crashes: readonly Crash[] }>({ crashes: [] });
  }

  report(member: Member, frame: number, message: string): void {
    const { crashes } = this.#state.value;
    if (crashes.some((crash) => crash.member === member.id)) return;
    this.#deps.telemetry.noteCrash(message);
    this.#state.set({ crashes: [...crashes, { member: member.id, frame, message }] });
  }

  /** A frame was run without what a player sent. A player can cause that at will, so only the first few are logged. */
  logDropped(frame: number, error: RollroomError): void {
    if (this.#droppedOn.has(frame) || this.#droppedOn.size >= MAX_DROPS_LOGGED) return;
    this.#droppedOn.add(frame);
    this.#deps.logError(error);
  }

  /** The member is back, and is trying again. */
  retract(member: Member): void {
    const { crashes } = this.#state.value;
    const others = crashes.filter((crash) => crash.member !== member.id);
    if (others.length < crashes.length) this.#state.set({ crashes: others });
  }

  /** The match ends when every member has crashed, or when two have and nobody is left playing. */
  advance(): void {
    const { crashes } = this.#state.value;
    if (crashes.length === 0) return;
    const { roster, log, ending, isPresent, logError } = this.#deps;
    const others = roster.all.filter(({ id }) => !crashes.some((crash) => crash.member === id));
    // An agreed hash of a later frame shows that the frame can be run.
    const unrefuted = crashes.filter(({ frame }) => frame >= log.agreed.frame);
    const somebodyPlays = others.some((member) => isOnline(member) && isPresent(member));
    if (others.length > 0 && (unrefuted.length < 2 || somebodyPlays)) return;
    const [{ frame, message }] = crashes;
    const error = new RollroomError(
      "game_error",
      `The game threw on its clients at frame ${frame}: ${JSON.stringify(message)}`,
    );
    logError(error);
    ending.declareEnd("game_error", { error });
  }
}
