import { RollroomError } from "../errors.ts";
import type { MatchHeader, Table } from "../log/match.ts";
import {
  constant,
  decodeState,
  encodeState,
  hashSave,
  hashState,
  hashWorkOf,
  type Instances,
  NamedConstants,
  StateSave,
} from "../state/index.ts";
import type { Game } from "./game.ts";
import { isTurnGame } from "./identity.ts";
import { passingOverOldNames } from "./old-names.ts";
import type { SeededRandom } from "./random.ts";

/** What `ctx.id` and `ctx.random.stream` remember, by name. */
type Scopes = [ids: Map<string, number>, streams: Map<string, Int32Array>];

/** What of a `World` is saved. That class makes saves of itself, so this file cannot import it. */
interface World {
  readonly game: Game;
  readonly random: SeededRandom;
  readonly ids: Map<string, number>;
  readonly header: MatchHeader;
  readonly options: unknown;
  readonly hashesSharing: boolean;
  readonly atCheckpoint: boolean;
  readonly instances: Instances;
  state: unknown;
  frame: number;
  table: Table;
}

/** A whole world as plain data: what is hashed, what a late joiner is sent, and what a desync report shows. */
export interface WorldImage {
  frame: number;
  random: Int32Array;
  table: Table;
  /** With snapshot hooks, the bytes that they saved. */
  state: unknown;
  /** Absent unless the game has used `ctx.id` or a stream, so that other games keep the hashes in their replays. */
  scopes?: Scopes;
}

/** Storage for one world, reused from frame to frame. */
export class WorldSave {
  frame = 0;
  table!: Table;
  atCheckpoint = false;
  readonly #world: World;
  readonly #random: Int32Array;
  readonly #state: StateSave;
  readonly #scopes: Scopes;
  #savedScopes: StateSave | undefined;
  #ownHash: number | undefined;
  #hashing: Generator<number, unknown> | undefined;
  #digest: IteratorReturnResult<unknown> | undefined;

  constructor(world: World) {
    this.#world = world;
    this.#random = world.random.words.slice();
    this.#state = new StateSave(world.game.classes, {
      instances: world.instances,
      isRare: isTurnGame(world.game.identity),
    });
    this.#scopes = [world.ids, world.random.streams];
  }

  /** Roughly how many values a save copies. */
  get size(): number {
    return this.#state.size;
  }

  /** Saves the world. If the save may be `hashed` later, the game's own `snapshot.hash` has to run now. */
  capture(hashed = this.#world.atCheckpoint): this {
    const world = this.#world;
    this.frame = world.frame;
    this.table = world.table;
    this.atCheckpoint = world.atCheckpoint;
    this.#hashing = this.#digest = undefined;
    this.#random.set(world.random.words);
    const hasScopes = world.ids.size + world.random.streams.size > 0;
    this.#savedScopes = hasScopes ? (this.#savedScopes ?? new StateSave()).capture(this.#scopes) : undefined;
    passingOverOldNames(world, () => this.#state.capture(world.state));
    world.instances.keepOnly(this.#state.opaques, true);
    this.#ownHash = hashed ? world.game.rules.snapshot?.hash?.(world.state) : undefined;
    return this;
  }

  restore(): void {
    const world = this.#world;
    world.frame = this.frame;
    world.table = this.table;
    world.random.words.set(this.#random);
    if (this.#savedScopes) this.#savedScopes.restore();
    else for (const scopes of this.#scopes) if (scopes.size > 0) scopes.clear();
    world.instances.find(world.state);
    world.state = this.#state.restore();
    world.instances.keepOnly(this.#state.opaques);
  }

  /** Hashes a `share` of the state ahead of `hash`, and at least `values` values. Returns true once all is hashed. */
  hashPart(share: number, values: number): boolean {
    const { hashesSharing, header } = this.#world;
    this.#hashing ??= hashSave(this.#state, { sharing: hashesSharing, names: header.savesNames === true });
    for (let left = Math.max(values, share * hashWorkOf(this.#state)); left > 0 && !this.#digest; ) {
      const step = this.#hashing.next();
      if (step.done) this.#digest = step;
      else left -= step.value;
    }
    return this.#digest !== undefined;
  }

  /** Only saves made at a checkpoint can be compared with other clients'. */
  hash(): number {
    this.hashPart(1, Infinity);
    return hashState(this.#image(this.#ownHash ?? this.#digest?.value), this.#world.game.classes);
  }

  encode(): Uint8Array {
    const { classes, copy, opaques } = this.#state;
    const image = this.#image(classes.root ? opaques[0].bytes : copy);
    return passingOverOldNames(this.#world, () => encodeState(image, classes, constantsOf(this.#world)));
  }

  #image(state: unknown): WorldImage {
    const scopes = this.#savedScopes?.copy as Scopes | undefined;
    return { frame: this.frame, random: this.#random, table: this.table, state, ...(scopes && { scopes }) };
  }
}

/** The names have a dot, to keep apart from those that a game gives. */
export const constantsOf = ({ game, options }: World) =>
  new NamedConstants(game.classes, { "ctx.content": game.content?.value, "ctx.options": options });

const scratchSaves = /* @__PURE__ */ new WeakMap<World, WorldSave>();

/** A save of the world as it is now, which is good until the next call. */
function captureNow(world: World, hashed: boolean): WorldSave {
  const save = scratchSaves.get(world) ?? new WorldSave(world);
  scratchSaves.set(world, save);
  return save.capture(hashed);
}

export const hashWorld = (world: World): number => captureNow(world, true).hash();

export const encodeWorld = (world: World): Uint8Array => captureNow(world, false).encode();

const isMapOf = (map: unknown, isItem: (item: Int32Array) => boolean) =>
  map instanceof Map && [...map.values()].every(isItem);

/** The bytes may hold instances only of `game`'s classes. */
export function decodeImage(bytes: Uint8Array, game?: Game, named?: NamedConstants): WorldImage {
  const image = decodeState(bytes, game?.classes, named) as WorldImage | undefined;
  const isWords = (words?: Int32Array) => words instanceof Int32Array && words.length === image?.random.length;
  const scopes = image?.scopes;
  const whole =
    Number.isInteger(image?.frame) &&
    Array.isArray(image?.table?.seats) &&
    isWords(image.random) &&
    (!scopes || (isMapOf(scopes[0], Number.isInteger) && isMapOf(scopes[1], isWords)));
  if (!whole) throw new RollroomError("bad_message", "These bytes are not a snapshot of a match.");
  return image;
}

/** Makes the world the one that `WorldSave.encode` wrote. */
export function loadWorld(world: World, bytes: Uint8Array): void {
  const { frame, random, table, state, scopes } = decodeImage(bytes, world.game, constantsOf(world));
  world.random.words.set(random);
  world.state = world.instances.open(state, world.state);
  world.frame = frame;
  world.table = constant(table);
  refill(world.ids, scopes?.[0]);
  refill(world.random.streams, scopes?.[1]);
}

function refill<T>(map: Map<string, T>, from: Map<string, T> | undefined): void {
  map.clear();
  for (const [name, value] of from ?? []) map.set(name, value);
}
