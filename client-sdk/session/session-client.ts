import { RollroomError, requireInteger } from "../../core/errors.ts";
import type { AnyInput } from "../../core/input-layout.ts";
import { MAX_DELAY } from "../../core/limits.ts";
import type { Client, ClientEvents, ClientSnapshot, RunOptions } from "../client.ts";
import { runLoop } from "../run-loop.ts";
import { checkedPayload } from "./options.ts";
import type { Session } from "./session.ts";
import { startingDelay } from "./ticker.ts";

/** What the author holds: a session's public face. */
export class SessionClient implements Client {
  readonly #session: Session;
  #snapshot: { revision: number; value: ClientSnapshot } | undefined;

  constructor(session: Session) {
    this.#session = session;
  }

  get room() {
    return this.#session.options.room;
  }

  get token() {
    return this.#session.options.token;
  }

  get status() {
    return this.#session.status;
  }

  get seat() {
    return this.#session.seats[0] ?? -1;
  }

  get localSeats() {
    return this.#session.seats;
  }

  get players() {
    return this.#session.lobby.players;
  }

  get settings() {
    const { room, stats, turns, seats } = this.#session;
    const upcoming = !turns && seats.length > 0 && (!this.#play || this.#play.ended);
    const delay = upcoming ? startingDelay(this.#session) : stats.delay;
    return { late: room?.late ?? "fill", delay, maxRollback: stats.maxRollback };
  }

  get stats() {
    const { stats } = this.#session;
    if (this.#session.options.predictor) {
      stats.prediction = this.#play?.engine.guesses.predictors.map((predictor) => predictor?.stats?.()) ?? [];
    }
    return stats;
  }

  get state() {
    const { turns } = this.#session;
    return turns ? turns.state : this.#play?.engine.world.state;
  }

  get previous() {
    const engine = this.#play?.engine;
    if (!engine || this.#session.turns) return this.state;
    engine.keepsPrevious = true;
    return engine.previous;
  }

  get alpha() {
    const play = this.#play;
    return play?.clock && !play.end ? play.clock.alphaAt(play.engine.world.frame) : 1;
  }

  get frame() {
    return this.#untilEnd(this.#play?.engine.world.frame);
  }

  get confirmedFrame() {
    return this.#untilEnd(this.#play?.engine.settled);
  }

  get pendingMove() {
    return this.#session.requests.pendingMove;
  }

  update(): void {
    this.#session.update();
  }

  run({ input, render }: RunOptions): () => void {
    const readInput = () => {
      if (input) for (const index of this.localSeats.keys()) this.setInput(input(index), index);
    };
    return runLoop(this, { readInput, render, isClosed: () => this.status === "closed" });
  }

  on<Name extends keyof ClientEvents>(name: Name, listener: (payload: ClientEvents[Name]) => void): () => void {
    return this.#session.events.on(name, listener as () => void);
  }

  setInput(input: Partial<AnyInput>, localIndex = 0): void {
    // A spectator may share a player's loop.
    if (this.localSeats.length > 0) this.#session.latches[this.#checkedIndex(localIndex)].set(input);
  }

  setDelay(frames: number): void {
    const { stats, options } = this.#session;
    stats.delay = options.delay = requireInteger("bad_option", "delay", frames, 0, MAX_DELAY);
  }

  command(data: unknown, localIndex = 0): void {
    const { game, link, follower, requests } = this.#session;
    const seat = this.localSeats[this.#checkedIndex(localIndex)];
    const checked = checkedPayload(game, "command", data);
    this.#requireRunning();
    // It lands after the inputs that the room has, so those go first.
    if (follower.live) follower.outbox?.drain(link);
    requests.command(seat, checked, follower.live);
  }

  async play(move: unknown, localIndex?: number): Promise<void> {
    const { game, turns, follower, requests } = this.#session;
    if (!turns) throw new RollroomError("not_allowed", "Only a turn game has moves. Use setInput or command.");
    const seat = this.localSeats[this.#checkedIndex(localIndex ?? 0)];
    this.#requireRunning();
    const prepared = turns.prepare(checkedPayload(game, "move", move), localIndex === undefined ? undefined : seat);
    if (prepared instanceof RollroomError) throw prepared;
    const stored = requests.move(prepared, follower.live);
    this.#session.announce();
    return stored;
  }

  setReady(ready: boolean): void {
    this.#checkedIndex(0);
    // Being ready for a match that has started is no mistake.
    if (!ready || this.#session.room?.phase !== "playing") this.#session.lobby.wish({ type: "ready", ready: !!ready });
  }

  setPlayer(data: unknown, localIndex = 0): void {
    const { game, lobby } = this.#session;
    lobby.wish({ type: "player", index: this.#checkedIndex(localIndex), data: checkedPayload(game, "player", data) });
  }

  setOptions(options: unknown): void {
    const { game, lobby } = this.#session;
    if (!this.getSnapshot().isHost) throw new RollroomError("not_allowed", "Only the host may change the options.");
    lobby.wish({ type: "options", data: checkedPayload(game, "options", options) });
  }

  rematch(): void {
    this.#checkedIndex(0);
    this.#session.lobby.wish({ type: "ready", ready: true });
  }

  readonly subscribe = (listener: () => void): (() => void) => this.#session.events.on("change", () => listener());

  readonly getSnapshot = (): ClientSnapshot => {
    const { revision, lobby, room, member, turns, error } = this.#session;
    const play = this.#play;
    if (this.#snapshot?.revision !== revision) {
      const value = {
        status: this.status,
        seats: lobby.seats.map((view) => ({ ...view, away: play?.engine.world.table.seats[view.seat] === "away" })),
        options: lobby.options,
        isHost: member !== undefined && room?.members[0]?.id === member,
        waitingFor: play?.end ? [] : (play?.ticker?.waitingFor ?? []),
        state: turns?.state,
        turn: play?.end ? undefined : turns?.turn,
        pendingMove: this.pendingMove,
        end: play?.ended ? play.end : undefined,
        error,
      };
      this.#snapshot = { revision, value };
    }
    return this.#snapshot.value;
  };

  close(): void {
    this.#session.close();
    this.#session.announce();
  }

  leave(): void {
    this.#session.link.leave();
    this.close();
  }

  get #play() {
    return this.#session.follower.play;
  }

  /** Frames after the end are only counted, until the room has heard of it. */
  #untilEnd(frame = 0): number {
    return Math.min(frame, this.#play?.end?.frame ?? frame);
  }

  #checkedIndex(localIndex: number): number {
    if (this.localSeats.length === 0) throw new RollroomError("not_allowed", "A spectator has no seat.");
    return requireInteger("bad_option", "localIndex", localIndex, 0, this.localSeats.length - 1);
  }

  #requireRunning(): void {
    if (this.status === "closed") throw new RollroomError("closed", "The client is closed.");
    if (!this.#play || this.#play.end) throw new RollroomError("not_allowed", "No match is running.");
  }
}
