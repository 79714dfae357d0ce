import { sameTurn, type TurnKey } from "../../../core/match.ts";
import type { TurnView } from "../../../core/wire/messages.ts";
import type { Turn } from "../../client.ts";

/** Says whose turn it is. The state decides who moves, and the room adds who has moved and how long is left. */
export class TurnTracker {
  /** The turn that the client's state is waiting for. */
  key: TurnKey | undefined;
  #open: (TurnView & { deadline?: number })[] = [];

  get turn(): Turn | undefined {
    const { key } = this;
    const open = key && this.#open.find((turn) => sameTurn(turn, key));
    return key && { active: [...key.seats], moved: [...(open?.moved ?? [])], deadline: open?.deadline };
  }

  /** A room without a referee has a turn open for each that some client has reported, so there may be several. */
  receive(turns: TurnView[], now: number): void {
    this.#open = turns.map((turn) => ({
      ...turn,
      deadline: turn.remaining === undefined ? undefined : now + turn.remaining,
    }));
  }

  /** The first of these seats that has yet to move in this turn. */
  firstToMove(seats: readonly number[]): number | undefined {
    const { turn } = this;
    return seats.find((seat) => turn?.active.includes(seat) && !turn.moved.includes(seat));
  }
}
