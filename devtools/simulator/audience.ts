import type { Random } from "../../core/game/random.ts";
import type { WireData } from "../../core/wire/messages.ts";
import { type Place, SpectatorBalancer } from "../../room/audience/balancer.ts";
import { RelayLogic } from "../../room/audience/relay.ts";
import type { RoomSocket, Visitor } from "../../room/host.ts";
import { audienceFull } from "../../room/membership/admission.ts";
import { Path } from "./network.ts";
import type { SimulatedRoom } from "./room.ts";
import { type SocketEnd, socketPair } from "./socket.ts";
import { type Timeline, Timer } from "./timeline.ts";

/** Between two objects in different places. */
const BACKBONE = { latency: 10 };

/** Hosts one relay's logic, from its first spectator to its last. */
export class SimulatedRelay {
  /** What is billed, and what it has sent. */
  readonly usage = { messages: 0, awakeMs: 0, sends: 0 };
  /** Its latest socket to the room, for a test to break. */
  upstream: SocketEnd | undefined;
  readonly #timeline: Timeline;
  readonly #create: () => RelayLogic;
  readonly #timer: Timer;
  readonly #ends = new Set<SocketEnd>();
  #logic: RelayLogic | undefined;
  #busyAt = 0;

  constructor(timeline: Timeline, random: Random, room: SimulatedRoom, index: number) {
    this.#timeline = timeline;
    this.#timer = new Timer(timeline, () => this.#handle((logic, now) => logic.wake(now)));
    this.#create = () =>
      new RelayLogic({
        settings: room.host.settings,
        dial: (resume) => {
          const [near, far] = socketPair(new Path(timeline, random, BACKBONE));
          timeline.after(BACKBONE.latency, () => room.acceptRelay(far, index, resume) || far.close());
          this.upstream = near;
          return this.#adapt(near);
        },
      });
  }

  get running(): boolean {
    return this.#logic !== undefined;
  }

  accept(end: SocketEnd, visitor: Visitor): boolean {
    if (!this.#logic) this.#busyAt = this.#timeline.now;
    this.#logic ??= this.#create();
    this.#handle((logic, now) => logic.open(this.#adapt(end), visitor, now));
    return true;
  }

  /** Loses its memory and its sockets. */
  crash(): void {
    this.#logic = undefined;
    for (const end of this.#ends) end.close();
    this.#ends.clear();
  }

  #adapt(end: SocketEnd): RoomSocket {
    const socket: RoomSocket = {
      send: (data) => {
        this.usage.sends++;
        end.send(data);
      },
      close: () => {
        this.#ends.delete(end);
        end.close();
      },
      attach() {},
    };
    this.#ends.add(end);
    end.listener = {
      message: (data) => {
        this.usage.messages++;
        this.#handle((logic, now) => logic.receive(socket, data, now));
      },
      close: () => this.#handle((logic, now) => logic.close(socket, now)),
    };
    return socket;
  }

  #handle(event: (logic: RelayLogic, now: number) => void): void {
    const logic = this.#logic;
    const { now } = this.#timeline;
    if (!logic) return;
    this.usage.awakeMs += now - this.#busyAt;
    this.#busyAt = now;
    event(logic, Math.floor(now));
    if (logic.isEmpty) this.#logic = undefined;
    else if (logic.deadlines.timer < this.#timer.dueAt) this.#timer.set(Math.max(now + 1, logic.deadlines.timer));
  }
}

/** What the Worker does for a spectator: it asks the room's balancer, and passes the socket to the room or a relay. */
export class SimulatedAudience {
  /** By index. */
  readonly relays = new Map<number, SimulatedRelay>();
  /** How often the room has been asked for its census. */
  censuses = 0;
  readonly #timeline: Timeline;
  readonly #random: Random;
  readonly #room: SimulatedRoom;
  #balancer: SpectatorBalancer;

  constructor(timeline: Timeline, random: Random, room: SimulatedRoom) {
    this.#timeline = timeline;
    this.#random = random;
    this.#room = room;
    this.#balancer = this.#createBalancer();
  }

  accept(end: SocketEnd, visitor: Visitor = {}): boolean {
    // A real socket would not open until it had been placed. This one is open, so what it says meanwhile is kept.
    const early: WireData[] = [];
    end.listener = { message: (data) => early.push(data), close() {} };
    this.#balancer.place((place) => {
      if (end.closed || !this.#pass(end, visitor, place)) return end.close();
      for (const data of early) end.listener?.message(data);
    });
    return !end.closed;
  }

  /** Restarts every relay, and the balancer. */
  crash(): void {
    for (const relay of this.relays.values()) relay.crash();
    this.#balancer = this.#createBalancer();
  }

  #pass(end: SocketEnd, visitor: Visitor, place: Place): boolean {
    if (place === "full") {
      const { code, message } = audienceFull();
      end.send(JSON.stringify({ type: "error", problem: { code, message } }));
    }
    if (typeof place !== "number") return false;
    if (place === 0) return this.#room.accept(end, visitor);
    const relay = this.relays.get(place) ?? new SimulatedRelay(this.#timeline, this.#random, this.#room, place);
    this.relays.set(place, relay);
    return relay.accept(end, visitor);
  }

  #createBalancer(): SpectatorBalancer {
    const room = this.#room;
    return new SpectatorBalancer({
      settings: room.host.settings,
      now: () => this.#timeline.now,
      after: (ms, action) => this.#timeline.after(ms, action),
      takeCensus: (done) => {
        this.censuses++;
        done(room.isDown ? "unknown" : (room.ask((logic) => logic.census()) ?? "absent"));
      },
    });
  }
}
