import type { Game } from "../../../core/game.ts";
import { range } from "../../../core/numbers.ts";
import { parsePayload } from "../../../core/payload.ts";
import type { RoomView, Welcome } from "../../../core/wire/messages.ts";
import type { SeatView } from "../../client.ts";
import { gradeLink } from "../../stats.ts";

/** What the room last said of itself: its phase, its options, who sits where, and which seats are this client's. */
export class Roster {
  room: RoomView | undefined;
  /** This client's id among the members. A spectator has none. */
  member: number | undefined;
  localSeats: readonly number[] = [];
  /** A copy of `localSeats` for the page, which may sort it or worse. */
  shownSeats: readonly number[] = [];
  /** These three have been through the game's schemas. */
  seats: Omit<SeatView, "away">[] = [];
  players: unknown[] = [];
  options: unknown;
  readonly #game: Game;

  constructor(game: Game) {
    this.#game = game;
  }

  get isSeated(): boolean {
    return this.localSeats.length > 0;
  }

  get isHost(): boolean {
    return this.isSeated && this.room?.members[0]?.id === this.member;
  }

  /** Whether the room has a match running. This client may still be behind in one that is over. */
  get inMatch(): boolean {
    return this.room?.phase === "playing";
  }

  welcome({ member, seats }: Welcome): void {
    this.member = member;
    this.localSeats = seats;
    this.shownSeats = [...seats];
  }

  receive(room: RoomView): void {
    const { rules, identity } = this.#game;
    this.room = room;
    this.options = parsePayload(rules.options, room.options ?? {}, "options").value;
    this.seats = room.members
      .flatMap(({ seats, players, ready, online, rtt, jitter }) =>
        seats.map((seat, index) => ({
          seat,
          player: parsePayload(rules.player, players[index] ?? undefined, "player").value,
          local: this.localSeats.includes(seat),
          ready,
          online,
          rtt,
          grade: gradeLink(rtt, jitter),
        })),
      )
      .sort((a, b) => a.seat - b.seat);
    this.players = range(identity.seats.max).map((seat) => this.seats.find((view) => view.seat === seat)?.player);
  }
}
