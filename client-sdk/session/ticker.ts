import { NEUTRAL } from "../../core/input-layout.ts";
import { HEARTBEAT_MS } from "../../core/limits.ts";
import type { Engine } from "../engine/engine.ts";
import { chooseDelay, delayToKeepUp } from "../input-delay.ts";
import { TickClock } from "../tick-clock.ts";
import type { SessionContext } from "./context.ts";
import type { Outbox } from "./outbox.ts";

const POSITION_EVERY_MS = 75;
const REPORT_EVERY_MS = 5000;
/** Past the prediction window, how long a client plays on with none of its own inputs confirmed. */
const UNCONFIRMED_MS = 1000;
/** Frames are lengthened within this many of the end of the prediction window. */
const EASING_FRAMES = 4;
/** A pause is blamed on someone once it has lasted this long. */
const NOTICEABLE_PAUSE_MS = 300;

/** The delay that a match would start with now. */
export function startingDelay({ game, options, stats, link, room, seats }: SessionContext): number {
  if (typeof options.delay === "number") return options.delay;
  const others = room?.members.filter((member) => member.seats[0] !== seats[0]) ?? [];
  const own = { rtt: link.roundTrip.mean, jitter: link.roundTrip.jitter };
  return chooseDelay(own, others, stats.maxRollback, 1000 / game.identity.tickRate);
}

/** Drives a player's engine: ticks at the right moments, reads and sends inputs, and says where it is. */
export class Ticker {
  readonly clock: TickClock;
  waitingFor: readonly number[] = [];
  readonly #context: SessionContext;
  readonly #outbox: Outbox;
  /** A client that arrives mid-match starts before it has measured its link. */
  #delayIsGuess: boolean;
  #usualDepth = 0;
  #easing = false;
  #blockedSince: number | undefined;
  #pausedSincePosition = false;
  #sentAt = 0;
  #positionAt = 0;
  #reportAt = 0;

  constructor(context: SessionContext, outbox: Outbox, startAt: number) {
    const { game, options, stats } = context;
    this.#context = context;
    this.#outbox = outbox;
    this.clock = new TickClock(game.identity.tickRate, startAt, options.now());
    stats.delay = startingDelay(context);
    this.#delayIsGuess = !context.link.measured;
  }

  /** The frame count that the engine should reach. */
  aim(engine: Engine, now: number): number {
    const { stats, seats, latches, link, options } = this.#context;
    const { clock } = this;
    const { log } = engine;
    if (this.#delayIsGuess && link.measured) {
      stats.delay = Math.max(stats.delay, startingDelay(this.#context));
      this.#delayIsGuess = false;
    }
    clock.advance(now, this.#easing);
    this.#outbox.skipTo(Math.max(log.confirmed, log.lanes[seats[0]].head));
    const overtaken = this.#outbox.skipped;
    this.#outbox.skipped = false;
    // The room's fill has moved on since it was sent, and must not overtake every input that follows.
    const leg = link.roundTrip.best / 2 / clock.frameMs;
    if (overtaken) clock.position = Math.max(clock.position, this.#outbox.head - stats.delay + leg);
    if (clock.position < 0) {
      // The frames that the delay skips go out before the start, or the first would be a round trip late.
      while (this.#outbox.head < stats.delay) this.#outbox.push(latches.map(() => NEUTRAL));
      for (const latch of latches) latch.forgetTaps();
    }
    // Only more delay can bring a seat back whose every input arrives too late.
    if (engine.world.table.seats[seats[0]] !== "playing" || (overtaken && options.delay === "auto")) {
      // In lockstep an input is not even read until the room's frames have arrived, so both legs count.
      const trip = link.roundTrip.best * (stats.maxRollback === 0 ? 2 : 1);
      stats.delay = Math.max(stats.delay, delayToKeepUp(trip, clock.frameMs));
    }
    return clock.target;
  }

  /** Reads the input that this tick is for, and says whether its frame may be simulated. */
  tick(engine: Engine, frame: number): boolean {
    const { stats, latches, game } = this.#context;
    while (this.#outbox.head <= frame + stats.delay) this.#outbox.push(latches.map((latch) => latch.take()));
    const unconfirmed = frame - engine.log.confirmed;
    if (unconfirmed < 0) return true;
    if (stats.maxRollback === 0 || game.rules.mayPredict?.(engine.world.state) === false) return false;
    const limit = stats.maxRollback + UNCONFIRMED_MS / this.clock.frameMs;
    return frame - this.#remoteHead(engine) < stats.maxRollback && unconfirmed < limit;
  }

  /** After the engine has run. */
  conclude(engine: Engine, blocked: boolean, now: number): void {
    const { stats } = this.#context;
    const { clock } = this;
    if (blocked) {
      const lost = clock.holdAt(engine.world.frame);
      stats.pausedMs += lost;
      this.#pausedSincePosition ||= lost > 0;
    }
    // Catching up on the time that a long rollback took would only make the next one longer.
    if (engine.rolledBack) clock.position -= Math.max(0, engine.meter.elapsed / clock.frameMs - 1);

    // A steady stream that fills the window is no reason to slow down. One that has stopped is.
    const depth = Math.max(0, engine.world.frame - this.#remoteHead(engine));
    const nearLimit = stats.maxRollback - depth < Math.min(EASING_FRAMES, stats.maxRollback / 2);
    this.#easing = nearLimit && depth > this.#usualDepth + 1;
    this.#usualDepth += (depth - this.#usualDepth) / 32;
    stats.predictionDepth = depth;

    this.#blame(engine, blocked, now);
    this.#send(engine, blocked, now);
  }

  #remoteHead({ world, log }: Engine): number {
    let head = Number.POSITIVE_INFINITY;
    for (let seat = 0; seat < log.lanes.length; seat++) {
      const waitedFor = world.table.seats[seat] === "playing" && !this.#context.seats.includes(seat);
      if (waitedFor) head = Math.min(head, log.lanes[seat].head);
    }
    return head;
  }

  #blame(engine: Engine, blocked: boolean, now: number): void {
    const context = this.#context;
    const { world, log } = engine;
    this.#blockedSince = blocked ? (this.#blockedSince ?? now) : undefined;
    const noticeable = now - (this.#blockedSince ?? now) >= NOTICEABLE_PAUSE_MS;
    if (!noticeable && this.waitingFor.length === 0) return;
    const isLate = (seat: number) =>
      world.table.seats[seat] === "playing" &&
      !context.seats.includes(seat) &&
      log.lanes[seat].head <= log.confirmed &&
      log.lanes[context.seats[0]].head > log.confirmed;
    const late = noticeable ? log.lanes.map((_, seat) => seat).filter(isLate) : [];
    if (late.join() === this.waitingFor.join()) return;
    this.waitingFor = late;
    context.changed();
  }

  /** A change goes at once. Quiet frames wait as long as the room allows, unless someone may be waiting for them. */
  #send(engine: Engine, blocked: boolean, now: number): void {
    const { link, room, stats, game } = this.#context;
    const { position, shift, frameMs } = this.clock;
    const outbox = this.#outbox;
    if (link.stage !== "ready" || (position < 0 && !outbox.hasUnsent)) return;
    const strict = blocked || game.rules.mayPredict?.(engine.world.state) === false;
    const heartbeat = blocked ? HEARTBEAT_MS : Math.max(HEARTBEAT_MS, 2 * frameMs);
    const patience = outbox.hasUnsent ? (strict ? 0 : (room?.quietMs ?? 0) - frameMs / 2) : heartbeat;
    if (!outbox.urgent && now - this.#sentAt < patience) return;

    this.#sentAt = now;
    outbox.drain(link);
    if (position >= 0 && now - this.#positionAt >= POSITION_EVERY_MS) {
      link.queue({ type: "position", lead: outbox.head - position, shift, paused: this.#pausedSincePosition });
      this.#positionAt = now;
      this.#pausedSincePosition = false;
    }
    if (now - this.#reportAt >= REPORT_EVERY_MS) {
      const { rollbacks, meanRollbackDepth: meanDepth, maxRollbackDepth: maxDepth, pausedMs } = stats;
      link.queue({ type: "report", rollbacks, meanDepth, maxDepth, pausedMs: Math.round(pausedMs) });
      this.#reportAt = now;
    }
    link.flushWithPing();
  }
}
