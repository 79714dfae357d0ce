import { RollroomError } from "../core/errors.ts";
import { ContentLoader } from "../core/game/content.ts";
import { isProbe } from "../core/game/probes.ts";
import { join, type Pieces } from "../core/wire/bytes.ts";
import { type Hello, PROTOCOL, type WireData } from "../core/wire/messages.ts";
import { uplink } from "../core/wire/records.ts";
import type { Census } from "./audience/messages.ts";
import {
  type Attachment,
  type Deadlines,
  type MatchFileKind,
  NEVER,
  type Reader,
  type RoomHost,
  type RoomNotice,
  type RoomSocket,
  type Visitor,
} from "./host.ts";
import { LiveRoom } from "./live-room.ts";
import { requireMayCreate, roomNotFound } from "./membership/admission.ts";
import type { RoomPlan } from "./membership/lobby.ts";
import { parseMessage } from "./peers/parse-message.ts";
import type { Peer } from "./peers/peer.ts";
import { Peers } from "./peers/peers.ts";
import { requirePublic } from "./secrecy.ts";
import type { RoomStatus } from "./status.ts";
import { KEYS, readRoomFields } from "./storage/format.ts";
import { Store } from "./storage/store.ts";
import { resolveGame } from "./versions.ts";

const HELLO_TIMEOUT_MS = 5000;
const MAX_STRANGERS = 256;
/** After storage has refused a write, a room that nobody calls tries again this much later. */
const RELOAD_MS = 30_000;

/** What the server's own code can have a room do. */
export type Order =
  | { type: "create"; plan: Omit<RoomPlan, "madeBy">; seats: readonly Visitor[] }
  | { type: "kick"; user: string }
  | { type: "close" | "erase" };

/** A room that quick match has made takes nothing from the page that happens to come first. */
const planFor = ({ game, options, late }: Hello, { matched }: Visitor): RoomPlan =>
  matched
    ? { madeBy: "quickMatch", game, options: matched.options, late: matched.late }
    : { madeBy: "players", game, options, late };

/** A socket that was open when the room's memory was lost. One that never said hello has no attachment. */
export interface Survivor {
  socket: RoomSocket;
  attachment: Attachment | undefined;
}

/**
 * A room's logic. It does no I/O and reads no clock: its host tells it what happened and when, and after each call
 * reads `deadlines` to learn when to call `wake`. Waking it early or twice is harmless.
 *
 * Every event goes the same way: it is routed to a part, the parts do what is due, and one step tells the peers. Those
 * messages wait until what was decided has been stored.
 */
export class RoomLogic {
  /** The last write that storage refused. */
  refusal: Error | undefined;
  readonly #host: RoomHost;
  readonly #peers = new Peers();
  readonly #clock = { now: 0 };
  readonly #contents = new ContentLoader(() => this.#host.requestWake());
  #store: Store;
  #room: LiveRoom | undefined;
  #notices: RoomNotice[] = [];
  /** Set while the room is out of memory because storage refused a write. */
  #reloadAt: number | undefined;

  /**
   * Throws `unknown_format`, and touches nothing, if a newer version stored this room. `hasSlept` tells hibernation,
   * which keeps every socket, from a restart, which keeps none.
   */
  constructor(host: RoomHost, now: number, survivors: Survivor[] = [], hasSlept = survivors.length > 0) {
    this.#host = host;
    this.#clock.now = now;
    this.#store = this.#openStore();
    this.#load(survivors, hasSlept);
    this.#settle();
  }

  get deadlines(): Deadlines {
    const { timer, alarm } = this.#room?.deadlines ?? { timer: NEVER, alarm: this.#reloadAt ?? NEVER };
    const [oldest] = this.#peers.strangers;
    return { timer: Math.min(timer, oldest ? oldest.openedAt + HELLO_TIMEOUT_MS : NEVER), alarm };
  }

  /** Whether there is anything worth keeping in storage. */
  get exists(): boolean {
    return this.#room !== undefined || this.#reloadAt !== undefined;
  }

  open(socket: RoomSocket, visitor: Visitor, now: number): void {
    this.#clock.now = now;
    this.#reload();
    const [oldest] = this.#peers.strangers;
    if (this.#peers.strangers.size >= MAX_STRANGERS) oldest.bounce();
    this.#peers.add(socket, visitor, now);
    this.#settle();
  }

  /** For a socket from one of the room's own relays, which needs no hello. */
  openRelay(socket: RoomSocket, index: number, resume: Hello["resume"], now: number): void {
    this.#clock.now = now;
    this.#reload();
    const peer = this.#peers.add(socket, {}, now);
    peer.relay = { index, spectators: 0 };
    this.#refuseOnError(peer, () => {
      if (!this.#room) throw roomNotFound();
      this.#room.greetRelay(peer, resume);
    });
    this.#settle();
  }

  receive(socket: RoomSocket, data: WireData, now: number): void {
    const peer = this.#peers.at(socket);
    if (!peer || peer.closing) return;
    this.#clock.now = now;
    const sender = peer.first ?? peer;
    const messages = this.#refuseOnError(peer, () => peer.merge(data, now, this.#host.settings.messagesPerSecond));
    for (const message of messages ?? []) {
      if (!sender.closing) this.#refuseOnError(sender, () => this.#route(sender, message));
      this.#settle();
    }
    if (!messages?.length) this.#settle();
  }

  close(socket: RoomSocket, now: number): void {
    this.#clock.now = now;
    this.#peers.at(socket)?.bounce();
    this.#settle();
  }

  wake(now: number): void {
    this.#clock.now = now;
    if (now >= (this.#reloadAt ?? NEVER)) this.#reload();
    for (const peer of this.#peers.strangers) if (now >= peer.openedAt + HELLO_TIMEOUT_MS) peer.bounce();
    for (const [peer, messages] of this.#room?.writeLimit.release() ?? []) {
      for (const message of messages)
        if (!peer.closing) this.#refuseOnError(peer, () => this.#room?.handleMessage(peer, message));
    }
    this.#settle(true);
  }

  /** Does what the server's own code asks. Throws the reason if it cannot, and has then changed nothing. */
  obey(order: Order, now: number): void {
    this.#clock.now = now;
    this.#reload();
    const room = this.#room;
    if (order.type === "create") {
      if (room) throw new RollroomError("not_allowed", "There is a room with that code already.");
      this.#room = this.#build({ plan: { ...order.plan, madeBy: "server" } });
      this.#room.reserve(order.seats);
    } else if (!room) throw roomNotFound();
    else if (order.type === "kick") room.kick(order.user);
    else room.close();
    if (order.type === "erase") {
      // No hook hears of a match that is erased.
      this.#notices = [];
      this.#dissolve();
    }
    this.#settle();
  }

  status(reader: Reader = "anyone"): RoomStatus | undefined {
    this.#reload();
    return this.#room?.inspector.status(reader);
  }

  /** Whether a seat is held by this token, or by this user. */
  holdsSeat(holder: { token?: string; user?: string }): boolean {
    this.#reload();
    return this.#room?.inspector.holdsSeat(holder) ?? false;
  }

  /** Where the spectators are. */
  census(): Census | undefined {
    return this.exists ? this.#peers.census : undefined;
  }

  /** Frees the referee's opaque values, for a host that lets go of the room. */
  dispose(): void {
    this.#room?.dispose();
  }

  /** A file of a match, by default the latest, to be read a piece at a time. A secret game's are only for the server's own code. */
  exportMatch(kind: MatchFileKind, match?: number, reader: Reader = "anyone"): Pieces | undefined {
    this.#reload();
    return this.#room?.inspector.exportMatch(kind, match, reader);
  }

  /** For the room's own host, so it opens a secret game too. */
  replay(match?: number, kind: MatchFileKind = "replay"): Uint8Array<ArrayBuffer> | undefined {
    const file = this.exportMatch(kind, match, "server");
    return file && join(file);
  }

  #refuseOnError<T>(peer: Peer, work: () => T): T | undefined {
    try {
      return work();
    } catch (error) {
      if (error instanceof RollroomError) peer.refuse(error);
      else {
        this.#host.notify({ type: "error", error });
        peer.refuse({ code: "internal", message: "The room could not handle a message. The server's log says why." });
      }
      return undefined;
    }
  }

  #route(peer: Peer, data: WireData): void {
    if (peer.relay && typeof data === "string") {
      this.#room?.relays.receive(peer, JSON.parse(data));
      return;
    }
    peer.admit(data, this.#clock.now, this.#host.settings.messagesPerSecond, this.#room?.game.maxMoveBytes);
    const room = peer.greeted ? this.#room : undefined;
    const message = typeof data === "string" ? parseMessage(data, room?.game.maxMoveBytes) : undefined;
    if (message?.type === "hello" && !room) this.#greet(peer, message);
    else if (message?.type === "extra" && !room && this.#room) this.#room.extraSockets.attach(peer, message.key);
    else if (message?.type === "hello" || message?.type === "extra" || !room) {
      throw new RollroomError("bad_message", "A connection starts with one hello.");
    } else if (message) room.receiveMessage(peer, message);
    else room.receiveRecords(peer, uplink.decode(data as Uint8Array));
  }

  /** A hello that is refused creates nothing. */
  #greet(peer: Peer, given: Hello): void {
    const hello = this.#room?.lacksRules ? given : { ...given, game: resolveGame(this.#host.games, given.game) };
    // All the players of a doctor or a load test have one `auth`, and a user could hold only one seat.
    if (isProbe(hello.game.name)) peer.visitor = {};
    if (this.#room?.relays.shouldTake(hello)) {
      peer.bounce();
      return;
    }
    if (!this.#room) requireMayCreate(this.#host, hello);
    const room = this.#room ?? this.#build({ plan: planFor(hello, peer.visitor) });
    room.greet(peer, hello, given.game.remote === true);
    this.#room = room;
  }

  /** Stores, then sends. A socket that turns out to be closed changes the room again, so this may go round. */
  #settle(isWake = false): void {
    let closed: Peer[];
    do {
      this.#room?.advance(isWake);
      this.#room?.publish();
      if (this.#room?.isOver) this.#dissolve();
      if (this.#store.refusal === undefined) this.#store.flush();
      if (this.#store.refusal !== undefined) this.#unload();
      if (this.#store.committing) return;

      while (this.#notices.length > 0) this.#host.notify(this.#notices.shift() as RoomNotice);
      closed = this.#peers.flush(this.#room?.game.secret ? requirePublic : undefined);
      for (const peer of closed) {
        this.#peers.remove(peer);
        this.#room?.disconnect(peer);
      }
    } while (closed.length > 0);
  }

  #dissolve(): void {
    for (const peer of this.#peers.greeted()) peer.refuse({ code: "room_expired", message: "This room has expired." });
    this.#room?.dispose();
    this.#room = undefined;
    this.#store.clear();
  }

  /**
   * After a refused write, memory holds what storage does not. The room forgets it, as in a crash, and tells nobody
   * of it. Clients keep all that is not durable, so they bring it back when they reconnect.
   */
  #unload(): void {
    const cause = this.#store.refusal;
    const code = cause instanceof RollroomError ? cause.code : undefined;
    const error = new Error(`Storage refused a write, so the room is restarting${code ? `: ${code}` : ""}.`, { cause });
    this.refusal = error;
    this.#notices = [{ type: "error", error }];
    for (const peer of this.#peers.all()) peer.reset(code);
    this.#room?.dispose();
    this.#room = undefined;
    this.#store = this.#openStore();
    if (this.#store.get(KEYS.room)) this.#reloadAt = this.#clock.now + RELOAD_MS;
  }

  #reload(): void {
    if (this.#reloadAt === undefined) return;
    this.#reloadAt = undefined;
    this.#load([], false);
  }

  #load(survivors: Survivor[], hasSlept: boolean): void {
    const stored = readRoomFields(this.#store);
    const room = stored && this.#build({ stored });
    const returning = survivors.flatMap(({ socket, attachment }) => {
      const peer = this.#peers.add(socket, { user: attachment?.user }, this.#clock.now);
      peer.relay = attachment?.relay;
      if (room && attachment?.protocol === PROTOCOL) return { peer, memberId: attachment.member };
      peer.bounce();
      return [];
    });
    room?.resume(returning, hasSlept);
    this.#room = room;
  }

  #build(origin: ConstructorParameters<typeof LiveRoom>[1]): LiveRoom {
    const host = this.#host;
    const notify = (notice: RoomNotice) => void this.#notices.push(notice);
    const own = { notify, entropy: () => host.entropy(), store: this.#store, peers: this.#peers, clock: this.#clock };
    return new LiveRoom({ ...host, ...own, contents: this.#contents }, origin);
  }

  #openStore(): Store {
    return new Store(this.#host.storage, () => this.#host.requestWake());
  }
}
