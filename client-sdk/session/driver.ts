import type { RollroomError } from "../../core/errors.ts";
import type { Game } from "../../core/game/game.ts";
import type { AnyInput } from "../../core/game/input-layout.ts";
import type { MatchEnd } from "../../core/log/match.ts";
import type { Hello, RoomMessage } from "../../core/wire/messages.ts";
import type { DownRecord } from "../../core/wire/records.ts";
import type { ClientSnapshot, RunOptions } from "../client.ts";
import type { Stats } from "../stats.ts";
import type { Link } from "./link.ts";
import type { Notifier } from "./notifier.ts";
import type { SessionOptions } from "./options.ts";
import type { RoomInfo } from "./room-info.ts";

/** How far a client has got with the room's match. */
export interface MatchProgress {
  /** The match whose state the client has, if any. */
  readonly number: number | undefined;
  /** The room is sending a match, or has said that it will. */
  readonly expected: boolean;
  /** A match that the client has not started on is arriving. */
  readonly nextIsArriving: boolean;
  /** The client has all that the room has, and is being kept up to date. */
  readonly live: boolean;
  /** The end, once the room has announced it, and whether the client has played up to it. */
  readonly end: MatchEnd | undefined;
  readonly finished: boolean;
  /** Frames simulated, and those of them that are final. Neither passes the end. */
  readonly frame: number;
  readonly confirmedFrame: number;
  /** Frames below this would survive a crash of the room. */
  readonly durable: number;
  /** What a new socket asks for, to go on from where the last one stopped. */
  readonly resume: Hello["resume"];
  /** Whether the room is playing for this seat. */
  isAway(seat: number): boolean;
}

/**
 * The part of a session that depends on the kind of game: it turns what the room sends of a match into a state for
 * the page, and the player's actions into messages. A driver leaves out the optional members that mean nothing to it.
 */
export interface Driver {
  readonly match: MatchProgress;

  /** Is given every message, after the session's own parts have seen it. */
  receiveMessage(message: RoomMessage): void;
  receiveRecord(record: Exclude<DownRecord, { type: "pong" }>): void;
  dropped(): void;
  /** Puts what has arrived to use, after every message and update. A new match must wait until it is `loaded`. */
  advance(loaded: boolean): void;
  /** Sends what `advance` has made due. The session's waiting commands go between the two. */
  send(): void;
  /** Sends the inputs that are being held back, ahead of a message that must follow them. */
  flushInputs?(): void;
  /** `error` is for whatever was still waiting for the room. */
  close(error: RollroomError): void;

  readonly state: unknown;
  /** By local seat, where they differ. */
  readonly views?: readonly unknown[];
  readonly previous: unknown;
  readonly rollbacks?: number;
  readonly alpha: number;
  readonly snapshot: Partial<Pick<ClientSnapshot, "waitingFor" | "state" | "turn">>;
  readonly pendingMove?: unknown;
  /** The input delay in force. Between matches, the one that the next would start with. */
  readonly delay?: number;
  /** The figures that this kind of game has, for `client.stats`. */
  readonly stats?: Partial<Stats>;
  /** Only in a game that moves on when the page says so. */
  update?(): void;
  setInput?(input: Partial<AnyInput>, localIndex: number): void;
  /** Wraps a `render` that is given the very state that the rules go on with. */
  checkRender?(render: NonNullable<RunOptions["render"]>): RunOptions["render"];
  setDelay?(frames: number): void;
  /** Without a seat, the move is for the first local seat that has yet to move. */
  play?(move: unknown, seat: number | undefined): Promise<void>;
}

export type DriverClass = new (
  game: DrivenGame,
  options: SessionOptions,
  link: Link,
  room: RoomInfo,
  events: Notifier,
) => Driver;

/** A game as `defineGame` and `defineTurnGame` return it. */
export interface DrivenGame extends Game {
  readonly Driver: DriverClass;
  /** In a turn game with no `view`: the state in a world that the room has sent. */
  readState?(world: Uint8Array): unknown;
  /** Frees the opaque values of such a state. */
  freeState?(state: unknown): void;
}
