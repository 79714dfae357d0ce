import { messageOf, RollroomError } from "../core/errors.ts";
import type { ContentLoader } from "../core/game/content.ts";
import { describeMismatch, type GameIdentity, isTurnGame } from "../core/game/identity.ts";
import type { Pieces } from "../core/wire/bytes.ts";
import { type Hello, PROTOCOL } from "../core/wire/messages.ts";
import type { UpRecord } from "../core/wire/records.ts";
import { Relays } from "./audience/relays.ts";
import { mostWithExtraSockets } from "./budget.ts";
import { Expiry } from "./expiry.ts";
import { HookQueue } from "./hook-queue.ts";
import {
  type Clock,
  type Deadlines,
  type HookNotice,
  type MatchFileKind,
  NEVER,
  type Reader,
  type RoomHost,
  type Visitor,
} from "./host.ts";
import type { Match } from "./match/match.ts";
import { type MatchPlan, MatchRecord } from "./match/record.ts";
import { Advertiser } from "./matchmaking/advertiser.ts";
import { requireSameGame } from "./membership/admission.ts";
import { claimLobby, type RoomPlan } from "./membership/lobby.ts";
import { type Member, usersOf } from "./membership/members.ts";
import { Membership } from "./membership/membership.ts";
import { safeWindow } from "./membership/room-view.ts";
import { ExtraSockets } from "./peers/extra-sockets.ts";
import type { Peer } from "./peers/peer.ts";
import type { Peers } from "./peers/peers.ts";
import { RoomUpdates } from "./peers/room-updates.ts";
import { type Message, WriteLimit } from "./peers/write-limit.ts";
import type { RoomStatus } from "./status.ts";
import { KEYS, STORAGE_FORMAT } from "./storage/format.ts";
import { Row, type Stored } from "./storage/row.ts";
import type { Store } from "./storage/store.ts";
import { claimRoom, type RoomState } from "./stored-room.ts";
import { TickMatch } from "./ticks/tick-match.ts";
import { TurnMatch, type TurnRules } from "./turns/turn-match.ts";
import { findOutdated, matchWaits, tickRulesFor, turnRulesFor } from "./versions.ts";

interface Dependencies extends Omit<RoomHost, "storage"> {
  contents: ContentLoader;
  store: Store;
  peers: Peers;
  clock: Clock;
}

const CLOSED = { code: "room_expired", message: "This room was closed." } as const;

/** A shared screen is a member, but to a match it is a spectator. */
const ifSeated = (member: Member | undefined) => (member?.seats.length ? member : undefined);

/** A deploy may have given the game its view since the match began, and another may have taken it away. */
function requireOpenFiles({ header, secrecy, result }: MatchRecord, current: GameIdentity): void {
  const secretGames = [header.game, current].filter(({ secret }) => secret);
  for (const { reveal } of secrecy ? [...secretGames, secrecy] : secretGames) {
    if (reveal && result.end) continue;
    const until = reveal ? "until the match is over" : "unless the game sets reveal";
    throw new RollroomError("not_allowed", `A secret game's files are closed ${until}.`);
  }
}

/**
 * A room that has been created and is in memory, where a `RoomLogic` may have none. It routes events between its
 * membership and the matches that they play in turn.
 */
export class LiveRoom {
  readonly relays: Relays;
  readonly extraSockets: ExtraSockets;
  readonly writeLimit: WriteLimit;
  readonly #deps: Dependencies;
  readonly #row: Row;
  readonly #state: Stored<RoomState>;
  readonly #membership: Membership;
  readonly #expiry: Expiry;
  readonly #hooks: HookQueue;
  readonly #advertiser: Advertiser;
  readonly #updates: RoomUpdates;
  readonly #turnRules: TurnRules | undefined;
  /** The game as it is played now. A turn game's is the server's, which may be newer than the stored one. */
  readonly game: GameIdentity;
  /** Set if no rules on the server can go on with this turn game. The room then waits for a deploy, with nobody in it. */
  #lacksRules = false;
  /** Set if new matches may no longer use this version. A match that is running may finish, and no other starts. */
  readonly #outdated: RollroomError | undefined;
  #match: Match | undefined;
  /** The revision of the row that the peers' view was made from. */
  #shownRevision: number;

  constructor(deps: Dependencies, { stored, plan }: { stored?: object; plan?: RoomPlan }) {
    const { store, peers, clock, settings, games, filterChat } = deps;
    const row = new Row(store, KEYS.room, stored);
    this.#deps = deps;
    this.#row = row;
    this.#state = claimRoom(row, plan?.game);
    const storedGame = this.#state.value.game;
    const lobby = claimLobby(row, plan);
    if (isTurnGame(storedGame)) this.#turnRules = turnRulesFor(games, storedGame, lobby.value.phase === "playing");
    const game = this.#turnRules?.game.identity ?? storedGame;
    if (!isTurnGame(game) || this.#turnRules?.isSuperseded) this.#outdated = findOutdated(games, game);
    const { name, version } = game;

    this.game = game;
    this.#membership = new Membership(row, lobby, {
      ...deps,
      game,
      rules: isTurnGame(game) ? this.#turnRules?.game : tickRulesFor(games, game),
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
    return this.#lacksRules;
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
    const hasChanged = describeMismatch(this.#state.value.game, this.game) !== undefined;
    try {
      this.#requireRules();
      if (lobby.state.phase === "playing" || lobby.state.phase === "ended") this.#openMatch(this.#readRecord());
    } catch (cause) {
      if (!isTurnGame(this.game)) throw cause;
      this.#lacksRules = true;
      this.#logError(
        new RollroomError("needs_referee", `A room of ${this.game.name} waits for a deploy. ${messageOf(cause)}`, {
          cause,
        }),
      );
    }
    for (const { peer, memberId } of survivors) {
      if (this.#lacksRules || hasChanged || (memberId !== undefined && !members.get(memberId))) peer.bounce();
      else peers.greet(peer, memberId);
    }

    // The mark is a row of its own, so that a room that waits stays just as it was stored.
    const wasWaiting = store.get(KEYS.waiting) !== undefined;
    const clockIsSuspended = this.#lacksRules || this.#turnRules?.isSuperseded;
    if (clockIsSuspended && !wasWaiting) store.commit(KEYS.waiting, new Uint8Array(1));
    if (this.#lacksRules) return;
    this.#state.set({ format: STORAGE_FORMAT, game: hasChanged ? this.game : this.#state.value.game });
    const lost = this.#membership.noteDisconnections();
    const match = this.#match;
    for (const peer of peers.greeted()) match?.adopt(peer);
    if (match instanceof TickMatch && match.recovering) this.#state.set({ epoch: this.#state.value.epoch + 1 });
    if (match instanceof TurnMatch && (!hasSlept || hasChanged)) match.noteOutage(lost, hasChanged);
    if (match instanceof TurnMatch && wasWaiting && !clockIsSuspended) match.restartClock();
    if (wasWaiting && !clockIsSuspended) store.delete(KEYS.waiting);
  }

  /**
   * Lets a peer in, as a member or a spectator. Throws the reason if it may not come in. A `remoteGame` knows only its
   * name and version, so it `wantsIdentity`.
   */
  greet(peer: Peer, hello: Hello, wantsIdentity: boolean): void {
    const isFirst = this.#membership.members.untouched;
    this.#requireNotClosed();
    if (this.#lacksRules) {
      const outdated = findOutdated(this.#deps.games, hello.game);
      if (hello.game.name !== this.game.name) requireSameGame(this.game, hello.game);
      throw outdated?.outdated === "page" ? outdated : matchWaits();
    }
    if (this.#outdated && !this.#match) {
      requireSameGame(this.game, hello.game);
      throw this.#outdated;
    }
    const member = this.#membership.admit(peer, hello);
    if (isFirst) this.#advertiser.enlist(this.#advertFor(peer.visitor, hello));
    peer.socket.attach({ protocol: PROTOCOL, user: peer.user, member: member?.id });
    if (member) this.#expiry.noteActivity();
    this.#welcome(peer, member, hello, wantsIdentity);
  }

  greetRelay(peer: Peer, resume: Hello["resume"]): void {
    this.#requireNotClosed();
    if (this.#lacksRules) throw matchWaits();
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
      default:
        if (
          this.#outdated &&
          this.#isStalled &&
          (message.type === "start" || (message.type === "ready" && message.ready))
        )
          throw this.#outdated;
        this.#membership.receive(peer, member, message);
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
      this.#hasExpired || this.#isStalled || this.#outdated !== undefined,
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
    if (this.#lacksRules) throw matchWaits();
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

  status(reader: Reader): RoomStatus {
    const { game, epoch, closed } = this.#state.value;
    const { phase, members, bots } = this.#membership.view;
    const { name, version, seats } = game;
    const match = (this.#match?.record ?? (this.#lacksRules ? this.#readRecord() : undefined))?.status;
    // In a secret game, whose turn it is may be a secret too.
    if (match && !match.end && reader === "server" && this.#match instanceof TurnMatch) match.turn = this.#match.turn;
    return {
      game: { name, version, seats },
      phase,
      closed: closed || undefined,
      createdAt: this.#hooks.createdAt,
      epoch,
      members: members.map((member) => ({
        ...member,
        online: member.online && !this.#lacksRules,
        user: reader === "server" ? this.#membership.members.get(member.id)?.user : undefined,
      })),
      bots,
      spectators: this.#deps.peers.spectatorCount,
      match,
    };
  }

  holdsSeat({ token, user }: { token?: string; user?: string }): boolean {
    const all = this.#state.value.closed ? [] : this.#membership.members.all;
    return all.some((member) => (!!token && member.token === token) || (user !== undefined && member.user === user));
  }

  exportMatch(kind: MatchFileKind, asked: number | undefined, reader: Reader): Pieces | undefined {
    const number = asked ?? this.#state.value.match;
    const record = this.#match?.record.number === number ? this.#match.record : this.#readRecord(number);
    if (record && reader !== "server") requireOpenFiles(record, this.game);
    return record?.export(kind);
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
    return this.#lacksRules || (this.#outdated !== undefined && this.#membership.lobby.state.phase !== "playing");
  }

  /** Throws unless a turn game has rules on the server, with a place for everyone who is seated. */
  #requireRules(): void {
    const { game } = this;
    const { members, bots } = this.#membership;
    if (!isTurnGame(game)) return;
    if (!this.#turnRules)
      throw new Error(`No game in createServer's games has its version, ${game.version}, or migrates it.`);
    if (bots.all.length > 0 && !game.bots) throw new Error("It has bots, and the rules have no bot.");
    const taken = [...members.all.flatMap(({ seats }) => seats), ...bots.all.map(({ seat }) => seat)];
    if (taken.some((seat) => seat >= game.seats.max)) throw new Error("Someone has a seat that the rules do not.");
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
    if (!record) return;
    const game = record.result.end ? undefined : content.refereeFor(record.header.options);
    this.#match = this.#turnRules
      ? new TurnMatch(record, { ...this.#turnRules, game: game ?? this.#turnRules.game }, deps)
      : new TickMatch(record, game, {
          ...deps,
          late: lobby.state.late,
          expel: seating.expel,
          onQuiet: () => this.#row.hasten(),
        });
  }
}
