import { RollroomError } from "../../core/errors.ts";
import type { GameIdentity } from "../../core/game/identity.ts";
import type { MatchPlayer } from "../../core/log/match.ts";
import { range } from "../../core/numbers.ts";
import type { Hello, Problem } from "../../core/wire/messages.ts";
import type { Visitor } from "../host.ts";
import type { Match } from "../match/match.ts";
import type { Peers } from "../peers/peers.ts";
import { type AccessList, KICKED } from "./access-list.ts";
import type { Bots } from "./bots.ts";
import type { Lobby } from "./lobby.ts";
import type { Expel, Member, Members } from "./members.ts";
import type { Receipts } from "./receipts.ts";

interface Dependencies {
  game: GameIdentity;
  members: Members;
  bots: Bots;
  access: AccessList;
  receipts: Pick<Receipts, "forget">;
  lobby: Lobby;
  peers: Pick<Peers, "of" | "all">;
  runningMatch(): Match | undefined;
}

/** A player whom the room itself removes, for a clock that runs fast or a state that differs, counts as kicked. */
const howLeft = ({ code }: Problem): MatchPlayer["left"] =>
  code === "closed" ? "quit" : code === "seat_expired" ? "expired" : "kicked";

/** Gives seats to people and bots, and takes them back. A person comes before a bot. */
export class Seating {
  readonly #deps: Dependencies;

  constructor(deps: Dependencies) {
    this.#deps = deps;
  }

  /** Seats all of the hello's players, or throws and seats none. A shared screen becomes a member with no seat. */
  seat(
    hello: Pick<Hello, "token" | "localSeats" | "player" | "ready">,
    { user, profile, matched }: Visitor,
    firstChoice?: number,
  ): Member {
    const { members, bots, lobby, runningMatch } = this.#deps;
    const seats = this.#choose(hello.localSeats, this.#freeSeats(firstChoice));
    const match = seats.length > 0 ? runningMatch() : undefined;
    const displaced = bots.all.filter(({ seat }) => seats.includes(seat));
    const member = members.draft({
      token: hello.token,
      user,
      profile,
      matched: matched?.order !== undefined || undefined,
      seats,
      players: seats.map(() => hello.player),
      ready: hello.ready,
      loaded: 0,
      match: match?.record.number ?? 0,
      displaced: match && displaced.length > 0 ? displaced : undefined,
      maxRollback: 0,
    });
    match?.join(member);
    bots.remove(seats);
    members.add(member);
    lobby.restartLoading();
    return member;
  }

  readonly expel: Expel = (memberId: number, problem: Problem) => {
    const { game, members, bots, receipts, lobby, peers, runningMatch } = this.#deps;
    const member = members.get(memberId);
    if (!member) return;
    const match = member.seats.length > 0 ? runningMatch() : undefined;
    members.remove(member, problem);
    receipts.forget(memberId);
    peers.of(memberId)?.refuse(problem);
    // The last leave is not played, since few games can step with nobody at the table.
    const isLast = members.all.length === 0;
    match?.record.result.unseat(member.seats, howLeft(problem), game.standIn && !isLast);
    if (match && isLast) match.record.result.declareEnd("abandoned");
    else if (match) bots.add(match.leave(member));
    lobby.noteDeparture();
    if (members.withScreen.length === 0) this.#clearTable();
  };

  /** Removes a user from every place in the room, and keeps them out. */
  ban(user: string): void {
    const { members, access, peers } = this.#deps;
    access.ban(user);
    for (const member of members.withScreen) if (member.user === user) this.expel(member.id, KICKED);
    for (const peer of peers.all()) if (peer.user === user) peer.refuse(KICKED);
  }

  /** Between matches, the bots that gave way to people come back to the seats that those have left. */
  recallBots(): void {
    const { game, members, bots, lobby } = this.#deps;
    if (bots.asked.length === 0 || members.all.length === 0 || lobby.state.phase === "playing" || !game.bots) return;
    const empty = this.#emptySeats();
    const back = bots.asked.filter(({ seat }) => empty.includes(seat));
    if (back.length > 0) bots.add(back);
    if (!lobby.botsMakeUpNumbers) return;
    while (!lobby.areEnough(members.all)) bots.add([{ seat: this.#emptySeats()[0], player: bots.asked[0].player }]);
  }

  /** The seats that a newcomer could take now. */
  openSeats(among = this.#freeSeats()): number[] {
    const match = this.#deps.runningMatch();
    if (this.#deps.lobby.isLineUpFinal) return [];
    return among.filter((seat) => match?.mayDropIn(seat) ?? true);
  }

  /** Throws unless the game has a bot. */
  requireBots(): void {
    const { game } = this.#deps;
    if (!game.bots)
      throw new RollroomError("not_allowed", `${game.name} has no bot. Give its definition a bot function.`);
  }

  /** Adds a bot for each of `players`, as far as there are empty seats from `first` on. */
  fillWithBots(players: readonly unknown[], first = 0): void {
    const seats = this.#emptySeats().filter((seat) => seat >= first);
    for (const [index, player] of players.slice(0, seats.length).entries()) {
      this.#deps.bots.ask({ seat: seats[index], player: player ?? undefined });
    }
  }

  addBot(player: unknown): void {
    const { bots, lobby, runningMatch } = this.#deps;
    this.requireBots();
    lobby.restartLoading();
    const [seat] = this.#choose(1, this.#emptySeats());
    runningMatch()?.addBot({ seat, player });
    bots.ask({ seat, player });
  }

  removeBot(seat: number): void {
    const { bots, lobby, runningMatch } = this.#deps;
    bots.dismiss((other) => other === seat);
    runningMatch()?.record.result.unseat([seat], "kicked");
    runningMatch()?.removeBot(seat);
    lobby.restartLoading();
  }

  /** With no host left, nobody could undo the last one's lock, and the next players did not ask for these bots. */
  #clearTable(): void {
    const { bots, access, lobby } = this.#deps;
    if (!lobby.isReserved) access.lock(false);
    access.mute(false);
    bots.dismiss(() => true);
  }

  /** The empty seats, beginning at `first`, and then the bots'. */
  #freeSeats(first = 0): number[] {
    const empty = this.#emptySeats();
    return [
      ...empty.filter((seat) => seat >= first),
      ...empty.filter((seat) => seat < first),
      ...this.#deps.bots.all.map(({ seat }) => seat),
    ];
  }

  #emptySeats(): number[] {
    const { game, members, bots } = this.#deps;
    const taken = new Set([...members.all.flatMap(({ seats }) => seats), ...bots.all.map(({ seat }) => seat)]);
    return range(game.seats.max).filter((seat) => !taken.has(seat));
  }

  #choose(wanted: number, available: number[]): number[] {
    if (available.length < wanted) {
      throw new RollroomError("room_full", `This room has ${available.length} free seats, and ${wanted} were needed.`);
    }
    const open = wanted > 0 ? this.openSeats(available) : [];
    if (open.length < wanted) {
      throw new RollroomError("match_started", "The match has started. Spectate, or join when it is over.");
    }
    return open.slice(0, wanted).sort((a, b) => a - b);
  }
}
