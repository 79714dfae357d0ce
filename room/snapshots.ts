import type { MatchContext } from "./context.ts";
import type { Peer } from "./peer.ts";
import type { Referee } from "./referee.ts";
import type { Uploads } from "./uploads.ts";

export interface Snapshot {
  frame: number;
  bytes: Uint8Array;
  /** The agreed hash, for the receiver to check. The referee's own snapshot needs none. */
  hash?: number;
}

type Recipient = (snapshot: Snapshot | undefined) => void;

const MAX_DONORS = 2;

/** Finds a recent world for a late arrival: the referee's, or else one from a client that agreed on its hash. */
export class Snapshots {
  readonly #match: MatchContext;
  readonly #uploads: Uploads;
  readonly #referee: Referee | undefined;
  readonly #findDonors: () => Peer[];
  #latest: Snapshot | undefined;
  #waiting: Recipient[] = [];

  constructor(match: MatchContext, uploads: Uploads, referee: Referee | undefined, findDonors: () => Peer[]) {
    this.#match = match;
    this.#uploads = uploads;
    this.#referee = referee;
    this.#findDonors = findDonors;
  }

  /** Any snapshot from `oldest` on will do, so a crowd of spectators costs one upload. */
  request(asker: Peer, oldest: number, recipient: Recipient): void {
    if (this.#latest && this.#latest.frame >= oldest) {
      recipient(this.#latest);
    } else if (this.#waiting.push(recipient) === 1) {
      const own = this.#referee?.snapshot();
      const fits = own && own.bytes.length <= this.#match.context.host.settings.maxSnapshotBytes;
      const donors = this.#referee ? [] : this.#findDonors().filter((peer) => peer !== asker);
      if (fits) this.#deliver(own);
      else this.#ask(donors.slice(0, MAX_DONORS));
    }
  }

  /** Someone found that the latest did not match its hash. */
  distrust(): void {
    this.#latest = undefined;
  }

  #ask([donor, ...others]: Peer[]): void {
    const { agreed: frame, agreedHash: hash } = this.#match.ledger;
    if (!donor || frame === 0) this.#deliver(undefined);
    else
      this.#uploads.fetch(donor, frame, (bytes) => (bytes ? this.#deliver({ frame, bytes, hash }) : this.#ask(others)));
  }

  #deliver(snapshot: Snapshot | undefined): void {
    const waiting = this.#waiting;
    this.#waiting = [];
    this.#latest = snapshot;
    for (const recipient of waiting) recipient(snapshot);
  }
}
