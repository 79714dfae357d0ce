import { setTimeout as sleep } from "node:timers/promises";
import { range } from "../../core/numbers.ts";
import { percentile } from "../load/percentile.ts";
import { Stopwatch } from "../load/stopwatch.ts";
import { tickProbe } from "./games.ts";
import { type Patient, Visit } from "./visit.ts";

const UPDATE_MS = 8;
const READINGS_A_SECOND = 4;
/** A write holds up the inputs of the frames from just before the end of its segment to just after. */
const AROUND_A_WRITE = { from: -3, frames: 10 };

/** What a tick match showed. Times are in milliseconds. */
export interface TickReadings {
  /** The median time for an input to go from one player through the room to the other. */
  roundTrip: number;
  /** How much longer than that the slowest twentieth took. */
  jitter: number;
  writes: number;
  /** How much longer inputs took at a write than between writes. It is undefined with fewer than two writes. */
  writeStall: number | undefined;
  /** 1 is a clock that keeps true time. It is undefined if the server did not give its time. */
  clockRate: number | undefined;
  filledFrames: number;
  /** These two are the players' stats of the same names, added up. */
  stalls: number;
  hiddenStalls: number;
  reconnections: number;
  desyncs: number;
}

/** The room's clock, and this one, when a request was half way. */
interface ClockReading {
  room: number;
  local: number;
  took: number;
}

/** Plays a tick match for this long. */
export async function playTicks(
  patient: Patient,
  seconds: number,
  onSecond: (second: number) => void,
): Promise<TickReadings> {
  const visit = new Visit(patient, tickProbe);
  const stopwatch = new Stopwatch();
  const timer = setInterval(() => {
    for (const client of visit.clients) {
      client.setInput({ frame: client.frame });
      client.update();
    }
  }, UPDATE_MS);
  try {
    await visit.begin((seat) => stopwatch.socketFor(() => seat));
    const { clients } = visit;
    let desyncs = 0;
    clients[0].on("desync", () => desyncs++);
    await visit.until("the first frames", () => clients[0].confirmedFrame > 0);
    const clock: Promise<ClockReading[]>[] = [];
    for (const index of range(seconds * READINGS_A_SECOND)) {
      onSecond(Math.floor(index / READINGS_A_SECOND) + 1);
      clock.push(readClock(visit));
      await sleep(1000 / READINGS_A_SECOND);
    }
    // A match that has lost time plays on, so that it still reaches as many writes.
    const frames = seconds * tickProbe.identity.tickRate;
    const isThrough = () =>
      clients.every(({ status, confirmedFrame }) => status === "playing" && confirmedFrame >= frames);
    await visit.until("the match's last frames", isThrough, 1000 * seconds);
    // A player learns of its filled frames with its pace, which one that has only just come back has yet to be sent.
    stopwatch.paced.clear();
    await visit.until("the room's count of filled frames", () => stopwatch.paced.size === clients.length);
    const clockRate = rateOf((await Promise.all(clock)).flat());
    const roundTrip = percentile(stopwatch.samples, 0.5);
    const writes = [...stopwatch.durable].filter((frame) => frame > 0);
    const total = (name: "filledFrames" | "stalls" | "hiddenStalls") => clients[0].stats[name] + clients[1].stats[name];
    return {
      roundTrip,
      jitter: percentile(stopwatch.samples, 0.95) - roundTrip,
      writes: writes.length,
      writeStall: writeStall(stopwatch, writes),
      clockRate,
      filledFrames: total("filledFrames"),
      stalls: total("stalls"),
      hiddenStalls: total("hiddenStalls"),
      reconnections: stopwatch.hellos - clients.length,
      desyncs,
    };
  } finally {
    clearInterval(timer);
    visit.leave();
  }
}

/** A request that fails gives no reading. The match itself shows whatever is wrong with the server. */
async function readClock(visit: Pick<Visit<never>, "get">): Promise<ClockReading[]> {
  const sentAt = performance.now();
  const response = await visit.get().catch(() => undefined);
  const took = performance.now() - sentAt;
  await response?.arrayBuffer().catch(() => {});
  const room = Number(response?.headers.get("Room-Time"));
  return room ? [{ room, local: sentAt + took / 2, took }] : [];
}

/** The quickest request has the least room for error, so the rate is from that of the first third to that of the last. */
function rateOf(readings: ClockReading[]): number | undefined {
  const third = Math.floor(readings.length / 3);
  if (third === 0) return undefined;
  const [first, last] = [readings.slice(0, third), readings.slice(-third)].map(
    (part) => part.toSorted((a, b) => a.took - b.took)[0],
  );
  return (last.room - first.room) / (last.local - first.local);
}

/** Compares the worst delay round each write with the worst in spans of the same length elsewhere, so jitter cancels. */
export function writeStall(
  { samples, inputs }: Pick<Stopwatch, "samples" | "inputs">,
  writes: number[],
): number | undefined {
  const { from, frames } = AROUND_A_WRITE;
  const typicalWorst = (starts: number[]) => {
    const spans = starts.map((start) =>
      samples.filter((_, index) => inputs[index] >= start && inputs[index] < start + frames),
    );
    return percentile(
      spans.filter((span) => span.length > 0).map((span) => Math.max(...span)),
      0.5,
    );
  };
  if (writes.length < 2) return undefined;
  const everywhere = range(Math.floor(Math.max(...inputs) / frames)).map((index) => index * frames);
  return Math.max(0, typicalWorst(writes.map((frame) => frame + from)) - typicalWorst(everywhere));
}
