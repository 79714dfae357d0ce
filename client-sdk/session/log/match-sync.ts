import type { Game } from "../../../core/game/game.ts";
import { World } from "../../../core/game/world.ts";
import { hashWorld, loadWorld } from "../../../core/game/world-save.ts";
import { MatchLog } from "../../../core/log/log.ts";
import type { MatchEnd } from "../../../core/log/match.ts";
import { ByteWriter } from "../../../core/wire/bytes.ts";
import { type Compression, isCompressed, streamCompression } from "../../../core/wire/compression.ts";
import type { Begin, Desync, Hello, RoomMessage } from "../../../core/wire/messages.ts";
import type { DownRecord } from "../../../core/wire/records.ts";
import { newEngineStats } from "../../stats.ts";
import type { MatchProgress } from "../driver.ts";
import type { Link } from "../link.ts";
import type { Notifier } from "../notifier.ts";
import type { RoomInfo } from "../room-info.ts";
import { DesyncDetector } from "./desync-detector.ts";
import { type CommonEngineOptions, MatchRunner } from "./match-runner.ts";
import type { Pacer } from "./pacer.ts";
import { SnapshotUploads } from "./snapshot-uploads.ts";

/** What the room has sent since its last `begin`: perhaps a snapshot, and then the log from there on. */
class IncomingMatch {
  readonly begin: Begin;
  readonly log: MatchLog;
  /** When frame 0 is due, on this client's clock. */
  readonly startAt: number;
  /** All of the log that there is has arrived. */
  live = false;
  end: MatchEnd | undefined;
  stage: "arriving" | "adopted" | "rejected" = "arriving";
  readonly #parts = new ByteWriter();
  /** The encoded world, once it has all come and been expanded. */
  #snapshot: Uint8Array | undefined;

  constructor(begin: Begin, sentAt: number) {
    this.begin = begin;
    this.log = new MatchLog(begin.header.game.seats.max, begin.from);
    this.startAt = sentAt + (begin.startsIn ?? 0);
  }

  get hasWorld(): boolean {
    return !this.begin.snapshot || this.#snapshot !== undefined;
  }

  addSnapshotPart(part: Uint8Array, compression: Compression): void {
    this.#parts.raw(part);
    if (this.#parts.length !== this.begin.snapshot?.size) return;
    const bytes = this.#parts.finish();
    const keep = (snapshot: Uint8Array) => {
      this.#snapshot = snapshot;
    };
    if (isCompressed(bytes)) compression.expand(bytes, keep);
    else keep(bytes);
  }

  /** Undefined if the snapshot is not the world that the seats agreed on. */
  buildWorld(game: Game): World | undefined {
    const { header, snapshot, from } = this.begin;
    const world = new World(game, header);
    if (!snapshot) return world;
    try {
      loadWorld(world, this.#snapshot as Uint8Array);
      if (world.frame === from && (snapshot.hash === undefined || hashWorld(world) === snapshot.hash)) return world;
    } catch {
      // Another player made these bytes, so they may be anything. The caller falls back on the log.
    }
    world.dispose();
    return undefined;
  }
}

/** `startAt` is when frame 0 is due, on this client's clock. */
type PacerFactory = (match: number, startAt: number) => Pacer;

/** Keeps the client's copy of the room's log, and a runner on it, through reconnections, repairs and rematches. */
export class MatchSync implements MatchProgress {
  runner: MatchRunner | undefined;
  live = false;
  durable = 0;
  readonly engineStats = newEngineStats();

  readonly #options: CommonEngineOptions;
  readonly #link: Link;
  readonly #room: RoomInfo;
  readonly #events: Notifier;
  readonly #createPacer: PacerFactory;
  readonly #compression: Compression;
  readonly #uploads: SnapshotUploads;
  /** It stays once it is adopted: its log is then the engine's, so records that are added to it reach the engine. */
  #incoming: IncomingMatch | undefined;
  /** The welcome said that a match will follow. */
  #promised = false;
  /** The room's epoch now, and the one in which the client's log was last confirmed. */
  #epoch = 0;
  #logEpoch = 0;

  constructor(
    options: Omit<CommonEngineOptions, "stats"> & { compression?: Compression },
    link: Link,
    room: RoomInfo,
    events: Notifier,
    createPacer: PacerFactory,
  ) {
    this.#options = { ...options, stats: this.engineStats };
    this.#link = link;
    this.#room = room;
    this.#events = events;
    this.#createPacer = createPacer;
    this.#compression = options.compression ?? streamCompression;
    this.#uploads = new SnapshotUploads(link, this.#compression);
  }

  get number(): number | undefined {
    return this.runner?.number;
  }

  get expected(): boolean {
    return this.#promised || this.#incoming !== undefined;
  }

  get nextIsArriving(): boolean {
    return this.#incoming !== undefined && this.#incoming.begin.match !== this.number;
  }

  get end(): MatchEnd | undefined {
    return this.runner?.end;
  }

  get finished(): boolean {
    return this.runner?.finished ?? false;
  }

  get frame(): number {
    return this.#untilEnd(this.runner?.engine.world.frame);
  }

  get confirmedFrame(): number {
    return this.#untilEnd(this.runner?.engine.settled);
  }

  get resume(): Hello["resume"] {
    const { runner } = this;
    return runner && { match: runner.number, from: runner.engine.log.start, confirmed: runner.engine.log.confirmed };
  }

  isAway(seat: number): boolean {
    return this.runner?.engine.world.table.seats[seat] === "away";
  }

  receiveMessage(message: RoomMessage): void {
    if (message.type === "welcome") {
      this.#epoch = message.epoch;
      this.#promised = message.match !== undefined;
    } else if (message.type === "begin") this.#begin(message);
    else if (message.type === "live" && this.#incoming) this.#incoming.live = true;
    else if (message.type === "ended" && this.#incoming) this.#incoming.end = message.end;
    else if (message.type === "desync") this.#desync(message.desync);
  }

  receiveRecord(record: Exclude<DownRecord, { type: "pong" | "pace" | "stallHidden" }>): void {
    if (record.type === "durable") {
      // Until a resumed log has been checked, the old one must be kept whole.
      if (this.#incoming?.stage === "adopted") this.durable = record.frame;
    } else if (record.type === "snapshot") this.#incoming?.addSnapshotPart(record.bytes, this.#compression);
    else if (record.type === "pull" || record.type === "pullSnapshot") {
      if (this.runner) this.#uploads.answer(record, this.runner.engine);
    } else this.#incoming?.log.add(record);
  }

  dropped(): void {
    this.#incoming = undefined;
    this.live = false;
    this.#uploads.clear();
  }

  /** Puts what has arrived to use, if it is enough. Returns true at the moment when the client goes live. */
  advance(loaded: boolean): boolean {
    const incoming = this.#incoming;
    if (!loaded && this.nextIsArriving) return false;
    if (incoming?.stage === "arriving") {
      if (incoming.begin.resumed) this.#resumeWith(incoming);
      else if (incoming.hasWorld) this.#startOver(incoming);
    }
    if (incoming?.stage !== "adopted" || !this.runner) return false;
    this.runner.end ??= incoming.end;
    if (!incoming.live || this.live) return false;
    this.live = true;
    this.runner.goLive();
    this.#events.changed();
    return true;
  }

  update(): void {
    this.runner?.update(!this.live || !this.#room.isSeated, this.durable);
  }

  close(): void {
    this.runner?.engine.world.dispose();
  }

  /** The engine goes on counting frames after the end, until the room has heard of it. */
  #untilEnd(frame = 0): number {
    return Math.min(frame, this.end?.frame ?? frame);
  }

  #begin(begin: Begin): void {
    this.#incoming = new IncomingMatch(begin, this.#options.now() - this.#link.roundTrip.best / 2);
    this.live = false;
    if (this.nextIsArriving) this.durable = 0;
  }

  #desync(desync: Desync): void {
    this.#events.emit("desync", desync);
    if (desync.seats.length > 0 || !this.#room.isSeated) return;
    if (this.runner && !this.nextIsArriving) {
      this.runner.rebuild();
      this.#events.emit("reset", { reason: "desync" });
    }
    this.#link.tell({ type: "rebuilt" });
  }

  /** A room that restarted may have lost frames that this client saw confirmed, so the two logs are compared. */
  #resumeWith(incoming: IncomingMatch): void {
    const { engine } = this.runner as MatchRunner;
    if (incoming.log.confirmed < engine.log.confirmed && !incoming.live) return;
    const checkable = this.#epoch === this.#logEpoch || engine.log.start <= this.durable;
    if (checkable && incoming.log.upholds(engine.log)) {
      engine.log = incoming.log;
      this.#accept(incoming);
    } else this.#reject(incoming, true);
  }

  #startOver(incoming: IncomingMatch): void {
    // A spectator runs behind, so a quick rematch can arrive before it has reported the end of the last match. The
    // listeners of that end run first, while the client still has that match.
    if (this.nextIsArriving && this.runner?.playOut()) return;
    const game = this.#room.gameFor(incoming.begin.header.options);
    if (!game) return;
    const world = incoming.buildWorld(game);
    if (!world) {
      this.#reject(incoming, false);
      return;
    }
    const old = this.runner;
    const runner = old && !this.nextIsArriving ? old : this.#createRunner(incoming);
    const reason = runner !== old ? "rematch" : old.desyncs.diverged ? "desync" : "resync";
    runner.load(world, incoming.log, this.#options, this.#room.localSeats);
    this.runner = runner;
    this.durable = Math.min(this.durable, incoming.log.start);
    this.#accept(incoming);
    if (old) this.#events.emit("reset", { reason });
    if (runner === old) this.#link.tell({ type: "rebuilt" });
    else {
      old?.engine.world.dispose();
      this.#events.emit("start", undefined);
    }
  }

  #createRunner({ begin: { match }, startAt }: IncomingMatch): MatchRunner {
    const desyncs = new DesyncDetector(this.#link, this.#room, this.#events);
    return new MatchRunner(match, this.#createPacer(match, startAt), desyncs, this.#link, this.#events);
  }

  #accept(incoming: IncomingMatch): void {
    incoming.stage = "adopted";
    this.#logEpoch = this.#epoch;
    this.#events.changed();
  }

  #reject(incoming: IncomingMatch, snapshot: boolean): void {
    incoming.stage = "rejected";
    this.#link.tell({ type: "sync", snapshot });
  }
}
