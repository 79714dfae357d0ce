import type { ClientMessage, Hello } from "../../core/wire/messages.ts";
import { type Clock, NEVER } from "../host.ts";
import type { Row, Stored } from "../storage/row.ts";
import type { Peer } from "./peer.ts";

export type Message = Exclude<ClientMessage, Hello | { type: "extraKey" | "extra" }>;

/**
 * How many writes a seat may cause at once, and after that how many messages' time each takes, at the room's
 * `messagesPerSecond`. By default that is ten writes a second for a match, and one in two seconds for the lobby.
 */
const LIMITS = { match: { burst: 200, cost: 24 }, lobby: { burst: 60, cost: 480 } };

type Kind = keyof typeof LIMITS;

/** The other messages write nothing, or only once. */
const KINDS: Partial<Record<Message["type"], Kind>> = {
  command: "match",
  move: "match",
  outcome: "match",
  diverged: "match",
  rebuilt: "match",
  ready: "lobby",
  player: "lobby",
  link: "lobby",
  options: "lobby",
  addBot: "lobby",
  kick: "lobby",
  setHost: "lobby",
  lock: "lobby",
  mute: "lobby",
  start: "lobby",
};

interface Held {
  messages: Message[];
  account: Account;
  until: number;
}

/** It goes by the seat, so that neither a new socket nor a new token has a fresh allowance. */
interface Account {
  seat: number;
  kind: Kind;
}

/**
 * Bounds the stored rows that one client can cause, since the owner pays for each. Nothing is refused: the messages of
 * a client that is over the limit wait, and are then handled in one event, which costs one write.
 */
export class WriteLimit {
  readonly #clock: Clock;
  readonly #messageMs: number;
  /** When each account will have its whole burst again. It is stored, or hibernation would renew the burst. */
  readonly #state: Stored<{ writesPaidAt: Readonly<Record<string, number>> }>;
  readonly #held = new Map<Peer, Held>();
  readonly #handled: Account[] = [];

  constructor(row: Row, clock: Clock, messagesPerSecond: number) {
    this.#clock = clock;
    this.#messageMs = 1000 / messagesPerSecond;
    this.#state = row.claim({ writesPaidAt: {} });
  }

  get timer(): number {
    let soonest = NEVER;
    for (const { until } of this.#held.values()) soonest = Math.min(soonest, until);
    return soonest;
  }

  /** Whether the message may be handled now. If not, `release` gives it later. */
  admit(peer: Peer, seat: number, message: Message, inMatch: boolean): boolean {
    const kind = inMatch ? KINDS[message.type] : KINDS[message.type] && "lobby";
    const held = this.#held.get(peer);
    // A match must not start ahead of a change that its player made first.
    if (held && (kind || message.type === "loaded")) {
      held.messages.push(message);
      return false;
    }
    if (!kind) return true;
    const account = { seat, kind };
    const until = this.#freeAt(account);
    if (until <= this.#clock.now) this.#handled.push(account);
    else this.#held.set(peer, { messages: [message], account, until });
    return until <= this.#clock.now;
  }

  /** The messages that have waited long enough. A client whose socket has closed sends its own again. */
  release(): [Peer, Message[]][] {
    const due = [...this.#held].filter(([, { until }]) => until <= this.#clock.now);
    for (const [peer, { account }] of due) {
      this.#held.delete(peer);
      this.#handled.push(account);
    }
    return due.map(([peer, { messages }]) => [peer, messages]);
  }

  /** Call it at the end of each event, and say whether that has written anything. */
  charge(wrote: boolean): void {
    for (const account of wrote ? this.#handled : []) {
      const paidAt = this.#paidAt(account) + this.#costMs(account.kind);
      this.#state.setLazily({ writesPaidAt: { ...this.#state.value.writesPaidAt, [keyOf(account)]: paidAt } });
    }
    this.#handled.length = 0;
  }

  #paidAt(account: Account): number {
    return Math.max(this.#clock.now, this.#state.value.writesPaidAt[keyOf(account)] ?? 0);
  }

  #freeAt(account: Account): number {
    return this.#paidAt(account) - (LIMITS[account.kind].burst - 1) * this.#costMs(account.kind);
  }

  #costMs(kind: Kind): number {
    return Math.floor(LIMITS[kind].cost * this.#messageMs);
  }
}

const keyOf = ({ seat, kind }: Account) => `${kind}:${seat}`;
