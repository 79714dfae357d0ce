import { RollroomError } from "../core/errors.ts";
import type { Game } from "../core/game.ts";
import { describeMismatch, type GameIdentity } from "../core/identity.ts";
import type { Pieces } from "../core/pieces.ts";
import type { ClientMessage, Hello, RoomView } from "../core/wire/messages.ts";
import type { UpRecord } from "../core/wire/records.ts";
import { Expiry } from "./expiry.ts";
import { type Clock, type Deadlines, NO_DEADLINES, type RoomNotice } from "./host.ts";
import { deleteMatch, exportMatch, type MatchFileKind } from "./match/archive.ts";
import { assembleMatch, type MatchPlan } from "./match/assemble.ts";
import type { Match } from "./match/match.ts";
import { chooseSeats, findReturning, requireSameGame } from "./membership/admission.ts";
import { Lobby } from "./membership/lobby.ts";
import { type Expel, isOnline, type Member, Members } from "./membership/members.ts";
import { Receipts } from "./membership/receipts.ts";
import { safeWindow, viewRoom } from "./membership/room-view.ts";
import type { Peer } from "./peers/peer.ts";
import type { Peers } from "./peers/peers.ts";
import type { RoomSettings } from "./settings.ts";
import type { RoomStatus } from "./status.ts";
import { ATTACHMENT_FORMAT, KEYS, STORAGE_FORMAT } from "./storage/format.ts";
import { Row, type Stored } from "./storage/row.ts";
import type { Store } from "./storage/store.ts";

interface Dependencies {
  settings: RoomSettings;
  games: readonly Game[];
  store: Store;
  peers: Peers;
  clock: Clock;
  entropy(): number;
  notify(notice: RoomNotice): void;
}

interface State {
  format: number;
  game: GameIdentity;
  /** Counts the times that a running tick match was rebuilt from storage. */
  epoch: number;
  /** The number of the current or last match. */
  match: number;
}

/** A room that exists, in memory. It routes events between its membership and the matches that they play in turn. */
export class LiveRoom {
  readonly #deps: Dependencies;
  readonly #row: Row;
  readonly #state: Stored<State>;
  readonly #members: Members;
  readonly #receipts: Receipts;
  readonly #lobby: Lobby;
  readonly #expiry: Expiry;
  #match: Match | undefined;
  /** The view that every peer has, as text, and the revision of the row that it was made from. */
  #shown: { revision: number; text: string };

  constructor(deps: Dependencies, { stored, creator }: { stored?: object; creator?: Hello }) {
    const { store, clock, settings } = deps;
    const row = new Row(store, KEYS.room, stored);
    this.#deps = deps;
    this.#row = row;
    this.#state = row.claim<State>({ format: STORAGE_FORMAT, game: creator?.game as GameIdentity, epoch: 0, match: 0 });
    this.#members = new Members(row);
    this.#receipts = new Receipts(row);
    this.#lobby = new Lobby(row, { game: this.#game, members: this.#members, clock, settings }, creator);
    this.#expiry = new Expiry(row, clock, this.#game, settings);
    this.#shown = { revision: row.revision, text: JSON.stringify(this.#view) };
  }

  get deadlines(): Deadlines {
    const { timer, alarm } = this.#match?.deadlines ?? NO_DEADLINES;
    let soonest = Math.min(alarm, this.#expiry.at, this.#lobby.alarm);
    for (const member of this.#members.all) soonest = Math.min(soonest, this.#seatExpiresAt(member));
    return { timer, alarm: soonest };
  }

  /** Whether it has been idle for too long, or was left before anything happened in it. */
  get isOver(): boolean {
    const { clock, peers } = this.#deps;
    const unused = this.#members.all.length === 0 && this.#state.value.match === 0 && peers.spectatorCount === 0;
    return unused || clock.now >= this.#expiry.at;
  }

  /** Whether a socket that slept through hibernation, as this member or as a spectator, still has its place. */
  recognizes(memberId: number | undefined): boolean {
    return memberId === undefined || this.#members.get(memberId) !== undefined;
  }

  /** Takes up a stored room where it left off, once the surviving sockets are known. */
  resume(): void {
    const { peers } = this.#deps;
    for (const member of this.#members.all) if (isOnline(member) && !peers.of(member.id)) this.#markOffline(member.id);
    const { phase } = this.#lobby.state;
    if (phase !== "playing" && phase !== "ended") return;
    const match = this.#openMatch();
    for (const peer of peers.greeted()) match.adopt(peer);
    if (match.recovering) this.#state.set({ epoch: this.#state.value.epoch + 1 });
  }

  /** Lets a peer in, as a member or a spectator. Throws the reason if it may not come in. */
  greet(peer: Peer, hello: Hello): void {
    const { peers, settings } = this.#deps;
    requireSameGame(this.#game, hello);
    const member = hello.localSeats > 0 ? (findReturning(this.#members, hello) ?? this.#seat(peer, hello)) : undefined;
    if (!member && peers.spectatorCount >= settings.maxSpectators) {
      throw new RollroomError("room_full", "This room has all the spectators that it can take.");
    }
    peers.greet(peer, member?.id);
    peer.socket.attach({ format: ATTACHMENT_FORMAT, user: peer.user, member: member?.id });
    const maxRollback = safeWindow(settings, this.#game);
    if (member) {
      this.#members.update(member.id, { offlineSince: undefined, maxRollback: hello.maxRollback ?? maxRollback });
      this.#expiry.noteActivity();
    }
    // A member that came for the next match is not sent the last one.
    const match = !member || member.match === this.#match?.number ? this.#match : undefined;
    const cursor = match?.attach(peer, member, hello.resume);
    const { lastCommand, lastMove } = this.#receipts.of(member?.id ?? 0);
    const place = { member: member?.id, seats: [...(member?.seats ?? [])], match: match?.number, cursor };
    const limits = { maxRollback, messagesPerSecond: settings.messagesPerSecond };
    peer.tell({ type: "welcome", epoch: this.#state.value.epoch, lastCommand, lastMove, ...place, ...limits });
    peer.tell({ type: "room", room: this.#view });
  }

  disconnect(peer: Peer): void {
    const member = this.#members.get(peer.memberId);
    this.#match?.detach(peer);
    if (member && !this.#deps.peers.of(member.id)) this.#markOffline(member.id);
  }

  receiveRecords(peer: Peer, records: UpRecord[]): void {
    const member = this.#hear(peer);
    for (const record of records) {
      if (record.type === "ping") peer.sendRecords({ type: "pong", id: record.id });
      this.#match?.receiveRecord(peer, member, record);
    }
  }

  receiveMessage(peer: Peer, message: Exclude<ClientMessage, Hello>): void {
    const member = this.#hear(peer);
    switch (message.type) {
      case "leave":
        if (member) this.#expel(member.id, { code: "closed", message: "This seat was given up." });
        break;
      case "signal":
        if (member) this.#deps.peers.of(message.to)?.tell({ type: "signal", from: member.id, data: message.data });
        break;
      case "ready":
      case "player":
      case "options":
      case "link":
      case "loaded":
        try {
          if (member) this.#lobby.receive(member, message);
        } catch (error) {
          if (!(error instanceof RollroomError)) throw error;
          peer.tell({ type: "refused", problem: { code: error.code, message: error.message } });
        }
        break;
      default:
        this.#match?.receiveMessage(peer, member, message);
    }
  }

  wake(): void {
    if (this.#match?.wake()) this.#row.hasten();
  }

  /** Has every part do what is due, and gives the store what they decided. */
  advance(): void {
    for (const member of this.#members.all) {
      if (this.#deps.clock.now < this.#seatExpiresAt(member)) continue;
      this.#expel(member.id, { code: "seat_expired", message: "This seat was offline for too long. Join again." });
    }
    if (this.#lobby.advance()) this.#startMatch();
    // A client must see the phase of a new match before its frames, and the phase after a match behind its end.
    this.#showChanges();
    this.#match?.advance();
    this.#showChanges();
    this.#row.flush();
  }

  /** Ends the match of a room that is about to be deleted. */
  abandon(): void {
    this.#match?.abandon();
    this.advance();
  }

  dispose(): void {
    this.#match?.dispose();
  }

  status(): RoomStatus {
    const { name, version, seats } = this.#game;
    const { phase, members } = this.#view;
    const { epoch } = this.#state.value;
    const spectators = this.#deps.peers.spectatorCount;
    return { game: { name, version, seats }, phase, epoch, members, spectators, match: this.#match?.status() };
  }

  exportMatch(kind: MatchFileKind, number = this.#state.value.match): Pieces | undefined {
    const inMemory = this.#match?.number === number ? this.#match.recentLog : undefined;
    return exportMatch(this.#deps.store, number, kind, inMemory);
  }

  get #game(): GameIdentity {
    return this.#state.value.game;
  }

  get #view(): RoomView {
    return viewRoom(this.#lobby, this.#members, this.#game, this.#deps.settings);
  }

  #showChanges(): void {
    const { revision } = this.#row;
    if (revision === this.#shown.revision) return;
    const room = this.#view;
    const text = JSON.stringify(room);
    if (text !== this.#shown.text) this.#deps.peers.broadcast({ type: "room", room });
    this.#shown = { revision, text };
  }

  /** The member that a message is from, if it is from one. Only members keep a room from expiring. */
  #hear(peer: Peer): Member | undefined {
    const member = this.#members.get(peer.memberId);
    if (member) this.#expiry.noteActivity();
    return member;
  }

  #seat(peer: Peer, hello: Hello): Member {
    const { phase } = this.#lobby.state;
    const seats = chooseSeats(this.#members, this.#game, phase, hello.localSeats);
    const running = phase === "playing" ? this.#match : undefined;
    if (this.#members.untouched) this.#lobby.greetFirstMember(hello);
    const member = this.#members.add({
      token: hello.token,
      user: peer.user,
      seats,
      players: seats.map(() => hello.player),
      ready: hello.ready,
      loaded: 0,
      match: running?.number ?? 0,
      maxRollback: 0,
    });
    running?.join(member);
    this.#lobby.restartLoading();
    return member;
  }

  readonly #expel: Expel = (memberId, problem) => {
    const member = this.#members.get(memberId);
    if (!member) return;
    this.#members.remove(member, problem);
    this.#receipts.forget(memberId);
    this.#deps.peers.of(memberId)?.refuse(problem);
    this.#match?.leave(member);
    this.#lobby.restartLoading();
  };

  #markOffline(memberId: number): void {
    this.#members.update(memberId, { offlineSince: this.#deps.clock.now });
  }

  #seatExpiresAt(member: Member): number {
    return this.#lobby.seatExpiresAt(member, this.#state.value.match > 0);
  }

  #startMatch(): void {
    const { store, peers, settings } = this.#deps;
    const number = this.#state.value.match + 1;
    this.#state.set({ match: number });
    this.#members.updateAll({ match: number });
    deleteMatch(store, number - settings.keptMatches);
    const match = this.#openMatch({ game: this.#game, options: this.#lobby.state.options });
    for (const peer of peers.greeted()) match.attach(peer, this.#members.get(peer.memberId));
  }

  /** Without a plan, the match is read from storage. */
  #openMatch(plan?: MatchPlan): Match {
    const { games, ...shared } = this.#deps;
    this.#match = assembleMatch(this.#state.value.match, plan, {
      ...shared,
      rules: games.find(({ identity }) => !describeMismatch(identity, this.#game)),
      late: this.#lobby.state.late,
      roster: this.#members,
      receipts: this.#receipts,
      expel: this.#expel,
      onEnd: () => this.#lobby.matchEnded(),
    });
    return this.#match;
  }
}
