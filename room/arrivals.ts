import type { Hello } from "../core/wire/messages.ts";
import type { MatchContext } from "./context.ts";
import type { Feeds } from "./feeds.ts";
import type { Peer } from "./peer.ts";
import type { Snapshots } from "./snapshots.ts";

/** Up to this much log is quicker to run than a snapshot is to fetch. */
const SHORT_SECONDS = 30;
const SHORT_TURNS = 100;
/** Each restart can cost a whole log or snapshot, so a socket gets only so many. */
const MAX_RESTARTS = 64;

/** Chooses where each peer's copy of the match starts: where it left off, at a snapshot, or at frame 0. */
export class Arrivals {
  readonly #match: MatchContext;
  readonly #feeds: Feeds;
  readonly #snapshots: Snapshots;
  readonly #startAt: number | undefined;
  readonly #expected = new Map<Peer, Hello["resume"]>();
  readonly #restarts = new WeakMap<Peer, number>();

  constructor(match: MatchContext, feeds: Feeds, snapshots: Snapshots, startAt: number | undefined) {
    this.#match = match;
    this.#feeds = feeds;
    this.#snapshots = snapshots;
    this.#startAt = startAt;
  }

  expect(peer: Peer, resume: Hello["resume"]): void {
    this.#expected.set(peer, resume);
  }

  admit(): void {
    if (this.#expected.size === 0) return;
    const { number, ledger, record } = this.#match;
    const { confirmed } = ledger.log;
    const recent = confirmed - (SHORT_SECONDS * record.header.game.tickRate || SHORT_TURNS);
    for (const [peer, resume] of this.#expected) {
      const resumable = resume?.match === number && resume.from <= confirmed && resume.confirmed >= recent;
      if (resumable) this.#begin(peer, { resume });
      else if (recent <= 0) this.#begin(peer, {});
      else this.#snapshots.request(peer, recent, (snapshot) => this.#begin(peer, { snapshot }));
    }
    this.#expected.clear();
  }

  /** The peer's current feed goes on until the new one is ready, so it need not stop playing. */
  restart(peer: Peer, fromSnapshot: boolean): void {
    const restarts = (this.#restarts.get(peer) ?? 0) + 1;
    this.#restarts.set(peer, restarts);
    if (restarts > MAX_RESTARTS) {
      peer.refuse({ code: "rate_limited", message: "This client asked to start the match over too often." });
    } else if (fromSnapshot) {
      this.#snapshots.request(peer, this.#match.ledger.agreed, (snapshot) => this.#begin(peer, { snapshot }));
    } else {
      this.#snapshots.distrust();
      this.#begin(peer, {});
    }
  }

  #begin(peer: Peer, start: Parameters<Feeds["begin"]>[1]): void {
    const { now } = this.#match.context;
    const startsIn = this.#startAt !== undefined && now <= this.#startAt ? this.#startAt - now : undefined;
    if (!peer.closing) this.#feeds.begin(peer, { ...start, startsIn });
  }
}
