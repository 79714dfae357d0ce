import { type ClientOptions, WebSocket } from "ws";
import { unpackCopies } from "../../core/wire/copies.ts";
import { type ClientMessage, KEEP_ALIVE } from "../../core/wire/messages.ts";
import { downlink, uplink } from "../../core/wire/records.ts";

/** A class like the WebSocket of `ws`. */
export type Socket = new (url: string, protocols: string[], options?: ClientOptions) => WebSocket;

/** Times each change of input in one room, from its sender's socket to each other player's. */
export class Stopwatch {
  /** In milliseconds. */
  readonly samples: number[] = [];
  /** The input that each sample timed. */
  readonly inputs: number[] = [];
  /** Each frame up to which the room has said that its log is stored. */
  readonly durable = new Set<number>();
  /** The seats that the room has sent advice on their pace. */
  readonly paced = new Set<number>();
  /** How many sockets have said hello: one for each client, and one for each reconnection. */
  hellos = 0;
  /** By seat, then by input. */
  readonly #sentAt: number[][] = [];

  /** A WebSocket class for one client. Its seat is -1 until it has one: spectators are sent batches, and are not timed. */
  socketFor(ownSeat: () => number, perMessageDeflate = true): Socket {
    const latest: number[] = [];
    const sent = (bytes: Uint8Array) => {
      const sentAt = this.#sentAt[ownSeat()] ?? [];
      this.#sentAt[ownSeat()] = sentAt;
      for (const record of uplink.decode(bytes)) {
        if (record.type === "input") sentAt[record.values[0]] ??= performance.now();
      }
    };
    const arrived = (bytes: Uint8Array) => {
      const now = performance.now();
      for (const record of downlink.decode(bytes)) {
        if (record.type === "durable") this.durable.add(record.frame);
        if (record.type === "pace") this.paced.add(ownSeat());
        if (record.type !== "inputs" || record.seat === ownSeat()) continue;
        for (const input of record.runs.filter((_, index) => index % 2 === 1)) {
          const sentAt = this.#sentAt[record.seat]?.[input];
          if (sentAt === undefined || input <= (latest[record.seat] ?? 0)) continue;
          latest[record.seat] = input;
          this.samples.push(now - sentAt);
          this.inputs.push(input);
        }
      }
    };
    const noteHello = () => this.hellos++;
    return class extends WebSocket {
      #isExtra = false;

      constructor(url: string, protocols: string[], options?: ClientOptions) {
        super(url, protocols, { perMessageDeflate, ...options });
        this.on("message", (data, isBinary) => {
          if (!isBinary || ownSeat() < 0) return;
          const bytes = new Uint8Array(data as ArrayBuffer);
          for (const message of this.#isExtra ? unpackCopies(bytes) : [bytes]) arrived(message);
        });
        // Closing a socket that is still opening is an error to `ws`, and the client has stopped listening by then.
        this.on("error", () => {});
      }

      override send(data: string | Uint8Array): void {
        if (typeof data !== "string") {
          if (ownSeat() >= 0 && !this.#isExtra) sent(data);
        } else if (data !== KEEP_ALIVE.request) {
          const { type }: ClientMessage = JSON.parse(data);
          if (type === "hello") noteHello();
          this.#isExtra ||= type === "extra";
        }
        super.send(data);
      }
    };
  }
}
