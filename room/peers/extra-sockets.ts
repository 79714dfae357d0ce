import { RollroomError } from "../../core/errors.ts";
import { CopyReceiver, CopySender, EXTRA_SOCKETS } from "../../core/wire/copies.ts";
import type { Peer } from "./peer.ts";
import type { Peers } from "./peers.ts";

interface Dependencies {
  peers: Peers;
  entropy(): number;
  /** How many players the room's budget lets have extra sockets just now. */
  allowance(): number;
}

/** Lets a player on a lossy link add sockets to its first. `core/wire/copies.ts` says what they carry. */
export class ExtraSockets {
  readonly #deps: Dependencies;
  /** The first sockets that have a key. */
  readonly #keys = new Map<Peer, number>();
  /** Those of them that have extra sockets now, oldest first. */
  readonly #served = new Set<Peer>();

  constructor(deps: Dependencies) {
    this.#deps = deps;
  }

  /** Answers a request for a key. Both ends count messages afresh from the request, and from its answer. */
  grantKey(first: Peer, isPlayer: boolean): void {
    this.#revoke(first);
    const key = isPlayer && this.#hasRoomFor(first) ? this.#deps.entropy() : undefined;
    first.copies = undefined;
    first.tell({ type: "extraKey", key });
    if (key === undefined) return;
    this.#keys.set(first, key);
    // Only the room sees a stall on the way up, and the client must know that its sockets are of use.
    const receiver = new CopyReceiver(() => first.sendRecords({ type: "stallHidden" }));
    first.copies = { sender: new CopySender(), receiver };
  }

  /** Takes a socket that has shown a key in place of a hello. */
  attach(extra: Peer, key: number): void {
    const [first] = [...this.#keys].find(([, granted]) => granted === key) ?? [];
    const sender = first?.copies?.sender;
    if (!sender || (first.user !== undefined && first.user !== extra.user))
      throw new RollroomError("not_allowed", "No player in this room has that key.");
    if (sender.sockets.length >= EXTRA_SOCKETS || !this.#hasRoomFor(first))
      throw new RollroomError("not_allowed", "This room has no place for another socket.");
    this.#deps.peers.makeExtra(extra, first);
    sender.add(extra);
    this.#served.add(first);
  }

  disconnect(peer: Peer): void {
    const { first } = peer;
    if (!first) this.#revoke(peer);
    else if (first.copies?.sender.sockets.length === 0) this.#served.delete(first);
  }

  /** The allowance shrinks as players join, and is nothing once the match is over. */
  advance(): void {
    if (this.#served.size === 0) return;
    const allowance = this.#deps.allowance();
    if (this.#served.size > allowance) for (const first of [...this.#served].slice(allowance)) this.#revoke(first);
  }

  #hasRoomFor(first: Peer): boolean {
    return this.#served.has(first) || this.#served.size < this.#deps.allowance();
  }

  /** The receiver stays, since the first socket has yet to bring the messages whose copies were read. */
  #revoke(first: Peer): void {
    this.#keys.delete(first);
    this.#served.delete(first);
    for (const extra of first.copies?.sender.sockets ?? []) extra.bounce();
  }
}
