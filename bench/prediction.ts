import { basename } from "node:path";
import { parseArgs } from "node:util";
import { hybrid } from "../client-sdk/index.ts";
import { requireInteger } from "../core/errors.ts";
import { costPerTick } from "./prediction/cost.ts";
import { duel, type Guessing, LATENCY_MS, type TracePredictor } from "./prediction/duel.ts";
import { mash } from "./prediction/masher.ts";
import { atLeast, atMost, type Row, sum, toMarkdown } from "./row.ts";
import { loadTraces, type Trace, traceGame } from "./traces.ts";

interface Options {
  /** A folder of recorded games. */
  traces?: string;
  /** For the traces: milliseconds from each client to the room. */
  latency?: number;
}

const FRAMES_A_MINUTE = 60 * traceGame.identity.tickRate;

/** What `hybrid()` gains over repeating the last input, and what it costs. The human figures need `traces`. */
export async function measurePrediction({ traces, latency = LATENCY_MS }: Options = {}): Promise<Row[]> {
  const games = traces === undefined ? [] : loadTraces(traces);
  const naive = mash(undefined);
  const { rollbacks, handBackSeconds } = mash(hybrid());
  return [
    atLeast(80, {
      name: "Masher: rollbacks removed in the first 20 s",
      value: saved(rollbacks, naive.rollbacks),
      unit: "%",
    }),
    atMost(10, { name: "Masher turns random: back to naive after", value: handBackSeconds, unit: "s" }),
    atMost(20, { name: "Cost for a seat and tick", value: costPerTick(0), unit: "µs" }),
    atMost(20, { name: "Cost for a seat and tick, with 4 state features", value: costPerTick(4), unit: "µs" }),
    ...(games.length > 0 ? await measureTraces(games, latency) : []),
  ];
}

async function measureTraces(games: Trace[], latency: number): Promise<Row[]> {
  async function playAll(predictor: () => TracePredictor): Promise<Guessing[][]> {
    const results = [];
    for (const game of games) results.push(await duel(game, predictor(), latency));
    return results;
  }
  const kept = hybrid();
  const naive = await playAll(() => undefined);
  return [
    ...compare("Traces, new models", await playAll(hybrid), naive),
    ...compare("Traces, models kept", await playAll(() => kept), naive),
  ];
}

function compare(label: string, ours: Guessing[][], naive: Guessing[][]): Row[] {
  // The model's constants were chosen on the first, third, fifth game and so on.
  const unseen = (games: Guessing[][]) => games.filter((_, index) => index % 2 === 1);
  const gain = (a: Guessing[][], b: Guessing[][]) => saved(total(a, "rollbacks"), total(b, "rollbacks"));
  const aMinute = (count: keyof Guessing) => (FRAMES_A_MINUTE * total(ours, count)) / total(ours, "frames");
  const gains = ours.flatMap((game, index) => game.map((side, seat) => gain([[side]], [[naive[index][seat]]])));
  return [
    atLeast(0.5, { name: `${label}: rollbacks removed`, value: gain(ours, naive), unit: "%" }),
    ...(ours.length > 1
      ? [
          atLeast(0.5, {
            name: `${label}: the same on games not tuned on`,
            value: gain(unseen(ours), unseen(naive)),
            unit: "%",
          }),
        ]
      : []),
    atLeast(-1, { name: `${label}: the same for the worst player and game`, value: Math.min(...gains), unit: "%" }),
    { name: `${label}: the same for the best player and game`, value: Math.max(...gains), unit: "%" },
    atMost(5, { name: `${label}: false presses`, value: aMinute("falsePresses"), unit: "a minute" }),
    { name: `${label}: false releases`, value: aMinute("falseReleases"), unit: "a minute" },
  ];
}

function total(games: Guessing[][], count: keyof Guessing): number {
  return sum(games.flat().map((side) => side[count]));
}

function saved(rollbacks: number, naive: number): number {
  return (100 * (naive - rollbacks)) / Math.max(naive, 1);
}

if (basename(process.argv[1] ?? "") === "prediction.ts") {
  const { values } = parseArgs({ options: { traces: { type: "string" }, latency: { type: "string" } } });
  const latency = requireInteger("bad_option", "--latency", Number(values.latency ?? LATENCY_MS), 0, 200);
  console.log(toMarkdown(await measurePrediction({ traces: values.traces, latency })));
}
