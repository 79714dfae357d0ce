import { RollroomError } from "../core/errors.ts";
import { payloadBytes } from "../core/payload.ts";
import type { ClientMessage, RoomMessage } from "../core/wire/messages.ts";
import type { Driver, MatchContext } from "./context.ts";
import type { Peer } from "./peer.ts";
import type { Member } from "./room-record.ts";
import type { TurnDriver } from "./turn-driver.ts";

type Action = Extract<ClientMessage, { type: "command" | "move" }>;

/** What one member may add to one segment of the log, so that a full room's commands fit a stored value. */
const COMMAND_BYTES_PER_SEGMENT = 48_000;

/** Takes commands and moves exactly once, and tells the sender what became of each. */
export class Actions {
  readonly #match: MatchContext;
  readonly #driver: Driver;
  readonly #turns: TurnDriver | undefined;
  readonly #answers: [Peer, RoomMessage][] = [];
  readonly #spent = new WeakMap<Member, { segment: number; bytes: number }>();

  constructor(match: MatchContext, driver: Driver, turns: TurnDriver | undefined) {
    this.#match = match;
    this.#driver = driver;
    this.#turns = turns;
  }

  receive(peer: Peer, member: Member, action: Action): void {
    const counter = action.type === "move" ? "lastMove" : "lastCommand";
    const done = { type: "done", of: action.type, id: action.id } as const;
    try {
      if (action.id > member[counter]) {
        this.#apply(member, action);
        member[counter] = action.id;
        this.#match.context.saveRoom();
      }
      this.#answers.push([peer, done]);
    } catch (error) {
      if (!(error instanceof RollroomError)) throw error;
      this.#answers.push([peer, { ...done, problem: { code: error.code, message: error.message } }]);
    }
  }

  /** Comes after the frames, so that a client has the new state by the time that `play` resolves. */
  answer(): void {
    for (const [peer, answer] of this.#answers.splice(0)) peer.tell(answer);
  }

  #apply(member: Member, action: Action): void {
    if (this.#match.record.end) throw new RollroomError("not_allowed", "The match is over.");
    if (!member.seats.includes(action.seat)) throw new RollroomError("not_allowed", "That seat is someone else's.");
    if (action.type === "command") {
      this.#charge(member, payloadBytes(action));
      this.#driver.command(member, action.seat, action.data);
    } else if (this.#turns) this.#turns.move(member, action);
    else throw new RollroomError("not_allowed", "Only a turn game has moves.");
  }

  #charge(member: Member, cost: number): void {
    const { ledger, record } = this.#match;
    const segment = Math.floor(ledger.log.confirmed / record.segmentFrames);
    const spent = this.#spent.get(member);
    const bytes = cost + (spent?.segment === segment ? spent.bytes : 0);
    if (bytes > COMMAND_BYTES_PER_SEGMENT) {
      throw new RollroomError("rate_limited", "Too many commands. What changes every frame belongs in the input.");
    }
    this.#spent.set(member, { segment, bytes });
  }
}
