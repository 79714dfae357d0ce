import { isTurnGame } from "../../core/identity.ts";
import type { MatchEnd } from "../../core/match.ts";
import type { Begin, Desync, Hello, Welcome } from "../../core/wire/messages.ts";
import type { DownRecord } from "../../core/wire/records.ts";
import type { SessionContext } from "./context.ts";
import { Intake } from "./intake.ts";
import { Outbox } from "./outbox.ts";
import { Play } from "./play.ts";

/** Keeps the client's copy of the room's current match, through reconnections, repairs and rematches. */
export class Follower {
  play: Play | undefined;
  outbox: Outbox | undefined;
  readonly #context: SessionContext;
  #intake: Intake | undefined;
  #announcedLive = false;
  #promised = false;
  #end: MatchEnd | undefined;
  /** Frames below this would survive a crash of the room. */
  durable = 0;
  /** The room's epoch now, and the one in which the client's log was last confirmed. */
  #epoch = 0;
  #logEpoch = 0;

  constructor(context: SessionContext) {
    this.#context = context;
  }

  /** The engine is on a log that has everything and is being kept up to date. */
  get live(): boolean {
    return this.#announcedLive;
  }

  /** The match that is arriving, if this client has not started on it. */
  get upcoming(): Begin | undefined {
    const begin = this.#intake?.begin;
    return begin?.match === this.play?.match ? undefined : begin;
  }

  /** The room is sending a match, or has said that it will. */
  get expectsMatch(): boolean {
    return this.#promised || this.#intake !== undefined;
  }

  get resume(): Hello["resume"] {
    const { play } = this;
    return play && { match: play.match, from: play.engine.log.start, confirmed: play.engine.log.confirmed };
  }

  welcome({ epoch, match, cursor }: Welcome): void {
    this.#epoch = epoch;
    this.#promised = match !== undefined;
    this.play?.clock?.forgetAdvice();
    if (cursor) this.#outboxFor(cursor.match)?.resend(this.#context.link, cursor.frame);
  }

  dropped(): void {
    this.#intake = undefined;
    this.#announcedLive = false;
  }

  begin(begin: Begin): void {
    const { options, link } = this.#context;
    this.#intake = new Intake(begin, options.now() - link.roundTrip.best / 2);
    this.#announcedLive = false;
    this.#end = undefined;
    if (begin.match !== this.play?.match) this.durable = 0;
  }

  markLive(): void {
    if (this.#intake) this.#intake.live = true;
  }

  ended(end: MatchEnd): void {
    this.#end = end;
  }

  desync(desync: Desync): void {
    const { events, link, seats } = this.#context;
    events.emit("desync", desync);
    if (desync.seats.length > 0 || seats.length === 0) return;
    if (this.play && !this.upcoming) {
      this.play.rebuild();
      events.emit("reset", { reason: "desync" });
    }
    link.tell({ type: "rebuilt" });
  }

  receive(record: Exclude<DownRecord, { type: "pong" }>): void {
    if (record.type === "durable") {
      // Until a resumed log has been checked, the old one must be kept whole.
      if (this.#intake?.stage === "adopted") this.durable = record.frame;
    } else if (record.type === "snapshot") this.#intake?.snapshot.raw(record.bytes);
    else if (record.type === "pull") this.play?.upload(record.id, record.frame, record.offset);
    else if (record.type === "pace") {
      this.play?.clock?.advise(record.shift);
      this.#context.stats.frameAdvantage = record.advantage;
      this.#context.stats.filledFrames = record.filledFrames;
    } else this.#intake?.log.add(record);
  }

  /** Puts what has arrived to use, if it is enough. Returns true once, when the client has gone live. */
  adopt(): boolean {
    const intake = this.#intake;
    if (intake?.stage === "arriving") {
      if (intake.begin.resumed) this.#continueWith(intake);
      else if (intake.hasWorld) this.#startOver(intake);
    }
    if (intake?.stage !== "adopted" || !this.play) return false;
    // The room's view follows its announcement, and whoever hears of the end must find the two in step.
    if (this.#context.room?.phase !== "playing") this.play.end ??= this.#end;
    if (!intake.live || this.#announcedLive) return false;
    this.#announcedLive = true;
    this.play.goLive();
    this.#context.changed();
    return true;
  }

  update(): void {
    this.play?.update(!this.#announcedLive || this.#context.seats.length === 0, this.durable);
  }

  /** A room that restarted may have lost frames that this client saw confirmed. That must never pass unnoticed. */
  #continueWith(intake: Intake): void {
    const { engine } = this.play as Play;
    if (intake.log.confirmed < engine.log.confirmed && !intake.live) return;
    const checkable = this.#epoch === this.#logEpoch || engine.log.start <= this.durable;
    if (checkable && intake.log.upholds(engine.log)) {
      engine.log = intake.log;
      this.#accept(intake);
    } else this.#reject(intake, true);
  }

  #startOver(intake: Intake): void {
    const { game, events, link } = this.#context;
    const { match } = intake.begin;
    const world = intake.buildWorld(game);
    if (!world) {
      this.#reject(intake, false);
      return;
    }
    const old = this.play;
    const play = old?.match === match ? old : new Play(this.#context, match, this.#outboxFor(match), intake.startAt);
    // A spectator runs behind, and a quick rematch can overtake it.
    if (play !== old) old?.finish();
    const reason = play !== old ? "rematch" : old.diverged ? "desync" : "resync";
    play.load(world, intake.log);
    this.play = play;
    this.durable = Math.min(this.durable, intake.log.start);
    this.#accept(intake);
    if (old) events.emit("reset", { reason });
    if (play === old) link.tell({ type: "rebuilt" });
    else {
      old?.engine.world.dispose();
      events.emit("start", undefined);
    }
  }

  #accept(intake: Intake): void {
    intake.stage = "adopted";
    this.#logEpoch = this.#epoch;
    this.#context.changed();
  }

  #reject(intake: Intake, snapshot: boolean): void {
    intake.stage = "rejected";
    this.#context.link.tell({ type: "sync", snapshot });
  }

  #outboxFor(match: number): Outbox | undefined {
    const { game, seats } = this.#context;
    if (isTurnGame(game.identity) || seats.length === 0) return undefined;
    if (this.outbox?.match !== match) this.outbox = new Outbox(match, seats.length);
    return this.outbox;
  }
}
