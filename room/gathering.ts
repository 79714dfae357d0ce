import { RollroomError } from "../core/errors.ts";
import { describeMismatch, isTurnGame } from "../core/identity.ts";
import type { MatchHeader } from "../core/match.ts";
import type { ClientMessage, Hello, Problem } from "../core/wire/messages.ts";
import type { UpRecord } from "../core/wire/records.ts";
import { findReturning, requireSameGame, safeWindow, seatNewcomer } from "./admission.ts";
import { deleteMatch } from "./archive.ts";
import type { RoomContext } from "./context.ts";
import { type Deadlines, NEVER, type RoomHost, type RoomNotice } from "./host.ts";
import { advanceLobby, applyLobbyMessage, restartLoading, seatExpiresAt, viewRoom } from "./lobby.ts";
import { Match } from "./match.ts";
import { loadMatchRecord, newMatchRecord, usersOf } from "./match-record.ts";
import type { Peer } from "./peer.ts";
import type { Peers } from "./peers.ts";
import { commitJson, KEYS, type Member, type RoomRecord, STORAGE_FORMAT } from "./room-record.ts";

const TURNS_PER_SEGMENT = 16;
const REMOVALS_REMEMBERED = 32;

/** A room that exists: who is in it, and the matches that they play one after another. */
export class Gathering implements RoomContext {
  readonly host: RoomHost;
  readonly peers: Peers;
  readonly room: RoomRecord;
  now: number;
  match: Match | undefined;
  #unsaved = false;
  #unshown = false;
  #notices: RoomNotice[] = [];

  /** Any peers that are greeted already have slept through hibernation with the room. */
  constructor(host: RoomHost, peers: Peers, room: RoomRecord, now: number) {
    this.host = host;
    this.peers = peers;
    this.room = room;
    this.now = now;
    for (const member of room.members) {
      if (member.offlineSince === undefined && !peers.of(member)) this.#markOffline(member);
    }
    const record =
      room.phase === "playing" || room.phase === "ended" ? loadMatchRecord(host.storage, room.match) : undefined;
    if (!record) return;
    this.match = new Match(this, record, this.#refereedGame());
    for (const peer of peers.greeted()) this.match.adopt(peer);
    if (record.end || isTurnGame(room.game)) return;
    room.epoch++;
    this.saveRoom();
  }

  get deadlines(): Deadlines {
    const { timer, alarm } = this.match?.deadlines ?? { timer: NEVER, alarm: NEVER };
    let soonest = Math.min(alarm, this.expiresAt, this.room.waitUntil ?? NEVER);
    for (const member of this.room.members) soonest = Math.min(soonest, seatExpiresAt(this, member));
    return { timer, alarm: soonest };
  }

  get expiresAt(): number {
    const { game, activeAt } = this.room;
    const { idleSeconds, turnIdleSeconds } = this.host.settings;
    return activeAt + 1000 * (isTurnGame(game) ? game.turnSeconds + turnIdleSeconds : idleSeconds);
  }

  saveRoom(): void {
    this.#unsaved = true;
  }

  showRoom(): void {
    this.#unsaved = this.#unshown = true;
  }

  notify(notice: RoomNotice): void {
    this.#notices.push(notice);
  }

  expel(member: Member, problem: Problem): void {
    const { room } = this;
    room.members = room.members.filter((other) => other !== member);
    room.removed = [...room.removed, { token: member.token, problem }].slice(-REMOVALS_REMEMBERED);
    this.peers.of(member)?.refuse(problem);
    this.match?.leave(member);
    restartLoading(this);
    this.showRoom();
  }

  greet(peer: Peer, hello: Hello): void {
    const { room, peers } = this;
    requireSameGame(room, hello);
    const member = hello.localSeats > 0 ? (findReturning(room, hello) ?? this.#seat(peer, hello)) : undefined;
    if (!member && peers.spectatorCount >= this.host.settings.maxSpectators) {
      throw new RollroomError("room_full", "This room has all the spectators that it can take.");
    }
    peers.greet(peer, member);
    peer.socket.attach({ format: STORAGE_FORMAT, user: peer.user, member: member?.id });
    const maxRollback = safeWindow(this.host.settings, room.game);
    if (member) {
      member.offlineSince = undefined;
      member.maxRollback = hello.maxRollback ?? maxRollback;
      this.showRoom();
    }
    // Someone who came for the next match has no business with the last.
    const match = !member || member.match === room.match ? this.match : undefined;
    const cursor = match?.attach(peer, hello.resume);
    const { id, seats = [], lastCommand = 0, lastMove = 0 } = member ?? {};
    const place = { member: id, seats, lastCommand, lastMove, match: match?.number, cursor };
    peer.tell({ type: "welcome", epoch: room.epoch, maxRollback, ...place });
    peer.tell({ type: "room", room: viewRoom(this) });
  }

  disconnect(peer: Peer): void {
    this.match?.detach(peer);
    if (peer.member && !this.peers.of(peer.member)) this.#markOffline(peer.member);
  }

  receiveRecord(peer: Peer, record: UpRecord): void {
    if (record.type === "ping") peer.sendRecords({ type: "pong", id: record.id });
    this.match?.receiveRecord(peer, record);
  }

  receiveMessage(peer: Peer, message: Exclude<ClientMessage, Hello>): void {
    const { member } = peer;
    switch (message.type) {
      case "leave":
        if (member) this.expel(member, { code: "closed", message: "This seat was given up." });
        break;
      case "signal": {
        const addressee = this.room.members.find(({ id }) => id === message.to);
        if (member && addressee)
          this.peers.of(addressee)?.tell({ type: "signal", from: member.id, data: message.data });
        break;
      }
      case "ready":
      case "player":
      case "options":
      case "link":
      case "loaded":
        try {
          if (member) applyLobbyMessage(this, member, message);
        } catch (error) {
          if (!(error instanceof RollroomError)) throw error;
          peer.tell({ type: "refused", problem: { code: error.code, message: error.message } });
        }
        break;
      default:
        this.match?.receiveMessage(peer, message);
    }
  }

  /** Decides what is due and stores it. Only then may the peers be flushed. */
  settle(): void {
    const { room } = this;
    for (const member of room.members) {
      if (this.now < seatExpiresAt(this, member)) continue;
      this.expel(member, { code: "seat_expired", message: "This seat was offline for too long. Join again." });
    }
    if (room.phase !== "playing" && advanceLobby(this)) this.#startMatch();
    if (this.#unshown) this.#broadcastRoom();
    this.match?.settle();
    if (this.#unshown) this.#broadcastRoom();
    if (this.#unsaved) commitJson(this.host.storage, KEYS.room, room);
    this.#unsaved = false;
    for (const notice of this.#notices.splice(0)) this.host.notify(notice);
  }

  #broadcastRoom(): void {
    this.#unshown = false;
    this.peers.broadcast({ type: "room", room: viewRoom(this) });
  }

  #seat(peer: Peer, hello: Hello): Member {
    const member = seatNewcomer(this.host, this.room, hello, peer.user, this.now);
    if (this.room.phase === "playing") this.match?.join(member);
    restartLoading(this);
    return member;
  }

  #markOffline(member: Member): void {
    member.offlineSince = this.now;
    this.showRoom();
  }

  #refereedGame() {
    return this.host.games.find(({ identity }) => !describeMismatch(identity, this.room.game));
  }

  #startMatch(): void {
    const { room, host } = this;
    const { game, options, members } = room;
    const { hashEvery, segmentSeconds, countdownMs, keptMatches } = host.settings;
    const users = members.flatMap(usersOf).sort((a, b) => a.seat - b.seat);
    const header: MatchHeader = {
      game,
      seed: host.entropy(),
      options,
      roster: users.map(({ seat, player }) => ({ seat, player })),
      hashEvery: isTurnGame(game) ? 1 : hashEvery || game.tickRate,
    };
    const refereed = this.#refereedGame();
    const record = newMatchRecord(header, segmentSeconds * game.tickRate || TURNS_PER_SEGMENT, !!refereed, users);
    room.phase = "playing";
    room.waitUntil = undefined;
    room.match++;
    for (const member of members) member.match = room.match;
    deleteMatch(host.storage, room.match - keptMatches);

    // The start must reach the farthest seat before it is due.
    const slowestTrip = Math.min(2000, Math.max(...members.map(({ link }) => link?.rtt ?? 0)));
    this.match = new Match(this, record, refereed, this.now + Math.max(countdownMs, slowestTrip));
    this.match.save();
    for (const peer of this.peers.greeted()) this.match.attach(peer);
    this.showRoom();
  }
}
