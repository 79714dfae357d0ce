import { RollroomError } from "../../core/errors.ts";
import { rosterKeepingDataOf, runWithoutBadData, sendersIn } from "../../core/game/blame.ts";
import type { Game } from "../../core/game/game.ts";
import { passedOver } from "../../core/game/old-names.ts";
import { copyFromRules, parsePayload, sendable } from "../../core/game/payload.ts";
import { Position } from "../../core/game/position.ts";
import type { World } from "../../core/game/world.ts";
import { drawKey, worldOf } from "../../core/game/world-of.ts";
import { encodeWorld, hashWorld, loadWorld, WorldSave } from "../../core/game/world-save.ts";
import { MAX_VIEW_BYTES } from "../../core/limits.ts";
import type { LogEvent, Table } from "../../core/log/match.ts";
import { constant } from "../../core/state/index.ts";
import type { ViewEffect } from "../../core/wire/messages.ts";
import type { MatchRecord } from "../match/record.ts";
import type { MatchResult } from "../match/result.ts";
import { KEYS } from "../storage/format.ts";
import { Row, type Stored } from "../storage/row.ts";
import type { Store } from "../storage/store.ts";
import { readLarge, splitBytes, withBytes, writeLarge } from "../storage/values.ts";

/** All that may be shown of a turn match after some frame. It is the state's only way out of the room. */
export interface Scene {
  frame: number;
  away: number[];
  /** In a secret game: JSON, for each seat that is taken and for a spectator. */
  views?: ReadonlyMap<number, string>;
  /** In any other game: the whole world, encoded. */
  world?: Uint8Array;
  /** Those of the frame that led here. */
  effects: (ViewEffect & { to?: readonly number[] })[];
}

/** A world on which every function of the rules has been tried. */
interface Evaluated {
  position: Position;
  seconds: number;
  scene: Scene;
  bytes: Uint8Array;
  hash: number;
}

interface Dependencies {
  record: MatchRecord;
  store: Store;
  entropy(): number;
}

/**
 * The truth of a turn match: its world, stored after each step. The log is only its history, so the rules may change
 * between any two steps. Only a match from before format 3 has its log run, once.
 */
export class MatchState {
  /** It is stored in one value with the world, so that a turn's clock costs no write of its own. */
  readonly row: Row;
  readonly #game: Game;
  readonly #deps: Dependencies;
  readonly #stored: Stored<{ frame: number | undefined }>;
  #world: World | undefined;
  #save!: WorldSave;
  #effects: Scene["effects"] = [];
  #evaluated: Evaluated | undefined;
  /** The world that the row stores. */
  #bytes: Uint8Array | undefined;

  constructor(game: Game, deps: Dependencies) {
    const { record, store } = deps;
    const key = KEYS.state(record.number);
    const found = record.isNew ? undefined : splitBytes<object>(readLarge(store, key));
    const commit = (_: string, json: Uint8Array) =>
      this.#bytes && writeLarge(store, key, withBytes(json, this.#bytes), "commit");
    this.row = new Row({ commit }, key, found?.fields);
    this.#game = game;
    this.#deps = deps;
    this.#stored = this.row.claim({ frame: undefined as number | undefined });
    this.#bytes = found?.bytes;
  }

  /** A match whose rules could not make or read its world shows nothing. */
  get scene(): Scene {
    return this.#evaluated?.scene ?? { frame: 0, away: [], effects: [] };
  }

  /** This, `table` and `bots` cannot be used if `start` or `resume` threw. */
  get present(): Pick<Evaluated, "position" | "seconds" | "bytes"> {
    return this.#evaluated as Evaluated;
  }

  get table(): Table {
    return (this.#world as World).table;
  }

  get bots(): readonly number[] {
    return (this.#world as World).bots;
  }

  /** Runs `init`. If the rules throw on some players' data, the match begins without it, and this returns what they threw. */
  start(): Map<number, unknown> {
    const { record } = this.#deps;
    const { header } = record;
    let { roster } = header;
    const begin = (kept: readonly number[]) => {
      roster = rosterKeepingDataOf(kept, header.roster);
      this.#use(worldOf(this.#game, { ...header, roster }));
      this.#evaluated = this.#evaluate();
    };
    const blamed = runWithoutBadData(sendersIn(header.roster), begin, () => this.#discard());
    const evaluated = this.#evaluated as Evaluated;
    this.#keep(evaluated);
    record.completeHeader({ roster, initialHash: evaluated.hash });
    return blamed;
  }

  /**
   * Goes on from the stored world, and migrates it if it is of an older version. If the rules cannot do that, it throws,
   * and has changed nothing. A match that is over is migrated only to be shown, so a rollback still reads it.
   */
  resume(rulesForOldLog: Game): void {
    const { record, store, entropy } = this.#deps;
    const { header, result, secrecy } = record;
    const { identity, rules } = this.#game;
    const from = result.version;
    if (from > identity.version || (from < identity.version && !rules.migrate)) {
      throw new RollroomError("game_mismatch", `The match has version ${from}, and nothing migrates it.`);
    }
    if (secrecy?.version === identity.version && !identity.secret) {
      throw new RollroomError("game_mismatch", "The match is secret, and these rules have no view. Raise the version.");
    }
    const stored = this.#bytes;
    const { bytes, hashesSharing } = stored
      ? { bytes: stored, hashesSharing: header.hashesSharing }
      : runOldLog(rulesForOldLog, record, store);
    const key = secrecy?.key ?? drawKey(identity, entropy);
    // New rules may well load other content.
    const world = this.#use(worldOf(this.#game, { ...header, key, content: undefined, hashesSharing }, true));
    const firstWords = world.random.words.slice();
    loadWorld(world, bytes);
    // Every page of a match that was open has its random state, so one that becomes secret starts from its new key.
    if (key && !secrecy) {
      world.random.words.set(firstWords);
      world.random.streams.clear();
    }
    if (identity.bots && !world.table.bots) world.table = constant({ ...world.table, bots: [] });
    if (from < identity.version) migrate(world, from, result);

    const evaluated = this.#evaluate();
    this.#keep(evaluated);
    if (!stored) record.completeHeader({ hashesSharing });
    if (result.end) {
      this.#bytes = bytes;
      return;
    }
    result.takeOver(identity.version);
    if (identity.secret) record.keepSecret(identity, key);
    if (from < identity.version) record.keepMigration({ game: identity, key, world: evaluated.bytes });
    if (from < identity.version || key !== secrecy?.key) this.row.rewrite();
  }

  /**
   * Applies one frame, logs it, and returns whether it called `step`. If any function of the rules throws, the frame is
   * undone, and this throws too.
   */
  apply(events: LogEvent[]): boolean {
    const { log } = this.#deps.record;
    const evaluated = this.#attempt(events);
    this.#keep(evaluated);
    log.addEvents(log.confirmed, ...events);
    log.confirm(log.confirmed + 1);
    log.agree(log.confirmed, evaluated.hash);
    return (this.#world as World).didStep;
  }

  /** Whether `apply` would succeed. */
  wouldApply(events: LogEvent[]): boolean {
    try {
      this.#attempt(events);
    } catch {
      return false;
    }
    this.#undo();
    return true;
  }

  dispose(): void {
    this.#world?.dispose();
  }

  #discard(): void {
    this.dispose();
    this.#world = this.#evaluated = undefined;
  }

  #use(world: World): World {
    this.#world = world;
    this.#save = new WorldSave(world);
    world.observer.emit = (type, data, { key, to } = {}) => {
      this.#effects.push({ type, data: copyFromRules(data, "effect's data"), key, to: to && [...to] });
    };
    return world;
  }

  #attempt(events: LogEvent[]): Evaluated {
    try {
      this.#effects = [];
      (this.#world as World).apply([], events);
      return this.#evaluate();
    } catch (error) {
      this.#undo();
      throw error;
    }
  }

  #undo(): void {
    loadWorld(this.#world as World, this.present.bytes);
  }

  #evaluate(): Evaluated {
    const world = this.#world as World;
    const { frame, table } = world;
    const position = new Position(world);
    const bytes = this.#save.capture().encode();
    const away = [...table.seats.keys()].filter((seat) => table.seats[seat] === "away");
    const effects = sendable(this.#effects, "list of a frame's effects", MAX_VIEW_BYTES) as Scene["effects"];
    const { seconds, views } = position.evaluate();
    const scene: Scene = views ? { frame, away, effects, views } : { frame, away, effects, world: bytes };
    return { position, seconds, scene, bytes, hash: this.#save.hash() };
  }

  #keep(evaluated: Evaluated): void {
    this.#evaluated = evaluated;
    this.#bytes = evaluated.bytes;
    this.#stored.set({ frame: evaluated.scene.frame });
  }
}

/** The players' data is read again as they sent it, so that it gets the new schema's defaults. */
function migrate(world: World, from: number, result: MatchResult): void {
  const { rules } = world.game;
  const players = world.table.players.map((old, seat) => {
    const sent = result.holdersOf(seat).at(-1)?.player;
    const isKnown = world.table.seats[seat] !== "empty" && (sent !== undefined || old === undefined);
    return (isKnown ? parsePayload(rules.player, sent, "player").value : undefined) ?? old;
  });
  const state = rules.migrate?.(world.state, from);
  if (state === undefined) throw new RollroomError("bad_game", "migrate must return the state.");
  world.replaceState(state);
  world.table = constant({ ...world.table, players });
}

/** Works out the world of a match from before format 3. Throws if these rules do not give the hashes that it stored. */
function runOldLog(game: Game, { number, header, log, result }: MatchRecord, store: Store) {
  // A match that ended with an error has logged the frame that threw.
  const until = result.end?.reason === "game_error" ? log.agreed.frame : (result.end?.frame ?? log.confirmed);
  const world = worldOf({ ...game, identity: header.game }, header);
  try {
    const refereed = readLarge(store, KEYS.referee(number));
    if (refereed) loadWorld(world, refereed);
    const hashes = log.allHashes();
    for (let part = log.recent; ; world.apply([], part.eventsAt(world.frame))) {
      if (hashes.has(world.frame) && hashes.get(world.frame) !== hashWorld(world)) {
        const cure = `Deploy the rules that it was played with once, as version ${header.game.version}.`;
        throw new RollroomError("desync", `These rules give another state after ${world.frame} frames. ${cure}`);
      }
      if (world.frame >= until) {
        const bytes = encodeWorld(world);
        // The rules would go on from these bytes alone, so the match waits for rules whose whole state can be stored.
        if (!result.end && passedOver.has(world)) throw passedOver.get(world);
        return { bytes, hashesSharing: world.hashesSharing };
      }
      if (world.frame < part.start || world.frame >= part.confirmed) part = log.logAt(world.frame);
    }
  } finally {
    world.dispose();
  }
}
