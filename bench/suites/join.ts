import type { EngineTap } from "../../client-sdk/engine/engine.ts";
import { range } from "../../core/numbers.ts";
import { createBot } from "../../demo/brawler/bot.ts";
import { brawler, type State } from "../../demo/brawler/rules/index.ts";
import { Simulation } from "../../devtools/simulator/simulation.ts";
import { atMost, type Row, type Suite } from "../row.ts";

const FRAMES = 30 * 3600;
const JOIN_WITHIN_MS = 60_000;

function longFight(referee: boolean) {
  const players = range(4).map((seat) => {
    const bot = createBot(seat, 1, 0.3);
    return { latency: 10, options: { stocks: 99, seconds: 3600 }, input: (_frame: number, state: State) => bot(state) };
  });
  const simulation = new Simulation(brawler, { players, room: { referee }, verifyEvery: 0 });
  const { client } = simulation.players[0];
  simulation.runUntil(() => client.confirmedFrame >= FRAMES, 2 * FRAMES * (1000 / 60));
  if (client.state?.phase !== "fight" || client.confirmedFrame < FRAMES) throw new Error("The fight did not last.");
  return simulation;
}

/** All of the work until the newcomer has caught up: its own, the room's, a donor's, and the others' play meanwhile. */
function timeJoin(simulation: ReturnType<typeof longFight>, how: string, fromLog = false): Row {
  const { settings } = simulation.room.host;
  const { maxSnapshotBytes } = settings;
  if (fromLog) settings.maxSnapshotBytes = 0;
  const beganAt: number[] = [];
  const taps: EngineTap[] = [{ began: (world) => beganAt.push(world.frame) }];
  const present = simulation.players[0].client.confirmedFrame;

  const start = process.cpuUsage();
  const { client } = simulation.join({ latency: 25, spectate: true, taps });
  const joined = simulation.runUntil(() => client.confirmedFrame >= present, JOIN_WITHIN_MS);
  const { user, system } = process.cpuUsage(start);
  const value = (user + system) / 1000;

  if (!joined || (beganAt[0] === 0) !== fromLog) throw new Error(`The newcomer did not join ${how}.`);
  settings.maxSnapshotBytes = maxSnapshotBytes;
  return atMost(1000, { name: `Joining a 30-minute brawler match of four, ${how}`, value, unit: "ms of CPU" });
}

export const join: Suite = () => {
  const refereed = longFight(true);
  const fromLog = timeJoin(refereed, "from the log alone", true);
  return [
    timeJoin(refereed, "from the referee's snapshot"),
    timeJoin(longFight(false), "from a player's snapshot"),
    fromLog,
  ];
};
