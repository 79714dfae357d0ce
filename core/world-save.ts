import { RollroomError } from "./errors.ts";
import { constant, decodeState, encodeState, hashState, StateTape } from "./state/index.ts";
import type { Table, World } from "./world.ts";

/** A whole world as plain data: what is hashed, what a late joiner is sent, and what a desync report shows. */
export interface WorldImage {
  frame: number;
  random: Int32Array;
  table: Table;
  /** With snapshot hooks, the bytes that they saved. */
  state: unknown;
}

/** Storage for one world, reused from frame to frame. */
export class WorldSave {
  frame = 0;
  table!: Table;
  atCheckpoint = false;
  readonly #world: World;
  readonly #random = new Int32Array(4);
  readonly #tape = new StateTape();
  #bytes: Uint8Array | undefined;
  #ownHash: number | undefined;

  constructor(world: World) {
    this.#world = world;
  }

  /** Roughly how many values a save copies. */
  get size(): number {
    return this.#bytes ? this.#bytes.length / 8 : this.#tape.size;
  }

  capture(): this {
    const world = this.#world;
    const hooks = world.game.rules.snapshot;
    this.frame = world.frame;
    this.table = world.table;
    this.atCheckpoint = world.atCheckpoint;
    this.#random.set(world.random.words);
    if (hooks) {
      this.#bytes = savedBytes(world);
      this.#ownHash = world.atCheckpoint ? hooks.hash?.(world.state) : undefined;
    } else this.#tape.record(world.state);
    return this;
  }

  restore(): void {
    const world = this.#world;
    const hooks = world.game.rules.snapshot;
    world.frame = this.frame;
    world.table = this.table;
    world.random.words.set(this.#random);
    // A copy, since the new state may be a view of it, and this save may be needed again.
    world.replaceState(hooks ? hooks.load(new Uint8Array(this.#bytes as Uint8Array)) : this.#tape.restore());
  }

  /** Only saves made at a checkpoint can be compared with other clients'. */
  hash(): number {
    return hashState(this.#image(this.#ownHash));
  }

  encode(): Uint8Array {
    return encodeState(this.#image());
  }

  #image(state: unknown = this.#bytes ?? this.#tape.copy()): WorldImage {
    return { frame: this.frame, random: this.#random, table: this.table, state };
  }
}

function savedBytes({ game, state }: World): Uint8Array {
  const bytes = game.rules.snapshot?.save(state);
  if (bytes instanceof Uint8Array) return bytes;
  throw new RollroomError("game_error", "snapshot.save must return a Uint8Array.");
}

/** The same as the hash of a save made now, without the save. */
export function hashWorld(world: World): number {
  const { frame, table, game } = world;
  const hooks = game.rules.snapshot;
  const state = hooks ? (hooks.hash?.(world.state) ?? savedBytes(world)) : world.state;
  return hashState({ frame, random: world.random.words, table, state });
}

export function encodeWorld(world: World): Uint8Array {
  return new WorldSave(world).capture().encode();
}

export function decodeImage(bytes: Uint8Array): WorldImage {
  const image = decodeState(bytes) as WorldImage | undefined;
  const whole = Number.isInteger(image?.frame) && image?.random?.length === 4 && Array.isArray(image.table?.seats);
  if (!whole) throw new RollroomError("bad_message", "These bytes are not a snapshot of a match.");
  return image;
}

/** Makes the world the one that `WorldSave.encode` wrote. */
export function loadWorld(world: World, bytes: Uint8Array): void {
  const { frame, random, table, state } = decodeImage(bytes);
  const hooks = world.game.rules.snapshot;
  world.replaceState(hooks ? hooks.load(state as Uint8Array) : state);
  world.frame = frame;
  world.table = constant(table);
  world.random.words.set(random);
}
