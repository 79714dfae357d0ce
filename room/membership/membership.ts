import { RollroomError, runningGame } from "../../core/errors.ts";
import type { ContentLoader } from "../../core/game/content.ts";
import type { Game } from "../../core/game/game.ts";
import type { GameIdentity } from "../../core/game/identity.ts";
import { requirePayload } from "../../core/game/payload.ts";
import { range } from "../../core/numbers.ts";
import {
  type ClientMessage,
  type Hello,
  type Problem,
  problemOf,
  type RoomMessage,
  type RoomView,
} from "../../core/wire/messages.ts";
import type { ChatMessage, Clock, Visitor } from "../host.ts";
import type { Match, MatchMessage } from "../match/match.ts";
import type { Peer } from "../peers/peer.ts";
import type { Peers } from "../peers/peers.ts";
import type { RoomSettings } from "../settings.ts";
import type { Row, Stored } from "../storage/row.ts";
import { AccessList, requireNotBanned } from "./access-list.ts";
import { audienceFull, findReturning, requireSameGame, requireSeatsAsDeclared } from "./admission.ts";
import { Bots } from "./bots.ts";
import { Chat, type Speaker } from "./chat.ts";
import { ContentCheck } from "./content-check.ts";
import { HOST_ONLY, obeyHost } from "./host-controls.ts";
import { HostRole } from "./host-role.ts";
import { Lobby, type LobbyState } from "./lobby.ts";
import { type Expel, isOnline, type Member, Members } from "./members.ts";
import { Receipts } from "./receipts.ts";
import { safeWindow, viewRoom } from "./room-view.ts";
import { Seating } from "./seating.ts";

export type MembershipMessage = Exclude<
  ClientMessage,
  Hello | MatchMessage | { type: "signal" | "extraKey" | "extra" }
>;

interface Dependencies {
  game: GameIdentity;
  /** The game itself, if the server referees it. */
  rules: Game | undefined;
  contents: ContentLoader;
  peers: Peers;
  clock: Clock;
  settings: RoomSettings;
  logError(error: unknown): void;
  currentMatch(): Match | undefined;
  /** A seat has become this user's. */
  onJoin(user: string): void;
  filterChat(message: Omit<ChatMessage, "game">, deliver: (data: unknown) => void): void;
}

/** Who is in the room. It lets peers in, and routes what they say outside a match to the part that it is for. */
export class Membership {
  readonly members: Members;
  readonly bots: Bots;
  readonly receipts: Receipts;
  readonly lobby: Lobby;
  readonly seating: Seating;
  readonly content: ContentCheck;
  readonly #deps: Dependencies;
  readonly #host: HostRole;
  readonly #access: AccessList;
  readonly #chat: Chat;
  readonly #answers: [Speaker, RoomMessage][] = [];

  constructor(row: Row, lobbyState: Stored<LobbyState>, deps: Dependencies) {
    const { game, rules, contents, peers, clock, settings, logError, currentMatch, filterChat } = deps;
    const [members, bots, receipts] = [new Members(row), new Bots(row), new Receipts(row)];
    const expel: Expel = (id, problem) => this.seating.expel(id, problem);
    const content = new ContentCheck({ rules, contents, members, peers, expel, logError });
    const access = new AccessList(row);
    const lobby = new Lobby(lobbyState, { game, members, bots, access, content, clock, settings });
    const runningMatch = () => (lobby.state.phase === "playing" ? currentMatch() : undefined);
    this.members = members;
    this.bots = bots;
    this.receipts = receipts;
    this.lobby = lobby;
    this.content = content;
    this.#access = access;
    this.seating = new Seating({ game, members, bots, access, receipts, lobby, peers, runningMatch });
    this.#deps = deps;
    this.#host = new HostRole(row, members, clock, lobby.state.madeBy === "players");
    const { spectatorChat = false } = rules?.identity ?? game;
    this.#chat = new Chat({ roster: members, peers, clock, access, spectatorChat, filter: filterChat });
  }

  get alarm(): number {
    return Math.min(this.lobby.alarm, this.#host.alarm);
  }

  /** What every client is shown. */
  get view(): RoomView {
    const { game, settings, clock } = this.#deps;
    const { lobby, members, bots } = this;
    const { locked, muted } = this.#access;
    const table = { lobby: lobby.state, members, bots, hostId: this.#host.holder?.id, locked, muted };
    return viewRoom(table, game, settings, clock.now);
  }

  get banned(): readonly string[] {
    return this.#access.banned;
  }

  /** What an advert is made from. Unlike the view alone, it names users. */
  get forAdvert() {
    const present = this.members.withScreen.flatMap(({ user }) => user ?? []);
    const avoidedUsers = [...new Set(this.members.all.flatMap((member) => member.avoidedUsers ?? []))];
    return {
      view: this.view,
      openSeats: this.seating.openSeats().length,
      present,
      avoidedUsers,
      banned: this.banned,
    };
  }

  /** Returns the peer's member, or undefined for a spectator. Throws the reason if it may not come in. */
  admit(peer: Peer, hello: Hello): Member | undefined {
    const { game, peers, settings } = this.#deps;
    const { user, profile, avoidedUsers, matched, seatless } = peer.visitor;
    requireSameGame(game, hello.game);
    requireNotBanned(this.banned, user);
    requireSeatsAsDeclared(seatless, hello.localSeats);
    if (this.members.untouched) this.#check("options", hello.options);
    if (hello.localSeats === 0 && !hello.host) {
      if (peers.census[0] < settings.maxSpectators && peers.spectatorCount < settings.maxAudience) return undefined;
      throw audienceFull();
    }
    // Whoever quick match sends is promised a room with no host, so a page cannot lie in wait at the code.
    if (matched && this.lobby.state.madeBy !== "quickMatch")
      throw new RollroomError("room_full", "This room is taken.");
    const known = findReturning(this.members, hello, user);
    if (known) requireSeatsAsDeclared(seatless, known.seats.length);
    if (!known?.token) this.#check("player", hello.player);
    const member = known ?? this.#admitNewcomer(peer.visitor, hello);
    if (member.token !== hello.token) this.members.moveTo(member, hello);
    if (this.#takesProfile(member, profile)) this.members.describe(member.id, { profile });
    if (matched?.backfill !== undefined) this.members.describe(member.id, { avoidedUsers });
    if (user !== undefined && member.seats.length > 0) {
      if (!known?.token) this.#deps.onJoin(user);
      else if (known.user === undefined) this.#adopt(known, user);
    }
    this.members.markOnline(member.id, hello.maxRollback ?? safeWindow(settings, game));
    // A shared screen is there to run the table, so it takes the role back when it returns.
    if (member.seats.length === 0) this.#host.giveTo(member);
    return member;
  }

  /** Keeps a seat for each of these users, and lets nobody else sit down. */
  reserve(seats: readonly Visitor[]): void {
    for (const visitor of seats) {
      const { id } = this.seating.seat({ token: "", localSeats: 1, ready: false }, visitor);
      this.members.markOffline(id, this.#deps.clock.now);
    }
    this.#access.lock(seats.length > 0);
  }

  /** Marks the members that have lost their sockets as offline, and returns them. */
  noteDisconnections(): Member[] {
    const { peers, clock } = this.#deps;
    const lost = this.members.withScreen.filter((member) => isOnline(member) && !peers.of(member.id));
    for (const { id } of lost) this.members.markOffline(id, clock.now);
    return lost;
  }

  /** What may not be done is refused, and the connection goes on. A request that is sent again gets the same answer. */
  receive(peer: Speaker, member: Member | undefined, message: MembershipMessage): void {
    const id = "id" in message ? message.id : undefined;
    if (!member || id === undefined) {
      const problem = this.#attempt(peer, member, message);
      if (problem) peer.tell({ type: "refused", problem });
      return;
    }
    const { lastRequest = 0, refusedRequests = [] } = this.receipts.of(member.id);
    const isNew = id > lastRequest;
    const problem = isNew
      ? this.#attempt(peer, member, message)
      : refusedRequests.find((one) => one.id === id)?.problem;
    if (isNew) this.receipts.noteRequest(member.id, id, problem);
    this.#answers.push([peer, { type: "done", of: "request", id, problem }]);
  }

  /** Call it after the room's view is sent, so that a client sees what its request did before it forgets the request. */
  publish(): void {
    for (const [peer, answer] of this.#answers) peer.tell(answer);
    this.#answers.length = 0;
  }

  /** Does what is due. Returns true if a match must start. */
  advance(): boolean {
    const { now } = this.#deps.clock;
    for (const member of this.members.all) {
      if (now < this.lobby.seatExpiresAt(member)) continue;
      this.seating.expel(member.id, {
        code: "seat_expired",
        message: "This player was away for too long. Join again.",
      });
    }
    this.#host.advance();
    this.seating.recallBots();
    return this.lobby.advance();
  }

  #admitNewcomer(visitor: Visitor, hello: Hello): Member {
    const { members, lobby, seating } = this;
    const { matched } = visitor;
    const isFirst = members.untouched;
    const isAlone = members.withScreen.length === 0;
    const hasHost = lobby.state.madeBy === "players";
    if (hello.localSeats > 0) this.#access.requireUnlocked();
    else if (!hasHost) throw new RollroomError("not_allowed", "This room can have no host, so no shared screen.");
    else if (!isAlone) {
      throw new RollroomError("not_allowed", "This room has a host already. A shared screen must be the first in it.");
    }
    // Quick match says how many bots there are, and a page only what they are called.
    const given = hello.bots ?? [];
    const asked = hasHost ? given : range(matched?.bots ?? 0).map((index) => given[index % given.length]);
    const bots = isAlone ? asked : [];
    if (bots.length > 0) seating.requireBots();
    for (const player of bots) this.#check("player", player ?? undefined);
    const member = seating.seat(hello, visitor, hasHost ? hello.seat : matched?.order);
    if (isFirst) lobby.greetFirstMember(hasHost ? hello : { gather: matched?.seats });
    seating.fillWithBots(bots, hasHost ? hello.gather : matched?.seats);
    return member;
  }

  /**
   * A seat that was taken with no user becomes that of the first user who shows its token. That is not done in a room
   * whose matches may be rated, where a player could then claim only their wins.
   */
  #adopt({ id, seats }: Member, user: string): void {
    const { madeBy, phase } = this.lobby.state;
    if (madeBy !== "players" || this.members.all.some((member) => member.user === user)) return;
    this.members.describe(id, { user });
    if (phase === "playing") this.#deps.currentMatch()?.record.result.identify(seats, user);
    this.#deps.onJoin(user);
  }

  /** A profile is renewed between matches, unless the server gave it with the seat. */
  #takesProfile(member: Member, profile: unknown): boolean {
    const { state, isReserved } = this.lobby;
    return profile !== undefined && state.phase !== "playing" && !(isReserved && member.profile !== undefined);
  }

  /** A server that has the game takes nothing that fails its schemas. */
  #check(kind: "options" | "player" | "message", data: unknown): void {
    if (data !== undefined) runningGame(() => requirePayload(this.#deps.rules?.rules[kind], data, kind));
  }

  #attempt(peer: Speaker, member: Member | undefined, message: MembershipMessage): Problem | undefined {
    try {
      this.#route(peer, member, message);
      return undefined;
    } catch (error) {
      if (!(error instanceof RollroomError)) throw error;
      return problemOf(error);
    }
  }

  #route(peer: Speaker, member: Member | undefined, message: MembershipMessage): void {
    const { members, bots, lobby, seating } = this;
    if (message.type === "options" || message.type === "player") this.#check(message.type, message.data);
    else if (message.type === "say") this.#check("message", message.data);
    else if (message.type === "addBot") this.#check("player", message.player);
    switch (message.type) {
      case "say":
        this.#chat.say(peer, member, message);
        break;
      case "leave":
        if (member && !(message.ifNew && member.moved))
          seating.expel(member.id, { code: "closed", message: "This seat was given up." });
        break;
      case "ready":
      case "player":
      case "link":
      case "loaded":
        if (member?.seats.length) lobby.receive(member, message);
        break;
      default:
        if (!member) throw new RollroomError(HOST_ONLY.code, HOST_ONLY.message);
        obeyHost(
          { game: this.#deps.game, members, bots, host: this.#host, access: this.#access, lobby, seating },
          member,
          message,
        );
    }
  }
}
