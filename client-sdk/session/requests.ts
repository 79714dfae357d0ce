import { RollroomError } from "../../core/errors.ts";
import type { ClientMessage, MoveMessage, RoomMessage, Welcome } from "../../core/wire/messages.ts";
import type { SessionContext } from "./context.ts";
import type { Turns } from "./turns.ts";

type CommandMessage = Extract<ClientMessage, { type: "command" }>;

interface PendingMove {
  message: MoveMessage;
  resolve(): void;
  reject(error: RollroomError): void;
}

const MAX_PENDING_COMMANDS = 64;

/** Commands and moves that the room has not answered. Each is sent again on every new socket until it has. */
export class Requests {
  readonly #context: SessionContext;
  #commands: CommandMessage[] = [];
  #move: PendingMove | undefined;
  #lastCommand = 0;
  #lastMove = 0;

  constructor(context: SessionContext) {
    this.#context = context;
  }

  get pendingMove(): unknown {
    return this.#move?.message.data;
  }

  /** After a reload, numbering goes on from where the last page left it. */
  welcome({ lastCommand, lastMove }: Welcome): void {
    this.#lastCommand = Math.max(this.#lastCommand, lastCommand);
    this.#lastMove = Math.max(this.#lastMove, lastMove);
  }

  resend(): void {
    for (const command of this.#commands) this.#context.link.tell(command);
    if (this.#move) this.#context.link.tell(this.#move.message);
  }

  command(seat: number, data: unknown, live: boolean): void {
    if (this.#commands.length >= MAX_PENDING_COMMANDS) {
      throw new RollroomError("rate_limited", `${MAX_PENDING_COMMANDS} commands are already on their way.`);
    }
    const message: CommandMessage = { type: "command", id: ++this.#lastCommand, seat, data };
    this.#commands.push(message);
    if (live) this.#context.link.tell(message);
  }

  move(move: Omit<MoveMessage, "type" | "id">, live: boolean): Promise<void> {
    if (this.#move) throw new RollroomError("out_of_turn", "The last move is still on its way. Await it first.");
    const message: MoveMessage = { type: "move", id: ++this.#lastMove, ...move };
    return new Promise((resolve, reject) => {
      this.#move = { message, resolve, reject };
      this.#context.changed();
      if (live) this.#context.link.tell(message);
    });
  }

  done({ of, id, problem }: Extract<RoomMessage, { type: "done" }>, turns: Turns | undefined): void {
    const error = problem && new RollroomError(problem.code, problem.message);
    if (of === "command") {
      this.#commands = this.#commands.filter((command) => command.id !== id);
      if (error) this.#context.events.emit("error", error);
    } else if (this.#move?.message.id === id) this.#answerMove(this.#move, error, turns);
  }

  settleMove(error: RollroomError | undefined): void {
    if (error) this.#move?.reject(error);
    else this.#move?.resolve();
    this.#move = undefined;
    this.#context.changed();
  }

  /** A move that was refused only because it crossed a command goes again. */
  #answerMove(move: PendingMove, error: RollroomError | undefined, turns: Turns | undefined): void {
    const revised = (error?.code === "out_of_turn" && turns?.revise(move.message)) || error;
    if (revised === undefined || revised instanceof RollroomError) this.settleMove(revised);
    else {
      move.message = revised;
      this.#context.link.tell(revised);
    }
  }
}
