// A thread for one contender, so that it shares neither a heap nor the compiler's guesses with another.
import { parentPort, workerData } from "node:worker_threads";
import { range } from "../../core/numbers.ts";
import { netplayjs } from "../peers/netplayjs.ts";
import { rollbackNetcode } from "../peers/rollback-netcode.ts";
import { pushOf } from "../swarm.ts";
import type { Entrant, Timings } from "./race.ts";
import { rollroom } from "./rollroom.ts";
import { type Contender, DEPTH, localInput, remoteInput } from "./script.ts";
import { WORKLOADS, type Workload } from "./workloads.ts";

const WARM_UP_MS = 1000;
const TURN_MS = 10;
/** A large state needs longer turns, to be timed often enough at each tick of a second. */
const TURN_MS_PER_ENTITY = 1 / 200;

function floor(swarm: Workload): Contender {
  // In an array, or the compiler would build this very state into the step, as it cannot for any netcode.
  const held = [swarm.init()];
  return {
    tick(frame) {
      for (let past = 0; past <= DEPTH; past++)
        swarm.step(held[0], pushOf(localInput(frame + past), remoteInput(frame)));
    },
  };
}

const { netcode, workload, entities, previous = false, age = 0 } = workerData as Entrant;
const game = (await WORKLOADS[workload](entities)) as Workload;
let steps = 0;
const counted: Workload = {
  ...game,
  step(state, push) {
    steps++;
    game.step(state, push);
  },
};
const CONTENDERS = { floor, rollroom, "rollback-netcode": rollbackNetcode, netplayjs };
const contender = await CONTENDERS[netcode](counted, previous);

let frame = 0;
contender.prepare?.(frame);

function timeTick(timings?: Timings): void {
  steps = 0;
  const start = performance.now();
  contender.tick(frame++);
  const micros = 1000 * (performance.now() - start);
  if (timings && steps !== DEPTH + 1) throw new Error(`${netcode} ran ${steps} steps in a tick, not ${DEPTH + 1}.`);
  contender.prepare?.(frame);
  timings?.ticks.push(micros);
  timings?.frames.push(frame);
}

function runFor(ms: number, timings?: Timings): void {
  for (const until = performance.now() + ms; performance.now() < until; ) timeTick(timings);
}

for (const _ of range(age + 2 * DEPTH)) timeTick();
runFor(WARM_UP_MS);
parentPort?.on("message", () => {
  const timings: Timings = { ticks: [], frames: [] };
  runFor(Math.max(TURN_MS, entities * TURN_MS_PER_ENTITY), timings);
  parentPort?.postMessage(timings);
});
