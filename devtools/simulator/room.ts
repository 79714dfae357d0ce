import type { Game } from "../../core/game/game.ts";
import { isTurnGame } from "../../core/game/identity.ts";
import type { Random } from "../../core/game/random.ts";
import { type Hello, KEEP_ALIVE } from "../../core/wire/messages.ts";
import type { Attachment, RoomHost, RoomNotice, RoomSocket, Visitor } from "../../room/host.ts";
import { RoomLogic } from "../../room/room.ts";
import { type RoomSettings, resolveSettings } from "../../room/settings.ts";
import { Alarm } from "../../room/storage/alarm.ts";
import { simulatedCompression } from "./compression.ts";
import type { SocketEnd } from "./socket.ts";
import { OVER_QUOTA, SimulatedStorage } from "./storage.ts";
import { type Timeline, Timer } from "./timeline.ts";

export interface RoomConditions {
  settings?: Partial<RoomSettings>;
  /** Whether the room runs the game too. It always runs a turn game. */
  referee?: boolean;
  /** 0.01 is a clock that runs 1% fast. */
  clockDrift?: number;
  /** The room's clock moves in steps of this many milliseconds. */
  clockStep?: number;
  /** Milliseconds until a write is durable. */
  storageDelay?: number;
}

const HIBERNATE_AFTER_MS = 10_000;
/** Any date will do, so long as it is nothing like a client's clock. */
const EPOCH_MS = 1_800_000_000_000;

/** Hosts the room's logic as the deployed platform would: a coarse clock, an output gate, hibernation and crashes. */
export class SimulatedRoom {
  readonly storage: SimulatedStorage;
  readonly host: RoomHost;
  /** What the server's hooks were told. A match's start is listed only if `host.hooks` has it. */
  readonly notices: RoomNotice[] = [];
  /** What is billed, besides the storage's rows. */
  readonly usage = { messages: 0, alarmsSet: 0, awakeMs: 0, hibernations: 0 };
  /** What the room has sent, which is not billed. */
  readonly sent = { messages: 0, bytes: 0 };
  /** Add to this to make the room's clock jump. */
  clockOffset = 0;

  readonly #timeline: Timeline;
  readonly #conditions: RoomConditions;
  readonly #sockets = new Map<RoomSocket, { end: SocketEnd; attachment?: Attachment }>();
  readonly #timer: Timer;
  readonly #alarm: Alarm;
  readonly #storedAlarm: Timer;
  readonly #sleep: Timer;
  #logic: RoomLogic | undefined;
  /** Events that arrived while the room was running heavy code. */
  readonly #backlog: (() => void)[] = [];
  #timerIsWaiting = false;
  #blockedUntil = 0;
  #busyAt = 0;
  #downUntil = 0;
  #crashes = 0;

  constructor(timeline: Timeline, random: Random, game: Game, conditions: RoomConditions) {
    this.#timeline = timeline;
    this.#conditions = conditions;
    this.storage = new SimulatedStorage(timeline, conditions.storageDelay ?? 10);
    this.host = {
      settings: resolveSettings(conditions.settings),
      storage: this.storage,
      games: conditions.referee || isTurnGame(game.identity) ? [game] : [],
      entropy: () => random.int(0, 2 ** 32 - 1),
      notify: (notice) => {
        if (notice.type !== "matchStart" || notice.onDelivered) this.notices.push(notice);
      },
      compress: (bytes, done) =>
        simulatedCompression(timeline).compress(bytes, (compressed) => {
          done(compressed);
          this.#wake();
        }),
      requestWake: () => this.#wake(),
    };
    this.#timer = new Timer(timeline, () => this.#fireTimer());
    this.#storedAlarm = new Timer(timeline, () => {
      this.#alarm.forget();
      this.#wake();
    });
    this.#alarm = new Alarm({
      set: (time, onRefused) => {
        if (this.storage.refusing) return timeline.after(0, onRefused);
        this.usage.alarmsSet++;
        this.#storedAlarm.set(timeline.now + Math.max(1, time - this.#clock));
      },
      wakeAfter: (ms) => timeline.after(ms, () => this.#wake()),
    });
    this.#sleep = new Timer(timeline, () => this.#hibernateIfIdle());
  }

  get awake(): boolean {
    return this.#logic !== undefined;
  }

  /** What a server would have logged, apart from the writes that the simulation itself refused. */
  get errors(): unknown[] {
    const errors = this.notices.flatMap((notice) => (notice.type === "error" ? [notice.error] : []));
    return errors.filter((error) => (error as Error | undefined)?.cause !== OVER_QUOTA);
  }

  /** Asks the room something, as a request to it would. */
  ask<T>(question: (logic: RoomLogic) => T): T {
    return this.#handle(question);
  }

  get isDown(): boolean {
    return this.#timeline.now < this.#downUntil;
  }

  /** Returns false while the room is down. */
  accept(end: SocketEnd, visitor: Visitor = {}): boolean {
    return this.#accept(end, (logic, socket, now) => logic.open(socket, visitor, now));
  }

  acceptRelay(end: SocketEnd, index: number, resume: Hello["resume"]): boolean {
    return this.#accept(end, (logic, socket, now) => logic.openRelay(socket, index, resume, now));
  }

  #accept(end: SocketEnd, open: (logic: RoomLogic, socket: RoomSocket, now: number) => void): boolean {
    if (this.isDown) return false;
    const entry: { end: SocketEnd; attachment?: Attachment } = { end };
    const socket: RoomSocket = {
      send: (data) => {
        this.sent.messages++;
        this.sent.bytes += data.length;
        this.#throughGate(() => end.send(data));
      },
      close: () => {
        this.#sockets.delete(socket);
        // A crash closes the socket too, so this is not lost with the sends.
        this.#timeline.at(this.storage.gateOpensAt, () => end.close());
      },
      attach: (attachment) => {
        entry.attachment = attachment;
      },
    };
    end.listener = {
      message: (data) => {
        if (data === KEEP_ALIVE.request) return end.send(KEEP_ALIVE.response);
        this.usage.messages++;
        this.#deliver((logic, now) => logic.receive(socket, data, now));
      },
      close: () => this.#sockets.has(socket) && this.#deliver((logic, now) => logic.close(socket, now)),
    };
    this.#handle((logic, now) => {
      this.#sockets.set(socket, entry);
      open(logic, socket, now);
    });
    return true;
  }

  /** Says that the code which the room is running takes this long. Other events wait, as in a busy isolate. */
  spend(ms: number): void {
    this.#blockedUntil = Math.max(this.#blockedUntil, this.#timeline.now) + ms;
  }

  /** The room's own handle on a socket, for a test to break. */
  socketOf(end: SocketEnd): RoomSocket | undefined {
    return [...this.#sockets].find(([, entry]) => entry.end === end)?.[0];
  }

  /** Loses its memory, its sockets, and the writes and sends that were not through yet. */
  crash(downMs = 0): void {
    this.#crashes++;
    this.#unload();
    this.#downUntil = this.#timeline.now + downMs;
    this.#timer.clear();
    this.storage.crash();
    for (const { end } of this.#sockets.values()) end.close();
    this.#sockets.clear();
  }

  get #clock(): number {
    const { clockDrift = 0, clockStep = 1 } = this.#conditions;
    return EPOCH_MS + Math.floor((this.#timeline.now * (1 + clockDrift) + this.clockOffset) / clockStep) * clockStep;
  }

  /** As on the platform, a timer that is waiting behind other events is not set a second time. */
  #fireTimer(): void {
    if (this.#timerIsWaiting) return;
    this.#timerIsWaiting = true;
    this.#deliver((logic, now) => {
      this.#timerIsWaiting = false;
      logic.wake(now);
    });
  }

  /** A server that is down runs no alarm until it is up again. */
  #wake(): void {
    if (this.isDown) this.#timeline.at(this.#downUntil, () => this.#wake());
    else this.#deliver((logic, now) => logic.wake(now));
  }

  #deliver(event: (logic: RoomLogic, now: number) => void): void {
    if (this.#backlog.push(() => this.#handle(event)) === 1) this.#drainBacklog();
  }

  #drainBacklog(): void {
    while (this.#backlog.length > 0 && this.#timeline.now >= this.#blockedUntil) {
      this.#backlog[0]();
      this.#backlog.shift();
    }
    if (this.#backlog.length > 0) this.#timeline.at(this.#blockedUntil, () => this.#drainBacklog());
  }

  #handle<T>(event: (logic: RoomLogic, now: number) => T): T {
    const now = this.#clock;
    const trueNow = this.#timeline.now;
    if (this.#logic) this.usage.awakeMs += trueNow - this.#busyAt;
    this.#busyAt = trueNow;
    this.#logic ??= new RoomLogic(
      this.host,
      now,
      [...this.#sockets].map(([socket, { attachment }]) => ({ socket, attachment })),
    );
    const result = event(this.#logic, now);

    const { timer, alarm } = this.#logic.deadlines;
    const dueAt = (deadline: number) => trueNow + Math.max(1, deadline - now);
    if (!Number.isFinite(timer) || dueAt(timer) < this.#timer.dueAt) this.#timer.set(dueAt(timer));
    this.#alarm.wakeBy(alarm, now);
    if (!Number.isFinite(this.#sleep.dueAt)) this.#sleep.set(trueNow + HIBERNATE_AFTER_MS);
    return result;
  }

  #hibernateIfIdle(): void {
    const sleepAt = this.#busyAt + HIBERNATE_AFTER_MS;
    if (!this.#logic || Number.isFinite(this.#timer.dueAt)) return;
    if (this.#timeline.now < sleepAt) this.#sleep.set(sleepAt);
    else {
      this.#unload();
      this.usage.hibernations++;
    }
  }

  #unload(): void {
    this.#logic?.dispose();
    this.#logic = undefined;
  }

  #throughGate(send: () => void): void {
    const crashes = this.#crashes;
    this.#timeline.at(this.storage.gateOpensAt, () => crashes === this.#crashes && send());
  }
}
