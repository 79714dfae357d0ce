import type { LatePolicy } from "../../core/definition.ts";
import { RollroomError } from "../../core/errors.ts";
import { type GameIdentity, isTurnGame } from "../../core/identity.ts";
import type { ClientMessage, Hello, Phase } from "../../core/wire/messages.ts";
import { type Clock, NEVER } from "../host.ts";
import type { RoomSettings } from "../settings.ts";
import type { Row, Stored } from "../storage/row.ts";
import { countSeats, isOnline, type Member, type Members } from "./members.ts";

export type LobbyMessage = Extract<ClientMessage, { type: "ready" | "player" | "options" | "link" | "loaded" }>;

/** How long the room waits for all those whom a matchmaker sent to it. */
const GATHER_MS = 5000;
/** Long enough to reload a page. */
const REMATCH_GRACE_SECONDS = 15;

interface State {
  phase: Phase;
  /** Counts the attempts to start, so that a `loaded` for an older line-up is not believed. */
  round: number;
  options: unknown;
  late: LatePolicy;
  /** How many seats a matchmaker has sent here, while the room waits for them. */
  gather: number | undefined;
  /** When the wait for those seats, or for members that are still loading, is over. */
  waitUntil: number | undefined;
}

interface Dependencies {
  game: GameIdentity;
  members: Members;
  clock: Clock;
  settings: Pick<RoomSettings, "awaySeconds" | "loadSeconds">;
}

/** Takes the room from waiting through loading to playing, and back for a rematch. */
export class Lobby {
  readonly #deps: Dependencies;
  readonly #state: Stored<State>;

  /** `creator` is the hello that is creating the room, if one is. */
  constructor(row: Row, deps: Dependencies, creator?: Hello) {
    this.#deps = deps;
    this.#state = row.claim<State>({
      phase: "lobby",
      round: 0,
      options: creator?.options,
      late: creator?.late ?? "fill",
      gather: undefined,
      waitUntil: undefined,
    });
  }

  get state(): Readonly<Pick<State, "phase" | "round" | "options" | "late">> {
    return this.#state.value;
  }

  get alarm(): number {
    return this.#state.value.waitUntil ?? NEVER;
  }

  /** A spectator may have created the room and asked for nothing, so the first player's wishes count too. */
  greetFirstMember({ options, gather }: Hello): void {
    const waitUntil = gather && this.#deps.clock.now + GATHER_MS;
    this.#state.set({ options: this.state.options ?? options, gather, waitUntil });
  }

  /** Throws `not_allowed` for a change that this member may not make now. */
  receive(member: Member, message: LobbyMessage): void {
    const { members } = this.#deps;
    const { id } = member;
    if (message.type === "link") members.update(id, { link: { rtt: message.rtt, jitter: message.jitter } });
    else if (message.type === "loaded") members.update(id, { loaded: message.round });
    else if (this.state.phase === "playing") {
      // Being ready for a match that has started is no mistake.
      if (message.type === "ready" && message.ready) return;
      throw new RollroomError("not_allowed", "The match has started. Change that after it, or send a command.");
    } else if (message.type === "ready") members.update(id, { ready: message.ready });
    else {
      if (message.type === "player" && message.index < member.seats.length) {
        members.update(id, { players: member.players.with(message.index, message.data) });
      } else if (message.type === "options" && id === members.all[0].id) this.#state.set({ options: message.data });
      else throw new RollroomError("not_allowed", `This client may not change that ${message.type} data.`);
      this.restartLoading();
    }
  }

  /** For a change of the line-up or the options: what the members have loaded was for the old ones. */
  restartLoading(): void {
    if (this.state.phase === "loading") this.#state.set({ phase: "lobby", waitUntil: undefined });
  }

  /** When an offline member loses its seats. `isRematch` says that the room has had a match already. */
  seatExpiresAt({ offlineSince }: Member, isRematch: boolean): number {
    const { game, members, settings } = this.#deps;
    // In a turn game, being offline is the normal way to wait.
    if (offlineSince === undefined || isTurnGame(game)) return NEVER;
    const online = members.all.filter(isOnline);
    const othersCouldStart =
      isRematch &&
      this.state.phase !== "playing" &&
      online.every(({ ready }) => ready) &&
      countSeats(online) >= game.seats.min;
    return offlineSince + 1000 * Math.min(settings.awaySeconds, othersCouldStart ? REMATCH_GRACE_SECONDS : NEVER);
  }

  /** Does what is due. Returns true if the phase has become "playing", and a match must start. */
  advance(): boolean {
    if (this.state.phase === "playing") return false;
    const { game, members, clock, settings } = this.#deps;
    const { phase, round, gather, waitUntil = clock.now } = this.#state.value;
    const seated = countSeats(members.all);
    const waitIsOver = clock.now >= waitUntil;
    if (gather) {
      if (!waitIsOver && seated < gather) return false;
      this.#state.set({ gather: undefined, waitUntil: undefined });
    }
    // A turn game can start while its host is asleep.
    const attending = isTurnGame(game) || members.all.every(isOnline);
    if (!attending || seated < game.seats.min || !members.all.every(({ ready }) => ready)) this.restartLoading();
    else if (phase !== "loading") {
      this.#state.set({ phase: "loading", round: round + 1, waitUntil: clock.now + settings.loadSeconds * 1000 });
    } else if (waitIsOver || members.all.filter(isOnline).every(({ loaded }) => loaded === round)) {
      this.#state.set({ phase: "playing", waitUntil: undefined });
      return true;
    }
    return false;
  }

  /** A rematch needs everyone to be ready again. */
  matchEnded(): void {
    this.#state.set({ phase: "ended" });
    this.#deps.members.updateAll({ ready: false });
  }
}
