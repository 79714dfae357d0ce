import { RollroomError } from "../errors.ts";
import { blob, codec, type RecordOf, uint } from "./codec.ts";
import type { WireData } from "./messages.ts";

// TCP holds up everything behind a lost packet until it has been sent again. So on a lossy link each end also sends
// copies of its messages on extra sockets, and the other end reads whichever comes first. Both number the messages of
// the first socket by counting them, so what is read is exactly what that socket carries: once, in order, but sooner.

/** How many extra sockets a client may have. They take turns, so more of them cost no more messages. */
export const EXTRA_SOCKETS = 3;
/** A message that is this many milliseconds late was held up, and not just slow. */
export const STALL_MS = 30;
/** A longer message is part of a snapshot or of the log's past, which is not worth twice the bandwidth. */
const MAX_COPY_BYTES = 1024;
/** Copies may be this many messages ahead of the first socket. It bounds what a receiver holds. */
const MAX_LEAD = 512;

const COPIES = { copy: { number: uint, bytes: blob } };
const copies = /* @__PURE__ */ codec(COPIES);

/** The messages that one message of an extra socket holds. */
export const unpackCopies = (bytes: Uint8Array): Uint8Array[] => copies.decode(bytes).map((copy) => copy.bytes);

/** Copies the records that the first socket is sent. Control messages are only counted. */
export class CopySender<Socket> {
  #count = 0;
  /** What each extra socket has yet to carry. The one whose turn it is comes first. */
  readonly #owed = new Map<Socket, RecordOf<typeof COPIES>[]>();
  #hasNews = false;

  get sockets(): Socket[] {
    return [...this.#owed.keys()];
  }

  add(socket: Socket): void {
    this.#owed.set(socket, []);
  }

  remove(socket: Socket): void {
    this.#owed.delete(socket);
  }

  /** Takes each message that is sent on the first socket. */
  note(data: WireData): void {
    const number = this.#count++;
    if (typeof data === "string" || data.length > MAX_COPY_BYTES) return;
    for (const owed of this.#owed.values()) owed.push({ type: "copy", number, bytes: data });
    this.#hasNews = this.#owed.size > 0;
  }

  /** The socket whose turn it is carries everything since its last turn, so it also stands in for the others. */
  flush(send: (socket: Socket, bytes: Uint8Array) => void): void {
    if (!this.#hasNews) return;
    this.#hasNews = false;
    const [next] = this.#owed;
    if (!next) return;
    const [socket, owed] = next;
    this.remove(socket);
    this.add(socket);
    send(socket, copies.encode(owed));
  }
}

/** Merges the first socket with the copies. Each method returns the messages that are now to be read. */
export class CopyReceiver {
  readonly #onStallHidden: () => void;
  /** How many messages have been read. */
  #count = 0;
  /** When each message was read that the first socket has yet to bring, oldest first. */
  readonly #readAt: number[] = [];
  /** Copies that wait for an earlier message. */
  readonly #early = new Map<number, Uint8Array>();
  #isStalled = false;

  /** `onStallHidden` is called once for each stall of the first socket that the copies have made up for. */
  constructor(onStallHidden: () => void) {
    this.#onStallHidden = onStallHidden;
  }

  receive(data: WireData, now: number): WireData[] {
    const readAt = this.#readAt.shift();
    const wasStalled = this.#isStalled;
    this.#isStalled = readAt !== undefined && now - readAt >= STALL_MS;
    if (this.#isStalled && !wasStalled) this.#onStallHidden();
    if (readAt !== undefined) return [];
    this.#early.delete(this.#count++);
    return [data, ...this.#takeEarly(now)];
  }

  /** Throws `bad_message` on anything but copies. */
  receiveCopies(data: WireData, now: number): WireData[] {
    const given = typeof data === "string" ? undefined : copies.decode(data);
    if (!given?.every(({ bytes }) => bytes.length <= MAX_COPY_BYTES))
      throw new RollroomError("bad_message", "An extra socket carries only copies of short messages.");
    const limit = this.#count - this.#readAt.length + MAX_LEAD;
    for (const { number, bytes } of given) {
      if (number >= this.#count && number < limit) this.#early.set(number, bytes.slice());
    }
    return this.#takeEarly(now);
  }

  #takeEarly(now: number): Uint8Array[] {
    const taken: Uint8Array[] = [];
    for (let copy = this.#early.get(this.#count); copy; copy = this.#early.get(this.#count)) {
      this.#early.delete(this.#count++);
      this.#readAt.push(now);
      taken.push(copy);
    }
    return taken;
  }
}
