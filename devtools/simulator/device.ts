import { retryDelay, STABLE_MS } from "../../client-sdk/server-socket.ts";
import type { ExtraSocket, ExtraSocketListener, Transport } from "../../client-sdk/session/link.ts";
import type { Random } from "../../core/game/random.ts";
import type { WireData } from "../../core/wire/messages.ts";
import type { Visitor } from "../../room/host.ts";
import { type NetworkConditions, Path } from "./network.ts";
import { type SocketEnd, socketPair } from "./socket.ts";
import { type Timeline, Timer } from "./timeline.ts";

/** What a device runs: a session, in everything but name. */
export interface Program {
  opened(): void;
  receive(data: WireData): void;
  dropped(): void;
  wake(): void;
}

/** Where a device's sockets lead: to the room, or for a spectator to its balancer. */
export interface Entrance {
  /** Returns false if the socket could not be opened. */
  accept(end: SocketEnd, visitor: Visitor): boolean;
}

export interface DeviceConditions extends NetworkConditions {
  /** The client can open no extra sockets, which shows what they gain. */
  oneSocket?: boolean;
  /** 0.01 is a clock that runs 1% fast. */
  clockDrift?: number;
  /** What `authorize` would have returned. */
  user?: string;
  profile?: unknown;
  /** @internal */
  matched?: Visitor["matched"];
}

/** A player's browser and network: a clock of its own, a socket that reconnects, and the ways in which both fail. */
export class Device implements Transport {
  program!: Program;
  /** Sees every message of the first socket, as it is sent or arrives. */
  onTraffic: ((direction: "up" | "down", data: WireData) => void) | undefined;
  socketsOpened = 0;
  extraSocketsOpened = 0;
  /** Add to this to make the device's clock jump. */
  clockOffset: number;

  readonly #timeline: Timeline;
  readonly #random: Random;
  readonly #room: Entrance;
  readonly #conditions: DeviceConditions;
  readonly #path: Path;
  readonly #extras = new Set<SocketEnd>();
  readonly #timer: Timer;
  readonly #retry: Timer;
  #socket: SocketEnd | undefined;
  #hiddenUntil = 0;
  #timerStep = 1000;
  #frozenUntil = 0;
  #offlineUntil = 0;
  #failures = 0;
  #backlog: (() => void)[] = [];

  constructor(timeline: Timeline, random: Random, room: Entrance, conditions: DeviceConditions) {
    this.#timeline = timeline;
    this.#random = random;
    this.#room = room;
    this.#conditions = conditions;
    this.#path = new Path(timeline, random, conditions);
    this.clockOffset = random.int(0, 100_000);
    this.#timer = new Timer(timeline, () => this.run(() => this.program.wake()));
    this.#retry = new Timer(timeline, () => this.run(() => this.#connect()));
  }

  readonly now = (): number => this.#timeline.now * (1 + (this.#conditions.clockDrift ?? 0)) + this.clockOffset;

  /** Whether it is getting animation frames. */
  get drawing(): boolean {
    return this.#timeline.now >= Math.max(this.#hiddenUntil, this.#frozenUntil);
  }

  get online(): boolean {
    return this.#timeline.now >= this.#offlineUntil;
  }

  /** A background tab: no animation frames, and timers only once in `timerStep`. Messages still arrive. */
  hide(ms: number, timerStep = 1000): void {
    this.#hiddenUntil = this.#timeline.now + ms;
    this.#timerStep = timerStep;
    this.#timeline.at(this.#hiddenUntil, () => this.#resume());
  }

  /** Nothing runs at all, and what arrives waits. */
  freeze(ms: number): void {
    this.#frozenUntil = this.#timeline.now + ms;
    this.#timeline.at(this.#frozenUntil, () => {
      for (const task of this.#backlog.splice(0)) this.run(task);
    });
  }

  /** The network goes away, with what was on it. With `silently`, neither end is told. */
  cut(ms = 0, { silently = false } = {}): void {
    this.#offlineUntil = this.#timeline.now + ms;
    this.#timeline.at(this.#offlineUntil, () => this.#resume());
    for (const socket of [this.#socket, ...this.#extras]) this.#sever(socket, silently);
  }

  /** One socket dies, and the others live on. 0 is the first, and the extra ones follow. */
  cutSocket(index: number, { silently = false } = {}): void {
    this.#sever([this.#socket, ...this.#extras][index], silently);
  }

  send(data: WireData): void {
    this.#socket?.send(data);
    this.onTraffic?.("up", data);
  }

  reconnect(): void {
    this.close();
    this.#retry.set(this.#timeline.now);
    this.program.dropped();
  }

  close(): void {
    this.#socket?.close();
    this.#socket = undefined;
    this.#retry.clear();
  }

  wakeAt(time: number): void {
    const due = this.#timeline.now + Math.max(1, (time - this.now()) / (1 + (this.#conditions.clockDrift ?? 0)));
    this.#timer.set(due < this.#hiddenUntil ? Math.ceil(due / this.#timerStep) * this.#timerStep : due);
  }

  openExtra(listener: ExtraSocketListener): ExtraSocket {
    const near = this.#open((end) => this.#extras.has(end), {
      ...listener,
      dropped: () => {
        this.#extras.delete(near);
        listener.dropped();
      },
    });
    near.severed = this.#conditions.oneSocket === true;
    this.#extras.add(near);
    this.extraSocketsOpened++;
    return {
      send: (data) => near.send(data),
      close: () => {
        this.#extras.delete(near);
        near.close();
      },
    };
  }

  #sever(socket: SocketEnd | undefined, silently: boolean): void {
    if (!socket) return;
    socket.severed = socket.peer.severed = true;
    if (!silently) for (const end of [socket, socket.peer]) this.#timeline.after(0, () => end.fail());
  }

  /** A page that is shown, or whose network is back, does not sit out its wait. */
  #resume(): void {
    this.#failures = 0;
    if (Number.isFinite(this.#retry.dueAt)) this.#retry.set(this.#timeline.now);
  }

  #connect(): void {
    const startedAt = this.#timeline.now;
    this.socketsOpened++;
    this.#socket = this.#open((end) => end === this.#socket, {
      opened: () => this.program.opened(),
      receive: (data) => {
        this.program.receive(data);
        this.onTraffic?.("down", data);
      },
      dropped: () => {
        this.#socket = undefined;
        if (this.#timeline.now - startedAt >= STABLE_MS) this.#failures = 0;
        this.#retry.set(this.#timeline.now + retryDelay(this.#failures++, this.#random.float(0, 1)));
        this.program.dropped();
      },
    });
  }

  /** The listener hears nothing of a socket that is no longer in use. */
  #open(isInUse: (end: SocketEnd) => boolean, listener: ExtraSocketListener): SocketEnd {
    const [near, far] = socketPair(this.#path);
    const { latency = 0, user, profile, matched } = this.#conditions;
    const ifInUse = (task: () => void) => this.run(() => isInUse(near) && task());
    near.listener = {
      message: (data) => ifInUse(() => listener.receive(data)),
      close: () => ifInUse(listener.dropped),
    };
    // TCP and TLS come before the upgrade.
    this.#timeline.after(3 * latency + 1, () => {
      const reachable = this.online && !near.severed && !near.closed;
      if (reachable && this.#room.accept(far, { user, profile, matched }))
        this.#timeline.after(latency, () => ifInUse(listener.opened));
      else near.fail();
    });
    return near;
  }

  /** Runs a task on the page: now, or when it thaws. */
  run(task: () => void): void {
    if (this.#timeline.now < this.#frozenUntil) this.#backlog.push(task);
    else task();
  }
}
