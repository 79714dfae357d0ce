import { isTurnGame } from "../../core/identity.ts";
import { countInputs } from "../../core/input-layout.ts";
import { clamp, range } from "../../core/numbers.ts";
import type { MemberView } from "../../core/wire/messages.ts";
import type { SideChannel } from "../session/extensions.ts";
import type { Session } from "../session/session.ts";
import { Allowance } from "./allowance.ts";
import { Contact } from "./contact.ts";
import { Hearsay } from "./hearsay.ts";
import type { Dial } from "./line.ts";
import { decodePacket, encodePacket, MAX_PACKET_FRAMES } from "./packet.ts";

/** Every player sends to every other on every tick, so the cost grows with the square of the seats. */
export const DEFAULT_MESH_SEATS = 4;
export const MAX_MESH_SEATS = 8;
/** A frame that is confirmed here may not be at the other end, so even those are repeated a few times. */
const MIN_PACKET_FRAMES = 6;

interface Peer {
  member: MemberView;
  contact: Contact;
  /** Whether both ends were in touch with the room, when last seen. */
  reachable: boolean;
}

/** The direct path's logic. Like the session, it does no I/O: that is for the lines which `dial` gives it. */
export class Mesh implements SideChannel {
  readonly #session: Session;
  readonly #dial: Dial;
  readonly #maxSeats: number;
  readonly #peers = new Map<number, Peer>();
  #hearsay: Hearsay | undefined;
  #revision = -1;
  #sentHead = 0;

  constructor(session: Session, dial: Dial, maxSeats = DEFAULT_MESH_SEATS) {
    this.#session = session;
    this.#dial = dial;
    this.#maxSeats = maxSeats;
  }

  hint(seat: number, frame: number): number | undefined {
    return this.#hearsay?.at(seat, frame);
  }

  signal(from: number, data: unknown): void {
    this.#peers.get(from)?.contact.signal(data);
  }

  advance(): void {
    const { follower, revision } = this.#session;
    if (revision !== this.#revision) this.#followRoom();
    this.#revision = revision;
    for (const { contact, reachable } of this.#peers.values()) if (reachable) contact.pursue();

    const engine = follower.play?.engine;
    if (!engine) return;
    if (this.#hearsay?.engine !== engine) this.#hearsay = new Hearsay(engine);
    this.#hearsay.check(this.#disbelieve);
    this.#sendInputs();
  }

  close(): void {
    for (const { contact } of this.#peers.values()) contact.hangUp();
  }

  #followRoom(): void {
    const { room, member: self, link, game, stats } = this.#session;
    if (!room || self === undefined || isTurnGame(game.identity)) return;
    const others = room.members.filter(({ id }) => id !== self);
    const tooMany = room.members.flatMap(({ seats }) => seats).length > this.#maxSeats;
    for (const [id, peer] of this.#peers) {
      if (!tooMany && others.some((member) => member.id === id)) continue;
      peer.contact.hangUp();
      this.#hearsay?.forget(peer.member.seats);
      this.#peers.delete(id);
    }
    stats.direct = [];
    for (const member of tooMany ? [] : others) {
      const peer = this.#peers.get(member.id) ?? this.#meet(member, self);
      const reachable = member.online && link.stage === "ready";
      if (reachable !== peer.reachable) {
        // A page that is reloaded meanwhile may give the room other inputs than it gave us, in all honesty.
        this.#hearsay?.forget(member.seats);
        peer.contact.renewAttempts();
      }
      Object.assign(peer, { member, reachable });
      for (const seat of member.seats) stats.direct[seat] = peer.contact.stats;
    }
  }

  #meet(member: MemberView, self: number): Peer {
    const { link, options } = this.#session;
    const contact = new Contact({
      role: self < member.id ? "caller" : "callee",
      dial: this.#dial,
      allowance: new Allowance(1 / (this.#maxSeats - 1)),
      now: () => options.now(),
      tell: (data) => link.tell({ type: "signal", to: member.id, data }),
      receive: (bytes) => this.#receive(peer, bytes),
      startedOver: () => this.#hearsay?.forget(peer.member.seats),
    });
    const peer: Peer = { member, contact, reachable: false };
    this.#peers.set(member.id, peer);
    return peer;
  }

  #receive({ member: { seats }, contact: { stats } }: Peer, bytes: Uint8Array): void {
    const { game, follower } = this.#session;
    const packet = decodePacket(bytes, seats.length, countInputs(game.layout.shape));
    stats[packet ? "received" : "rejected"]++;
    if (!packet || !this.#hearsay || packet.match !== follower.play?.match) return;
    for (const [index, seat] of seats.entries()) {
      stats.earlyFrames += this.#hearsay.add(seat, packet.from, packet.inputs[index]);
    }
  }

  readonly #disbelieve = (seat: number): void => {
    for (const { member, contact } of this.#peers.values()) {
      if (!member.seats.includes(seat)) continue;
      contact.disbelieve();
      this.#hearsay?.forget(member.seats);
    }
  };

  #sendInputs(): void {
    const { follower, seats } = this.#session;
    const { outbox, play, live } = follower;
    if (!outbox || !play || !live || outbox.head === this.#sentHead || this.#peers.size === 0) return;
    const { head, match } = outbox;
    this.#sentHead = head;
    let from = head - clamp(head - play.engine.log.confirmed, MIN_PACKET_FRAMES, MAX_PACKET_FRAMES);
    while (from < head && outbox.at(0, from) === undefined) from++;
    if (from === head) return;
    const inputs = seats.map((_, index) =>
      range(head - from).map((offset) => outbox.at(index, from + offset) as number),
    );
    const packet = encodePacket({ match, from, inputs });
    for (const { contact } of this.#peers.values()) contact.send(packet);
  }
}
