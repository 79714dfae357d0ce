import { countInputs, NEUTRAL } from "../../../core/game/input-layout.ts";
import type { LogEvent } from "../../../core/log/match.ts";
import type { UpRecord } from "../../../core/wire/records.ts";
import { NEVER } from "../../host.ts";
import type { Presence } from "../../match/log-store.ts";
import { countSeats, type Member } from "../../membership/members.ts";
import type { TickContext } from "../context.ts";
import { CatchUpGrace } from "./catch-up-grace.ts";
import type { InputQueue } from "./input-queue.ts";
import { LaneWriter } from "./lane-writer.ts";
import { Lateness } from "./lateness.ts";
import { MatchClock } from "./match-clock.ts";
import { Pacing } from "./pacing.ts";
import { SpeedLimit } from "./speed-limit.ts";

/** No honest client gets this far past the watermark, even one that resends after a crash. */
const FUTURE_SECONDS = 60;
/** At a low tick rate a minute is few frames, so this many more allow for the widest prediction window and delay. */
const FUTURE_FRAMES = 512;

/** The wait for the members' inputs after a restart. */
interface Recovery {
  /** The members that have yet to resend their inputs, each with the last frame that it saw confirmed. */
  missing: Map<LaneWriter, number>;
  until: number;
}

type Dependencies = Pick<
  TickContext,
  "game" | "late" | "log" | "clock" | "roster" | "peers" | "telemetry" | "ending" | "expel" | "settings"
>;

/** Makes confirmed frames of the seats' inputs. It has no tick: everything happens as a message arrives. */
export class Sequencer {
  readonly #deps: Dependencies;
  /** By member id. */
  readonly #writers = new Map<number, LaneWriter>();
  readonly #inputCount: number;
  readonly #grace: CatchUpGrace;
  /** The time that lateness, pacing and the speed limit go by. Deadlines for the host are on the room's clock. */
  readonly #time: MatchClock;
  #lateness!: Lateness;
  #pacing!: Pacing<InputQueue>;
  #speedLimit!: SpeedLimit<InputQueue>;
  #recovery: Recovery | undefined;

  /** Without `startAt`, the match is being picked up from storage. */
  constructor(deps: Dependencies, startAt: number | undefined) {
    const { game, log, clock, roster, settings } = deps;
    const { presence } = log;
    this.#deps = deps;
    this.#inputCount = countInputs(game.input);
    this.#grace = new CatchUpGrace(1000 * settings.awaySeconds);
    this.#time = new MatchClock(clock, game.tickRate);
    for (const member of roster.all) this.#addWriter(member, presence[member.seats[0]]);
    if (startAt === undefined)
      this.#recovery = { missing: new Map(this.#playing().map((writer) => [writer, 0])), until: NEVER };
    this.#startClocks(startAt ?? clock.now);
  }

  get recovering(): boolean {
    return this.#recovery !== undefined;
  }

  get timer(): number {
    return this.#recovery?.until ?? NEVER;
  }

  isPresent(member: Member): boolean {
    return this.#writers.get(member.id)?.status === "playing";
  }

  /**
   * A member or a spectator has a new socket, and had seen the frames below `sawConfirmed` confirmed.
   * Returns the frame from which it is to send inputs, if it is to send any.
   */
  connect(member: Member | undefined, sawConfirmed: number): number | undefined {
    const { log, clock, settings } = this.#deps;
    // The wait after a restart counts from the first client to come back.
    if (this.#recovery?.until === NEVER) this.#recovery.until = clock.now + settings.recoveryMs;
    if (!member) return undefined;
    const writer = this.#writerOf(member);
    const { queue, head } = writer;
    if (this.#recovery?.missing.has(writer)) this.#recovery.missing.set(writer, sawConfirmed);
    queue.restart(head);
    this.#time.forget(queue);
    if (log.confirmed > 0) this.#pacing.reconnect(queue);
    else this.#pacing.forget(queue);
    return head;
  }

  /** The member is getting on with a snapshot or the log, and may have nothing more to say for `busyMs`. */
  noteCatchingUp(memberId: number, busyMs: number): void {
    this.#grace.extend(memberId, this.#deps.clock.now, busyMs);
  }

  join(member: Member): void {
    this.#addWriter(member, { status: "empty", frame: 0 });
  }

  /** Whether the member's join is in the log. */
  hasJoined(member: Member): boolean {
    return this.#writerOf(member).status !== "joining";
  }

  leave(member: Member): void {
    const writer = this.#writerOf(member);
    writer.markLeft();
    this.#writers.delete(member.id);
    this.#grace.end(member.id);
    this.#time.forget(writer.queue);
    this.#pacing.forget(writer.queue);
    this.#speedLimit.forget(writer.queue);
    this.#recovery?.missing.delete(writer);
  }

  /** Logs that a bot takes or gives up a seat. The seat's lane moves on, so that its next holder joins on a later frame. */
  changeBot(event: LogEvent & { type: "bot" | "leave"; seat: number }): void {
    const { log } = this.#deps;
    const frame = Math.max(log.confirmed, log.recent.lanes[event.seat].head);
    log.addInput(event.seat, frame + 1, NEUTRAL);
    log.addEvents(frame, event);
  }

  receive(member: Member, record: Exclude<UpRecord, { type: "ack" | "chunk" | "vote" }>): void {
    const { game, log, telemetry } = this.#deps;
    const writer = this.#writerOf(member);
    const { queue } = writer;
    if (record.type === "ping") queue.noteRoundTrip(record.rtt);
    else if (record.type === "report") {
      const { rollbacks, meanDepth: meanRollbackDepth, maxDepth: maxRollbackDepth, pausedMs } = record;
      telemetry.report(member.seats, { rollbacks, meanRollbackDepth, maxRollbackDepth, pausedMs, rtt: queue.rtt });
    } else if (record.type === "position") {
      const { lead, shift, paused } = record;
      queue.noteLead(lead);
      this.#lateness.hear(queue, this.#time.now);
      if (paused) this.#hearPaused(writer);
      const absent = writer.status !== "playing";
      const reading = { position: queue.cursor - lead, shift, paused, absent };
      this.#time.stamp(queue, reading);
      this.#pacing.stamp(queue, reading, this.#time.now);
    } else {
      queue.push(record, this.#inputCount, log.confirmed + FUTURE_SECONDS * game.tickRate + FUTURE_FRAMES);
      if (queue.cursor >= (this.#recovery?.missing.get(writer) ?? NEVER)) this.#recovery?.missing.delete(writer);
      this.#lateness.hear(queue, this.#time.now);
      if (writer.status === "playing") this.#speedLimit.observe(queue, this.#time.now);
      if (writer.status === "playing" && record.type !== "seek") this.#grace.end(member.id);
    }
  }

  /** A command goes on its sender's next frame, which nobody can have confirmed. It stays there if that frame is filled. */
  command(member: Member, seat: number, data: unknown): void {
    const writer = this.#writerOf(member);
    const frame = writer.head;
    // A game must hear of a player before it hears from them.
    if (writer.status === "joining") writer.markPlaying(frame);
    this.#deps.log.addEvents(frame, { type: "command", seat, data });
  }

  advance(): void {
    const { log } = this.#deps;
    this.#time.advance();
    if (!this.#recovery && this.#isDeserted) this.#resumeWithAnyone();
    const horizon = this.#recovery ? NEVER : this.#speedLimit.horizon(log.confirmed, this.#time.now);
    for (const writer of this.#writers.values()) {
      if (writer.status !== "playing") this.#readmit(writer, horizon);
      if (writer.status === "playing") writer.writeInputs(horizon);
    }
    if (this.#recovery) this.#finishRecoveryIfDue(this.#recovery);
    else {
      this.#dealWithLate();
      this.#pace();
    }
    this.#moveWatermark();
  }

  #addWriter(member: Member, presence: Presence): void {
    this.#writers.set(member.id, new LaneWriter(member, presence, this.#deps));
  }

  #writerOf({ id }: Member): LaneWriter {
    return this.#writers.get(id) as LaneWriter;
  }

  #playing(): LaneWriter[] {
    return [...this.#writers.values()].filter((writer) => writer.status === "playing");
  }

  get #isDeserted(): boolean {
    for (const { status } of this.#writers.values()) if (status === "playing") return false;
    return true;
  }

  /**
   * A restart can lose the frames that the room had filled for an away seat, whose inputs then begin far ahead of the
   * watermark. If nobody else is playing, the watermark would never get there, so that seat is let in at once.
   */
  #resumeWithAnyone(): void {
    const starts = [...this.#writers.values()].map(({ queue }) => queue.next?.from ?? NEVER);
    const first = Math.min(...starts);
    if (first === NEVER || first < this.#speedLimit.horizon(this.#deps.log.confirmed, this.#time.now)) return;
    this.#readmit([...this.#writers.values()][starts.indexOf(first)], NEVER);
    this.#moveWatermark();
    this.#startClocks(this.#time.now);
  }

  #startClocks(startAt: number): void {
    const { game, log, settings } = this.#deps;
    this.#lateness = new Lateness(settings, game.tickRate, startAt);
    this.#pacing = new Pacing(settings, game.tickRate, startAt);
    this.#speedLimit = new SpeedLimit(settings, game.tickRate, startAt, log.confirmed);
  }

  /**
   * A newcomer normally joins with its first input. If its lane is ahead of the watermark, it may have to pause before
   * it has sent one, so word of a pause makes it join too.
   */
  #hearPaused(writer: LaneWriter): void {
    const { head, status } = writer;
    if (status === "joining" && head > this.#deps.log.confirmed && !this.#recovery) writer.markPlaying(head);
    this.#lateness.hearPaused(writer.queue);
  }

  /** Takes an away or joining member in, once its inputs are less than half the deadline behind the watermark. */
  #readmit(writer: LaneWriter, horizon: number): void {
    const { game, settings } = this.#deps;
    const { queue, head } = writer;
    if (this.#recovery || !queue.next) return;
    const frame = Math.max(head, queue.next.from);
    const tolerance = Math.ceil((settings.deadlineMs / 2000) * game.tickRate);
    // Late inputs are dropped. Early ones stay queued, because a client that has paused will not send them again.
    if (queue.cursor + tolerance < head) queue.clear();
    else if (frame < horizon) {
      this.#speedLimit.allowJumpTo(head, this.#time.now);
      writer.markPlaying(frame);
    }
  }

  #finishRecoveryIfDue({ missing, until }: Recovery): void {
    const { late, clock } = this.#deps;
    if (missing.size > 0 && clock.now < until) return;
    this.#recovery = undefined;
    if (late === "fill") for (const writer of missing.keys()) writer.markAway();
    this.#moveWatermark();
    this.#startClocks(this.#time.now);
  }

  #dealWithLate(): void {
    const { game, late, roster, ending, settings } = this.#deps;
    const deadlineMs = late === "wait" ? settings.waitSeconds * 1000 : settings.deadlineMs;
    const owed = (queue: InputQueue) => Math.max(queue.cursor, this.#writerOf(queue.member).head);
    const playing = this.#playing().map(({ queue }) => queue);
    for (const { member } of this.#lateness.findLate(playing, owed, deadlineMs)) {
      if (late === "fill") this.#writerOf(member).markAway();
      else if (this.#expire(member, `The others waited ${settings.waitSeconds} s for this seat.`)) {
        // With a bot in the game, those who are left always have someone to play.
        if (countSeats(roster.all) < game.seats.min && !game.standIn) ending.declareEnd("abandoned");
      }
    }
  }

  #pace(): void {
    const { peers, telemetry, expel, settings } = this.#deps;
    for (const { member } of this.#speedLimit.findSpeeding(this.#time.now, (queue) => this.#time.isSteady(queue))) {
      expel(member.id, { code: "too_fast", message: `This client ran too fast for ${settings.fastSeconds} s.` });
    }
    for (const { sender, shift, advantage } of this.#pacing.advise(this.#time.now)) {
      const { id, seats } = sender.member;
      const { filledFrames } = telemetry.bySeat[seats[0]];
      peers.of(id)?.sendRecords({ type: "pace", shift, advantage, filledFrames });
      telemetry.report(seats, { frameAdvantage: advantage });
    }
  }

  /** Confirms the frames that every playing seat has delivered, and fills them for the seats that are away. */
  #moveWatermark(): void {
    const { game, log, ending, settings } = this.#deps;
    const { awaySeconds, maxMatchSeconds } = settings;
    let watermark = NEVER;
    for (const writer of this.#writers.values()) {
      if (writer.status === "playing") watermark = Math.min(watermark, writer.head);
    }
    if (watermark === NEVER || ending.end) return;
    for (const writer of this.#writers.values()) if (writer.status === "away") writer.fill(watermark);
    log.confirm(watermark);

    if (this.#recovery) return;
    for (const { member, status, absentSince } of this.#writers.values()) {
      const expired = status !== "playing" && watermark - absentSince > awaySeconds * game.tickRate;
      if (expired) this.#expire(member, `This seat was away for more than ${awaySeconds} s.`);
    }
    if (watermark >= maxMatchSeconds * game.tickRate) ending.declareEnd("too_long");
  }

  /** Returns false if the member keeps its seats, because it is catching up. */
  #expire({ id }: Member, message: string): boolean {
    if (this.#grace.covers(id, this.#deps.clock.now)) return false;
    this.#deps.expel(id, { code: "seat_expired", message });
    return true;
  }
}
