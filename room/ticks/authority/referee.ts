import { RollroomError } from "../../../core/errors.ts";
import { closedSeats } from "../../../core/game/closed-seats.ts";
import type { Game } from "../../../core/game/game.ts";
import type { World } from "../../../core/game/world.ts";
import { worldOf } from "../../../core/game/world-of.ts";
import { loadWorld, WorldSave } from "../../../core/game/world-save.ts";
import { isWorthCompressing } from "../../../core/wire/compression.ts";
import { NEVER } from "../../host.ts";
import { stateTooLarge } from "../../settings.ts";
import { KEYS } from "../../storage/format.ts";
import { readLarge, writeLarge } from "../../storage/values.ts";
import type { TickContext } from "../context.ts";
import type { CrashReports } from "../crash-reports.ts";
import type { Authority, Snapshot, Witness } from "./authority.ts";

/** Frames gather this long, so that the game runs in a timer and never while an input waits to be fanned out. */
const BATCH_MS = 100;
/** The world is stored once in this many segments, which bounds the catching up after a restart. */
const STORE_EVERY_SEGMENTS = 10;
/** A client's complaint about a checkpoint arrives within about this long. */
const KEEP_SECONDS = 2;
/**
 * A batch holds up the other rooms of the isolate. A deployed object's clock cannot time it, so it is bounded by its
 * seconds of play, and by its frames times the values in the state.
 */
const BATCH_SECONDS = 0.125;
const BATCH_VALUES = 2_000_000;
/** A referee that has lost this much ground to the players will never catch up. */
const GIVE_UP_SECONDS = 30;
/** Checkpoints are kept only for a desync report, so the older ones may take no more than this together. */
const MAX_KEPT_BYTES = 8 << 20;
/** About what a save holds for each value that it counts. */
const HELD_BYTES_PER_VALUE = 32;
/** The most that a number takes in an encoded state. */
const BYTES_PER_VALUE = 9;

type Dependencies = Pick<
  TickContext,
  "number" | "header" | "store" | "log" | "clock" | "ending" | "logError" | "settings" | "compress"
> & { crashes: CrashReports };

/** The authority of a room that knows the game. It runs the confirmed frames, and takes no member's word. */
export class Referee implements Authority {
  readonly #deps: Dependencies;
  readonly #checkpoints: WorldSave[] = [];
  /** Undefined once the match is over, or the game has thrown. */
  #world: World | undefined;
  #closedSeats: readonly number[] | undefined;
  #runAt = NEVER;
  #leastBacklog = Number.POSITIVE_INFINITY;

  constructor(game: Game, deps: Dependencies) {
    this.#deps = deps;
    this.#guard(() => {
      this.#world = worldOf(game, deps.header);
      this.#world.observer.dropped = (_seat, error) => deps.crashes.logDropped(this.#world?.frame ?? 0, error);
      const stored = readLarge(deps.store, KEYS.referee(deps.number));
      if (stored) loadWorld(this.#world, stored);
      else this.#fits(this.#encode(this.#world));
      this.#askDropIn(this.#world);
    });
  }

  get closedSeats(): readonly number[] | undefined {
    return this.#closedSeats;
  }

  get timer(): number {
    return this.#runAt;
  }

  fetchSnapshot(_forMemberId: number | undefined, done: (snapshot: Snapshot | undefined) => void): void {
    const world = this.#world;
    const { compress } = this.#deps;
    const plain = world && this.#guard(() => ({ frame: world.frame, bytes: this.#encode(world) }));
    if (plain && compress && isWorthCompressing(plain.bytes))
      compress(plain.bytes, (bytes) => done({ ...plain, bytes }));
    else done(plain);
  }

  witnessAgainst(): Witness {
    const encode = (frame: number) => this.#checkpoints.find((save) => save.frame === frame)?.encode();
    return { label: "referee", fetchWorld: (frame, done) => done(this.#guard(() => encode(frame))) };
  }

  /** Notes that there is work, without doing any. */
  advance(): void {
    this.#runAt = this.#backlog > 0 ? Math.min(this.#runAt, this.#deps.clock.now + BATCH_MS) : NEVER;
  }

  /** Runs a batch of frames, from a timer. */
  wake(): void {
    const { clock, header } = this.#deps;
    if (clock.now < this.#runAt) return;
    const { tickRate } = header.game;
    const backlog = this.#backlog;
    this.#leastBacklog = Math.min(this.#leastBacklog, backlog);
    if (backlog > this.#leastBacklog + GIVE_UP_SECONDS * tickRate) {
      this.#giveUp("too_slow", `The referee fell ${GIVE_UP_SECONDS} s behind. Make step cheaper, or do without one.`);
    }
    const most = Math.min(BATCH_SECONDS * tickRate, BATCH_VALUES / (this.#checkpoints.at(-1)?.size || 1));
    this.#run(Math.min(this.#backlog, Math.ceil(most)));
    // The shortest timer lets the other rooms in.
    this.#runAt = this.#backlog > 0 ? clock.now + 1 : NEVER;
  }

  dispose(): void {
    const world = this.#world;
    this.#world = undefined;
    if (world) this.#guard(() => world.dispose());
  }

  get #backlog(): number {
    const { log, ending } = this.#deps;
    return this.#world && !ending.end ? log.confirmed - this.#world.frame : 0;
  }

  /** A game that throws ends its own match, and nothing else. */
  #guard<T>(work: () => T): T | undefined {
    try {
      return work();
    } catch (error) {
      this.#deps.logError(error);
      this.#deps.ending.declareEnd("game_error", { error });
      this.dispose();
      return undefined;
    }
  }

  #giveUp(code: "too_slow" | "too_large", message: string): void {
    this.#deps.logError(new RollroomError(code, message));
    this.#deps.ending.declareEnd("game_error", { problem: { code, message } });
  }

  #run(frames: number): void {
    const world = this.#world;
    if (!world || frames === 0) return;
    const { log, ending } = this.#deps;
    const until = world.frame + frames;
    this.#guard(() => {
      for (let part = log.logAt(world.frame); world.frame < until && !ending.end; ) {
        if (world.frame >= part.confirmed) part = log.logAt(world.frame);
        world.apply(part.inputsAt(world.frame), part.eventsAt(world.frame));
        if (world.atCheckpoint && world.frame > log.agreed.frame) this.#publishHash(world);
        if (world.table.outcome) ending.declareEnd("finished", world.table.outcome);
        else if (world.frame % (log.segmentFrames * STORE_EVERY_SEGMENTS) === 0) this.#storeWorld(world);
      }
      this.#askDropIn(world);
    });
  }

  /** A referee that is catching up does not ask, since the answer would be for the past. */
  #askDropIn(world: World): void {
    const { header, log, ending } = this.#deps;
    if (!ending.end && world.frame >= log.confirmed - header.game.tickRate) this.#closedSeats = closedSeats(world);
  }

  #publishHash(world: World): void {
    const { header, log, settings } = this.#deps;
    const bytesEach = HELD_BYTES_PER_VALUE * (this.#checkpoints.at(-1)?.size ?? 0);
    const wanted = 2 + (KEEP_SECONDS * header.game.tickRate) / header.hashEvery;
    const kept = Math.floor(Math.min(wanted, 1 + MAX_KEPT_BYTES / bytesEach));
    const [save = new WorldSave(world)] = this.#checkpoints.splice(0, this.#checkpoints.length + 1 - kept);
    this.#checkpoints.push(save.capture());
    log.agree(world.frame, save.hash());
    // A state can outgrow the isolate between two writes, so one that may be too large is measured here too.
    if (save.size * BYTES_PER_VALUE > settings.maxStateBytes) this.#fits(save.encode());
  }

  /** A save that was kept for this would be one more copy of a large state. */
  #encode(world: World): Uint8Array {
    const latest = this.#checkpoints.at(-1);
    return (latest?.frame === world.frame ? latest : new WorldSave(world).capture(false)).encode();
  }

  /** Only at the end of a segment, which is written no later, so the stored world is never ahead of the stored log. */
  #storeWorld(world: World): void {
    const bytes = this.#encode(world);
    if (this.#fits(bytes)) writeLarge(this.#deps.store, KEYS.referee(this.#deps.number), bytes);
  }

  /** Ends the match if the state does not fit. */
  #fits({ length }: Uint8Array): boolean {
    const { maxStateBytes } = this.#deps.settings;
    if (length <= maxStateBytes) return true;
    this.#giveUp("too_large", stateTooLarge(length, maxStateBytes));
    return false;
  }
}
