import { LOAD_LIMITS, type LoadReport, runLoad } from "../load/run-load.ts";
import { defineCommand, integerFlag } from "./command.ts";

/** Busier than this, and inputs wait in the driver's own queue. */
const TOO_BUSY = 0.7;
const TICK_RATE = 60;

function countFlag(name: keyof typeof LOAD_LIMITS, what: string) {
  const { min, max, usual } = LOAD_LIMITS[name];
  return { value: "N", help: `${what}, from ${min} to ${max} (${usual})` };
}

export const load = defineCommand({
  summary: "Play many matches at once on a server of your own, and report desyncs, fills and latency",
  operands: ["URL"],
  flags: {
    rooms: countFlag("rooms", "Rooms"),
    seats: countFlag("seats", "Players in each room"),
    spectators: countFlag("spectators", "Spectators in each room"),
    seconds: countFlag("seconds", "How long to play"),
    auth: { value: "TEXT", help: "Given to the server's authorize hook" },
  },
  async run({ operands: [url], flags, progress }) {
    const report = await runLoad({
      url,
      auth: flags.auth,
      rooms: integerFlag("rooms", flags.rooms),
      seats: integerFlag("seats", flags.seats),
      spectators: integerFlag("spectators", flags.spectators),
      seconds: integerFlag("seconds", flags.seconds),
      onProgress: progress,
    });
    return { ok: passed(report), data: report, text: format(report) };
  },
});

export function passed(report: LoadReport): boolean {
  const { desyncs, filledFrames, lost, latency } = report;
  return desyncs + filledFrames + lost.length === 0 && latency.samples > 0 && !crawled(report);
}

/** When every seat is slow, none is late, so nothing is filled. The countdown takes a part of the first second. */
const crawled = ({ confirmedFrames, seconds }: LoadReport) => confirmedFrames < (TICK_RATE * (seconds - 1)) / 2;

function format(report: LoadReport): string {
  const { rooms, seats, spectators, seconds, latency, lost } = report;
  const times = `p50 ${latency.p50.toFixed(2)} ms, p99 ${latency.p99.toFixed(2)} ms, of ${latency.samples} inputs`;
  const lines = [
    `Rooms             ${rooms}, each of ${seats} players and ${spectators} spectators, for ${seconds} s`,
    `Frames confirmed  ${report.confirmedFrames} or more${crawled(report) ? ", which is under half speed" : ""}`,
    `Desyncs           ${report.desyncs}`,
    `Frames filled     ${report.filledFrames}`,
    `Clients lost      ${lost.length}${lost.length > 0 ? ` (${[...new Set(lost)].join(", ")})` : ""}`,
    `Input in to out   ${latency.samples > 0 ? times : "no input arrived"}`,
  ];
  if (report.driverBusy > TOO_BUSY) {
    const share = Math.round(100 * report.driverBusy);
    lines.push(`This process was busy ${share}% of the time, so some of the delay is its own. Try fewer clients.`);
  }
  return lines.join("\n");
}
