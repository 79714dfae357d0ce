import { gameError, type RollroomError } from "../../../core/errors.ts";
import type { PlayOptions } from "../../client.ts";
import type { Link } from "../link.ts";
import type { Roster } from "./roster.ts";

/** Runs the author's `load` once for each round, or attempt to start a match, and tells the room when all is loaded. */
export class Loader {
  readonly #load: PlayOptions["load"];
  readonly #link: Link;
  readonly #roster: Roster;
  readonly #onDone: (error?: RollroomError) => void;
  #loadingRound = -1;
  #loadedRound = -1;
  #reportedRound = -1;
  #onNewSocket = false;

  constructor(load: PlayOptions["load"], link: Link, roster: Roster, onDone: (error?: RollroomError) => void) {
    this.#load = load;
    this.#link = link;
    this.#roster = roster;
    this.#onDone = onDone;
  }

  get loaded(): boolean {
    return this.#loadedRound === this.#roster.room?.round;
  }

  /** The last socket may have died with the report on it. */
  welcome(): void {
    this.#onNewSocket = true;
  }

  roomChanged(): void {
    const { room } = this.#roster;
    if (this.#onNewSocket) this.#reportedRound = -1;
    this.#onNewSocket = false;
    if (room && room.phase !== "lobby" && room.round !== this.#loadingRound) this.#start(room.round);
  }

  /** The report also waits until the latency is measured, since each client's input delay is chosen from it. */
  advance(): void {
    const { room, isSeated } = this.#roster;
    const due = room?.phase === "loading" && room.round !== this.#reportedRound && isSeated;
    const game = due ? this.#roster.gameFor(room.options) : undefined;
    if (!due || !game || !this.loaded || !this.#link.measured) return;
    this.#reportedRound = room.round;
    // It queues behind the lobby's settings, so that the match cannot start without one that is still waiting.
    this.#link.request({ type: "loaded", round: room.round, content: game.content?.hash }, "loaded");
  }

  #start(round: number): void {
    const load = this.#load;
    const { options, players } = this.#roster;
    this.#loadingRound = round;
    if (!load) {
      this.#loadedRound = round;
      return;
    }
    new Promise((resolve) => resolve(load({ options, players }))).then(
      () => {
        this.#loadedRound = Math.max(this.#loadedRound, round);
        this.#onDone();
      },
      (cause) => this.#onDone(gameError("load failed", cause)),
    );
  }
}
