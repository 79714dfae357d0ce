import type { Outcome } from "../core/match.ts";
import type { MatchContext } from "./context.ts";
import { NEVER } from "./host.ts";
import type { Ballot } from "./match-record.ts";
import type { Peer } from "./peer.ts";
import type { Member } from "./room-record.ts";

/** How long a verdict waits for a member that is present but says nothing. */
const PATIENCE_MS = 5000;
const MAX_BALLOTS = 128;

/** The opinion that more than half hold, if there is one. */
function majority<T>(opinions: T[]): T | undefined {
  return opinions.find((opinion) => 2 * opinions.filter((other) => other === opinion).length > opinions.length);
}

/** In a room with no referee, the members' hashes and results are put to the vote. */
export class Jury {
  readonly #match: MatchContext;
  readonly #present: () => Member[];
  readonly #onTie: (ballot: Ballot) => void;
  /**
   * Members that were told to rebuild, and on which socket. Until they have, their votes are about the old state. One
   * that comes back on another socket may never have heard, so its votes count, and bring the tie about again.
   */
  readonly #rebuilding = new Map<Member, Peer>();

  constructor(match: MatchContext, present: () => Member[], onTie: (ballot: Ballot) => void) {
    this.#match = match;
    this.#present = present;
    this.#onTie = onTie;
  }

  /** When a result that not all have confirmed is decided anyway. */
  get alarm(): number {
    const { claims, header } = this.#match.record;
    if (claims.length === 0) return NEVER;
    const untilNextVote = header.game.tickRate && (1000 * header.hashEvery) / header.game.tickRate;
    return claims[0].at + PATIENCE_MS + untilNextVote;
  }

  vote(member: Member, frame: number, hash: number): void {
    const { record, ledger, context } = this.#match;
    if (this.#isRebuilding(member) || frame > ledger.log.confirmed) return;
    record.lastVotes[member.id] = frame;
    if (frame <= ledger.agreed) return;
    let ballot = record.ballots.find((open) => open.frame === frame);
    if (!ballot) {
      ballot = { frame, openedAt: context.now, votes: {} };
      record.ballots = [...record.ballots, ballot].sort((a, b) => a.frame - b.frame).slice(-MAX_BALLOTS);
    }
    ballot.votes[member.id] = hash;
    this.#count();
  }

  claim(member: Member, outcome: Outcome): void {
    const { record, ledger, context } = this.#match;
    if (this.#isRebuilding(member) || outcome.frame > ledger.log.confirmed) return;
    if (record.claims.some((claim) => claim.member === member.id)) return;
    record.claims.push({ member: member.id, outcome, at: context.now });
    this.#match.save();
  }

  /** The member's state is about to be replaced, or has been: what it said of the old one no longer counts. */
  retract(member: Member): void {
    const { record } = this.#match;
    this.#rebuilding.delete(member);
    record.claims = record.claims.filter((claim) => claim.member !== member.id);
    delete record.lastVotes[member.id];
    for (const ballot of record.ballots) delete ballot.votes[member.id];
  }

  /** Ends the match if its result is settled. */
  advance(): void {
    const { record, context } = this.#match;
    if (record.claims.length === 0) return;
    const [{ outcome: first }] = record.claims;
    const opinions = record.claims.map((claim) => JSON.stringify(claim.outcome));
    const silent = this.#worthWaitingFor().filter(({ id }) => !record.claims.some((claim) => claim.member === id));
    const unanimous = silent.length === 0 && opinions.every((opinion) => opinion === opinions[0]);
    if (!unanimous && context.now < this.alarm) return;

    // A member that hashed that frame or a later one, and claimed nothing, saw no end.
    const denials = silent.filter(({ id }) => record.lastVotes[id] >= first.frame).map(() => "");
    const verdict = majority([...opinions, ...denials]);
    record.claims = [];
    this.#match.save();
    if (verdict === undefined) this.#match.end("desync");
    else if (verdict) this.#match.end("finished", JSON.parse(verdict));
  }

  /** Those present, and those only just gone: a moment's bad Wi-Fi must not hand someone else the result. */
  #worthWaitingFor(): Member[] {
    const { record, ledger, context } = this.#match;
    const recent = ledger.log.confirmed - (PATIENCE_MS / 1000) * record.header.game.tickRate;
    const present = this.#present();
    return context.room.members.filter((member) => present.includes(member) || record.lastVotes[member.id] > recent);
  }

  #isRebuilding(member: Member): boolean {
    return this.#rebuilding.has(member) && this.#rebuilding.get(member) === this.#match.context.peers.of(member);
  }

  #count(): void {
    const { record, ledger, context } = this.#match;
    const present = this.#present();
    // One member's word is never enough while another holds a seat.
    const quorum = Math.min(2, context.room.members.length);
    for (const ballot of record.ballots) {
      const hashes = Object.values(ballot.votes);
      const complete = present.every(({ id }) => id in ballot.votes) || context.now >= ballot.openedAt + PATIENCE_MS;
      if (!complete || hashes.length < quorum) continue;
      const hash = majority(hashes);
      if (hash === undefined) {
        this.#tie(ballot);
        break;
      }
      ledger.agree(ballot.frame, hash);
    }
    record.ballots = record.ballots.filter((ballot) => ballot.frame > ledger.agreed);
  }

  #tie(ballot: Ballot): void {
    const { record, context } = this.#match;
    this.#onTie(ballot);
    record.ballots = [];
    for (const member of context.room.members) {
      this.retract(member);
      const peer = context.peers.of(member);
      if (peer) this.#rebuilding.set(member, peer);
    }
  }
}
