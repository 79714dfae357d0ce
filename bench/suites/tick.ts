import { range } from "../../core/numbers.ts";
import { Classes, encodeState } from "../../core/state/index.ts";
import { streamCompression } from "../../core/wire/compression.ts";
import { atLeast, atMost, median, type Row, type Suite, spread } from "../row.ts";
import { type Entrant, type Result, race, type Timings } from "../tick/race.ts";
import { wasmSwarm } from "../tick/wasm-swarm.ts";

const TICK_RATE = 60;
const MINUTE = 60 * TICK_RATE;
const MOST_UNEVEN = 1.5;
/** How far from 1 a ratio may be and still count as "in proportion". */
const PROPORTION = 1.25;

/** Round by round, since a shared machine's speed changes from one second to the next. */
const over = (a: Result, b: Result) =>
  median(a.rounds.map((micros, round) => micros / b.rounds[round]).filter(Number.isFinite));
const ratio = (name: string, value: number): Row => ({ name, value, unit: "x" });

/** The work repeats each second, so the median of each of its ticks leaves out the machine's own pauses. */
function slowestTick(label: string, { ticks, frames }: Timings): Row {
  const byPlace = range(TICK_RATE).map((place) => median(ticks.filter((_, at) => frames[at] % TICK_RATE === place)));
  return ratio(`${label}: the slowest tick of a second over the median`, Math.max(...byPlace) / median(ticks));
}

interface Job {
  label: string;
  workload: Entrant["workload"];
  entities: number;
  /** The target for a tick that keeps `previous`, over the floor. */
  most?: number;
  /** The same for a tick that does not. */
  mostWithout?: number;
}

const JOBS: Job[] = [
  { label: "2,000 entities, 5% replaced each frame", workload: "churn", entities: 2000, most: 3 },
  { label: "The same with `classes`", workload: "classes", entities: 2000, most: 3.5 },
  { label: "20,000 objects, 2% changing", workload: "idle", entities: 20_000 },
  { label: "Matter, 100 bodies", workload: "matter", entities: 100, most: 1.25 },
  { label: "64 steady objects", workload: "steady", entities: 64 },
  { label: "2,000 steady objects", workload: "steady", entities: 2000, mostWithout: 2.5 },
  { label: "2,000 with `[x, y]` vectors", workload: "pairs", entities: 2000 },
  { label: "2,000 in typed arrays", workload: "typed", entities: 2000, mostWithout: 1.2 },
];

async function measure({ label, workload, entities, most, mostWithout }: Job): Promise<Row[]> {
  const [floor, plain, own, other] = await race(
    { netcode: "floor", workload, entities },
    { netcode: "rollroom", workload, entities },
    { netcode: "rollroom", workload, entities, previous: true },
    ...(["typed", "pairs"].includes(workload)
      ? []
      : [{ netcode: "rollback-netcode" as const, workload, entities, previous: true }]),
  );
  const against = (limit: number | undefined, name: string, a: Result, b: Result) => {
    const row = ratio(`${label}: ${name}`, over(a, b));
    return limit ? atMost(limit, row) : row;
  };
  return [
    spread(`${label}: floor, 8 bare steps`, floor.ticks, "µs"),
    spread(`${label}: Rollroom`, own.ticks, "µs"),
    against(most, "Rollroom over the floor", own, floor),
    against(mostWithout, "the same without `previous`", plain, floor),
    against(workload === "idle" ? 1.3 : undefined, "with `previous` over without", own, plain),
    ...(other ? [atLeast(1, against(undefined, "rollback-netcode over Rollroom", other, own))] : []),
  ];
}

export const tick: Suite = async () => {
  const rows: Row[] = [];
  for (const job of JOBS) rows.push(...(await measure(job)));
  const small = { workload: "steady", entities: 64, previous: true } as const;
  const [own, automatic] = await race({ netcode: "rollroom", ...small }, { netcode: "netplayjs", ...small });
  return [...rows, ratio("64 steady objects: netplayjs over Rollroom", over(automatic, own))];
};

export const scale: Suite = async () => {
  const steady = { workload: "steady", previous: true } as const;
  const [smallFloor, small, largeFloor, large] = await race(
    ...[2000, 20_000].flatMap((entities) =>
      (["floor", "rollroom"] as const).map((netcode) => ({ ...steady, netcode, entities })),
    ),
  );
  const growth = over(large, small) / over(largeFloor, smallFloor);
  const [young, old] = await race(
    ...[6, 60].map((minutes) => ({ ...steady, netcode: "rollroom" as const, entities: 64, age: minutes * MINUTE })),
  );
  return [
    atMost(MOST_UNEVEN, slowestTick("2,000 objects", small)),
    atMost(MOST_UNEVEN, slowestTick("20,000 objects", large)),
    atMost(PROPORTION, ratio("From 2,000 to 20,000 objects: Rollroom's growth over the floor's", growth)),
    atMost(PROPORTION, ratio("64 objects: a tick after 60 minutes over one after 6", over(old, young))),
  ];
};

export const wasm: Suite = async () => {
  const job = { workload: "wasm", entities: 18_750 } as const;
  const [floor, plain, own, roomy] = await race(
    { netcode: "floor", ...job },
    { netcode: "rollroom", ...job },
    { netcode: "rollroom", ...job, previous: true },
    { netcode: "rollroom", ...job, previous: true, workload: "roomyWasm" },
  );
  const swarm = await wasmSwarm(job.entities);
  const state = swarm.init();
  for (const frame of range(10 * TICK_RATE)) swarm.step(state, (frame % 3) - 1);
  const encoded = encodeState(state, new Classes(swarm.classes));
  const sent = await new Promise<Uint8Array>((done) => streamCompression.compress(encoded, done));
  return [
    spread("600 kB used of 16 MiB: floor, 8 bare steps", floor.ticks, "µs"),
    atMost(2.5, ratio("Rollroom over the floor", over(own, floor))),
    atMost(2.5, ratio("The same without `previous`", over(plain, floor))),
    ratio("With a memory of 256 MiB: Rollroom over the floor", over(roomy, floor)),
    { name: "The encoded state", value: encoded.length / 1000, unit: "kB" },
    atMost(200, { name: "Its snapshot, as it is sent", value: sent.length / 1000, unit: "kB" }),
  ];
};
