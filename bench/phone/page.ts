// The demo's knock-out game with 31 bots, rolling back on every tick. `window.measure` times its frames.
import { connect } from "rollroom";
import { showArena } from "../../demo/sumo/arena.ts";
import { think } from "../../demo/sumo/bot.ts";
import { SEATS, sumo } from "../../demo/sumo/rules.ts";

async function measure({ seconds, forceRollback }: { seconds: number; forceRollback: number }) {
  const client = await connect(sumo, { bots: SEATS - 1, forceRollback });
  const setInput = client.setInput.bind(client);
  // A player who stays on the floor keeps the round from being hurried.
  client.setInput = () => {
    const { state, frame } = client;
    setInput(state ? think(state.wrestlers[0], state.wrestlers, state.floor, frame) : {});
  };
  showArena(document.body, client);
  const nextFrame = () => new Promise<number>(requestAnimationFrame);
  while (client.state?.countdown !== 0) await nextFrame();

  const before = { frame: client.frame, rollbacks: client.stats.rollbacks };
  const scriptMs: number[] = [];
  const start = await nextFrame();
  for (let now = start; now < start + 1000 * seconds; ) {
    now = await nextFrame();
    // This callback runs after the game's, which was asked for first.
    scriptMs.push(performance.now() - now);
  }
  client.leave();
  return { scriptMs, ticks: client.frame - before.frame, rollbacks: client.stats.rollbacks - before.rollbacks };
}

export type Measure = typeof measure;
Object.assign(window, { measure });
