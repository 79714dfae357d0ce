import type { SeatStatus } from "../../core/definition.ts";
import { countInputs } from "../../core/input-layout.ts";
import { MAX_DELAY } from "../../core/limits.ts";
import { clamp } from "../../core/numbers.ts";
import type { UpRecord } from "../../core/wire/records.ts";
import type { Driver, MatchContext } from "../context.ts";
import { NEVER } from "../host.ts";
import type { Member } from "../room-record.ts";
import { Lanes } from "./lanes.ts";
import { Lateness } from "./lateness.ts";
import { Pacing } from "./pacing.ts";
import { Runner } from "./runner.ts";
import { SpeedLimit } from "./speed-limit.ts";

/** No honest client gets this far past the watermark, even one that resends after a crash. */
const FUTURE_SECONDS = 60;
/** Beyond the frames above, for low tick rates: the widest window and delay, with room to spare. */
const FUTURE_FRAMES = 512;
/** A longer round trip than this earns no more patience. */
const MAX_BELIEVED_RTT = 1500;

/** A seat's latest status in the log, and the frame on which it began. */
export type Presence = { status: SeatStatus; frame: number };

/** Turns the seats' inputs into confirmed frames. It has no tick: everything happens as a message arrives. */
export class TickDriver implements Driver {
  readonly alarm = NEVER;
  readonly #match: MatchContext;
  readonly #lanes: Lanes;
  readonly #runners = new Map<Member, Runner>();
  readonly #inputCount: number;
  #lateness!: Lateness;
  #pacing!: Pacing;
  #speedLimit!: SpeedLimit;
  /** After a restart: those yet to bring their inputs back, and when the wait for them ends. */
  #recovery: { missing: Set<Runner>; until: number } | undefined;

  /** Without `startAt`, the match is being picked up from storage. */
  constructor(match: MatchContext, presence: Presence[], startAt: number | undefined) {
    this.#match = match;
    this.#lanes = new Lanes(match);
    this.#inputCount = countInputs(match.record.header.game.input);
    for (const member of match.context.room.members) {
      const { status, frame } = presence[member.seats[0]];
      const runner = new Runner(member, status === "empty" ? "joining" : status);
      runner.absentSince = status === "empty" ? match.ledger.log.confirmed : frame;
      runner.rtt = Math.min(member.link?.rtt ?? 0, MAX_BELIEVED_RTT);
      this.#runners.set(member, runner);
    }
    if (startAt === undefined) this.#recovery = { missing: new Set(this.#playing()), until: NEVER };
    this.#startClocks(startAt ?? match.context.now);
  }

  /** While it is, the log may still be short of what some client saw confirmed, so nothing new is decided. */
  get recovering(): boolean {
    return this.#recovery !== undefined;
  }

  get timer(): number {
    return this.#recovery?.until ?? NEVER;
  }

  isPresent(member: Member): boolean {
    return this.#runners.get(member)?.status === "playing";
  }

  /** Returns the frame from which the member's new socket is to send. */
  reconnect(member: Member): number {
    const runner = this.#runner(member);
    runner.reconnect(this.#lanes.head(runner));
    if (this.#confirmed > 0) this.#pacing.reconnect(runner);
    else this.#pacing.forget(runner);
    return runner.cursor;
  }

  /** The wait after a restart counts from the first client to come back. */
  awaitReturns(): void {
    if (this.#recovery?.until === NEVER) this.#recovery.until = this.#match.context.now + this.#settings.recoveryMs;
  }

  join(member: Member): void {
    const runner = new Runner(member, "joining");
    runner.absentSince = this.#confirmed;
    this.#runners.set(member, runner);
  }

  leave(member: Member): void {
    const runner = this.#runner(member);
    this.#lanes.markLeft(runner);
    this.#runners.delete(member);
    this.#pacing.forget(runner);
    this.#speedLimit.forget(runner);
    this.#recovery?.missing.delete(runner);
  }

  /** On the sender's next frame, which nobody can have confirmed. A fill of that frame leaves it in place. */
  command(member: Member, seat: number, data: unknown): void {
    const runner = this.#runner(member);
    const frame = this.#lanes.head(runner);
    // A game must hear of a player before it hears from them.
    if (runner.status === "joining") this.#lanes.markPlaying(runner, frame);
    this.#match.ledger.decide(frame, { type: "command", seat, data });
  }

  receive(member: Member, record: Exclude<UpRecord, { type: "ack" | "chunk" | "vote" }>): void {
    const runner = this.#runner(member);
    const { context, record: stored } = this.#match;
    if (record.type === "ping") {
      runner.rtt = Math.min(record.rtt, MAX_BELIEVED_RTT);
    } else if (record.type === "report") {
      const { rollbacks, meanDepth: meanRollbackDepth, maxDepth: maxRollbackDepth, pausedMs } = record;
      for (const seat of member.seats) {
        Object.assign(stored.telemetry[seat], { rollbacks, meanRollbackDepth, maxRollbackDepth, pausedMs });
      }
    } else if (record.type === "position") {
      runner.lead = clamp(record.lead, 0, MAX_DELAY + 1);
      this.#lateness.hear(runner, context.now);
      if (record.paused) this.#hearPaused(runner);
      this.#pacing.stamp(runner, runner.cursor - record.lead, record.shift, record.paused, context.now);
    } else {
      runner.read(record, this.#inputCount, this.#confirmed + FUTURE_SECONDS * this.#tickRate + FUTURE_FRAMES);
      this.#recovery?.missing.delete(runner);
      this.#lateness.hear(runner, context.now);
      if (runner.status === "playing") this.#speedLimit.observe(runner, context.now);
    }
  }

  advance(): void {
    const { now } = this.#match.context;
    const horizon = this.#recovery ? NEVER : this.#speedLimit.horizon(this.#confirmed, now);
    for (const runner of this.#runners.values()) {
      if (runner.status !== "playing") this.#readmit(runner, horizon);
      if (runner.status === "playing") this.#lanes.release(runner, horizon);
    }
    if (this.#recovery) this.#recover(this.#recovery, now);
    else this.#enforce(now);
    this.#confirm();
  }

  get #settings() {
    return this.#match.context.host.settings;
  }

  get #tickRate(): number {
    return this.#match.record.header.game.tickRate;
  }

  get #confirmed(): number {
    return this.#match.ledger.log.confirmed;
  }

  #runner(member: Member): Runner {
    return this.#runners.get(member) as Runner;
  }

  #playing(): Runner[] {
    return [...this.#runners.values()].filter((runner) => runner.status === "playing");
  }

  /** A newcomer whose lane is ahead of the watermark may pause before it has any input to be let in by. */
  #hearPaused(runner: Runner): void {
    const frame = this.#lanes.head(runner);
    if (runner.status === "joining" && frame > this.#confirmed && !this.#recovery)
      this.#lanes.markPlaying(runner, frame);
    this.#lateness.hearPaused(runner);
  }

  #startClocks(startAt: number): void {
    this.#lateness = new Lateness(this.#settings, this.#tickRate, startAt);
    this.#pacing = new Pacing(this.#settings, this.#tickRate, startAt);
    this.#speedLimit = new SpeedLimit(this.#settings, this.#tickRate, startAt, this.#confirmed);
  }

  /** A runner whose inputs come within half the deadline of the watermark is worth waiting for again. */
  #readmit(runner: Runner, horizon: number): void {
    if (this.#recovery || runner.held.length === 0) return;
    const head = this.#lanes.head(runner);
    const frame = Math.max(head, runner.held[0].from);
    const tolerance = Math.ceil((this.#settings.deadlineMs / 2000) * this.#tickRate);
    // Only what is too late is dropped. A client that has paused sends nothing more, so the rest must wait.
    if (runner.cursor + tolerance < head) runner.held = [];
    else if (frame < horizon) {
      this.#speedLimit.allowJumpTo(head, this.#match.context.now);
      this.#lanes.markPlaying(runner, frame);
    }
  }

  #recover({ missing, until }: { missing: Set<Runner>; until: number }, now: number): void {
    if (missing.size > 0 && now < until) return;
    this.#recovery = undefined;
    if (this.#match.context.room.late === "fill") for (const runner of missing) this.#lanes.markAway(runner);
    this.#confirm();
    this.#startClocks(now);
  }

  #enforce(now: number): void {
    const { context, record } = this.#match;
    const { deadlineMs, waitSeconds, fastSeconds } = this.#settings;
    const waits = context.room.late === "wait";
    const delivered = (runner: Runner) => Math.max(runner.cursor, this.#lanes.head(runner));
    for (const runner of this.#lateness.findLate(this.#playing(), delivered, waits ? waitSeconds * 1000 : deadlineMs)) {
      if (waits) this.#giveUpOn(runner);
      else this.#lanes.markAway(runner);
    }
    for (const { member } of this.#speedLimit.findSpeeding(now)) {
      context.expel(member, { code: "too_fast", message: `This client ran too fast for ${fastSeconds} s.` });
    }
    for (const { runner, shift, advantage } of this.#pacing.advise(now)) {
      const { filledFrames } = record.telemetry[runner.member.seats[0]];
      context.peers.of(runner.member)?.sendRecords({ type: "pace", shift, advantage, filledFrames });
      for (const seat of runner.member.seats) record.telemetry[seat].frameAdvantage = advantage;
    }
  }

  #confirm(): void {
    const playing = this.#playing();
    if (playing.length === 0 || this.#match.record.end) return;
    const { awaySeconds, maxMatchSeconds } = this.#settings;
    const watermark = Math.min(...playing.map((runner) => this.#lanes.head(runner)));
    for (const runner of this.#runners.values()) if (runner.status === "away") this.#lanes.fill(runner, watermark);
    this.#match.ledger.confirm(watermark);

    if (this.#recovery) return;
    for (const runner of this.#runners.values()) {
      const expired = runner.status !== "playing" && watermark - runner.absentSince > awaySeconds * this.#tickRate;
      if (expired) this.#expire(runner, `This seat was away for more than ${awaySeconds} s.`);
    }
    if (watermark >= maxMatchSeconds * this.#tickRate) this.#match.end("too_long");
  }

  /** The others go on if they are still enough for the game. */
  #giveUpOn(runner: Runner): void {
    this.#expire(runner, `The others waited ${this.#settings.waitSeconds} s for this seat.`);
    const { members, game } = this.#match.context.room;
    if (members.flatMap((member) => member.seats).length < game.seats.min) this.#match.end("abandoned");
  }

  #expire({ member }: Runner, message: string): void {
    this.#match.context.expel(member, { code: "seat_expired", message });
  }
}
