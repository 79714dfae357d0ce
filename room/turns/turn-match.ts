import { gameError, RollroomError, runningGame } from "../../core/errors.ts";
import type { Game } from "../../core/game/game.ts";
import { blameMoves } from "../../core/game/turn-rules.ts";
import { MAX_TURN_FRAMES } from "../../core/limits.ts";
import type { LogEvent, TurnEvent } from "../../core/log/match.ts";
import type { Hello, MoveMessage, Problem } from "../../core/wire/messages.ts";
import type { UpRecord } from "../../core/wire/records.ts";
import type { Fetch } from "../audience/messages.ts";
import { type Deadlines, NEVER, type SeatedUser } from "../host.ts";
import type { Match, MatchDependencies, MatchMessage } from "../match/match.ts";
import type { MatchRecord } from "../match/record.ts";
import { Requests } from "../match/requests.ts";
import type { Bot } from "../membership/bots.ts";
import { isOnline, type Member, usersOf } from "../membership/members.ts";
import type { Peer } from "../peers/peer.ts";
import { stateTooLarge } from "../settings.ts";
import type { Stored } from "../storage/row.ts";
import { MatchState } from "./match-state.ts";
import { OpenTurn, type Turn } from "./open-turn.ts";
import { StandIns } from "./stand-ins.ts";
import { TurnBots } from "./turn-bots.ts";
import { type ShownScene, ViewDelivery } from "./view-delivery.ts";

const BOT_SECONDS = 1;
const STAND_IN_SECONDS = 15;
/** A longer wait is left to the alarm, so that the room can sleep through it. */
const LONGEST_TIMER_MS = 10_000;
/** Telling everyone of each move costs the square of the number of seats. */
const MOST_SEATS_TOLD_AT_ONCE = 16;
/** Rules that fail once usually fail again, so only the first few faults after each wake go to the server's log. */
const MAX_FAULTS_LOGGED = 5;
/** It is all that a player is told, since the error's own text could give a secret away. */
const UNDONE: Problem = {
  code: "game_error",
  message: "The game failed on that, so it was undone. The server's log says why.",
};
const BEGUN_WITHOUT: Problem = {
  code: "game_error",
  message: "The game failed on this player's data, so the match began without it. The server's log says why.",
};

/** The rules that a turn match goes on with. */
export interface TurnRules {
  game: Game;
  /** A match from before format 3 has its log run once, by the version that played it if the server has that still. */
  rulesForOldLog: Game;
  /** The server has a newer version, which cannot take the match over. */
  isSuperseded: boolean;
}

/** A match of a turn game. Each completed turn, command and change of a seat is one frame, which only the room runs. */
export class TurnMatch implements Match {
  readonly record: MatchRecord;
  readonly #game: Game;
  readonly #deps: MatchDependencies;
  readonly #state: MatchState;
  readonly #open: OpenTurn;
  readonly #bots: TurnBots;
  readonly #standIns: StandIns;
  readonly #requests: Requests;
  readonly #delivery: ViewDelivery;
  readonly #count: Stored<{ turnsPlayed: number }>;
  #faults = 0;

  /** Throws, and has stored nothing, if these rules cannot go on with a match that is running. */
  constructor(record: MatchRecord, { game, rulesForOldLog, isSuperseded }: TurnRules, deps: MatchDependencies) {
    const { number, row, log, result } = record;
    const { botSeconds = BOT_SECONDS, standInSeconds = STAND_IN_SECONDS } = game.rules;
    const { clock, roster } = deps;
    const state = new MatchState(game, { ...deps, record });
    const announce = (seats: readonly number[], deadline?: number) => result.announceTurn(seats, deadline);
    const standIns = new StandIns(row, game.identity.standIn ? 1000 * standInSeconds : NEVER, roster, clock);
    const heldSince = (toMove: readonly number[], seconds?: number) => standIns.heldSince(toMove, seconds);
    const open = new OpenTurn(state.row, row, { clock, announce, isSuperseded, heldSince });
    // Before format 3 these were in the match's row. Format 1 kept no count, and took every frame for a turn.
    const old = row.claim({ turns: [] as Turn[], turnsPlayed: log.confirmed }).value;
    // Even with no pause, each of the bots' turns is an event of its own, so that they never hold up the room.
    const pauseMs = Math.max(1, 1000 * botSeconds);
    this.record = record;
    this.#game = game;
    this.#deps = deps;
    this.#state = state;
    this.#open = open;
    this.#count = state.row.claim({ turnsPlayed: old.turnsPlayed });
    this.#requests = new Requests(state.row, { ...deps, record, game });
    const logFault = (error: unknown) => this.#logFault(error);
    const passesForEmptySeats = !!game.identity.standIn;
    this.#bots = new TurnBots(state.row, { ...deps, pauseMs, passesForEmptySeats, open, state, logFault });
    this.#standIns = standIns;

    try {
      if (record.isNew) this.#reportBadData(state.start());
      else state.resume(rulesForOldLog);
    } catch (error) {
      state.dispose();
      if (record.isNew) this.#fail(error);
      // A match that is over can still show its result.
      else if (!result.end) throw error;
    }
    if (!result.end) {
      const { position, seconds } = state.present;
      const fault = record.isNew && position.emptySeatFault;
      if (fault) deps.logError(fault);
      open.inherit(old.turns, position.turn, seconds);
      const voided = this.#follow(true);
      for (const seat of voided)
        deps.logError(new RollroomError("illegal_move", `New rules void seat ${seat}'s move.`));
      if (voided.length > 0) this.restartClock();
    }
    const seatsOf = ({ memberId }: Peer) => roster.all.find(({ id }) => id === memberId)?.seats ?? [];
    this.#delivery = new ViewDelivery(
      { number, clock, ending: result, seatsOf, mostToldAtOnce: MOST_SEATS_TOLD_AT_ONCE },
      this.#shown,
    );
  }

  /** Who is still to move, and by when. */
  get turn(): { seats: number[]; deadline?: number } {
    return { seats: this.#open.toMove, deadline: this.#open.shown.deadline };
  }

  /** A player who is connected brings the room back after a crash, so a bot's short pause needs no billed alarm. */
  get deadlines(): Deadlines {
    if (this.#isOver) return { timer: this.#delivery.timer, alarm: NEVER };
    const { clock, roster } = this.#deps;
    const { timesOutAt } = this.#open;
    const { dueAt } = this.#bots;
    const soon = roster.all.some(isOnline) ? clock.now + LONGEST_TIMER_MS : 0;
    const next = Math.min(dueAt, timesOutAt);
    return {
      timer: Math.min(this.#delivery.timer, next <= soon ? next : NEVER),
      alarm: Math.min(timesOutAt, dueAt <= soon ? NEVER : dueAt, this.#standIns.alarm(this.#state.table)),
    };
  }

  /** The room has restarted while these members were connected. */
  noteOutage(members: readonly Member[], isNewVersion: boolean): void {
    const seats = members.flatMap((member) => member.seats);
    if (!this.#isOver) this.#open.noteOutage(seats, isNewVersion);
  }

  /** For a turn whose players could not move, or have to move again. */
  restartClock(): void {
    if (!this.#isOver) this.#open.restart(this.#open.turn, this.#state.present.seconds);
  }

  attach(
    peer: Peer,
    member: Member | undefined,
    { resume, offlineMs }: Pick<Hello, "resume" | "offlineMs">,
  ): undefined {
    this.#delivery.add(peer, resume);
    if (member && !this.#isOver) this.#open.noteReturn(member.seats, offlineMs);
  }

  adopt(peer: Peer): void {
    this.#delivery.adopt(peer);
  }

  detach(peer: Peer): void {
    this.#delivery.remove(peer);
  }

  get dropInBasis(): unknown {
    return this.#state.scene.frame;
  }

  mayDropIn(seat: number): boolean {
    try {
      const wasBots = this.#state.bots.includes(seat) || this.record.result.holdersOf(seat).some(({ bot }) => bot);
      return this.#state.present.position.mayDropIn(seat, wasBots);
    } catch (error) {
      this.#logFault(error);
      return false;
    }
  }

  join(member: Member): void {
    const users = usersOf(member);
    this.#applyOrRefuse(
      users.map(({ seat, player, profile }) => ({ type: "join", seat, player, profile })),
      users,
    );
  }

  addBot({ seat, player }: Bot): void {
    this.#applyOrRefuse([{ type: "bot", seat, player }], [{ seat, player, bot: true }]);
  }

  leave(member: Member): readonly Bot[] {
    const { standIn } = this.#game.identity;
    const users = usersOf(member);
    this.#open.drop(member.seats);
    this.#applyOrEnd(
      users.map(({ seat, player }) => (standIn ? { type: "bot", seat, player } : { type: "leave", seat })),
    );
    return standIn ? users.map(({ seat, player }) => ({ seat, player })) : [];
  }

  removeBot(seat: number): void {
    this.#open.drop([seat]);
    this.#applyOrEnd([{ type: "leave", seat }]);
  }

  receive(peer: Peer, member: Member | undefined, item: MatchMessage | UpRecord | Fetch): void {
    if (item.type === "ping") return;
    if (item.type !== "move" && item.type !== "command") {
      throw new RollroomError("bad_message", `A turn game takes no ${item.type}.`);
    }
    if (!member) return;
    // What arrives after the deadline comes after the timeout, even if the alarm is late.
    this.#playDueTurns();
    this.#requests.receive(peer, member, item, () => {
      if (item.type === "move") this.#takeMove(peer, item);
      else this.#applyOrRefuse([{ type: "command", seat: item.seat, data: item.data }]);
    });
  }

  advance(): void {
    const { row, log, result } = this.record;
    if (!this.#isOver) this.#followAbsences();
    this.#playDueTurns();
    log.flush();
    result.limitLog(log.bytes, this.#deps.settings.maxMatchBytes);
    if (this.#isOver) this.dispose();
    else this.#open.store();
    this.#delivery.showTurn(this.#shown.turn);
    log.commit();
    this.#state.row.flush();
    row.flush();
  }

  publish(): void {
    this.#delivery.publish();
    this.#requests.publish();
  }

  dispose(): void {
    this.#state.dispose();
  }

  get #isOver(): boolean {
    return this.record.result.end !== undefined;
  }

  get #shown(): ShownScene {
    return { ...this.#state.scene, turn: this.#isOver ? { opened: 0, seats: [], moved: [] } : this.#open.shown };
  }

  #takeMove(peer: Peer, { opened, seat, data }: MoveMessage): void {
    const open = this.#open;
    if (opened !== open.turn.opened) throw new RollroomError("out_of_turn", "That turn is over.");
    if (!open.turn.seats.includes(seat)) throw new RollroomError("out_of_turn", "It is not this seat's turn.");
    if (!open.toMove.includes(seat))
      throw new RollroomError("out_of_turn", "This seat has already moved in this turn.");
    const { problem, fault } = runningGame(() => this.#state.present.position.judge(seat, data));
    if (fault) this.#logFault(fault);
    // The rules' own reason can tell of what the mover may not see.
    if (problem)
      throw new RollroomError("illegal_move", this.#game.identity.secret ? "That move is not legal." : problem);
    if (open.turn.stalled) this.restartClock();
    open.seal({ seat, data });
    this.#delivery.showTurn(open.shown, peer);
    const blamed = open.isDue ? this.#playTurn(seat) : [];
    if (blamed.includes(seat)) throw new RollroomError(UNDONE.code, UNDONE.message);
  }

  #followAbsences(): void {
    const { heldSince } = this.#open;
    const absences = this.#standIns.takeChanges(this.#state.table);
    if (heldSince !== undefined && this.#open.heldSince === undefined) this.#open.release(heldSince);
    if (absences.length > 0) this.#applyOrEnd(absences);
  }

  #playDueTurns(): void {
    while (!this.#isOver) {
      this.#bots.advance();
      if (!this.#open.isDue) return;
      this.#playTurn();
    }
  }

  /**
   * Steps with the moves that are in. If that throws, it drops the moves that are to blame, and returns their seats.
   * Those players are told and get a new clock, but for the one in `answeredSeat`, whose `play` has yet to be answered.
   */
  #playTurn(answeredSeat?: number): number[] {
    const { settings } = this.#deps;
    const { opened, seats } = this.#open.turn;
    const made = this.#open.moves.filter(({ timedOut }) => !timedOut).toSorted((a, b) => a.seat - b.seat);
    const turn: TurnEvent = { type: "turn", opened, seats, moves: made.map(({ seat, data }) => ({ seat, data })) };
    const failure = this.#apply([turn]);
    if (!failure) {
      const turnsPlayed = this.#count.value.turnsPlayed + 1;
      this.#count.set({ turnsPlayed });
      this.#bots.noteTurn(turn);
      if (turnsPlayed >= settings.maxTurns) this.record.result.declareEnd("too_long");
      if (this.#bots.areStuck) this.#giveUp("illegal_move", "The game's bot finds no legal move, turn after turn.");
      return [];
    }
    this.#logFault(failure.error);
    // A deploy may mend the rules, so the match is not ended. The turn is tried again at the next move or wake.
    if (made.length === 0) this.#open.stall();
    const stepsAlone = (move: TurnEvent["moves"][number]) =>
      this.#state.wouldApply(this.#frameOf([{ ...turn, moves: [move] }]));
    const blamed = blameMoves(turn.moves, stepsAlone);
    const { bots } = this.#state;
    const surprised = blamed.filter((seat) => seat !== answeredSeat && !bots.includes(seat));
    this.#open.drop(blamed);
    for (const seat of blamed) if (bots.includes(seat)) this.#open.seal({ seat, timedOut: true });
    this.#tell(surprised, UNDONE);
    if (surprised.length > 0) this.restartClock();
    return blamed;
  }

  #reportBadData(blamed: ReadonlyMap<number, unknown>): void {
    for (const [seat, cause] of blamed) {
      this.#logFault(gameError(`The match began without the data of seat ${seat}, on which the game threw`, cause));
    }
    this.#tell([...blamed.keys()], BEGUN_WITHOUT);
  }

  #tell(seats: readonly number[], problem: Problem): void {
    const { roster, peers } = this.#deps;
    for (const member of roster.all) {
      if (member.seats.some((seat) => seats.includes(seat))) peers.of(member.id)?.tell({ type: "refused", problem });
    }
  }

  /** For what one player asked for. */
  #applyOrRefuse(events: LogEvent[], newcomers: SeatedUser[] = []): void {
    const failure = this.#apply(events, newcomers);
    if (!failure) return;
    this.#logFault(failure.error);
    throw new RollroomError(UNDONE.code, UNDONE.message);
  }

  /** For what has happened, and cannot be refused. */
  #applyOrEnd(events: LogEvent[]): void {
    const failure = this.#apply(events);
    if (failure) this.#fail(failure.error);
  }

  /** Returns what the rules threw, if they did. Nothing has changed then. */
  #apply(events: LogEvent[], newcomers: SeatedUser[] = []): { error: unknown } | undefined {
    try {
      if (this.#state.apply(this.#frameOf(events))) this.#open.noteStep();
    } catch (error) {
      return { error };
    }
    if (newcomers.length > 0) this.record.result.seat(newcomers);
    this.#follow(false);
    this.#delivery.showStep(this.#shown);
    return undefined;
  }

  /** Each frame draws fresh randomness, so nobody can know a roll before the moves are in. */
  #frameOf(events: LogEvent[]): LogEvent[] {
    return [{ type: "entropy", value: this.#deps.entropy() }, { type: "elapsed", ms: this.#open.elapsedMs }, ...events];
  }

  /** Ends the match, or opens the turn that the state is waiting for. Returns the seats whose moves that voids. */
  #follow(isResumed: boolean): number[] {
    const { log, result } = this.record;
    const { maxStateBytes } = this.#deps.settings;
    const { position, seconds, bytes } = this.#state.present;
    const { outcome } = this.#state.table;
    if (outcome) result.declareEnd("finished", outcome);
    else if (bytes.length > maxStateBytes) this.#giveUp("too_large", stateTooLarge(bytes.length, maxStateBytes));
    else if (log.confirmed >= MAX_TURN_FRAMES) result.declareEnd("too_long");
    else return this.#open.follow(position, seconds, isResumed);
    return [];
  }

  #fail(error: unknown): void {
    this.#deps.logError(error);
    this.record.result.declareEnd("game_error", { error });
  }

  #giveUp(code: "too_large" | "illegal_move", message: string): void {
    if (!this.#isOver) this.#deps.logError(new RollroomError(code, message));
    this.record.result.declareEnd("game_error", { problem: { code, message } });
  }

  #logFault(error: unknown): void {
    if (++this.#faults <= MAX_FAULTS_LOGGED) this.#deps.logError(error);
  }
}
