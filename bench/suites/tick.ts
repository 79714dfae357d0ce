import { range } from "../../core/numbers.ts";
import { atLeast, atMost, median, type Row, type Suite, spread } from "../row.ts";
import { type Result, race, type Timings } from "../tick/race.ts";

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

function ownRows(label: string, floor: Timings, own: Timings): Row[] {
  return [spread(`${label}: floor, 8 bare steps`, floor.ticks, "µs"), spread(`${label}: Rollroom`, own.ticks, "µs")];
}

async function againstPeers(entities: number, mostOverFloor?: number): Promise<Row[]> {
  const label = `${entities.toLocaleString("en-US")} objects`;
  const netcodes = ["floor", "rollroom", "rollback-netcode", "netplayjs"] as const;
  const [floor, own, handWritten, automatic] = await race(...netcodes.map((netcode) => ({ netcode, entities })));
  const overFloor = ratio(`${label}: Rollroom over the floor`, over(own, floor));
  return [
    ...ownRows(label, floor, own),
    spread(`${label}: rollback-netcode, serialised by hand`, handWritten.ticks, "µs"),
    spread(`${label}: netplayjs, serialised automatically`, automatic.ticks, "µs"),
    mostOverFloor ? atMost(mostOverFloor, overFloor) : overFloor,
    atLeast(2, ratio(`${label}: rollback-netcode over Rollroom`, over(handWritten, own))),
    ratio(`${label}: netplayjs over Rollroom`, over(automatic, own)),
    ...(mostOverFloor ? [atMost(MOST_UNEVEN, slowestTick(label, own))] : []),
  ];
}

export const tick: Suite = async () => {
  const plain = [...(await againstPeers(64)), ...(await againstPeers(2000, 2.5))];
  const label = "2,000 in typed arrays";
  const typed = { entities: 2000, form: "typed" as const };
  const [floor, own] = await race({ netcode: "floor", ...typed }, { netcode: "rollroom", ...typed });
  const overFloor = atMost(1.2, ratio(`${label}: Rollroom over the floor`, over(own, floor)));
  return [...plain, ...ownRows(label, floor, own), overFloor];
};

export const classes: Suite = async () => {
  const [plain, instances] = await race(
    ...(["plain", "classes"] as const).map((form) => ({ netcode: "rollroom" as const, entities: 2000, form })),
  );
  return [
    spread("2,000 plain objects", plain.ticks, "µs"),
    spread("2,000 instances that refer to each other", instances.ticks, "µs"),
    atMost(PROPORTION, ratio("The instances over the plain objects", over(instances, plain))),
    atMost(MOST_UNEVEN, slowestTick("The instances", instances)),
  ];
};

export const scale: Suite = async () => {
  const [smallFloor, small, largeFloor, large] = await race(
    ...[2000, 20_000].flatMap((entities) => (["floor", "rollroom"] as const).map((netcode) => ({ netcode, entities }))),
  );
  const growth = over(large, small) / over(largeFloor, smallFloor);
  const [young, old] = await race(
    ...[6, 60].map((minutes) => ({ netcode: "rollroom" as const, entities: 64, age: minutes * MINUTE })),
  );
  return [
    ...ownRows("20,000 objects", largeFloor, large),
    atMost(MOST_UNEVEN, slowestTick("20,000 objects", large)),
    atMost(PROPORTION, ratio("From 2,000 to 20,000 objects: Rollroom's growth over the floor's", growth)),
    atMost(PROPORTION, ratio("64 objects: a tick after 60 minutes over one after 6", over(old, young))),
  ];
};
