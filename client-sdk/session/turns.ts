import { RollroomError } from "../../core/errors.ts";
import { sameTurn, type TurnKey } from "../../core/match.ts";
import { mirrorState } from "../../core/state/index.ts";
import { judgeMove } from "../../core/turn-rules.ts";
import type { MoveMessage, TurnView } from "../../core/wire/messages.ts";
import type { World } from "../../core/world.ts";
import type { Turn } from "../client.ts";
import type { SessionContext } from "./context.ts";

/** A client's side of a turn game: the state as the page sees it, and whose turn it is. */
export class Turns {
  /** A fresh copy each turn, so that a UI library sees that it changed. */
  state: unknown;
  readonly #context: SessionContext;
  #key: TurnKey | undefined;
  #shown: { world: World; frame: number } | undefined;
  #reported = false;
  #open: (TurnView & { deadline?: number })[] = [];

  constructor(context: SessionContext) {
    this.#context = context;
  }

  get turn(): Turn | undefined {
    const key = this.#key;
    const open = key && this.#open.find((turn) => sameTurn(turn, key));
    return key && { active: key.seats, moved: open?.moved ?? [], deadline: open?.deadline };
  }

  receive(turns: TurnView[]): void {
    const now = this.#context.options.now();
    this.#open = turns.map((turn) => ({
      ...turn,
      deadline: turn.remaining === undefined ? undefined : now + turn.remaining,
    }));
    this.#context.changed();
  }

  /** The state was replaced, or the room may not have heard the last report. */
  invalidate(): void {
    this.#shown = undefined;
  }

  follow(world: World, live: boolean): void {
    const { link, seats, game } = this.#context;
    if (this.#shown?.world !== world || this.#shown.frame !== world.frame) {
      this.#shown = { world, frame: world.frame };
      this.state = game.rules.snapshot ? world.state : mirrorState(world.state, undefined);
      this.#key = world.turn;
      this.#reported = false;
      this.#context.changed();
    }
    if (this.#reported || !live || !this.#key || seats.length === 0) return;
    this.#reported = true;
    link.tell({ type: "active", frame: world.frame, ...this.#key });
  }

  /** The move as the room wants it, or what the room or the other clients would object to. */
  prepare(data: unknown, seatWanted: number | undefined): Omit<MoveMessage, "type" | "id"> | RollroomError {
    const { game, seats } = this.#context;
    const { turn } = this;
    const mayMove = (seat: number) => turn?.active.includes(seat) && !turn.moved.includes(seat);
    const seat = (seatWanted === undefined ? seats : [seatWanted]).find(mayMove);
    if (seat === undefined || !this.#key || !this.#shown)
      return new RollroomError("out_of_turn", "It is not this player's turn.");
    const { problem } = judgeMove(game, this.state, seat, data);
    if (problem !== undefined) return new RollroomError("illegal_move", problem);
    return { seat, data, frame: this.#shown.frame, ...this.#key };
  }

  /** Judges a move again, if it crossed some other frame and its turn is still open. */
  revise(move: MoveMessage): MoveMessage | RollroomError | undefined {
    const crossed = move.frame < (this.#shown?.frame ?? 0);
    if (!crossed || move.opened !== this.#key?.opened) return undefined;
    const prepared = this.prepare(move.data, move.seat);
    return prepared instanceof RollroomError ? prepared : { ...move, ...prepared };
  }
}
