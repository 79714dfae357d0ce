import type { Problem, RoomMessage, WireData } from "../../core/wire/messages.ts";
import type { Census } from "../audience/messages.ts";
import type { RoomSocket, Visitor } from "../host.ts";
import { Peer } from "./peer.ts";

export const REPLACED: Problem = {
  code: "replaced",
  message: "This seat was taken up in another tab, or on another device.",
};

/** The room's sockets. */
export class Peers {
  readonly #bySocket = new Map<RoomSocket, Peer>();
  readonly #byMember = new Map<number, Peer>();
  readonly #relays = new Map<number, Peer>();
  readonly #strangers = new Set<Peer>();
  readonly #extras = new Set<Peer>();
  readonly #unflushed = new Set<Peer>();

  /** Those that have not said hello, oldest first. */
  get strangers(): ReadonlySet<Peer> {
    return this.#strangers;
  }

  get relays(): Iterable<Peer> {
    return this.#relays.values();
  }

  get census(): Census {
    const census: Census = { 0: this.#watchers - this.#relays.size };
    for (const [index, { relay }] of this.#relays) census[index] = relay?.spectators ?? 0;
    return census;
  }

  /** With those on relays. */
  get spectatorCount(): number {
    return Object.values(this.census).reduce((total, count) => total + count);
  }

  /** Whether anyone but a member has been let in. */
  get areWatched(): boolean {
    return this.#watchers > 0;
  }

  get #watchers(): number {
    return this.#bySocket.size - this.#byMember.size - this.#strangers.size - this.#extras.size;
  }

  all(): Peer[] {
    return [...this.#bySocket.values()];
  }

  greeted(): Peer[] {
    return this.all().filter((peer) => peer.greeted);
  }

  at(socket: RoomSocket): Peer | undefined {
    return this.#bySocket.get(socket);
  }

  of(memberId: number): Peer | undefined {
    return this.#byMember.get(memberId);
  }

  add(socket: RoomSocket, visitor: Visitor, now: number): Peer {
    const peer = new Peer(socket, visitor, now, this.#unflushed);
    this.#bySocket.set(socket, peer);
    this.#strangers.add(peer);
    return peer;
  }

  /** A member, or a relay, has one socket: the newest. */
  greet(peer: Peer, memberId: number | undefined): void {
    this.#strangers.delete(peer);
    peer.greet(memberId);
    if (peer.relay) {
      this.#relays.get(peer.relay.index)?.bounce();
      this.#relays.set(peer.relay.index, peer);
    }
    if (memberId === undefined) return;
    this.of(memberId)?.refuse(REPLACED);
    this.#byMember.set(memberId, peer);
  }

  makeExtra(peer: Peer, first: Peer): void {
    this.#strangers.delete(peer);
    this.#extras.add(peer);
    peer.first = first;
  }

  remove(peer: Peer): void {
    for (const extra of peer.copies?.sender.sockets ?? []) extra.bounce();
    this.#extras.delete(peer);
    this.#bySocket.delete(peer.socket);
    this.#strangers.delete(peer);
    this.#unflushed.delete(peer);
    if (peer.relay && this.#relays.get(peer.relay.index) === peer) this.#relays.delete(peer.relay.index);
    if (peer.memberId !== undefined && this.of(peer.memberId) === peer) this.#byMember.delete(peer.memberId);
  }

  broadcast(message: RoomMessage): void {
    const text = JSON.stringify(message);
    for (const peer of this.greeted()) peer.send(text);
  }

  /** Sends all that is waiting, and returns the peers that are now closed. */
  flush(check?: (data: WireData) => void): Peer[] {
    const closed: Peer[] = [];
    // A first socket's flush gives its extra ones something to send, and the loop then comes to those.
    for (const peer of this.#unflushed) {
      if (!peer.flush(check)) closed.push(peer);
      this.#unflushed.delete(peer);
    }
    return closed;
  }
}
