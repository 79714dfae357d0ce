import { connect } from "../../client-sdk/index.ts";
import { plainSwarm, swarmGame } from "../swarm.ts";

/** Plays one seat for a while, and gives what the page saw. */
async function play({ room, seconds }: { room: string; seconds: number }) {
  const client = await connect(swarmGame(plainSwarm(1)), { room, delay: 2 });
  let desyncs = 0;
  let mostExtraSockets = 0;
  client.on("desync", () => desyncs++);
  client.run({
    input: () => ({ bits: (client.frame >> 3) % 512 }),
    render() {
      mostExtraSockets = Math.max(mostExtraSockets, client.stats.extraSockets);
    },
  });
  await new Promise((resolve) => setTimeout(resolve, 1000 * seconds));
  return { ...client.stats, frames: client.confirmedFrame, desyncs, mostExtraSockets };
}

export type Play = typeof play;
Object.assign(window, { play });
