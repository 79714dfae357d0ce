import { CopyReceiver, CopySender, EXTRA_SOCKETS } from "../../../core/wire/copies.ts";
import type { WireData } from "../../../core/wire/messages.ts";
import type { Stats } from "../../stats.ts";
import type { ExtraSocket, Extras, Link } from "../link.ts";
import { StallWatch } from "./stall-watch.ts";

/** The room sends on each socket several times a second, so one that is silent for this long is dead. */
const SILENCE_MS = 5000;
/** After the room has refused the sockets, or one was lost. It doubles until they hide a stall again. */
const FIRST_RETRY_MS = 500;
const LONGEST_RETRY_MS = 60_000;

/**
 * Adds sockets to a player's first while its link is lossy. `core/wire/copies.ts` says what they carry. Nothing
 * depends on them, so whatever goes wrong with one, they are all closed and asked for again later.
 */
export class ExtraSockets implements Extras {
  readonly #link: Link;
  readonly #now: () => number;
  readonly #watch = new StallWatch();
  /** Each socket that is open or opening, and when it was last heard from. */
  readonly #heardAt = new Map<ExtraSocket, number>();
  #isAsking = false;
  #sender: CopySender<ExtraSocket> | undefined;
  /** It outlives the sockets, since the first has yet to bring the messages whose copies were read. */
  #receiver: CopyReceiver | undefined;
  #retryAt = Number.NEGATIVE_INFINITY;
  #retryMs = FIRST_RETRY_MS;

  constructor(link: Link, now: () => number) {
    this.#link = link;
    this.#now = now;
  }

  get stats(): Partial<Stats> {
    const { stalls, hiddenStalls } = this.#watch;
    return { extraSockets: this.#sender?.sockets.length ?? 0, stalls, hiddenStalls };
  }

  noteUpdate(): void {
    this.#watch.noteUpdate(this.#now());
  }

  noteRoundTrip(ms: number): void {
    this.#watch.noteRoundTrip(ms, this.#link.roundTrip, this.#now());
  }

  readonly noteHiddenStall = (): void => {
    this.#watch.noteHiddenStall(this.#now());
    this.#retryMs = FIRST_RETRY_MS;
  };

  advance(isPlaying: boolean): void {
    const now = this.#now();
    if (this.#isAsking) return;
    if (!isPlaying || !this.#watch.wantsExtras(now)) this.#close();
    else if (this.#sender) {
      for (const heardAt of this.#heardAt.values()) if (now - heardAt > SILENCE_MS) this.#fail();
    } else if (now >= this.#retryAt) {
      // Both ends count messages afresh from the request, and from its answer.
      this.#link.sendAtOnce({ type: "extraKey" });
      this.#sender = new CopySender();
      this.#isAsking = true;
    }
  }

  receiveKey(key: number | undefined): void {
    this.#isAsking = false;
    this.#receiver = new CopyReceiver(this.noteHiddenStall);
    if (key === undefined) this.#fail();
    else for (let count = 0; count < EXTRA_SOCKETS; count++) this.#open(key, this.#receiver);
  }

  sent(data: WireData): void {
    this.#sender?.note(data);
    this.#sender?.flush((socket, bytes) => socket.send(bytes));
  }

  merge(data: WireData): WireData[] {
    return this.#receiver?.receive(data, this.#now()) ?? [data];
  }

  dropped(): void {
    this.#close();
    this.#isAsking = false;
    this.#receiver = undefined;
  }

  #open(key: number, receiver: CopyReceiver): void {
    const socket = this.#link.openExtra({
      opened: () => {
        socket.send(JSON.stringify({ type: "extra", key }));
        this.#sender?.add(socket);
      },
      receive: (data) => {
        // The only text that the room sends here is a refusal.
        if (typeof data === "string") return this.#fail();
        this.#heardAt.set(socket, this.#now());
        this.#link.read(receiver.receiveCopies(data, this.#now()));
      },
      dropped: () => this.#fail(),
    });
    this.#heardAt.set(socket, this.#now());
  }

  #fail(): void {
    this.#close();
    this.#retryAt = this.#now() + this.#retryMs;
    this.#retryMs = Math.min(2 * this.#retryMs, LONGEST_RETRY_MS);
  }

  #close(): void {
    if (!this.#sender) return;
    this.#sender = undefined;
    for (const socket of this.#heardAt.keys()) socket.close();
    this.#heardAt.clear();
  }
}
