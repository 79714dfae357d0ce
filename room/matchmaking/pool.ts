import { RollroomError } from "../../core/errors.ts";
import type { MatchmakerMessage } from "../../core/wire/matchmaking.ts";
import { CLOSE_REFUSED, type WireData } from "../../core/wire/messages.ts";
import { type Deadlines, NEVER } from "../host.ts";
import { formGroups } from "./grouping.ts";
import { readTicket, TICKET_FORMAT, type Ticket } from "./ticket.ts";

const SEEK_TIMEOUT_MS = 5000;
const CLOSE_NORMAL = 1000;

export interface PoolHost {
  fillSeconds: number;
  maxWaiting: number;
  mintRoomCode(): string;
}

export interface PoolSocket {
  /** May throw once the socket is closed. */
  send(data: WireData): void;
  /** Without a code, the client comes back. */
  close(code?: number, reason?: string): void;
  attach(ticket: Ticket): void;
}

/**
 * A matchmaker's logic, which like a room's does no I/O and reads no clock. It only hands out a room's code: the first
 * player to use it creates the room, so that the room is near the players.
 */
export class Pool {
  readonly #host: PoolHost;
  /** Those who have yet to say what they seek, with the time by which they must. */
  readonly #strangers = new Map<PoolSocket, number>();
  readonly #tickets = new Map<PoolSocket, Ticket>();
  #dueAt = NEVER;

  constructor(host: PoolHost, now: number, survivors: { socket: PoolSocket; ticket: Ticket | undefined }[] = []) {
    this.#host = host;
    for (const { socket, ticket } of survivors.toSorted((a, b) => (a.ticket?.since ?? 0) - (b.ticket?.since ?? 0))) {
      if (ticket?.format === TICKET_FORMAT) this.#tickets.set(socket, ticket);
      else socket.close();
    }
    this.#pair(now);
  }

  get deadlines(): Deadlines {
    const [seekBy = NEVER] = this.#strangers.values();
    return { timer: Math.min(seekBy, this.#dueAt), alarm: NEVER };
  }

  open(socket: PoolSocket, _user: string | undefined, now: number): void {
    if (this.#strangers.size + this.#tickets.size < this.#host.maxWaiting) {
      this.#strangers.set(socket, now + SEEK_TIMEOUT_MS);
    } else this.#refuse(socket, new RollroomError("rate_limited", "Too many are waiting. Try again shortly."));
  }

  receive(socket: PoolSocket, data: WireData, now: number): void {
    try {
      if (!this.#strangers.delete(socket)) throw new RollroomError("bad_message", "A matchmaker takes one message.");
      const ticket = readTicket(data, now);
      socket.attach(ticket);
      this.#tickets.set(socket, ticket);
    } catch (error) {
      if (!(error instanceof RollroomError)) throw error;
      this.#refuse(socket, error);
    }
    this.#pair(now);
  }

  close(socket: PoolSocket, now: number): void {
    this.#hangUp(socket);
    this.#pair(now);
  }

  wake(now: number): void {
    for (const [socket, seekBy] of this.#strangers) if (now >= seekBy) this.#hangUp(socket);
    this.#pair(now);
  }

  #pair(now: number): void {
    const kinds = new Map<string, Map<Ticket, PoolSocket>>();
    for (const [socket, ticket] of this.#tickets) {
      kinds.set(ticket.kind, (kinds.get(ticket.kind) ?? new Map()).set(ticket, socket));
    }
    this.#dueAt = NEVER;
    for (const queue of kinds.values()) {
      for (const { tickets, seats, dueAt } of formGroups(queue.keys(), this.#host.fillSeconds * 1000)) {
        if (now < dueAt) {
          this.#dueAt = Math.min(this.#dueAt, dueAt);
          continue;
        }
        const matched = { type: "matched", room: this.#host.mintRoomCode(), gather: seats } as const;
        for (const ticket of tickets) this.#answer(queue.get(ticket) as PoolSocket, matched, CLOSE_NORMAL);
      }
    }
  }

  #refuse(socket: PoolSocket, { code, message }: RollroomError): void {
    this.#answer(socket, { type: "error", problem: { code, message } }, CLOSE_REFUSED);
  }

  #answer(socket: PoolSocket, message: MatchmakerMessage, code: number): void {
    try {
      socket.send(JSON.stringify(message));
    } catch {
      // Its partners find that it never arrives, and seek again.
    }
    this.#hangUp(socket, code, message.type);
  }

  #hangUp(socket: PoolSocket, code?: number, reason?: string): void {
    this.#strangers.delete(socket);
    this.#tickets.delete(socket);
    socket.close(code, reason);
  }
}
