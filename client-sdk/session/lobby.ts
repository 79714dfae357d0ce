import { gameError, RollroomError } from "../../core/errors.ts";
import { range } from "../../core/numbers.ts";
import { parsePayload } from "../../core/payload.ts";
import type { ClientMessage, RoomView } from "../../core/wire/messages.ts";
import type { SeatView } from "../client.ts";
import { gradeLink } from "../stats.ts";
import type { SessionContext } from "./context.ts";

type Wish = Extract<ClientMessage, { type: "ready" | "player" | "options" }>;

/** A client's side of the room between matches: who is there, what it has asked for, and loading. */
export class Lobby {
  seats: Omit<SeatView, "away">[] = [];
  players: unknown[] = [];
  options: unknown;
  readonly #context: SessionContext;
  readonly #whenLoaded: (error?: RollroomError) => void;
  /** What has been asked for since the last match began. A socket can die with any of it on the way. */
  readonly #wishes = new Map<string, Wish>();
  #loadingRound = -1;
  #loadedRound = -1;
  #reportedRound = -1;

  constructor(context: SessionContext, whenLoaded: (error?: RollroomError) => void) {
    this.#context = context;
    this.#whenLoaded = whenLoaded;
  }

  get loaded(): boolean {
    return this.#loadedRound === this.#context.room?.round;
  }

  wish(wish: Wish): void {
    const { room, link } = this.#context;
    if (room?.phase === "playing") {
      throw new RollroomError("not_allowed", "The match has started. Change that after it, or send a command.");
    }
    this.#wishes.set(wish.type + ("index" in wish ? wish.index : ""), wish);
    link.tell(wish);
  }

  /** `fresh` is for the first view on a socket. */
  receive(room: RoomView, fresh: boolean): void {
    const context = this.#context;
    const { rules, identity } = context.game;
    const sameRound = room.round === context.room?.round;
    context.room = room;
    this.options = parsePayload(rules.options, room.options ?? {}, "options").value;
    this.seats = room.members
      .flatMap(({ seats, players, ready, online, rtt, jitter }) =>
        seats.map((seat, index) => {
          const player = parsePayload(rules.player, players[index] ?? undefined, "player").value;
          return {
            seat,
            player,
            local: context.seats.includes(seat),
            ready,
            online,
            rtt,
            grade: gradeLink(rtt, jitter),
          };
        }),
      )
      .sort((a, b) => a.seat - b.seat);
    this.players = range(identity.seats.max).map((seat) => this.seats.find((view) => view.seat === seat)?.player);
    context.changed();

    if (room.phase === "playing" || (room.phase === "ended" && !sameRound)) this.#wishes.clear();
    if (fresh) {
      this.#reportedRound = -1;
      for (const wish of this.#wishes.values()) context.link.tell(wish);
    }
    if (room.phase !== "lobby" && room.round !== this.#loadingRound) this.#load(room.round);
  }

  /** The room waits for the latency to be measured too, since each client's input delay is chosen from it. */
  advance(): void {
    const { room, link, seats } = this.#context;
    const due = room?.phase === "loading" && room.round !== this.#reportedRound && seats.length > 0;
    if (!due || !this.loaded || !link.measured) return;
    this.#reportedRound = room.round;
    link.tell({ type: "loaded", round: room.round });
  }

  #load(round: number): void {
    const { load } = this.#context.options;
    const { options, players } = this;
    this.#loadingRound = round;
    if (!load) {
      this.#loadedRound = round;
      return;
    }
    new Promise((resolve) => resolve(load({ options, players }))).then(
      () => {
        this.#loadedRound = Math.max(this.#loadedRound, round);
        this.#whenLoaded();
      },
      (cause) => this.#whenLoaded(gameError("load failed", cause)),
    );
  }
}
