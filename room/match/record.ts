import { type GameIdentity, isTurnGame } from "../../core/game/identity.ts";
import { drawKey } from "../../core/game/world-of.ts";
import { MAX_PAYLOAD_BYTES, MAX_TURN_BYTES } from "../../core/limits.ts";
import { type MatchHeader, NEW_MATCH } from "../../core/log/match.ts";
import { clamp } from "../../core/numbers.ts";
import { type Migration, streamReplayFile } from "../../core/replay/file.ts";
import type { Pieces } from "../../core/wire/bytes.ts";
import type { MadeBy, MatchFileKind, SeatedUser } from "../host.ts";
import type { RoomSettings } from "../settings.ts";
import type { RoomStatus } from "../status.ts";
import { KEYS } from "../storage/format.ts";
import { Row, type Stored } from "../storage/row.ts";
import type { Store } from "../storage/store.ts";
import {
  decodeJson,
  deleteLarge,
  encodeJson,
  readLarge,
  splitBytes,
  withBytes,
  writeLarge,
} from "../storage/values.ts";
import type { Witness } from "../ticks/authority/authority.ts";
import { LogStore } from "./log-store.ts";
import { MatchResult, type ResultListener } from "./result.ts";
import { Telemetry } from "./telemetry.ts";

const TURNS_PER_SEGMENT = 16;

/** What a new match is to be. */
export interface MatchPlan {
  game: GameIdentity;
  options: unknown;
  players: SeatedUser[];
  madeBy: MadeBy;
  refereed: boolean;
  /** The hash of the game's content, if it has any. */
  content: number | undefined;
}

interface Dependencies extends ResultListener {
  store: Store;
  settings: RoomSettings;
  entropy(): number;
}

/** The last rules with a `view` that ran a match, and the key of its randomness. */
interface Secrecy extends Pick<GameIdentity, "version" | "reveal"> {
  key: number[] | undefined;
}

interface State {
  header: MatchHeader;
  /** Set once a deploy has changed what the header says of that. */
  secrecy: Secrecy | undefined;
  segmentFrames: number;
  /** The first desync, whose two states are kept. */
  report: { frame: number; labels: string[] } | undefined;
}

/** What is stored of any match: its header, log, result and telemetry. It can be read without the game's rules. */
export class MatchRecord {
  readonly number: number;
  /** Whether the match is being started, and not read from storage. */
  readonly isNew: boolean;
  /** The other parts of the match keep their fields in it too. */
  readonly row: Row;
  readonly log: LogStore;
  readonly result: MatchResult;
  readonly telemetry: Telemetry;
  readonly #store: Store;
  readonly #state: Stored<State>;

  /** Undefined if the room no longer has that match. */
  static read(number: number, deps: Dependencies): MatchRecord | undefined {
    return deps.store.get(KEYS.match(number)) && new MatchRecord(number, undefined, deps);
  }

  static headerOf(store: Pick<Store, "get">, number: number): MatchHeader {
    return (decodeJson(store.get(KEYS.match(number))) as State).header;
  }

  static delete(store: Store, number: number): void {
    if (!store.get(KEYS.match(number))) return;
    for (let index = 0; store.get(KEYS.segment(number, index)); index++) store.delete(KEYS.segment(number, index));
    const worlds = [KEYS.referee(number), KEYS.state(number), ...migrationKeys(store, number)];
    const reports = [KEYS.desync(number, 0), KEYS.desync(number, 1)];
    for (const key of [...worlds, ...reports, KEYS.logBase(number), KEYS.match(number)]) deleteLarge(store, key);
  }

  constructor(number: number, plan: MatchPlan | undefined, deps: Dependencies) {
    const { store, settings, entropy } = deps;
    this.number = number;
    this.isNew = plan !== undefined;
    this.row = new Row(store, KEYS.match(number), plan ? undefined : decodeJson(store.get(KEYS.match(number))));
    this.#store = store;
    this.#state = this.row.claim<State>({
      header: (plan && writeHeader(plan, entropy, settings)) as MatchHeader,
      segmentFrames: plan ? framesPerSegment(plan.game, settings) : 0,
      secrecy: undefined,
      report: undefined,
    });
    this.log = new LogStore(store, number, this.header, this.#state.value.segmentFrames);
    this.telemetry = new Telemetry(this.row, this.header.game.seats.max);
    this.result = new MatchResult(this.row, this, deps, plan);
  }

  get header(): MatchHeader {
    return this.#state.value.header;
  }

  get status(): RoomStatus["match"] {
    return {
      number: this.number,
      confirmedFrame: this.log.confirmed,
      refereed: this.result.refereed,
      end: this.result.end,
      desyncFrame: this.#state.value.report?.frame,
      seats: [...this.telemetry.bySeat],
    };
  }

  /** Undefined for a match that has never been secret. */
  get secrecy(): Secrecy | undefined {
    const { game, key } = this.header;
    return this.#state.value.secrecy ?? (game.secret ? { version: game.version, reveal: game.reveal, key } : undefined);
  }

  /** Rules with a `view` have taken the match up. */
  keepSecret({ version, reveal }: GameIdentity, key: number[] | undefined): void {
    const known = this.secrecy;
    if (known?.version !== version || known.reveal !== reveal) this.#state.set({ secrecy: { version, reveal, key } });
  }

  /** For what is known only once the rules have run. */
  completeHeader(more: Partial<Pick<MatchHeader, "roster" | "initialHash" | "hashesSharing">>): void {
    this.#state.set({ header: { ...this.header, ...more } });
  }

  /** Keeps the world from which a new version went on, so that the new version can play the rest of the replay. */
  keepMigration({ world, ...about }: Migration): void {
    const key = KEYS.migration(this.number, migrationKeys(this.#store, this.number).length);
    writeLarge(this.#store, key, withBytes(encodeJson(about), world));
  }

  /** Keeps the states of the match's first desync. Call it while the clients still have them. */
  keepDesync(frame: number, sides: Witness[]): void {
    if (this.#state.value.report) return;
    this.#state.set({ report: { frame, labels: sides.map(({ label }) => label) } });
    for (const [index, side] of sides.entries()) {
      side.fetchWorld(frame, (world) => world && writeLarge(this.#store, KEYS.desync(this.number, index), world));
    }
  }

  /** A file of the confirmed frames. There is no desync report unless there was a desync. */
  export(kind: MatchFileKind): Pieces | undefined {
    const { number, header, log } = this;
    const { end } = this.result;
    const report = kind === "desync" ? this.#state.value.report : undefined;
    if (kind === "desync" && !report) return undefined;
    const sides = (report?.labels ?? []).flatMap((label, side) => {
      const world = readLarge(this.#store, KEYS.desync(number, side));
      return world ? [{ label, world }] : [];
    });
    const migrations = migrationKeys(this.#store, number).flatMap((key) => {
      const stored = splitBytes<Migration>(readLarge(this.#store, key));
      return stored ? { ...stored.fields, world: stored.bytes } : [];
    });
    const desync = report && { frame: report.frame, sides };
    return streamReplayFile({ header, end, migrations, desync }, log.export(end?.frame ?? log.confirmed));
  }
}

function migrationKeys(store: Store, number: number): string[] {
  const keys: string[] = [];
  while (store.get(KEYS.migration(number, keys.length))) keys.push(KEYS.migration(number, keys.length));
  return keys;
}

function writeHeader({ game, options, players, content }: MatchPlan, entropy: () => number, settings: RoomSettings) {
  const roster = players.map(({ seat, player, profile, bot }) => ({ seat, player, profile, bot }));
  const hashEvery = isTurnGame(game) ? 1 : settings.hashEvery || game.tickRate;
  return {
    game,
    seed: entropy(),
    key: drawKey(game, entropy),
    options,
    roster,
    content,
    hashEvery,
    ...NEW_MATCH,
  };
}

/** A segment is one stored value, so a game whose turns can be large has fewer in each. */
function framesPerSegment(game: GameIdentity, settings: RoomSettings): number {
  const turnsThatFit = Math.floor(MAX_TURN_BYTES / (game.seats.max * (game.maxMoveBytes ?? MAX_PAYLOAD_BYTES)));
  return settings.segmentSeconds * game.tickRate || clamp(turnsThatFit, 1, TURNS_PER_SEGMENT);
}
