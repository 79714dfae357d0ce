import type { SimulatedRoom } from "../devtools/simulator/room.ts";
import type { RoomSocket, RoomStorage } from "../room/host.ts";
import { RoomLogic } from "../room/room.ts";

const EVENTS = ["open", "receive", "close", "wake"] as const;
/** The last is timed, once the code is compiled. */
const RUNS = 3;

type Handlers = Record<(typeof EVENTS)[number], (...args: unknown[]) => void>;

/**
 * Times a room's logic apart from the simulator and the clients. It records the room's events, and plays them again to
 * a room whose sockets and storage do nothing. Make it before anyone connects.
 */
export class RoomCpu {
  readonly #room: SimulatedRoom;
  readonly #events: { name: keyof Handlers; args: unknown[] }[] = [];
  #firstTimed = 0;

  constructor(room: SimulatedRoom) {
    const logic = room.ask((itself) => itself) as unknown as Handlers;
    const idle = new Map<unknown, RoomSocket>();
    this.#room = room;
    for (const name of EVENTS) {
      const handle = logic[name].bind(logic);
      logic[name] = (...args) => {
        if (name === "open") idle.set(args[0], { send() {}, close() {}, attach() {} });
        this.#events.push({ name, args: args.with(0, idle.get(args[0]) ?? args[0]) });
        handle(...args);
      };
    }
  }

  start(): void {
    this.#firstTimed = this.#events.length;
  }

  /** Milliseconds of CPU for the events since `start`. */
  measure(): number {
    for (let run = 1; run < RUNS; run++) this.#replay();
    return this.#replay();
  }

  #replay(): number {
    const rows = new Map<string, Uint8Array>();
    const storage: RoomStorage = {
      get: (key) => rows.get(key),
      put(batch, _holdSends, done) {
        for (const [key, value] of batch) rows.set(key, value);
        done();
      },
      delete: (key) => void rows.delete(key),
      clear: () => rows.clear(),
    };
    const logic = new RoomLogic({ ...this.#room.host, storage, requestWake() {} }, 0);
    let before = process.cpuUsage();
    for (const [index, { name, args }] of this.#events.entries()) {
      if (index === this.#firstTimed) before = process.cpuUsage();
      (logic as unknown as Handlers)[name](...args);
      // A host reads these after every event.
      void logic.deadlines;
    }
    const { user, system } = process.cpuUsage(before);
    const [played, replayed] = [this.#room.ask((original) => original.status()), logic.status()];
    if (played?.match?.confirmedFrame !== replayed?.match?.confirmedFrame)
      throw new Error("The replay went another way.");
    return (user + system) / 1000;
  }
}
