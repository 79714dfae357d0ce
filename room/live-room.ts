import { RollroomError } from "../core/errors.ts";
import type { ContentLoader } from "../core/game/content.ts";
import type { GameIdentity } from "../core/game/identity.ts";
import { type Hello, PROTOCOL } from "../core/wire/messages.ts";
import type { UpRecord } from "../core/wire/records.ts";
import { Relays } from "./audience/relays.ts";
import { mostWithExtraSockets } from "./budget.ts";
import { DeployedGame } from "./deployed-game.ts";
import { Expiry } from "./expiry.ts";
import { HookQueue } from "./hook-queue.ts";
import { type Clock, type Deadlines, type HookNotice, NEVER, type RoomHost, type Visitor } from "./host.ts";
import { Inspector } from "./inspector.ts";
import type { Match } from "./match/match.ts";
import { type MatchPlan, MatchRecord } from "./match/record.ts";
import { Advertiser } from "./matchmaking/advertiser.ts";
import { claimLobby, type RoomPlan } from "./membership/lobby.ts";
import { type Member, usersOf } from "./membership/members.ts";
import { Membership } from "./membership/membership.ts";
import { safeWindow } from "./membership/room-view.ts";
import { ExtraSockets } from "./peers/extra-sockets.ts";
import type { Peer } from "./peers/peer.ts";
import type { Peers } from "./peers/peers.ts";
import { RoomUpdates } from "./peers/room-updates.ts";
import { type Message, WriteLimit } from "./peers/write-limit.ts";
import { KEYS, STORAGE_FORMAT } from "./storage/format.ts";
import { Row, type Stored } from "./storage/row.ts";
import type { Store } from "./storage/store.ts";
import { claimRoom, type RoomState } from "./stored-room.ts";
import { TickMatch } from "./ticks/tick-match.ts";
import { TurnMatch } from "./turns/turn-match.ts";

interface Dependencies extends Omit<RoomHost, "storage"> {
  contents: ContentLoader;
  store: Store;
  peers: Peers;
  clock: Clock;
}

const CLOSED = { code: "room_expired", message: "This room was closed." } as const;

/** A shared screen is a member, but to a match it is a spectator. */
const ifSeated = (member: Member | undefined) => (member?.seats.length ? member : undefined);

/**
 * A room that has been created and is in memory, where a `RoomLogic` may have none. It routes events between its
 * membership and the matches that they play in turn.
 */
export class LiveRoom {
  readonly relays: Relays;
  readonly extraSockets: ExtraSockets;
  readonly writeLimit: WriteLimit;
  readonly inspector: Inspector;
  /** The game as it is played now. */
  readonly game: GameIdentity;
  readonly #deps: Dependencies;
  readonly #row: Row;
  readonly #state: Stored<RoomState>;
  readonly #membership: Membership;
  readonly #expiry: Expiry;
  readonly #hooks: HookQueue;
  readonly #advertiser: Advertiser;
  readonly #updates: RoomUpdates;
  readonly #deployed: DeployedGame;
  #match: Match | undefined;
  /** The revision of the row that the peers' view was made from. */
  #shownRevision: number;

  constructor(deps: Dependencies, { stored, plan }: { stored?: object; plan?: RoomPlan }) {
    const { store, peers, clock, settings, games, filterChat } = deps;
    const row = new Row(store, KEYS.room, stored);
    this.#deps = deps;
    this.#row = row;
    this.#state = claimRoom(row, plan?.game);
    const lobby = claimLobby(row, plan);
    this.#deployed = new DeployedGame(games, this.#state.value.game, lobby.value.phase === "playing");
    const { identity: game, rules } = this.#deployed;
    const { name, version } = game;

    this.game = game;
    this.#membership = new Membership(row, lobby, {
      ...deps,
      game,
      rules,
      logError: this.#logError,
      currentMatch: () => this.#match,
      onJoin: (user) => {
        const { madeBy, phase } = lobby.value;
        const notice = { game: { name, version }, user, madeBy, playing: phase === "playing", joinedAt: clock.now };
        if (deps.hooks?.includes("join")) this.#hooks.add({ type: "join", notice });
      },
      filterChat: (message, deliver) =>
        filterChat ? filterChat({ ...message, game: { name, version } }, deliver) : deliver(message.data),
    });
    this.writeLimit = new WriteLimit(row, clock, settings.messagesPerSecond);
    this.#expiry = new Expiry(row, clock, game, settings);
    this.#hooks = new HookQueue(row, deps);
    this.#advertiser = new Advertiser(row, { ...deps, game, describeRoom: () => this.#membership.forAdvert });
    this.relays = new Relays({
      peers,
      settings,
      banned: () => this.#membership.banned,
      say: (speaker, message) => this.#membership.receive(speaker, undefined, message),
      supply: (peer, fetch) => {
        // A room that wakes between two matches does not load the last. A relay learns that from a new welcome.
        if (!this.#match) peer.bounce();
        else if (fetch.match === this.#match.record.number) this.#match.receive(peer, undefined, fetch);
      },
    });
    this.extraSockets = new ExtraSockets({
      ...deps,
      allowance: () =>
        lobby.value.phase === "playing" ? mostWithExtraSockets(this.#membership.members.all.length, game.tickRate) : 0,
    });
    this.inspector = new Inspector({
      state: this.#state,
      deployed: this.#deployed,
      membership: this.#membership,
      hooks: this.#hooks,
      peers,
      currentMatch: () => this.#match,
      readRecord: (number) => this.#readRecord(number),
    });
    this.#updates = new RoomUpdates(peers, this.#membership.view);
    this.#shownRevision = row.revision;
  }

  get deadlines(): Deadlines {
    const { timer = NEVER, alarm = NEVER } = this.#match?.deadlines ?? {};
    const expiresAt = this.#hasExpired ? NEVER : this.#expiry.at;
    const lobbyAlarm = this.#isStalled ? NEVER : this.#membership.alarm;
    return {
      timer: Math.min(timer, this.writeLimit.timer),
      alarm: Math.min(alarm, expiresAt, lobbyAlarm, this.#hooks.alarm, this.#advertiser.alarm),
    };
  }

  /** Whether it is waiting for a deploy. It then has no use for the whole identity of a page's game. */
  get lacksRules(): boolean {
    return this.#deployed.lacksRules;
  }

  /** Whether it can be deleted: it has been idle for too long, or was left before anything happened in it. */
  get isOver(): boolean {
    const { members, lobby } = this.#membership;
    const { match, closed } = this.#state.value;
    const isEmpty = members.withScreen.length === 0 && !this.#deps.peers.areWatched;
    const isUnused = isEmpty && match === 0 && lobby.state.madeBy !== "server" && !closed;
    return (this.#hasExpired || isUnused) && this.#hooks.isEmpty;
  }

  /** Takes up a stored room where it left off. `survivors` are the sockets that slept through hibernation with it. */
  resume(survivors: { peer: Peer; memberId: number | undefined }[], hasSlept: boolean): void {
    const { store, peers } = this.#deps;
    const { members, lobby } = this.#membership;
    const { hasChanged } = this.#deployed;
    const problem = this.#deployed.takeUp(this.#membership, () => {
      if (lobby.state.phase === "playing" || lobby.state.phase === "ended") this.#openMatch(this.#readRecord());
    });
    if (problem) this.#logError(problem);
    for (const { peer, memberId } of survivors) {
      if (this.lacksRules || hasChanged || (memberId !== undefined && !members.get(memberId))) peer.bounce();
      else peers.greet(peer, memberId);
    }

    if (!this.lacksRules) this.#takeUpMatch(hasSlept);
    this.#deployed.markClock(store, () => this.#match instanceof TurnMatch && this.#match.restartClock());
  }

  /**
   * Lets a peer in, as a member or a spectator. Throws the reason if it may not come in. A `remoteGame` knows only its
   * name and version, so it `wantsIdentity`.
   */
  greet(peer: Peer, hello: Hello, wantsIdentity: boolean): void {
    const isFirst = this.#membership.members.untouched;
    this.#requireNotClosed();
    this.#deployed.requireOpenTo(hello.game, this.#match !== undefined);
    const member = this.#membership.admit(peer, hello);
    if (isFirst) this.#advertiser.enlist(this.#advertFor(peer.visitor, hello));
    peer.socket.attach({ protocol: PROTOCOL, user: peer.user, member: member?.id });
    if (member) this.#expiry.noteActivity();
    this.#welcome(peer, member, hello, wantsIdentity);
  }

  greetRelay(peer: Peer, resume: Hello["resume"]): void {
    this.#requireNotClosed();
    this.#deployed.requireRules();
    this.relays.greet(peer);
    this.#welcome(peer, undefined, { resume }, true);
  }

  disconnect(peer: Peer): void {
    this.extraSockets.disconnect(peer);
    this.#match?.detach(peer);
    if (peer.memberId !== undefined) this.#membership.noteDisconnections();
  }

  receiveRecords(peer: Peer, records: UpRecord[]): void {
    const player = ifSeated(this.#hear(peer));
    for (const record of records) {
      if (record.type === "ping") peer.sendRecords({ type: "pong", id: record.id });
      this.#match?.receive(peer, player, record);
    }
  }

  receiveMessage(peer: Peer, message: Message | { type: "extraKey" }): void {
    const member = this.#membership.members.get(peer.memberId);
    const inMatch = this.#membership.lobby.state.phase === "playing";
    if (message.type === "extraKey") this.extraSockets.grantKey(peer, ifSeated(member) !== undefined);
    else if (!member || this.writeLimit.admit(peer, member.seats[0] ?? -1, message, inMatch))
      this.handleMessage(peer, message);
  }

  /** For a message that the write limit has let through. */
  handleMessage(peer: Peer, message: Message): void {
    const member = this.#hear(peer);
    switch (message.type) {
      case "signal":
        if (member) this.#deps.peers.of(message.to)?.tell({ type: "signal", from: member.id, data: message.data });
        break;
      case "command":
      case "move":
      case "outcome":
      case "diverged":
      case "rebuilt":
      case "closedSeats":
      case "crashed":
      case "sync":
        this.#match?.receive(peer, ifSeated(member), message);
        break;
      default: {
        const { outdated } = this.#deployed;
        const asksToStart = message.type === "start" || (message.type === "ready" && message.ready);
        if (outdated && asksToStart && this.#isStalled) throw outdated;
        this.#membership.receive(peer, member, message);
      }
    }
  }

  /** Has every part do what is due, and gives the store what they decided. */
  advance(isWake: boolean): void {
    if (!this.#isStalled && this.#membership.advance()) this.#startMatch();
    if (this.#hasExpired) this.#abandonMatch();
    this.#match?.advance(isWake);
    if (this.#match instanceof TurnMatch) this.#expiry.allowForTurn(this.#match.deadlines.alarm);
    this.extraSockets.advance();
    this.#hooks.advance();
    this.#advertiser.advance(
      this.#hasExpired || this.#isStalled || this.#deployed.outdated !== undefined,
      this.#match?.dropInBasis,
    );
    this.writeLimit.charge(this.#row.due || this.#deps.store.hasBatch);
    this.#row.flush();
  }

  /** Tells the peers what this event has changed: first the room's phase and seats, and then the match. */
  publish(): void {
    const { revision } = this.#row;
    if (revision !== this.#shownRevision) this.#updates.show(this.#membership.view);
    this.#shownRevision = revision;
    this.#membership.publish();
    this.relays.publish();
    this.#match?.publish();
  }

  /** For the server's own code, as are the next two. */
  reserve(seats: readonly Visitor[]): void {
    this.#membership.reserve(seats);
  }

  kick(user: string): void {
    this.#deployed.requireRules();
    this.#membership.seating.ban(user);
  }

  close(): void {
    this.#abandonMatch();
    this.#state.set({ closed: true });
    // The players hear that the match has ended before they are sent away.
    this.advance(true);
    this.publish();
    for (const peer of this.#deps.peers.all()) peer.refuse(CLOSED);
  }

  dispose(): void {
    this.#match?.dispose();
  }

  readonly #logError = (error: unknown): void => this.#deps.notify({ type: "error", error });

  get #hasExpired(): boolean {
    return this.#deps.clock.now >= this.#expiry.at;
  }

  #requireNotClosed(): void {
    if (this.#state.value.closed) throw new RollroomError(CLOSED.code, CLOSED.message);
  }

  #advertFor({ matched }: Visitor, { listed }: Hello): { listed?: boolean; backfill?: string } {
    return this.#membership.lobby.state.madeBy === "players" ? { listed } : { backfill: matched?.backfill };
  }

  /** Whether no match can start: for good, or until the next deploy. */
  get #isStalled(): boolean {
    if (this.#state.value.closed) return true;
    return (
      this.lacksRules || (this.#deployed.outdated !== undefined && this.#membership.lobby.state.phase !== "playing")
    );
  }

  #takeUpMatch(hasSlept: boolean): void {
    const { hasChanged } = this.#deployed;
    this.#state.set({ format: STORAGE_FORMAT, game: hasChanged ? this.game : this.#state.value.game });
    const lost = this.#membership.noteDisconnections();
    const match = this.#match;
    for (const peer of this.#deps.peers.greeted()) match?.adopt(peer);
    if (match instanceof TickMatch && match.recovering) this.#state.set({ epoch: this.#state.value.epoch + 1 });
    if (match instanceof TurnMatch && (!hasSlept || hasChanged)) match.noteOutage(lost, hasChanged);
  }

  #welcome(
    peer: Peer,
    member: Member | undefined,
    hello: Pick<Hello, "resume" | "offlineMs">,
    wantsIdentity: boolean,
  ): void {
    const { peers, settings } = this.#deps;
    const player = ifSeated(member);
    peers.greet(peer, member?.id);
    // A player that came for the next match is not sent the last one.
    const match = !player || player.match === this.#match?.record.number ? this.#match : undefined;
    const { lastCommand, lastMove, lastRequest = 0 } = this.#membership.receipts.of(member?.id ?? 0);
    peer.tell({
      type: "welcome",
      game: wantsIdentity ? this.game : undefined,
      epoch: this.#state.value.epoch,
      member: member?.id,
      seats: [...(member?.seats ?? [])],
      match: match?.record.number,
      cursor: match?.attach(peer, player, hello),
      lastCommand,
      lastMove,
      lastRequest,
      maxRollback: safeWindow(settings, this.game),
      messagesPerSecond: settings.messagesPerSecond,
    });
    this.#updates.greet(peer, this.#membership.view);
  }

  /** The member that a message is from, if it is from one. Only members keep a room from expiring. */
  #hear(peer: Peer): Member | undefined {
    const member = this.#membership.members.get(peer.memberId);
    if (member) this.#expiry.noteActivity();
    return member;
  }

  /** A room that waits has not opened its match, but still owes the server's hook its end. */
  #abandonMatch(): void {
    if (this.#membership.lobby.state.phase !== "playing") return;
    const record = this.#match?.record ?? this.#readRecord();
    record?.result.declareEnd("abandoned");
    if (!this.#match) record?.row.flush();
  }

  #startMatch(): void {
    const { store, peers, settings } = this.#deps;
    const { members, bots, lobby, content } = this.#membership;
    const { options, madeBy } = lobby.state;
    const cameByLink = madeBy === "quickMatch" && members.all.some(({ matched }) => !matched);
    const number = this.#state.value.match + 1;
    const players = [...members.all.flatMap(usersOf), ...bots.all.map((bot) => ({ ...bot, bot: true }))];
    const plan: MatchPlan = {
      game: this.game,
      options,
      players: players.sort((a, b) => a.seat - b.seat),
      madeBy: cameByLink ? "players" : madeBy,
      refereed: content.refereeFor(options) !== undefined,
      content: content.hashFor(lobby.state),
    };
    this.#state.set({ match: number });
    members.enter(number);
    MatchRecord.delete(store, number - settings.keptMatches);
    this.#openMatch(new MatchRecord(number, plan, this.#recordDependencies));
    for (const peer of peers.greeted()) this.#match?.attach(peer, ifSeated(members.get(peer.memberId)), {});
  }

  #readRecord(number = this.#state.value.match): MatchRecord | undefined {
    return MatchRecord.read(number, this.#recordDependencies);
  }

  get #recordDependencies() {
    const callHook = (notice: HookNotice) => this.#hooks.add(notice);
    return { ...this.#deps, callHook, onEnd: () => this.#membership.lobby.matchEnded() };
  }

  #openMatch(record: MatchRecord | undefined): void {
    const { members, receipts, lobby, seating, content } = this.#membership;
    const deps = { ...this.#deps, roster: members, receipts, logError: this.#logError };
    const { turnRules } = this.#deployed;
    if (!record) return;
    const game = record.result.end ? undefined : content.refereeFor(record.header.options);
    this.#match = turnRules
      ? new TurnMatch(record, { ...turnRules, game: game ?? turnRules.game }, deps)
      : new TickMatch(record, game, {
          ...deps,
          late: lobby.state.late,
          expel: seating.expel,
          onQuiet: () => this.#row.hasten(),
        });
  }
}
