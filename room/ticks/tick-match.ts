import { RollroomError } from "../../core/errors.ts";
import type { LatePolicy } from "../../core/game/definition.ts";
import type { Game } from "../../core/game/game.ts";
import type { Hello, Welcome } from "../../core/wire/messages.ts";
import type { LogRecord, UpRecord } from "../../core/wire/records.ts";
import type { Fetch } from "../audience/messages.ts";
import { budgetFor } from "../budget.ts";
import { type Deadlines, NEVER } from "../host.ts";
import type { Match, MatchDependencies, MatchMessage } from "../match/match.ts";
import type { MatchRecord } from "../match/record.ts";
import { Requests } from "../match/requests.ts";
import type { Bot } from "../membership/bots.ts";
import { type Expel, type Member, usersOf } from "../membership/members.ts";
import type { Peer } from "../peers/peer.ts";
import type { RoomSettings } from "../settings.ts";
import type { Authority } from "./authority/authority.ts";
import { Desyncs } from "./authority/desyncs.ts";
import { Jury } from "./authority/jury.ts";
import { Referee } from "./authority/referee.ts";
import { ClosedSeats } from "./closed-seats.ts";
import type { TickContext } from "./context.ts";
import { CrashReports } from "./crash-reports.ts";
import { LogDelivery } from "./delivery/log-delivery.ts";
import { Uploads } from "./delivery/uploads.ts";
import { Sequencer } from "./sequencer/sequencer.ts";

const SPECTATOR_BATCH_MS = 250;
const MAX_START_DELAY_MS = 2000;
/** How long a quiet match may keep inputs in memory alone. It is well short of hibernation. */
const STORE_WITHIN_MS = 3000;

interface Dependencies extends MatchDependencies {
  late: LatePolicy;
  expel: Expel;
  /** Has the room store what it has been keeping for a later write, since it may hibernate soon. */
  onQuiet(): void;
}

/**
 * A match of a tick game. The sequencer makes a log of the seats' inputs, the delivery sends that log to the peers, and
 * the authority decides whose state is right.
 */
export class TickMatch implements Match {
  readonly record: MatchRecord;
  readonly #deps: Dependencies;
  readonly #sequencer: Sequencer;
  readonly #delivery: LogDelivery;
  /** A match has one of these two, which is its authority. */
  readonly #referee: Referee | undefined;
  readonly #jury: Jury | undefined;
  readonly #authority: Authority;
  readonly #uploads: Uploads;
  readonly #desyncs: Desyncs;
  readonly #crashes: CrashReports;
  readonly #requests: Requests;
  readonly #closedSeats: ClosedSeats;
  /** Sockets that slept through hibernation, and whose places in the match were only in memory. */
  readonly #sleepers: Peer[] = [];
  /** What this event has added to the log. */
  #news: LogRecord[] = [];
  #storeAt = NEVER;

  /** `game` is the game itself, with its content, if the server has it. */
  constructor(record: MatchRecord, game: Game | undefined, deps: Dependencies) {
    const { number, header, row, log, result, telemetry } = record;
    const { clock, roster, settings, logError } = deps;
    const startAt = record.isNew ? clock.now + startDelay(roster.all, settings) : undefined;
    const shared: TickContext = {
      ...deps,
      number,
      header,
      log,
      telemetry,
      game: header.game,
      ending: result,
      isPresent: (member) => this.#sequencer.isPresent(member),
      fetchWorld: (memberId, frame, done) => this.#uploads.fetch("pull", memberId, frame, done),
      fetchSnapshot: (memberId, frame, done) => this.#uploads.fetch("pullSnapshot", memberId, frame, done),
      keepDesync: (frame, sides) => record.keepDesync(frame, sides),
    };
    this.record = record;
    this.#deps = deps;
    this.#uploads = new Uploads(deps);
    this.#desyncs = new Desyncs(row, shared);
    this.#crashes = new CrashReports(row, shared);
    this.#requests = new Requests(row, { ...deps, record, game });
    this.#closedSeats = new ClosedSeats(row, clock);
    this.#sequencer = new Sequencer(shared, startAt);

    if (!game && result.refereed && !result.end) logError(result.loseReferee());
    if (game && result.refereed && !result.end)
      this.#authority = this.#referee = new Referee(game, { ...shared, crashes: this.#crashes });
    else this.#authority = this.#jury = new Jury(row, { ...shared, desyncs: this.#desyncs });
    this.#delivery = new LogDelivery({
      ...shared,
      startAt,
      authority: this.#authority,
      onProgress: (memberId, busyMs) => this.#sequencer.noteCatchingUp(memberId, busyMs),
      waits: {
        gatherMs: () => budgetFor(roster.all.length, header.game.tickRate).gatherMs,
        spectatorMs: SPECTATOR_BATCH_MS,
      },
    });
  }

  get deadlines(): Deadlines {
    const timer = Math.min(this.#delivery.timer, this.#uploads.timer, this.#storeAt);
    if (this.#isOver) return { timer, alarm: NEVER };
    return {
      timer: Math.min(timer, this.#sequencer.timer, this.#closedSeats.timer, this.#referee?.timer ?? NEVER),
      alarm: this.#jury?.alarm ?? NEVER,
    };
  }

  /** Whether it was read from storage, and still waits for its members to bring their inputs back. */
  get recovering(): boolean {
    return !this.#isOver && this.#sequencer.recovering;
  }

  attach(peer: Peer, member: Member | undefined, { resume }: Pick<Hello, "resume">): Welcome["cursor"] {
    const { number } = this.record;
    this.#rouseSleepers();
    this.#delivery.add(peer, resume);
    if (this.#isOver) return undefined;
    if (member) this.#crashes.retract(member);
    const frame = this.#sequencer.connect(member, resume?.match === number ? resume.confirmed : 0);
    return frame === undefined ? undefined : { match: number, frame };
  }

  adopt(peer: Peer): void {
    if (this.recovering) this.#sleepers.push(peer);
    else this.#delivery.adopt(peer);
  }

  detach(peer: Peer): void {
    this.#delivery.remove(peer);
  }

  get dropInBasis(): unknown {
    return this.#closedSeats.seats;
  }

  mayDropIn(seat: number): boolean {
    return this.record.header.game.dropIn && !this.#closedSeats.seats.includes(seat);
  }

  join(member: Member): void {
    this.record.result.seat(usersOf(member));
    this.#sequencer.join(member);
  }

  addBot({ seat, player }: Bot): void {
    this.#rouseSleepers();
    this.record.result.seat([{ seat, player, bot: true }]);
    this.#sequencer.changeBot({ type: "bot", seat, player });
  }

  leave(member: Member): readonly Bot[] {
    const { header } = this.record;
    this.#rouseSleepers();
    this.#jury?.retract(member);
    this.#crashes.retract(member);
    const standIns = header.game.standIn ? usersOf(member) : [];
    // Until its join is in the log, the game still sees whoever had the seats before.
    const heirs = this.#sequencer.hasJoined(member) ? standIns : (member.displaced ?? []);
    this.#sequencer.leave(member);
    return heirs.map(({ seat, player }) => ({ seat, player }));
  }

  removeBot(seat: number): void {
    this.#rouseSleepers();
    this.#sequencer.changeBot({ type: "leave", seat });
  }

  receive(peer: Peer, member: Member | undefined, item: MatchMessage | UpRecord | Fetch): void {
    this.#rouseSleepers();
    if (peer.closing) return;
    if (item.type === "ack") this.#delivery.acknowledge(peer, item.frame);
    else if (item.type === "chunk") this.#uploads.receive(peer, item);
    else if (item.type === "fetch") this.#delivery.supply(peer, item);
    else if (item.type === "sync") this.#delivery.restart(peer, item.snapshot);
    else if (item.type === "diverged") {
      if (member && !this.#isOver) this.#desyncs.diverged(member, item.frame, this.#authority.witnessAgainst(member));
      this.#delivery.restart(peer, true);
    } else if (item.type === "move") throw new RollroomError("bad_message", "A tick game takes inputs, not moves.");
    else if (!member) return;
    else if (item.type === "command") {
      this.#requests.receive(peer, member, item, () => this.#sequencer.command(member, item.seat, item.data));
    } else if (this.#isOver) return;
    else if (item.type === "vote") this.#jury?.vote(member, item.frame, item.hash);
    else if (item.type === "outcome") this.#jury?.claim(member, item.outcome);
    else if (item.type === "rebuilt") this.#jury?.retract(member);
    else if (item.type === "closedSeats") this.#jury?.dropIns.answer(member, item.seats);
    else if (item.type === "crashed" && item.survived) {
      // A referee has seen it for itself, with the stack.
      if (this.#jury)
        this.#crashes.logDropped(item.frame, new RollroomError("game_error", JSON.stringify(item.message)));
    } else if (item.type === "crashed") this.#crashes.report(member, item.frame, item.message);
    else this.#sequencer.receive(member, item);
  }

  advance(isWake: boolean): void {
    const { row, log, result } = this.record;
    const { clock, settings, onQuiet } = this.#deps;
    if (isWake) this.#referee?.wake();
    if (isWake) this.#delivery.wake();
    if (!this.#isOver) this.#sequencer.advance();
    if (!this.#isOver) this.#authority.advance();
    if (!this.#isOver) this.#closedSeats.advance(this.#authority.closedSeats);
    if (!this.#isOver) this.#crashes.advance();
    this.#uploads.advance();
    this.#news = log.flush();
    result.limitLog(log.bytes, settings.maxMatchBytes);
    if (this.#isOver) this.dispose();

    const isQuiet = isWake && clock.now >= this.#storeAt;
    if (isQuiet) row.hasten();
    if (isQuiet) onQuiet();
    // The row holds votes and claims, which a crash must not leave without the frames that they are about.
    if (isQuiet || row.due || this.#isOver) log.commit();
    row.flush();
    if (!log.unstored) this.#storeAt = NEVER;
    else if (this.#news.length > 0) this.#storeAt = clock.now + STORE_WITHIN_MS;
  }

  publish(): void {
    this.#desyncs.publish();
    // After a restart, the log may be short of what some client saw confirmed. Nobody is sent it until that is mended.
    if (!this.recovering) this.#delivery.startNewcomers();
    this.#delivery.publish(this.#news);
    this.#requests.publish();
  }

  dispose(): void {
    this.#referee?.dispose();
  }

  get #isOver(): boolean {
    return this.record.result.end !== undefined;
  }

  /**
   * Sleepers must reconnect to get their places back. That waits until the match moves: otherwise every alarm and
   * status request would make them reconnect, which sets another alarm.
   */
  #rouseSleepers(): void {
    while (this.#sleepers.length > 0) this.#sleepers.pop()?.bounce();
  }
}

/** Word of the start must reach the farthest member before frame 0 is due. */
function startDelay(members: readonly Member[], { countdownMs }: RoomSettings): number {
  const slowestTrip = Math.max(...members.map(({ link }) => link?.rtt ?? 0));
  return Math.max(countdownMs, Math.min(slowestTrip, MAX_START_DELAY_MS));
}
