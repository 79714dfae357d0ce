import { payloadBytes } from "../core/game/payload.ts";
import { MAX_SEATS } from "../core/limits.ts";
import { type Clock, type HookNotice, NEVER, type RoomHost, type RoomNotice } from "./host.ts";
import type { Row, Stored } from "./storage/row.ts";

/** A call that has not succeeded after this long is made again. The wait doubles each time, up to an hour. */
const FIRST_RETRY_MS = 30_000;
const MAX_RETRY_MS = 3_600_000;
/** About a day's worth. */
const MAX_ATTEMPTS = 30;
/** The queue shares the room's row, which must fit one stored value. */
const MAX_BYTES = 500_000;
/** Each turn rewrites that row, and a turn that so many have followed is no longer worth a call. */
const MAX_TURNS = 8;

interface Pending {
  call: HookNotice & { id: string };
  attempts: number;
  dueAt: number;
}

interface State {
  /** The time of the room's creation. With the count, it makes ids that a later room with the same code does not repeat. */
  hookPrefix: string;
  hookCount: number;
  hooks: readonly Pending[];
}

interface Dependencies extends Pick<RoomHost, "hooks" | "requestWake"> {
  clock: Clock;
  notify(notice: RoomNotice): void;
}

/** Calls the server's hooks at least once. A call is stored with what it reports, and kept until it has succeeded. */
export class HookQueue {
  readonly #deps: Dependencies;
  readonly #state: Stored<State>;

  constructor(row: Row, deps: Dependencies) {
    this.#deps = deps;
    this.#state = row.claim<State>({ hookPrefix: Math.floor(deps.clock.now).toString(36), hookCount: 0, hooks: [] });
  }

  get alarm(): number {
    let soonest = NEVER;
    for (const { dueAt } of this.#pending) soonest = Math.min(soonest, dueAt);
    return soonest;
  }

  /** When the room was made. */
  get createdAt(): number {
    return Number.parseInt(this.#state.value.hookPrefix, 36);
  }

  get isEmpty(): boolean {
    return this.#pending.length === 0;
  }

  add(notice: HookNotice): void {
    const { hooks, clock, notify } = this.#deps;
    const { hookPrefix, hookCount } = this.#state.value;
    const call = { ...notice, id: `${hookPrefix}-${hookCount + 1}` };
    this.#state.setLazily({ hookCount: hookCount + 1 });
    // A server pays for no write on behalf of a hook that it does not have.
    if (!hooks?.includes(notice.type)) notify(call);
    else this.#state.set({ hooks: this.#trimmed([...this.#pending, { call, attempts: 0, dueAt: clock.now }]) });
  }

  /** Makes the calls that are due. */
  advance(): void {
    const { clock, notify, requestWake } = this.#deps;
    if (clock.now < this.alarm) return;
    for (const pending of this.#pending.filter(({ dueAt }) => clock.now >= dueAt)) {
      const { call, attempts } = pending;
      const dueAt = clock.now + Math.min(MAX_RETRY_MS, FIRST_RETRY_MS * 2 ** attempts);
      if (attempts >= MAX_ATTEMPTS) {
        this.#reportLost(pending, `it failed ${attempts} times`);
        this.#remove(call.id);
        continue;
      }
      const retry = { call, attempts: attempts + 1, dueAt };
      this.#state.set({ hooks: this.#pending.map((other) => (other === pending ? retry : other)) });
      const onDelivered = () => {
        this.#remove(call.id);
        requestWake();
      };
      notify({ ...call, onDelivered });
    }
  }

  get #pending(): readonly Pending[] {
    return this.#state.value.hooks;
  }

  #remove(id: string): void {
    this.#state.set({ hooks: this.#pending.filter(({ call }) => call.id !== id) });
  }

  /** An old turn or join matters less than any result, so those are dropped first. */
  #trimmed(queue: Pending[]): Pending[] {
    const ofType = (type: HookNotice["type"]) => queue.filter(({ call }) => call.type === type);
    const drop = (pending: Pending) => {
      queue.splice(queue.indexOf(pending), 1);
      this.#reportLost(pending, "too many calls are waiting");
    };
    for (const old of [...ofType("turn").slice(0, -MAX_TURNS), ...ofType("join").slice(0, -MAX_SEATS)]) drop(old);
    while (queue.length > 1 && payloadBytes(queue) > MAX_BYTES)
      drop(ofType("turn")[0] ?? ofType("join")[0] ?? queue[0]);
    return queue;
  }

  #reportLost({ call }: Pending, reason: string): void {
    const which = call.type === "join" ? "A join hook" : `The ${call.type} hook of match ${call.notice.match}`;
    const error = new Error(`${which} is given up, because ${reason}.`);
    this.#deps.notify({ type: "error", error });
  }
}
