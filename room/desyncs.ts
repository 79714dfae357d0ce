import type { MatchContext } from "./context.ts";
import type { Ballot } from "./match-record.ts";
import type { Peer } from "./peer.ts";
import type { Referee } from "./referee.ts";
import { KEYS, MAX_STORED_BYTES, type Member } from "./room-record.ts";
import type { Uploads } from "./uploads.ts";

/** Repairs are counted over this many seconds of play, or this many turns. */
const MEMORY = 60;

/** Tells everyone of a desync, keeps both states of the first, and gives up on one that keeps coming back. */
export class Desyncs {
  readonly #match: MatchContext;
  readonly #uploads: Uploads;
  readonly #referee: Referee | undefined;

  constructor(match: MatchContext, uploads: Uploads, referee: Referee | undefined) {
    this.#match = match;
    this.#uploads = uploads;
    this.#referee = referee;
  }

  /** There is no majority, so nobody is blamed. */
  tie({ frame, votes }: Ballot): void {
    const voters = this.#match.context.room.members.filter(({ id }) => id in votes);
    const [first] = voters;
    this.#keepReport(frame, [first, voters.find(({ id }) => votes[id] !== votes[first.id])]);
    if (this.#announce(frame, undefined)) this.#match.end("desync");
  }

  /** One member differs from the agreed hash. */
  diverge(member: Member, frame: number, witnesses: Peer[]): void {
    const { context, record } = this.#match;
    const witness = witnesses.find((peer) => peer.member !== member)?.member;
    this.#keepReport(frame, [member, this.#referee ?? witness]);
    if (!this.#announce(frame, member)) return;
    // Otherwise a player who is losing could void the match by spoiling their own hashes.
    const someoneIsSound = context.room.members.some(
      ({ id }) => !record.repairs.some((repair) => repair.member === id),
    );
    if (!someoneIsSound) this.#match.end("desync");
    else context.expel(member, { code: "desync", message: "This client's game keeps differing from the others'." });
  }

  /** Returns whether this is one repair too many. */
  #announce(frame: number, member: Member | undefined): boolean {
    const { context, record, ledger } = this.#match;
    const { game, hashEvery } = record.header;
    const present = ledger.log.confirmed;
    const recent = record.repairs.filter(
      (repair) => repair.frame > present - MEMORY * Math.max(game.tickRate, hashEvery),
    );
    record.repairs = [...recent, { frame: present, member: member?.id }];
    for (const { seats } of member ? [member] : context.room.members) {
      for (const seat of seats) record.telemetry[seat].desyncs++;
    }
    this.#match.save();
    context.peers.broadcast({ type: "desync", desync: { frame, seats: member?.seats ?? [] } });
    return record.repairs.filter((repair) => repair.member === member?.id).length > context.host.settings.maxRepairs;
  }

  /** Asks before the repair is announced, so that the clients still have the states. */
  #keepReport(frame: number, sides: (Member | Referee | undefined)[]): void {
    const { context, record, number } = this.#match;
    if (record.report) return;
    const labels = sides.map((side) => (side && "seats" in side ? `seat ${side.seats[0]}` : "referee"));
    record.report = { frame, labels };
    for (const [index, side] of sides.entries()) {
      const keep = (world: Uint8Array | undefined) => {
        if (world && world.length <= MAX_STORED_BYTES) context.host.storage.write(KEYS.report(number, index), world);
      };
      if (side && "seats" in side) {
        const peer = context.peers.of(side);
        if (peer) this.#uploads.fetch(peer, frame, keep);
      } else keep(side?.encodeCheckpoint(frame));
    }
  }
}
