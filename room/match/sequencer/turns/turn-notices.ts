import type { RoomMessage } from "../../../../core/wire/messages.ts";
import type { Clock } from "../../../host.ts";
import type { Peer } from "../../../peers/peer.ts";
import type { Peers } from "../../../peers/peers.ts";
import { Throttle } from "../../../peers/throttle.ts";
import type { Ending } from "../../scoresheet.ts";
import type { OpenTurns } from "./open-turns.ts";

/** If more seats than this move together, telling everyone of each move would cost the square of their number. */
const MOST_SEATS_TOLD_AT_ONCE = 16;

interface Dependencies {
  open: Pick<OpenTurns, "state" | "movesFor">;
  clock: Clock;
  peers: Pick<Peers, "broadcast">;
  ending: Pick<Ending, "end">;
}

/** Tells the peers which turns are open and who has moved, and never what they played. */
export class TurnNotices {
  readonly #deps: Dependencies;
  readonly #throttle: Throttle;
  /** The open turns when they were last looked at, and the two parts of them that peers see, as JSON. */
  #shown: { state: OpenTurns["state"]; turns: string; moved: string };

  constructor(deps: Dependencies) {
    this.#deps = deps;
    this.#throttle = new Throttle(deps.clock);
    this.#shown = this.#look();
  }

  get timer(): number {
    return this.#throttle.timer;
  }

  greet(peer: Peer): void {
    peer.tell(this.#message());
  }

  /** A player must see their own move by the time that it is acknowledged, even if the others are told later. */
  confirmMove(peer: Peer | undefined): void {
    if (this.#isCrowded) peer?.tell(this.#message());
  }

  advance(): void {
    const before = this.#shown;
    if (before.state !== this.#deps.open.state) this.#shown = this.#look();
    const isNewTurn = this.#shown.turns !== before.turns;
    if (isNewTurn || this.#shown.moved !== before.moved) {
      this.#throttle.offer(() => this.#broadcast(), isNewTurn || !this.#isCrowded);
    } else this.#throttle.advance();
  }

  get #isCrowded(): boolean {
    return this.#deps.open.state.turns.some(({ seats }) => seats.length > MOST_SEATS_TOLD_AT_ONCE);
  }

  #look() {
    const { open } = this.#deps;
    const { state } = open;
    const turns = JSON.stringify(state.turns.map(({ opened, seats, deadline }) => [opened, seats, deadline]));
    const moved = JSON.stringify(state.turns.map((turn) => open.movesFor(turn).map(({ seat }) => seat)));
    return { state, turns, moved };
  }

  #broadcast(): void {
    if (!this.#deps.ending.end) this.#deps.peers.broadcast(this.#message());
  }

  #message(): RoomMessage {
    const { open, clock } = this.#deps;
    const turns = open.state.turns.map((turn) => ({
      opened: turn.opened,
      seats: turn.seats,
      moved: open.movesFor(turn).map((move) => move.seat),
      remaining: turn.deadline && turn.deadline - clock.now,
    }));
    return { type: "turn", turns };
  }
}
