import type { ClientMessage, Hello, Welcome } from "../../core/wire/messages.ts";
import type { UpRecord } from "../../core/wire/records.ts";
import type { Fetch } from "../audience/messages.ts";
import type { Clock, Deadlines, RoomHost } from "../host.ts";
import type { Bot } from "../membership/bots.ts";
import type { Member, Roster } from "../membership/members.ts";
import type { Receipts } from "../membership/receipts.ts";
import type { Peer } from "../peers/peer.ts";
import type { Peers } from "../peers/peers.ts";
import type { RoomSettings } from "../settings.ts";
import type { Store } from "../storage/store.ts";
import type { MatchRecord } from "./record.ts";

/** What a client says to a match, as opposed to the room that it is played in. */
export type MatchMessage = Extract<
  ClientMessage,
  { type: "command" | "move" | "outcome" | "diverged" | "rebuilt" | "closedSeats" | "crashed" | "sync" }
>;

/** What a match of either kind is given by its room. */
export interface MatchDependencies {
  settings: RoomSettings;
  store: Store;
  peers: Peers;
  clock: Clock;
  roster: Roster;
  receipts: Receipts;
  entropy(): number;
  compress?: RoomHost["compress"];
  /** Writes to the server's log. */
  logError(error: unknown): void;
}

/** One match, of ticks or of turns. In each event the room routes to it, and then calls `advance` and `publish`. */
export interface Match {
  readonly record: MatchRecord;
  readonly deadlines: Deadlines;

  /** Starts sending the match to a peer. Returns the frame from which it is to send inputs, if it is to send any. */
  attach(peer: Peer, member: Member | undefined, hello: Pick<Hello, "resume" | "offlineMs">): Welcome["cursor"];
  /** For a socket that slept through hibernation with the room. */
  adopt(peer: Peer): void;
  detach(peer: Peer): void;

  /** What `mayDropIn` goes by. While this is the same value, its answers are the same. */
  readonly dropInBasis: unknown;
  /** Whether a newcomer may take this seat now. It is empty, or a bot's. */
  mayDropIn(seat: number): boolean;
  /** These two throw if the rules cannot take the newcomer in, and then change nothing. */
  join(member: Member): void;
  addBot(bot: Bot): void;
  /** The member is already off the roster, and out of the result. Returns the bots that have its seats from now on. */
  leave(member: Member): readonly Bot[];
  removeBot(seat: number): void;

  /** Throws `bad_message` for what a client of this kind of match would not send. */
  receive(peer: Peer, member: Member | undefined, item: MatchMessage | UpRecord | Fetch): void;
  /** Does what is due, and stores what was decided. `isWake` says that no input is waiting to be passed on. */
  advance(isWake: boolean): void;
  /** Tells the peers: first the frames, then the end, then what became of their moves and commands. */
  publish(): void;
  dispose(): void;
}
