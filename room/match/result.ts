import { messageOf, RollroomError } from "../../core/errors.ts";
import { payloadBytes } from "../../core/game/payload.ts";
import type { EndReason, MatchEnd, MatchHeader, MatchPlayer } from "../../core/log/match.ts";
import type { Clock, HookNotice, MadeBy, SeatedUser } from "../host.ts";
import type { Row, Stored } from "../storage/row.ts";
import type { LogReader } from "./log-store.ts";
import type { Telemetry } from "./telemetry.ts";

/** Of those who dropped in and left again. There can be any number, and they share one stored value. */
const MAX_PASSERS_BY_BYTES = 64_000;
const MAX_ERROR_LENGTH = 2000;

/** How the parts of a match end it, and learn that it has ended. */
export type Ending = Pick<MatchResult, "end" | "declareEnd">;

export interface ResultListener {
  clock: Clock;
  callHook(notice: HookNotice): void;
  onEnd(): void;
}

/** What the server's hooks are told of the match besides its result. */
interface About {
  number: number;
  header: MatchHeader;
  log: Pick<LogReader, "confirmed">;
  telemetry: Telemetry;
}

interface State {
  refereed: boolean;
  madeBy: MadeBy;
  startedAt: number | undefined;
  end: Omit<MatchEnd, "players"> | undefined;
  /** Everyone who has held a seat, by seat and then in the order of their coming. */
  users: readonly SeatedUser[];
  /** The version that has taken over a turn match, if one has. */
  migratedTo: number | undefined;
  /** Set if a deploy took a tick match's referee away. */
  lostReferee: MatchEnd["problem"];
}

const asPublic = ({ user: _user, profile: _profile, leftAt: _leftAt, ...player }: SeatedUser): MatchPlayer => player;

/** Who played a match and how it ended. It tells the server's hooks about both. */
export class MatchResult {
  readonly #about: About;
  readonly #listener: ResultListener;
  readonly #state: Stored<State>;
  #end: MatchEnd | undefined;

  /** `start` is given for a new match. */
  constructor(
    row: Row,
    about: About,
    listener: ResultListener,
    start?: { refereed: boolean; madeBy: MadeBy; players: SeatedUser[] },
  ) {
    this.#about = about;
    this.#listener = listener;
    this.#state = row.claim<State>({
      refereed: start?.refereed ?? false,
      madeBy: start?.madeBy ?? "players",
      startedAt: start && listener.clock.now,
      end: undefined,
      users: start?.players ?? [],
      migratedTo: undefined,
      lostReferee: undefined,
    });
    if (start) listener.callHook({ type: "matchStart", notice: this.#summary });
  }

  /** As anyone may see it, with no user ids. */
  get end(): MatchEnd | undefined {
    const { end, users } = this.#state.value;
    this.#end ??= end && { ...end, players: users.map(asPublic) };
    return this.#end;
  }

  get refereed(): boolean {
    return this.#state.value.refereed;
  }

  /** The version of the rules that the match is played under now. */
  get version(): number {
    return this.#state.value.migratedTo ?? this.#about.header.game.version;
  }

  /** From now on the room runs this version of a turn game's rules. */
  takeOver(version: number): void {
    if (version !== this.version) this.#state.set({ migratedTo: version });
    this.#state.set({ refereed: true });
  }

  /** From now on the players' word has to do. Returns what the server's log is to say. */
  loseReferee(): RollroomError {
    const { name, version } = this.#about.header.game;
    const message = `The server no longer has version ${version} of ${name}, so this match ends on its players' word.`;
    this.#state.set({ refereed: false, lostReferee: { code: "needs_referee", message } });
    return new RollroomError("needs_referee", message);
  }

  /** For those who drop in. A bot that gives way to one is not named any more. */
  seat(players: readonly SeatedUser[]): void {
    const isTaken = (seat: number) => players.some((player) => player.seat === seat);
    const others = this.#state.value.users.filter(({ seat, left }) => left || !isTaken(seat));
    const users = [...players.map((player) => ({ ...player, droppedIn: true })), ...others.reverse()];
    let bytes = 0;
    const kept = users.filter((user) => {
      if (!user.droppedIn || !user.left) return true;
      bytes += payloadBytes(user);
      return bytes <= MAX_PASSERS_BY_BYTES;
    });
    this.#state.set({ users: kept.reverse().sort((a, b) => a.seat - b.seat) });
  }

  /** Whoever has these seats has left them. With `toBot`, the bot plays on in their place. */
  unseat(seats: readonly number[], left: MatchPlayer["left"], toBot = false): void {
    const leftAt = this.#listener.clock.now;
    const leaving = (user: SeatedUser) => ({ ...user, left, leftAt, ...(toBot && { bot: true }) });
    const users = this.#state.value.users.map((user) =>
      seats.includes(user.seat) && !user.left ? leaving(user) : user,
    );
    this.#state.set({ users });
  }

  /** Whoever has these seats has turned out to be this user. */
  identify(seats: readonly number[], user: string): void {
    const named = (holder: SeatedUser) => (seats.includes(holder.seat) && !holder.left ? { ...holder, user } : holder);
    this.#state.set({ users: this.#state.value.users.map(named) });
  }

  /** Everyone who has held this seat, in the order of their coming. */
  holdersOf(seat: number): SeatedUser[] {
    return this.#state.value.users.filter((user) => user.seat === seat);
  }

  announceTurn(seats: readonly number[], deadline: number | undefined): void {
    const players = this.#state.value.users.filter(({ seat, bot, left }) => seats.includes(seat) && !bot && !left);
    if (players.length > 0) this.#listener.callHook({ type: "turn", notice: { ...this.#match, players, deadline } });
  }

  /** Only the first call counts. */
  declareEnd(
    reason: EndReason,
    { error, ...details }: Partial<Pick<MatchEnd, "frame" | "result" | "problem">> & { error?: unknown } = {},
  ): void {
    if (this.end) return;
    const { log, telemetry } = this.#about;
    const { refereed, lostReferee, startedAt } = this.#state.value;
    const end = { reason, frame: log.confirmed, ...details, refereed };
    if (lostReferee) end.problem ??= lostReferee;
    this.#state.set({ end });
    this.#listener.onEnd();
    const cause = error ?? end.problem?.message;
    const notice = {
      ...this.#summary,
      ...end,
      error: reason === "game_error" ? messageOf(cause).slice(0, MAX_ERROR_LENGTH) : undefined,
      crash: telemetry.crash,
      desyncs: telemetry.desyncs,
      durationMs: startedAt === undefined ? undefined : this.#listener.clock.now - startedAt,
      telemetry: [...telemetry.bySeat],
    };
    this.#listener.callHook({ type: "matchEnd", notice });
  }

  /** Ends the match if its log has grown too large to be a replay. */
  limitLog(bytes: number, maxBytes: number): void {
    if (bytes < maxBytes) return;
    const message = `The match's log reached ${maxBytes} bytes. Send smaller moves, or play shorter matches.`;
    this.declareEnd("too_long", { problem: { code: "too_large", message } });
  }

  get #summary() {
    const { madeBy, startedAt, users } = this.#state.value;
    const options = this.#about.header.options as object | undefined;
    return { ...this.#match, madeBy, startedAt, options, players: [...users] };
  }

  get #match() {
    return { game: { name: this.#about.header.game.name, version: this.version }, match: this.#about.number };
  }
}
