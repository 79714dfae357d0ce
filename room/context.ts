import type { EndReason, Outcome } from "../core/match.ts";
import type { Problem } from "../core/wire/messages.ts";
import type { RoomHost, RoomNotice } from "./host.ts";
import type { Ledger } from "./ledger.ts";
import type { MatchRecord } from "./match-record.ts";
import type { Peers } from "./peers.ts";
import type { Member, RoomRecord } from "./room-record.ts";

/** What the parts of a room share. */
export interface RoomContext {
  readonly host: RoomHost;
  readonly peers: Peers;
  readonly room: RoomRecord;
  /** The time of the event that is being handled. */
  readonly now: number;
  /** Has the room's record stored before anything is sent. */
  saveRoom(): void;
  /** Stores it, and shows everyone the new line-up. */
  showRoom(): void;
  /** Tells the host, once what has been decided is stored. */
  notify(notice: RoomNotice): void;
  /** Takes a member's seats away, and tells it why. */
  expel(member: Member, problem: Problem): void;
}

/** What the parts of a match share. */
export interface MatchContext {
  readonly context: RoomContext;
  readonly number: number;
  readonly record: MatchRecord;
  readonly ledger: Ledger;
  /** Has the match's record stored before anything is sent. */
  save(): void;
  end(reason: EndReason, outcome?: Outcome): void;
}

/** Makes a match's frames: from a clock's worth of inputs, or from turns. */
export interface Driver {
  readonly timer: number;
  readonly alarm: number;
  /** Whether this member is keeping up, so that its opinion of the state is worth waiting for. */
  isPresent(member: Member): boolean;
  join(member: Member): void;
  leave(member: Member): void;
  command(member: Member, seat: number, data: unknown): void;
  /** Does whatever is due. Called after every event. */
  advance(): void;
}
