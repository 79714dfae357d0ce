import { RollroomError } from "../core/errors.ts";
import type { Game } from "../core/game.ts";
import { isTurnGame } from "../core/identity.ts";
import { type EndReason, type Outcome, STATUS_AFTER } from "../core/match.ts";
import { range } from "../core/numbers.ts";
import type { ClientMessage, Hello, Welcome } from "../core/wire/messages.ts";
import type { UpRecord } from "../core/wire/records.ts";
import { Actions } from "./actions.ts";
import { Arrivals } from "./arrivals.ts";
import type { Driver, MatchContext, RoomContext } from "./context.ts";
import { Desyncs } from "./desyncs.ts";
import { Feeds } from "./feeds.ts";
import { type Deadlines, NEVER } from "./host.ts";
import { Jury } from "./jury.ts";
import { Ledger } from "./ledger.ts";
import { type MatchRecord, usersOf } from "./match-record.ts";
import type { Peer } from "./peer.ts";
import { Referee } from "./referee.ts";
import { commitJson, KEYS, type Member } from "./room-record.ts";
import { Snapshots } from "./snapshots.ts";
import { type Presence, TickDriver } from "./ticks/tick-driver.ts";
import { TurnDriver } from "./turn-driver.ts";
import { Uploads } from "./uploads.ts";

/** A match that goes quiet is stored whole, well before hibernation takes its memory. */
const IDLE_STORE_MS = 3000;

/** One match: routes what peers say to its parts, and settles the result of each event. */
export class Match implements MatchContext {
  readonly context: RoomContext;
  readonly number: number;
  readonly record: MatchRecord;
  readonly ledger: Ledger;

  readonly #driver: Driver;
  readonly #ticks: TickDriver | undefined;
  readonly #turns: TurnDriver | undefined;
  readonly #referee: Referee | undefined;
  readonly #jury: Jury | undefined;
  readonly #uploads: Uploads;
  readonly #feeds: Feeds;
  readonly #arrivals: Arrivals;
  readonly #actions: Actions;
  readonly #desyncs: Desyncs;
  readonly #sleepers: Peer[] = [];
  #unsaved = false;
  #storeAt = NEVER;

  /** Without `startAt`, the match is being picked up from storage. */
  constructor(context: RoomContext, record: MatchRecord, game: Game | undefined, startAt?: number) {
    this.context = context;
    this.number = context.room.match;
    this.record = record;
    const { header } = record;
    const presence = range(header.game.seats.max).map(
      (seat): Presence => ({
        status: header.roster.some((entry) => entry.seat === seat) ? "playing" : "empty",
        frame: 0,
      }),
    );
    this.ledger = new Ledger(context.host.storage, this.number, record, (frame, event) => {
      const status = STATUS_AFTER[event.type];
      if (status && "seat" in event) presence[event.seat] = { status, frame };
    });

    // A deploy can take the referee's version of the game away. The players' word then has to do.
    if (!record.end) record.refereed &&= game !== undefined;
    if (game && record.refereed && !record.end) this.#referee = new Referee(this, game);
    this.#uploads = new Uploads(context);
    this.#desyncs = new Desyncs(this, this.#uploads, this.#referee);
    if (!record.refereed)
      this.#jury = new Jury(
        this,
        () => this.#present(),
        (ballot) => this.#desyncs.tie(ballot),
      );
    if (isTurnGame(header.game)) this.#driver = this.#turns = new TurnDriver(this, this.#referee);
    else this.#driver = this.#ticks = new TickDriver(this, presence, startAt);
    this.#actions = new Actions(this, this.#driver, this.#turns);
    this.#feeds = new Feeds(this, (peer) => this.#greetLive(peer));
    const snapshots = new Snapshots(this, this.#uploads, this.#referee, () => this.#witnesses());
    this.#arrivals = new Arrivals(this, this.#feeds, snapshots, startAt);
  }

  get deadlines(): Deadlines {
    const timer = Math.min(this.#feeds.timer, this.#uploads.timer, this.#storeAt);
    if (this.record.end) return { timer, alarm: NEVER };
    return {
      timer: Math.min(timer, this.#driver.timer, this.#referee?.timer ?? NEVER),
      alarm: Math.min(this.#driver.alarm, this.#jury?.alarm ?? NEVER),
    };
  }

  save(): void {
    this.#unsaved = true;
  }

  /** Starts sending the match to a peer, and returns where its inputs are to start. */
  attach(peer: Peer, resume?: Hello["resume"]): Welcome["cursor"] {
    this.#rouse();
    this.#arrivals.expect(peer, resume);
    if (this.record.end || !this.#ticks) return undefined;
    this.#ticks.awaitReturns();
    return peer.member && { match: this.number, frame: this.#ticks.reconnect(peer.member) };
  }

  /** For a socket that slept through hibernation with the room. */
  adopt(peer: Peer): void {
    if (this.#ticks && !this.record.end) this.#sleepers.push(peer);
    else this.#feeds.adopt(peer);
  }

  detach(peer: Peer): void {
    this.#feeds.remove(peer);
  }

  join(member: Member): void {
    const others = this.record.users.filter(({ seat }) => !member.seats.includes(seat));
    this.record.users = [...others, ...usersOf(member)].sort((a, b) => a.seat - b.seat);
    this.save();
    this.#driver.join(member);
  }

  leave(member: Member): void {
    if (this.record.end) return;
    this.#rouse();
    this.#jury?.retract(member);
    this.#driver.leave(member);
    if (this.context.room.members.length === 0) this.end("abandoned");
  }

  receiveRecord(peer: Peer, record: UpRecord): void {
    const { member } = peer;
    this.#rouse();
    if (peer.closing) return;
    if (record.type === "ack") this.#feeds.acknowledge(peer, record.frame);
    else if (record.type === "chunk") this.#uploads.receive(peer, record);
    else if (!member || this.record.end) return;
    else if (record.type === "vote") {
      this.#jury?.vote(member, record.frame, record.hash);
      // The other vote may come tomorrow.
      if (this.#jury && this.#turns) this.save();
    } else if (this.#ticks) this.#ticks.receive(member, record);
    else if (record.type !== "ping") throw new RollroomError("bad_message", "A turn game takes moves, not inputs.");
  }

  receiveMessage(peer: Peer, message: ClientMessage): void {
    const { member } = peer;
    this.#rouse();
    if (peer.closing) return;
    if (message.type === "sync") this.#arrivals.restart(peer, message.snapshot);
    else if (message.type === "diverged") {
      const blamed = member && !this.record.end && message.frame <= this.ledger.agreed;
      if (blamed) this.#desyncs.diverge(member, message.frame, this.#witnesses());
      this.#arrivals.restart(peer, true);
    } else if (!member) return;
    else if (message.type === "command" || message.type === "move") this.#actions.receive(peer, member, message);
    else if (this.record.end) return;
    else if (message.type === "active") this.#turns?.report(member, message.frame, message);
    else if (message.type === "outcome") this.#jury?.claim(member, message.outcome);
    else if (message.type === "rebuilt") this.#jury?.retract(member);
  }

  /** Work that is kept off the path from an input to its fan-out. */
  wake(): void {
    const { now } = this.context;
    if (now >= (this.#referee?.timer ?? NEVER)) this.#referee?.wake();
    this.#feeds.wake();
    if (now >= this.#storeAt) {
      this.ledger.commit();
      this.save();
      this.context.saveRoom();
    }
  }

  /** Decides what is due, stores it, and queues it for the peers. */
  settle(): void {
    if (!this.record.end) this.#driver.advance();
    if (!this.record.end) this.#jury?.advance();
    this.#uploads.advance();
    this.#referee?.schedule();
    if (this.record.end) this.#referee?.dispose();

    const news = this.ledger.settle();
    // The record holds votes and claims, which a crash must not leave without the frames that they are about.
    if (this.ledger.unstored && (this.#unsaved || this.record.end || this.#turns)) this.ledger.commit();
    if (this.#unsaved) commitJson(this.context.host.storage, KEYS.match(this.number), this.record);
    this.#unsaved = false;
    if (!this.ledger.unstored) this.#storeAt = NEVER;
    else if (news.length > 0) this.#storeAt = this.context.now + IDLE_STORE_MS;

    if (this.record.end || !this.#ticks?.recovering) this.#arrivals.admit();
    this.#feeds.publish(news);
    this.#actions.answer();
  }

  end(reason: EndReason, outcome?: Outcome): void {
    const { record, context, number } = this;
    if (record.end) return;
    const end = { reason, frame: this.ledger.log.confirmed, ...outcome, refereed: record.refereed };
    const { name, version } = record.header.game;
    record.end = end;
    record.turns = [];
    this.save();
    context.room.phase = "ended";
    for (const member of context.room.members) member.ready = false;
    context.showRoom();
    context.peers.broadcast({ type: "ended", end });
    context.notify({
      type: "matchEnd",
      notice: { game: { name, version }, match: number, players: record.users, ...end },
    });
  }

  /**
   * Each input stream's place was only in memory, and reconnecting rebuilds it. That waits until the match moves, or
   * every alarm and status request would have the sleepers reconnect, which sets another alarm.
   */
  #rouse(): void {
    while (this.#sleepers.length > 0) this.#sleepers.pop()?.bounce();
  }

  #greetLive(peer: Peer): void {
    const { end } = this.record;
    if (end) peer.tell({ type: "ended", end });
    peer.tell({ type: "live" });
    if (this.#turns && !end) peer.tell(this.#turns.view);
  }

  #present(): Member[] {
    return this.context.room.members.filter((member) => this.#driver.isPresent(member));
  }

  /** Peers that should have the latest agreed state. */
  #witnesses(): Peer[] {
    const sound = this.#present().filter(({ id }) => this.record.lastVotes[id] >= this.ledger.agreed);
    return sound.flatMap((member) => this.context.peers.of(member) ?? []);
  }
}
