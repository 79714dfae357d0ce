import type { Member } from "../../membership/members.ts";

/** A whole world, encoded and perhaps compressed, for a client that starts part-way through a match. */
export interface Snapshot {
  frame: number;
  bytes: Uint8Array;
  /** The agreed hash, for the receiver to check. The referee's own snapshot needs none. */
  hash?: number;
}

/** One side of a desync report. */
export interface Witness {
  label: string;
  /** Gets its world at a checkpoint, if it still has it. */
  fetchWorld(frame: number, done: (world: Uint8Array | undefined) => void): void;
}

/** Whose word counts on a tick match's state and result: a jury of the members, or a referee that runs the game. */
export interface Authority {
  /** The seats that the game's `dropIn` function refuses a newcomer. Undefined while that is not known. */
  readonly closedSeats: readonly number[] | undefined;

  /** Gets a recent world, from anyone but the member that it is for. `done` gets nothing if there is none to be had. */
  fetchSnapshot(forMemberId: number | undefined, done: (snapshot: Snapshot | undefined) => void): void;
  /** Who has the agreed state, to set beside this member's. */
  witnessAgainst(member: Member): Witness | undefined;

  /** Does what is due. It is called after every event, so it must be quick. */
  advance(): void;
}
