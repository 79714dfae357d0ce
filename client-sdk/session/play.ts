import { isTurnGame } from "../../core/identity.ts";
import { CHUNK_BYTES, MIN_ACK_FRAMES } from "../../core/limits.ts";
import type { MatchLog } from "../../core/log.ts";
import type { MatchEnd } from "../../core/match.ts";
import type { World } from "../../core/world.ts";
import { Effects } from "../effects.ts";
import { Checkpoints } from "../engine/checkpoints.ts";
import { Engine, type EngineOptions } from "../engine/engine.ts";
import { TickClock } from "../tick-clock.ts";
import type { SessionContext } from "./context.ts";
import type { Outbox } from "./outbox.ts";
import { Ticker } from "./ticker.ts";

/** Effects from further back than this, in a client that is catching up, are stale. */
const STALE_SECONDS = 0.25;
/** At a low tick rate, even an ordinary tick spans more than that. */
const MIN_FRESH_FRAMES = 2;
/** A spectator is sent batches, and stays about this far behind so as not to run dry between them. */
const SPECTATOR_BUFFER_SECONDS = 0.4;

/** One match on a client: its engine, and what the client owes the room as frames become final. */
export class Play {
  readonly match: number;
  readonly ticker: Ticker | undefined;
  /** Absent in a turn game. */
  readonly clock: TickClock | undefined;
  engine!: Engine;
  /** The room's announcement, and whether this client has played up to it. */
  end: MatchEnd | undefined;
  ended = false;
  /** The room has been asked for a state to replace this one. */
  diverged = false;

  readonly #context: SessionContext;
  readonly #outbox: Outbox | undefined;
  readonly #uploads = new Map<number, Uint8Array>();
  #effects!: Effects;
  #checkpoints!: Checkpoints;
  /** The engine has had the whole log once. Until then there is no telling where the present is. */
  #caughtUp = false;
  /** A spectator that has run out of frames waits a little after the next batch, to have some in hand. */
  #ranDry = false;
  #claimed = false;
  #acked = 0;

  constructor(context: SessionContext, match: number, outbox: Outbox | undefined, startAt: number) {
    const { identity } = context.game;
    this.#context = context;
    this.#outbox = outbox;
    this.match = match;
    this.ticker = outbox && new Ticker(context, outbox, startAt);
    if (!isTurnGame(identity)) {
      this.clock = this.ticker?.clock ?? new TickClock(identity.tickRate, startAt, context.options.now());
    }
  }

  /** Starts, or starts over, from this world. */
  load(world: World, log: MatchLog): void {
    const { options, stats, events, seats, game, sideChannel } = this.#context;
    const old: Engine | undefined = this.engine;
    const outbox = this.#outbox;
    this.#effects = new Effects(game.identity.tickRate, (event, effect) => events.emit(event, effect));
    this.#effects.mutedBefore = old?.world.frame ?? 0;
    const guesses = outbox && (stats.maxRollback > 0 || options.forceRollback);
    this.engine = new Engine(world, log, {
      ...options,
      stats,
      effects: this.#effects,
      save: guesses ? options.save : "checkpoints",
      hints: (seat, frame) =>
        seats.includes(seat) ? outbox?.at(seats.indexOf(seat), frame) : sideChannel?.hint(seat, frame),
      predictorFor: (seat) => (guesses && !seats.includes(seat) ? options.predictor : undefined),
    } as EngineOptions);
    this.engine.keepsPrevious = old?.keepsPrevious ?? false;
    this.#checkpoints = new Checkpoints(this.engine);
    this.#caughtUp = this.#claimed = this.diverged = false;
    this.#acked = world.frame;
    old?.world.dispose();
  }

  /** The room has sent all that it has. It may have restarted, so what it has not answered is said again. */
  goLive(): void {
    if (!this.#caughtUp && !this.clock) this.#effects.mutedBefore = this.engine.log.confirmed;
    this.#caughtUp = true;
    this.#claimed = false;
    this.#uploads.clear();
    for (const [frame, hash] of this.#checkpoints.unagreed) this.#vote(frame, hash);
    if (this.diverged) this.#context.link.tell({ type: "sync", snapshot: true });
  }

  /** Two players disagree and neither is believed, so each goes back to the last state that both vouched for. */
  rebuild(): void {
    const { engine } = this;
    const { agreed, unagreed } = this.#checkpoints;
    this.#effects.mutedBefore = engine.world.frame;
    engine.retreat(agreed);
    unagreed.clear();
    this.#claimed = false;
  }

  /** `reading` says that the room is sending this client batches, and waits to hear how far it has got. */
  update(reading: boolean, durable: number): void {
    const { engine, end } = this;
    const { world, log } = engine;
    const { link, options } = this.#context;
    const table = world.table;
    if (end && world.frame > Math.max(end.frame, log.confirmed)) engine.retreat(Math.max(end.frame, log.confirmed));
    const now = options.now();
    const ticker = this.#caughtUp && !end ? this.ticker : undefined;
    const target = ticker?.aim(engine, now) ?? this.#aimToRead(now);
    this.#muteStale(target);
    const unblocked = engine.advance(target, (frame) => ticker?.tick(engine, frame) ?? frame < log.confirmed);
    this.#ranDry ||= !unblocked && !ticker;

    if (world.table !== table) this.#context.changed();
    this.#account();
    ticker?.conclude(engine, !unblocked, now);
    engine.meter.finish();
    if (reading && engine.settled - this.#acked >= Math.max(MIN_ACK_FRAMES, 2 * world.header.game.tickRate)) {
      this.#acked = engine.settled;
      link.queue({ type: "ack", frame: this.#acked });
    }
    if (!ticker) link.flush();
    log.forget(Math.min(durable, engine.saves.oldest.frame));
    this.#outbox?.forget(Math.min(durable, engine.saves.oldest.frame));

    if (end && engine.settled >= end.frame) this.finish();
  }

  /** Reports the end, once, if the room has announced it. */
  finish(): void {
    if (!this.end || this.ended) return;
    this.ended = true;
    // No later frame can emit them again now.
    this.#effects.settle(Number.POSITIVE_INFINITY, this.engine.settled);
    this.#context.events.emit("end", this.end);
    this.#context.changed();
  }

  /** Answers the room's request for a chunk of a checkpoint. */
  upload(id: number, frame: number, offset: number): void {
    const { link } = this.#context;
    const { saves, settled } = this.engine;
    const world =
      this.#uploads.get(id) ?? (frame <= settled ? saves.at(frame)?.encode() : undefined) ?? new Uint8Array();
    if (offset + CHUNK_BYTES < world.length) this.#uploads.set(id, world);
    else this.#uploads.delete(id);
    link.queue({ type: "chunk", id, total: world.length, bytes: world.subarray(offset, offset + CHUNK_BYTES) });
    link.flush();
  }

  /** For a client that has no inputs to give: it reads confirmed frames, a spectator at the game's own speed. */
  #aimToRead(now: number): number {
    const { clock, end, engine } = this;
    const { confirmed } = engine.log;
    const { tickRate } = engine.world.header.game;
    clock?.advance(now, false);
    if (!clock || this.ticker || !this.#caughtUp) return Math.min(confirmed, end?.frame ?? confirmed);
    const buffer = SPECTATOR_BUFFER_SECONDS * tickRate;
    if (this.#ranDry) clock.position = engine.world.frame - buffer / 2;
    this.#ranDry &&= confirmed <= engine.world.frame;
    if (confirmed - clock.position > 3 * buffer) clock.position = confirmed - buffer;
    return Math.min(clock.target, end?.frame ?? clock.target);
  }

  #muteStale(target: number): void {
    const { world, log } = this.engine;
    const freshFrames = Math.max(MIN_FRESH_FRAMES, STALE_SECONDS * world.header.game.tickRate);
    const fresh = this.#caughtUp ? target - freshFrames : log.confirmed;
    const catchingUp = fresh > world.frame && (this.clock || !this.#caughtUp);
    if (catchingUp) this.#effects.mutedBefore = Math.max(this.#effects.mutedBefore, fresh);
  }

  /** Tells the room the hashes and the result that have become final. */
  #account(): void {
    const { link, events, seats } = this.#context;
    const { world, settled } = this.engine;
    const frame = this.#checkpoints.review(this.#vote);
    if (frame !== undefined && !this.diverged) {
      this.diverged = true;
      link.tell({ type: "diverged", frame });
      if (seats.length === 0) events.emit("desync", { frame, seats: [] });
    }
    const { outcome } = world.table;
    if (outcome && outcome.frame <= settled && !this.#claimed && !this.diverged && seats.length > 0) {
      this.#claimed = true;
      link.tell({ type: "outcome", outcome });
    }
  }

  readonly #vote = (frame: number, hash: number): void => {
    const { link, seats } = this.#context;
    if (seats.length > 0 && !this.diverged) link.queue({ type: "vote", frame, hash });
  };
}
