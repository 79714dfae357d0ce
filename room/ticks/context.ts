import type { LatePolicy } from "../../core/game/definition.ts";
import type { GameIdentity } from "../../core/game/identity.ts";
import type { MatchDependencies } from "../match/match.ts";
import type { MatchRecord } from "../match/record.ts";
import type { Ending } from "../match/result.ts";
import type { Expel, Member } from "../membership/members.ts";

/** What a tick match gives its parts. Each picks what it uses. */
export interface TickContext extends MatchDependencies, Pick<MatchRecord, "number" | "header" | "log" | "telemetry"> {
  game: GameIdentity;
  late: LatePolicy;
  ending: Ending;
  expel: Expel;
  /** Whether a member is keeping up, so that its opinion of the state is worth waiting for. */
  isPresent(member: Member): boolean;
  /** Gets a member's world at a checkpoint. `done` gets nothing if the member cannot or will not give it. */
  fetchWorld(memberId: number, frame: number, done: (world: Uint8Array | undefined) => void): void;
  /** The same, but the bytes may be compressed. */
  fetchSnapshot: TickContext["fetchWorld"];
  keepDesync: MatchRecord["keepDesync"];
}
