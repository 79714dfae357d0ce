import { RollroomError, warn } from "../../../core/errors.ts";
import { closedSeats } from "../../../core/game/closed-seats.ts";
import type { Game } from "../../../core/game/game.ts";
import type { AnyInput } from "../../../core/game/input-layout.ts";
import type { World } from "../../../core/game/world.ts";
import { hashWorld } from "../../../core/game/world-save.ts";
import type { RoomMessage, Welcome } from "../../../core/wire/messages.ts";
import type { DownRecord } from "../../../core/wire/records.ts";
import type { RunOptions } from "../../client.ts";
import { Adviser } from "../../engine/adviser.ts";
import type { EngineOptions } from "../../engine/engine.ts";
import type { Predictor } from "../../predictor.ts";
import { TickClock } from "../../tick-clock.ts";
import type { Driver } from "../driver.ts";
import type { SideChannel } from "../extensions.ts";
import type { Link } from "../link.ts";
import { MatchSync } from "../log/match-sync.ts";
import { type Pacer, SpectatorPacer } from "../log/pacer.ts";
import type { Notifier } from "../notifier.ts";
import type { SessionOptions } from "../options.ts";
import type { RoomInfo } from "../room-info.ts";
import { ExtraSockets } from "./extra-sockets.ts";
import { InputDelay } from "./input-delay.ts";
import { InputLatch } from "./input-latch.ts";
import { InputOutbox } from "./input-outbox.ts";
import { InputSender } from "./input-sender.ts";
import { PlayerPacer } from "./player-pacer.ts";

const ASK_DROP_IN_MS = 250;

/** Drives a game that runs at a fixed tick rate, for a player or a spectator. */
export class TickDriver implements Driver {
  readonly match: MatchSync;
  readonly sideChannel: SideChannel | undefined;
  /** This client's inputs. They are kept apart from the runner, since a new socket resends them before the match arrives. */
  inputs: InputOutbox | undefined;

  readonly #game: Game;
  readonly #options: SessionOptions;
  readonly #link: Link;
  readonly #room: RoomInfo;
  readonly #sender: InputSender;
  readonly #extras: ExtraSockets;
  readonly #delay: InputDelay;
  /** One for each local seat. */
  readonly #latches: InputLatch[] = [];
  /** What the room last said of this client's pace. */
  #pace = { frameAdvantage: 0, filledFrames: 0 };
  #askDropInAt = 0;
  /** The match and the closed seats that this socket last told the room of. */
  #toldClosed: string | undefined;

  constructor(game: Game, options: SessionOptions, link: Link, room: RoomInfo, events: Notifier) {
    const { now, delay = "auto", direct } = options;
    const { tickRate } = game.identity;
    this.#game = game;
    this.#options = options;
    this.#link = link;
    this.#room = room;
    this.#delay = new InputDelay(delay, tickRate, link, room);
    this.match = new MatchSync(options, link, room, events, (match, startAt) =>
      this.#createPacer(match, new TickClock(tickRate, startAt, now()), () => events.changed()),
    );
    this.#sender = new InputSender(link, room, this.match.engineStats);
    this.#extras = link.extras = new ExtraSockets(link, now);
    this.sideChannel = direct?.open(
      {
        game: game.identity,
        room,
        now,
        isOnline: () => link.stage === "ready",
        signal: (to, data) => link.request({ type: "signal", to, data }),
      },
      options,
    );
  }

  get state(): unknown {
    return this.match.runner?.engine.world.state;
  }

  get previous(): unknown {
    const engine = this.match.runner?.engine;
    if (engine) engine.keepsPrevious = true;
    return engine?.previous;
  }

  get alpha(): number {
    const { runner } = this.match;
    return runner && !runner.end ? runner.pacer.clock.alphaAt(runner.engine.world.frame) : 1;
  }

  get snapshot(): Driver["snapshot"] {
    const { runner, end } = this.match;
    return end ? {} : { waitingFor: runner?.pacer.waitingFor };
  }

  get delay(): number {
    const { runner, finished } = this.match;
    return this.#room.isSeated && (!runner || finished) ? this.#delay.starting : this.#delay.frames;
  }

  get rollbacks(): number {
    return this.match.engineStats.rollbacks;
  }

  get stats(): Driver["stats"] {
    const { runner, engineStats } = this.match;
    const predictors = (this.#options.predictor && runner?.engine.guesses.predictors) || [];
    return {
      delay: this.#delay.frames,
      predictionDepth: runner?.pacer.predictionDepth ?? 0,
      pausedMs: this.#sender.pausedMs,
      prediction: predictors.map((predictor) => predictor?.stats?.()),
      direct: this.sideChannel?.stats ?? [],
      ...this.#pace,
      ...this.#extras.stats,
      ...engineStats,
    };
  }

  receiveMessage(message: RoomMessage): void {
    this.match.receiveMessage(message);
    if (message.type === "welcome") this.#welcome(message);
    else if (message.type === "extraKey") this.#extras.receiveKey(message.key);
    else if (message.type === "signal") this.sideChannel?.signal(message.from, message.data);
  }

  receiveRecord(record: Exclude<DownRecord, { type: "pong" }>): void {
    if (record.type === "pace") {
      this.match.runner?.pacer.clock.advise(record.shift);
      this.#pace = { frameAdvantage: record.advantage, filledFrames: record.filledFrames };
    } else if (record.type === "stallHidden") this.#extras.noteHiddenStall();
    else this.match.receiveRecord(record);
  }

  dropped(): void {
    this.match.dropped();
  }

  advance(loaded: boolean): void {
    this.match.advance(loaded);
  }

  send(): void {
    const { live, end } = this.match;
    this.#extras.advance(live && !end && this.#room.isSeated && this.#link.mayOpenExtras);
    this.sideChannel?.advance(this.match.runner, this.match.live ? this.inputs : undefined);
  }

  flushInputs(): void {
    if (!this.inputs?.hasUnsent || this.match.nextIsArriving) return;
    this.inputs.drain(this.#link);
    this.#link.flushNow();
  }

  close(): void {
    this.sideChannel?.close();
    this.match.close();
  }

  update(): void {
    this.#extras.noteUpdate();
    this.match.update();
    if (typeof this.#game.rules.dropIn === "function") this.#tellClosedSeats();
  }

  setInput(input: Partial<AnyInput>, localIndex: number): void {
    this.#latches[localIndex].set(input);
  }

  checkRender(render: NonNullable<RunOptions["render"]>): RunOptions["render"] {
    return checkedRender(render, () => this.match.runner?.engine.world);
  }

  setDelay(frames: number): void {
    this.#delay.setting = this.#delay.frames = frames;
  }

  /** A room with no referee cannot ask the game's `dropIn` function itself. */
  #tellClosedSeats(): void {
    const { runner, live, end } = this.match;
    const now = this.#options.now();
    if (!runner || !live || end || !this.#room.isSeated || now < this.#askDropInAt) return;
    this.#askDropInAt = now + ASK_DROP_IN_MS;
    const seats = closedSeats(runner.engine.world) ?? [];
    const answer = `${runner.number}:${seats}`;
    if (answer !== this.#toldClosed) this.#link.tell({ type: "closedSeats", seats });
    this.#toldClosed = answer;
  }

  #welcome({ seats, cursor }: Welcome): void {
    this.#toldClosed = undefined;
    // A token brings back all the seats that it holds, however many were asked for.
    for (const index of seats.keys()) this.#latches[index] ??= new InputLatch(this.#game.layout);
    this.match.runner?.pacer.clock.forgetAdvice();
    if (cursor) this.#outboxFor(cursor.match).resend(this.#link, cursor.frame);
  }

  #outboxFor(match: number): InputOutbox {
    if (this.inputs?.match !== match) this.inputs = new InputOutbox(match, this.#latches.length);
    return this.inputs;
  }

  #createPacer(match: number, clock: TickClock, onWaitingChanged: () => void): Pacer {
    const { now } = this.#options;
    const { isSeated, localSeats: seats } = this.#room;
    if (!isSeated) return new SpectatorPacer(clock, now);
    const outbox = this.#outboxFor(match);
    const path = { seats, latches: this.#latches, delay: this.#delay, outbox, sender: this.#sender };
    return new PlayerPacer(clock, path, this.#room, now, () => this.#predictionOptions(outbox), onWaitingChanged);
  }

  #predictionOptions(outbox: InputOutbox): Partial<EngineOptions> {
    const { save, predictor, forceRollback } = this.#options;
    const seats = this.#room.localSeats;
    const predicts = this.#room.maxRollback > 0 || forceRollback;
    const makeAdviser = (seat: number, player: unknown) =>
      new Adviser(predictor as Predictor<AnyInput>, this.#game.layout, seat, player);
    return {
      save: predicts ? save : "checkpoints",
      hints: (seat, frame) =>
        seats.includes(seat) ? outbox.at(seats.indexOf(seat), frame) : this.sideChannel?.hint(seat, frame),
      advisers: (seat) => (predicts && predictor && !seats.includes(seat) ? makeAdviser : undefined),
    };
  }
}

type Render = NonNullable<RunOptions["render"]>;

/**
 * A tick game's page draws from the very state that the rules go on with, since a copy on every frame would cost too
 * much. This warns of a `render` that changes it. It looks at the 1st, 2nd, 4th, 8th call and so on, which is nearly free.
 */
export function checkedRender(render: Render, getWorld: () => World | undefined): Render {
  let calls = 0;
  return (state, info) => {
    const world = Number.isInteger(Math.log2(++calls)) ? getWorld() : undefined;
    if (!world) return render(state, info);
    const { frame } = world;
    const before = hashWorld(world);
    render(state, info);
    const changed = world.frame === frame && hashWorld(world) !== before;
    const cure = "Only step may change the state. Draw from a copy, as in [...list].sort().";
    if (changed) warn(new RollroomError("bad_state", `render changed the state, which will desync. ${cure}`));
  };
}
