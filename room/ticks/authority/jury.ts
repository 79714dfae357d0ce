import type { Outcome } from "../../../core/log/match.ts";
import { NEVER } from "../../host.ts";
import type { Member } from "../../membership/members.ts";
import type { Peer } from "../../peers/peer.ts";
import type { Row, Stored } from "../../storage/row.ts";
import type { TickContext } from "../context.ts";
import type { Authority, Snapshot, Witness } from "./authority.ts";
import type { Desyncs } from "./desyncs.ts";
import { DropInPoll } from "./drop-in-poll.ts";

const MAX_BALLOTS = 128;

/** The votes on one checkpoint. */
interface Ballot {
  readonly frame: number;
  readonly openedAt: number;
  /** Hashes by member id. */
  readonly votes: Record<number, number>;
}

interface BallotState {
  /** In frame order. */
  ballots: Ballot[];
  /** The last frame on which each member voted, by id. */
  lastVotes: Record<number, number>;
}

/**
 * The open ballots. Every member votes on every checkpoint, so a vote is written in place and copies nothing. Votes are
 * stored lazily, because a client sends those that got no answer again when it reconnects.
 */
class BallotBox {
  readonly #state: BallotState;
  readonly #changed: () => void;

  constructor(row: Row) {
    const stored = row.claim<BallotState>({ ballots: [], lastVotes: {} });
    this.#state = { ...stored.value };
    // A new list is what tells the row that it has something to store.
    this.#changed = () => stored.setLazily({ ...this.#state, ballots: [...this.#state.ballots] });
  }

  get ballots(): readonly Ballot[] {
    return this.#state.ballots;
  }

  lastVoteOf(memberId: number): number {
    return this.#state.lastVotes[memberId] ?? Number.NEGATIVE_INFINITY;
  }

  /** A vote on a frame up to `decided` opens no ballot, and only shows how far its member has got. */
  add(memberId: number, frame: number, hash: number, decided: number, now: number): void {
    this.#state.lastVotes[memberId] = frame;
    if (frame > decided) this.#ballotFor(frame, now).votes[memberId] = hash;
    this.#changed();
  }

  withdraw(memberId: number): void {
    delete this.#state.lastVotes[memberId];
    for (const { votes } of this.#state.ballots) delete votes[memberId];
    this.#changed();
  }

  closeUpTo(frame: number): void {
    this.#state.ballots = this.#state.ballots.filter((ballot) => ballot.frame > frame);
    this.#changed();
  }

  clear(): void {
    Object.assign(this.#state, { ballots: [], lastVotes: {} });
    this.#changed();
  }

  #ballotFor(frame: number, now: number): Ballot {
    const { ballots } = this.#state;
    const open = ballots.find((ballot) => ballot.frame === frame);
    if (open) return open;
    const ballot = { frame, openedAt: now, votes: {} };
    this.#state.ballots = [...ballots, ballot].sort((a, b) => a.frame - b.frame).slice(-MAX_BALLOTS);
    return ballot;
  }
}

/** How long a verdict waits for a member that is present but says nothing. */
const PATIENCE_MS = 5000;
/** How many members are asked for a snapshot, one after another. */
const MAX_DONORS = 2;

interface State {
  claims: readonly { member: number; outcome: Outcome; at: number }[];
}

type Dependencies = Pick<
  TickContext,
  "header" | "log" | "clock" | "roster" | "peers" | "ending" | "isPresent" | "fetchSnapshot"
> & { desyncs: Desyncs };

/** The opinion that more than half hold, if there is one. */
function majority<T>(opinions: T[]): T | undefined {
  const counts = new Map<T, number>();
  for (const opinion of opinions) counts.set(opinion, (counts.get(opinion) ?? 0) + 1);
  return opinions.find((opinion) => 2 * (counts.get(opinion) as number) > opinions.length);
}

/** The authority of a room that does not know the game: the members' hashes and results are put to the vote. */
export class Jury implements Authority {
  readonly dropIns: DropInPoll;
  readonly #deps: Dependencies;
  readonly #state: Stored<State>;
  readonly #box: BallotBox;
  /**
   * The sockets that were told to rebuild after a tie. Until one has, its votes are about the old state. A member that
   * comes back on another socket may never have heard, so its votes count, and bring the tie about again.
   */
  readonly #rebuilding = new WeakSet<Peer>();

  constructor(row: Row, deps: Dependencies) {
    this.#deps = deps;
    this.#state = row.claim<State>({ claims: [] });
    this.#box = new BallotBox(row);
    this.dropIns = new DropInPoll(deps);
  }

  get closedSeats(): readonly number[] | undefined {
    return this.dropIns.closedSeats;
  }

  /** When a result that not all have confirmed is decided anyway. */
  get alarm(): number {
    const [first] = this.#state.value.claims;
    if (!first) return NEVER;
    const { game, hashEvery } = this.#deps.header;
    const untilNextVote = (1000 * hashEvery) / game.tickRate;
    return first.at + PATIENCE_MS + untilNextVote;
  }

  /** A member's hash of a checkpoint. */
  vote(member: Member, frame: number, hash: number): void {
    const { log, clock } = this.#deps;
    if (this.#isRebuilding(member) || frame > log.confirmed) return;
    this.#box.add(member.id, frame, hash, log.agreed.frame, clock.now);
    if (frame > log.agreed.frame) this.#count();
  }

  /** A member says that the game has ended. */
  claim(member: Member, outcome: Outcome): void {
    const { log, clock } = this.#deps;
    const { claims } = this.#state.value;
    if (this.#isRebuilding(member) || outcome.frame > log.confirmed) return;
    if (claims.some((claim) => claim.member === member.id)) return;
    this.#state.set({ claims: [...claims, { member: member.id, outcome, at: clock.now }] });
  }

  /** The member has left or replaced its state, so what it said of the old one no longer counts. */
  retract({ id }: Member): void {
    const { claims } = this.#state.value;
    const peer = this.#deps.peers.of(id);
    if (peer) this.#rebuilding.delete(peer);
    const otherClaims = claims.filter((claim) => claim.member !== id);
    if (otherClaims.length < claims.length) this.#state.set({ claims: otherClaims });
    this.#box.withdraw(id);
  }

  fetchSnapshot(forMemberId: number | undefined, done: (snapshot: Snapshot | undefined) => void): void {
    const { log, fetchSnapshot } = this.#deps;
    const ask = ([donor, ...others]: Member[]) => {
      const { frame, hash } = log.agreed;
      if (!donor || frame === 0) done(undefined);
      else fetchSnapshot(donor.id, frame, (bytes) => (bytes ? done({ frame, bytes, hash }) : ask(others)));
    };
    ask(this.#inAgreement(forMemberId).slice(0, MAX_DONORS));
  }

  witnessAgainst(member: Member): Witness | undefined {
    const [other] = this.#inAgreement(member.id);
    return other && this.#deps.desyncs.asWitness(other);
  }

  advance(): void {
    this.dropIns.advance();
    this.#endIfDecided();
  }

  #endIfDecided(): void {
    const { claims } = this.#state.value;
    if (claims.length === 0) return;
    const { clock, ending } = this.#deps;
    const opinions = claims.map((claim) => JSON.stringify(claim.outcome));
    const silent = this.#worthWaitingFor().filter(({ id }) => !claims.some((claim) => claim.member === id));
    const unanimous = silent.length === 0 && opinions.every((opinion) => opinion === opinions[0]);
    if (!unanimous && clock.now < this.alarm) return;

    // A member that hashed that frame or a later one, and claimed nothing, saw no end.
    const denials = silent.filter(({ id }) => this.#box.lastVoteOf(id) >= claims[0].outcome.frame).map(() => "");
    const verdict = majority([...opinions, ...denials]);
    this.#state.set({ claims: [] });
    if (verdict === undefined) ending.declareEnd("desync");
    else if (verdict) ending.declareEnd("finished", JSON.parse(verdict));
  }

  /** The connected members, but for one, that should have the latest agreed state. */
  #inAgreement(exceptId: number | undefined): Member[] {
    const { roster, peers, log, isPresent } = this.#deps;
    const others = roster.all.filter((member) => member.id !== exceptId && isPresent(member) && peers.of(member.id));
    return others.filter(({ id }) => this.#box.lastVoteOf(id) >= log.agreed.frame);
  }

  /** Those present, and those only just gone: a moment's bad Wi-Fi must not hand someone else the result. */
  #worthWaitingFor(): Member[] {
    const { header, log, roster, isPresent } = this.#deps;
    const recent = log.confirmed - (PATIENCE_MS / 1000) * header.game.tickRate;
    return roster.all.filter((member) => isPresent(member) || this.#box.lastVoteOf(member.id) > recent);
  }

  #isRebuilding({ id }: Member): boolean {
    const peer = this.#deps.peers.of(id);
    return peer !== undefined && this.#rebuilding.has(peer);
  }

  /** Decides the ballots that are complete, and keeps the rest. */
  #count(): void {
    const { log, clock, roster, isPresent } = this.#deps;
    const members = roster.all;
    // One member's word is never enough while another holds a seat.
    const quorum = Math.min(2, members.length);
    for (const ballot of this.#box.ballots) {
      const isAwaited = (member: Member) => !(member.id in ballot.votes) && isPresent(member);
      if (clock.now < ballot.openedAt + PATIENCE_MS && members.some(isAwaited)) continue;
      const hashes = Object.values(ballot.votes);
      if (hashes.length < quorum) continue;
      const hash = majority(hashes);
      if (hash === undefined) {
        this.#breakTie(ballot);
        return;
      }
      log.agree(ballot.frame, hash);
    }
    this.#box.closeUpTo(log.agreed.frame);
  }

  /** Nobody is believed, so all go back to the last agreed state, and vote afresh. */
  #breakTie({ frame, votes }: Ballot): void {
    const { roster, peers, desyncs } = this.#deps;
    const voters = roster.all.filter(({ id }) => id in votes);
    const dissenter = voters.find(({ id }) => votes[id] !== votes[voters[0].id]) as Member;
    desyncs.tied(frame, voters[0], dissenter);
    this.#state.set({ claims: [] });
    this.#box.clear();
    for (const { id } of roster.all) {
      const peer = peers.of(id);
      if (peer) this.#rebuilding.add(peer);
    }
  }
}
