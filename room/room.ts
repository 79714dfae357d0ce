import { RollroomError } from "../core/errors.ts";
import type { Hello, WireData } from "../core/wire/messages.ts";
import { uplink } from "../core/wire/records.ts";
import { foundRoom } from "./admission.ts";
import { describeRoom, exportMatch, type RoomStatus } from "./archive.ts";
import { Gathering } from "./gathering.ts";
import { type Attachment, type Deadlines, NEVER, type RoomHost, type RoomSocket } from "./host.ts";
import { parseMessage } from "./parse-message.ts";
import type { Peer } from "./peer.ts";
import { Peers } from "./peers.ts";
import { loadRoomRecord, STORAGE_FORMAT } from "./room-record.ts";

const HELLO_TIMEOUT_MS = 5000;
const MAX_STRANGERS = 256;

/** A socket that was open when the room's memory was lost. One that never said hello has no attachment. */
export interface Survivor {
  socket: RoomSocket;
  attachment: Attachment | undefined;
}

/**
 * A room's logic. It does no I/O and reads no clock: its host tells it what happened and when, and after each call
 * reads `deadlines` to learn when to call `wake`. Waking it early or twice is harmless.
 */
export class RoomLogic {
  readonly #host: RoomHost;
  readonly #peers = new Peers();
  #gathering: Gathering | undefined;

  /** Throws `unknown_format`, and touches nothing, if a newer version stored this room. */
  constructor(host: RoomHost, now: number, survivors: Survivor[] = []) {
    this.#host = host;
    const record = loadRoomRecord(host.storage);
    for (const { socket, attachment } of survivors) {
      const peer = this.#peers.add(socket, attachment?.user, now);
      const member = record?.members.find(({ id }) => id === attachment?.member);
      const known = record && attachment?.format === STORAGE_FORMAT && (member || attachment.member === undefined);
      if (known) this.#peers.greet(peer, member);
      else peer.bounce();
    }
    if (record) this.#gathering = new Gathering(host, this.#peers, record, now);
    this.#settle(now);
  }

  get deadlines(): Deadlines {
    const { timer, alarm } = this.#gathering?.deadlines ?? { timer: NEVER, alarm: NEVER };
    const [oldest] = this.#peers.strangers;
    return { timer: Math.min(timer, oldest ? oldest.openedAt + HELLO_TIMEOUT_MS : NEVER), alarm };
  }

  /** Whether there is anything worth keeping in storage. */
  get exists(): boolean {
    return this.#gathering !== undefined;
  }

  open(socket: RoomSocket, user: string | undefined, now: number): void {
    const [oldest] = this.#peers.strangers;
    if (this.#peers.strangers.size >= MAX_STRANGERS) oldest.bounce();
    this.#peers.add(socket, user, now);
    this.#settle(now);
  }

  receive(socket: RoomSocket, data: WireData, now: number): void {
    const peer = this.#peers.at(socket);
    if (!peer) return;
    if (this.#gathering) this.#gathering.now = now;
    try {
      peer.admit(data, now, this.#host.settings.messagesPerSecond);
      this.#dispatch(peer, data, now);
      if (this.#gathering && peer.member) this.#gathering.room.activeAt = now;
    } catch (error) {
      if (error instanceof RollroomError) peer.refuse(error);
      else {
        this.#host.notify({ type: "error", error });
        peer.refuse({ code: "internal", message: "The room could not handle a message. The server's log says why." });
      }
    }
    this.#settle(now);
  }

  close(socket: RoomSocket, now: number): void {
    this.#peers.at(socket)?.bounce();
    this.#settle(now);
  }

  wake(now: number): void {
    for (const peer of this.#peers.strangers) if (now >= peer.openedAt + HELLO_TIMEOUT_MS) peer.bounce();
    if (this.#gathering) {
      this.#gathering.now = now;
      this.#gathering.match?.wake();
    }
    this.#settle(now);
  }

  status(): RoomStatus | undefined {
    return this.#gathering && describeRoom(this.#gathering, this.#gathering.match);
  }

  /** The replay file of a match, by default the latest. */
  replay(match?: number): Uint8Array<ArrayBuffer> | undefined {
    return this.#export(match, false);
  }

  desyncReport(match?: number): Uint8Array<ArrayBuffer> | undefined {
    return this.#export(match, true);
  }

  #export(match: number | undefined, withReport: boolean): Uint8Array<ArrayBuffer> | undefined {
    const gathering = this.#gathering;
    return gathering && exportMatch(this.#host.storage, match ?? gathering.room.match, gathering.match, withReport);
  }

  #dispatch(peer: Peer, data: WireData, now: number): void {
    const gathering = peer.greeted ? this.#gathering : undefined;
    const message = typeof data === "string" ? parseMessage(data) : undefined;
    if (message?.type === "hello" && !gathering) this.#greet(peer, message, now);
    else if (message?.type === "hello" || !gathering) {
      throw new RollroomError("bad_message", "A connection starts with one hello.");
    } else if (message) gathering.receiveMessage(peer, message);
    else for (const record of uplink.decode(data as Uint8Array)) gathering.receiveRecord(peer, record);
  }

  /** A hello that is refused creates nothing. */
  #greet(peer: Peer, hello: Hello, now: number): void {
    const gathering = this.#gathering ?? new Gathering(this.#host, this.#peers, foundRoom(this.#host, hello, now), now);
    gathering.greet(peer, hello);
    this.#gathering = gathering;
  }

  /** A socket that turns out to be closed changes the room again, so this goes round until all is still. */
  #settle(now: number): void {
    let closed: Peer[];
    do {
      const gathering = this.#gathering;
      if (gathering) {
        gathering.now = now;
        gathering.settle();
        if (this.#isOver(gathering)) this.#dissolve(gathering);
      }
      closed = this.#peers.flush();
      for (const peer of closed) {
        this.#peers.remove(peer);
        this.#gathering?.disconnect(peer);
      }
    } while (closed.length > 0);
  }

  #isOver({ room, now, expiresAt }: Gathering): boolean {
    return now >= expiresAt || (room.members.length === 0 && room.match === 0 && this.#peers.spectatorCount === 0);
  }

  #dissolve(gathering: Gathering): void {
    gathering.match?.end("abandoned");
    gathering.settle();
    for (const peer of this.#peers.greeted()) peer.refuse({ code: "room_expired", message: "This room has expired." });
    this.#gathering = undefined;
    this.#host.storage.clear();
  }
}
