import { RollroomError } from "../../core/errors.ts";
import { BURST_SECONDS, MAX_MESSAGE_BYTES, messageCost, SLOWEST_CLOCK } from "../../core/limits.ts";
import type { CopyReceiver, CopySender } from "../../core/wire/copies.ts";
import { LeakyBucket } from "../../core/wire/leaky-bucket.ts";
import {
  CLOSE_RECONNECT,
  CLOSE_REFUSED,
  type Problem,
  problemOf,
  type RoomMessage,
  type WireData,
} from "../../core/wire/messages.ts";
import { type DownRecord, downlink } from "../../core/wire/records.ts";
import type { RelayPlace, ToRelay } from "../audience/messages.ts";
import type { RoomSocket, Visitor } from "../host.ts";

/** One socket. What is sent to it waits for `flush`, so that the room can store its decisions first. */
export class Peer {
  readonly socket: RoomSocket;
  visitor: Visitor;
  readonly openedAt: number;
  /** Set if it is a relay, which to most of the room is one more spectator. */
  relay: RelayPlace | undefined;
  /** Set on a player's first socket, once it has a key to extra ones. */
  copies: { sender: CopySender<Peer>; receiver: CopyReceiver } | undefined;
  /** Set on an extra socket. The rest of the room knows only the first. */
  first: Peer | undefined;

  #greeting: { memberId: number | undefined } | undefined;
  #closing: { code: number; reason: string } | undefined;
  readonly #unflushed: Set<Peer>;
  #queue: WireData[] = [];
  #rateLimit: LeakyBucket | undefined;

  constructor(socket: RoomSocket, visitor: Visitor, now: number, unflushed: Set<Peer>) {
    this.socket = socket;
    this.visitor = visitor;
    this.openedAt = now;
    this.#unflushed = unflushed;
  }

  get user(): string | undefined {
    return this.visitor.user;
  }

  /** Whether its hello was accepted. */
  get greeted(): boolean {
    return this.#greeting !== undefined;
  }

  /** Undefined for a spectator. */
  get memberId(): number | undefined {
    return this.#greeting?.memberId;
  }

  /** Whether the room has decided to hang up. */
  get closing(): boolean {
    return this.#closing !== undefined;
  }

  greet(memberId: number | undefined): void {
    this.#greeting = { memberId };
  }

  /** Throws if the message is over the limits on size and rate. A game with large moves has room for one more. */
  admit(data: WireData, now: number, perSecond: number, maxMoveBytes = 0): void {
    const limit = MAX_MESSAGE_BYTES + maxMoveBytes;
    if (data.length > limit) throw new RollroomError("too_large", `A message may be ${limit} bytes at most.`);
    this.#rateLimit ??= new LeakyBucket(perSecond * BURST_SECONDS, perSecond / SLOWEST_CLOCK);
    if (!this.#rateLimit.spend(messageCost(data), now)) {
      throw new RollroomError("rate_limited", `A connection may send ${perSecond} messages a second.`);
    }
  }

  /** Returns the messages that are now to be read, as the first socket's. */
  merge(data: WireData, now: number, perSecond: number): WireData[] {
    if (!this.first) return this.copies?.receiver.receive(data, now) ?? [data];
    this.admit(data, now, perSecond);
    return this.first.copies?.receiver.receiveCopies(data, now) ?? [];
  }

  /** Takes a binary message that the room itself asked for off the rate limit. */
  refund(now: number): void {
    this.#rateLimit?.spend(-1, now);
  }

  tell(message: RoomMessage | ToRelay): void {
    this.send(JSON.stringify(message));
  }

  sendRecords(...records: DownRecord[]): void {
    this.send(downlink.encode(records));
  }

  send(data: WireData): void {
    if (this.#closing) return;
    this.#queue.push(data);
    this.copies?.sender.note(data);
    this.#unflushed.add(this);
  }

  /** Hangs up for good. */
  refuse(problem: Problem): void {
    this.tell({ type: "error", problem: problemOf(problem) });
    this.#hangUp(CLOSE_REFUSED, problem.code);
  }

  /** Hangs up in the way that makes a client come back. */
  bounce(): void {
    this.#hangUp(CLOSE_RECONNECT, "reconnect");
  }

  /** Drops all that is waiting to be sent, even a refusal, and has the client come back. */
  reset(reason = "reconnect"): void {
    this.#queue = [];
    this.#closing = undefined;
    this.#hangUp(CLOSE_RECONNECT, reason);
  }

  /** Returns whether the socket is still open. `check` sees each message first, and may throw. */
  flush(check?: (data: WireData) => void): boolean {
    const queue = this.#queue;
    this.#queue = [];
    if (check) queue.forEach(check);
    try {
      for (const data of queue) this.socket.send(data);
    } catch {
      this.bounce();
    }
    this.copies?.sender.flush((extra, bytes) => extra.send(bytes));
    if (!this.#closing) return true;
    try {
      this.socket.close(this.#closing.code, this.#closing.reason);
    } catch {
      // It was closed already.
    }
    return false;
  }

  #hangUp(code: number, reason: string): void {
    this.#closing ??= { code, reason };
    this.first?.copies?.sender.remove(this);
    this.#unflushed.add(this);
  }
}
