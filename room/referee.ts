import type { Game } from "../core/game.ts";
import { World } from "../core/world.ts";
import { encodeWorld, loadWorld, WorldSave } from "../core/world-save.ts";
import type { MatchContext } from "./context.ts";
import { NEVER } from "./host.ts";
import { KEYS, MAX_STORED_BYTES } from "./room-record.ts";

/** Frames gather this long, so that the game runs in a timer and never while an input waits to be fanned out. */
const BATCH_MS = 100;
/** After a restart there can be a minute to catch up on, and inputs must get through meanwhile. */
const FRAMES_PER_BATCH = 240;
/** The world is stored once in this many segments, which bounds that catching up. */
const STORE_EVERY_SEGMENTS = 10;
/** A client's complaint about a checkpoint arrives within about this long. */
const KEEP_SECONDS = 2;

/** Runs the game on confirmed frames. Its hashes, snapshots and result are the authority. */
export class Referee {
  readonly #match: MatchContext;
  readonly #checkpoints: WorldSave[] = [];
  #world: World | undefined;
  #runAt = NEVER;

  constructor(match: MatchContext, game: Game) {
    this.#match = match;
    this.guard(() => {
      this.#world = new World(game, match.record.header);
      const stored = match.context.host.storage.get(KEYS.referee(match.number));
      if (stored) loadWorld(this.#world, stored);
    });
  }

  get timer(): number {
    return this.#runAt;
  }

  /** Notes that there is work, without doing any. */
  schedule(): void {
    const behind = this.#backlog();
    if (behind === 0) this.#runAt = NEVER;
    else if (this.#runAt === NEVER) this.#runAt = this.#match.context.now + (behind > FRAMES_PER_BATCH ? 1 : BATCH_MS);
  }

  wake(): void {
    this.#runAt = NEVER;
    this.#run(Math.min(this.#backlog(), FRAMES_PER_BATCH));
  }

  /** The world after every confirmed frame, unless the game has thrown. */
  catchUp(): World | undefined {
    this.#run(this.#backlog());
    return this.#world;
  }

  snapshot(): { frame: number; bytes: Uint8Array } | undefined {
    const world = this.#world;
    return world && this.guard(() => ({ frame: world.frame, bytes: encodeWorld(world) }));
  }

  encodeCheckpoint(frame: number): Uint8Array | undefined {
    return this.guard(() => this.#checkpoints.find((save) => save.frame === frame)?.encode());
  }

  /** A game that throws ends its own match, and nothing else. */
  guard<T>(work: () => T): T | undefined {
    try {
      return work();
    } catch (error) {
      this.#match.context.notify({ type: "error", error });
      this.#match.end("game_error");
      this.dispose();
      return undefined;
    }
  }

  dispose(): void {
    const world = this.#world;
    this.#world = undefined;
    if (world) this.guard(() => world.dispose());
  }

  #backlog(): number {
    return this.#world && !this.#match.record.end ? this.#match.ledger.log.confirmed - this.#world.frame : 0;
  }

  #run(frames: number): void {
    const world = this.#world;
    if (!world || frames === 0) return;
    const { ledger, record } = this.#match;
    const until = world.frame + frames;
    this.guard(() => {
      for (let log = ledger.logAt(world.frame); world.frame < until && !world.table.outcome; ) {
        if (world.frame >= log.confirmed) log = ledger.logAt(world.frame);
        world.apply(log.inputsAt(world.frame), log.eventsAt(world.frame));
        if (world.atCheckpoint && world.frame > ledger.agreed) this.#publishHash(world);
        if (world.frame % (STORE_EVERY_SEGMENTS * record.segmentFrames) === 0 && !world.table.outcome) this.#store();
      }
      if (world.table.outcome) this.#match.end("finished", world.table.outcome);
    });
  }

  #publishHash(world: World): void {
    const { game, hashEvery } = world.header;
    const kept = 2 + (KEEP_SECONDS * game.tickRate) / hashEvery;
    const save = (this.#checkpoints.length >= kept && this.#checkpoints.shift()) || new WorldSave(world);
    this.#checkpoints.push(save.capture());
    this.#match.ledger.agree(world.frame, save.hash());
  }

  /** Only at the end of a segment, which is written no later, so the stored world is never ahead of the stored log. */
  #store(): void {
    const bytes = this.snapshot()?.bytes;
    const { context, number } = this.#match;
    if (bytes && bytes.length <= MAX_STORED_BYTES) context.host.storage.write(KEYS.referee(number), bytes);
  }
}
