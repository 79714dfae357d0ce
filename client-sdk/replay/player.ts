import { RollroomError, runningGame } from "../../core/errors.ts";
import { prepare } from "../../core/game/content.ts";
import type { FullState, Game, GameTypes } from "../../core/game/game.ts";
import { isTurnGame } from "../../core/game/identity.ts";
import { requirePayload } from "../../core/game/payload.ts";
import { Position } from "../../core/game/position.ts";
import { World } from "../../core/game/world.ts";
import type { MatchLog } from "../../core/log/log.ts";
import { type MatchEnd, SPECTATOR } from "../../core/log/match.ts";
import { clamp } from "../../core/numbers.ts";
import { readReplayFile } from "../../core/replay/file.ts";
import { findMigration, findPlayable, type Playable, readReplayLog } from "../../core/replay/log.ts";
import { releaseCopy } from "../../core/state/index.ts";
import type { ClientEvents, Playback, RunOptions } from "../client.ts";
import type { Effect } from "../effects.ts";
import { Events } from "../events.ts";
import { makeProxySafe } from "../proxy-safe.ts";
import { runLoop } from "../run-loop.ts";
import type { SessionEvents } from "../session/notifier.ts";
import { reportStats } from "../stats.ts";
import { Cursor } from "./cursor.ts";

/** A match that was played, under the controls of a video. It opens paused, at frame 0. */
export interface Replay<T extends GameTypes = GameTypes> extends Playback<T> {
  /** The state at the current frame. */
  readonly state: T["state"];
  /** The state one frame earlier. */
  readonly previous: T["state"];
  /** In a secret game, whose view `state` is. It starts as -1, a spectator's. */
  seat: number;
  /** The state as the rules have it, secrets included. */
  readonly fullState: FullState<T>;
  /** 0, unless the match was migrated to this version of a turn game. Its earlier frames need the older rules. */
  readonly firstFrame: number;
  /** In frames. */
  readonly length: number;
  /** The match's options. */
  readonly options: T["options"];
  /** Each seat's data, at the current frame. */
  readonly players: readonly (T["player"] | undefined)[];
  /** Undefined if the match was still running when the file was made. */
  readonly end: MatchEnd<T["result"]> | undefined;
  /** The first frame whose hash is not the file's. A tick game finds it as it plays, and a turn game stops before it. */
  readonly desyncFrame: number | undefined;
  /** Whether playback is stopped. */
  readonly paused: boolean;
  /** 1 is the game's own speed, or a frame a second in a turn game. */
  speed: number;

  /** From the start again, if it is at the end. It pauses by itself there. */
  play(): void;
  /** Stops at the current frame. */
  pause(): void;
  /** Goes to the nearest frame at once, with a "reset" event and no effects. */
  seek(frame: number): void;
  /** Pauses, and plays this many frames with their effects. A negative number seeks back. */
  step(frames?: number): void;
  /** Stops `run`, and frees the state's opaque values. */
  close(): void;
}

/** Opens a replay, a recording or a desync report. Rejects with `bad_replay`, `unknown_format` or `game_mismatch`. */
export async function openReplay<T extends GameTypes>(
  game: Game<T>,
  bytes: Uint8Array | ArrayBuffer,
  { now = () => performance.now() }: { now?(): number } = {},
): Promise<Replay<T>> {
  const contents = readReplayFile(bytes);
  const log = readReplayLog(game, contents);
  const prepared = await prepare(game, contents.header.options);
  const { key } = findMigration(game, contents) ?? contents.header;
  // The cipher is fetched only for a secret game.
  const generator = key && (await import("../../core/game/secret-random.ts")).secretRandom(key);
  const player = runningGame(() => {
    const playable = isTurnGame(game.identity)
      ? findPlayable(prepared, contents, log, generator)
      : { world: new World(prepared, contents.header, generator), differsAt: undefined };
    return new ReplayPlayer(playable, log, contents.end, now);
  });
  return player as unknown as Replay<T>;
}

const MAX_SPEED = 1000;
const TURNS_PER_SECOND = 1;
/** After a longer gap between updates, as in a hidden tab, the replay goes on from where it was. */
const MAX_GAP_MS = 1000;

class ReplayPlayer implements Replay {
  readonly firstFrame: number;
  readonly length: number;
  readonly options: unknown;
  readonly end: MatchEnd | undefined;
  desyncFrame: number | undefined;
  paused = true;
  seat = SPECTATOR;

  readonly #world: World;
  readonly #isTurnGame: boolean;
  readonly #cursor: Cursor;
  readonly #events = new Events<SessionEvents>();
  readonly #now: () => number;
  /** In frames and fractions. The world is at the next whole frame. */
  #position: number;
  #stamp = 0;
  #speed = 1;
  #closed = false;
  /** In a turn game: what `seat` sees now, and saw before the last step. */
  /** The last two states of a turn game that were shown. */
  readonly #copies: unknown[] = [];
  #turn: { frame: number; seat: number; state: unknown; previous: unknown } | undefined;
  #stepEffects: Effect[] = [];

  constructor({ world, differsAt }: Playable, log: MatchLog, end: MatchEnd | undefined, now: () => number) {
    this.firstFrame = this.#position = world.frame;
    this.length = differsAt === undefined ? log.confirmed : differsAt - 1;
    this.desyncFrame = differsAt;
    this.options = requirePayload(world.game.rules.options, world.header.options ?? {}, "options");
    this.end = end;
    this.#world = world;
    this.#isTurnGame = isTurnGame(world.game.identity);
    this.#now = now;
    this.#cursor = new Cursor(world, log, {
      now,
      effect: (effect) => {
        this.#events.emit("effect", effect);
        if (this.#isTurnGame) this.#stepEffects.push(effect);
      },
      mismatch: (frame) => {
        if (this.desyncFrame === undefined) this.#events.emit("desync", { frame, seats: [] });
        this.desyncFrame ??= frame;
      },
    });
    this.#events.emit("start", undefined);
    makeProxySafe(this);
  }

  get state() {
    return this.#isTurnGame ? this.#shownTurn.state : this.#world.state;
  }

  get fullState() {
    return this.#world.state;
  }

  get previous() {
    if (this.#isTurnGame) return this.#shownTurn.previous;
    this.#cursor.engine.keepsPrevious = true;
    return this.#cursor.engine.previous;
  }

  get alpha() {
    return clamp(this.#position - (this.frame - 1), 0, 1);
  }

  get frame() {
    return this.#world.frame;
  }

  get players() {
    return this.#world.table.players;
  }

  get stats() {
    return reportStats(this.#cursor.stats);
  }

  get speed() {
    return this.#speed;
  }

  set speed(speed: number) {
    if (!(speed > 0 && speed <= MAX_SPEED)) {
      throw new RollroomError("bad_option", `speed must be above 0 and at most ${MAX_SPEED}, not ${speed}.`);
    }
    this.#speed = Number(speed);
  }

  play(): void {
    this.#requireOpen();
    if (!this.paused) return;
    if (this.frame === this.length) this.seek(this.firstFrame);
    this.paused = false;
    this.#stamp = this.#now();
  }

  pause(): void {
    this.paused = true;
  }

  seek(frame: number): void {
    this.#position = this.#frameNear(frame);
    runningGame(() => this.#cursor.seek(this.#position));
    this.#stamp = this.#now();
    this.#events.emit("reset", { reason: "seek" });
    this.#events.flush();
  }

  step(frames = 1): void {
    const target = this.#frameNear(this.frame + frames);
    this.pause();
    if (target < this.frame) this.seek(target);
    this.#position = target;
    while (this.frame < target) this.#advance(target);
    this.#events.flush();
  }

  update(): void {
    if (!this.paused) {
      const now = this.#now();
      const gap = now - this.#stamp;
      const rate = this.#world.header.game.tickRate || TURNS_PER_SECOND;
      this.#stamp = now;
      if (gap > 0 && gap <= MAX_GAP_MS) this.#position += (gap / 1000) * rate * this.#speed;
      // The nudge keeps rounding from running a frame early.
      this.#advance(Math.min(this.length, Math.ceil(this.#position - 1e-6)));
      // Frames that a slow device did not get through are not made up later.
      this.#position = Math.min(this.#position, this.frame);
      if (this.#position === this.length) this.pause();
    }
    this.#events.flush();
  }

  run({ render }: RunOptions): () => void {
    return runLoop(this, { render, isClosed: () => this.#closed });
  }

  on<Name extends keyof ClientEvents>(name: Name, listener: (payload: ClientEvents[Name]) => void): () => void {
    return this.#events.on(name, listener as () => void);
  }

  close(): void {
    this.pause();
    this.#closed = true;
    for (const copy of this.#copies.splice(0)) releaseCopy(copy, this.#world.game.classes);
    this.#world.dispose();
  }

  /** As on a client, a turn game's state is a fresh copy each turn. */
  get #shownTurn() {
    const { frame, seat } = this;
    if (this.#turn?.frame !== frame || this.#turn.seat !== seat) {
      const state = new Position(this.#world).seenBy(this.#world.table.seats[seat] === "empty" ? SPECTATOR : seat);
      this.#turn = { frame, seat, state, previous: state };
      if (this.#copies.push(state) > 2) releaseCopy(this.#copies.shift(), this.#world.game.classes);
    }
    return this.#turn;
  }

  #stepTurns(target: number): void {
    while (this.frame < target) {
      const before = this.state;
      this.#cursor.advance(this.frame + 1);
      this.#shownTurn.previous = before;
      this.#events.emit("step", { frame: this.frame, before, after: this.state, effects: this.#stepEffects.splice(0) });
    }
  }

  #advance(target: number): void {
    if (target <= this.frame) return;
    try {
      runningGame(() => (this.#isTurnGame ? this.#stepTurns(target) : this.#cursor.advance(target)));
    } catch (error) {
      // A game that throws would do so again on every update.
      this.pause();
      throw error;
    }
    if (this.frame < this.length) return;
    const { desyncFrame = 0 } = this;
    if (desyncFrame > this.length) this.#events.emit("desync", { frame: desyncFrame, seats: [] });
    else if (this.end) this.#events.emit("end", this.end);
  }

  #frameNear(frame: number): number {
    this.#requireOpen();
    if (Number.isNaN(Number(frame))) throw new RollroomError("bad_option", `A frame must be a number, not ${frame}.`);
    return clamp(Math.round(frame), this.firstFrame, this.length);
  }

  #requireOpen(): void {
    if (this.#closed) throw new RollroomError("closed", "The replay is closed.");
  }
}
