import { Simulation } from "../../devtools/simulator/simulation.ts";
import { tally } from "../support/games.ts";

export const LINK = { latency: 25, delay: 0 };

/** A rhythm that a model learns in a second or two. */
export const masher = (frame) => ({ jump: frame % 8 < 3 });

/** Seat 0 sits still and guesses seat 1. `simulated` gets seat 1's input each time that seat 0 steps a frame. */
export function watch(predictor, input, { game = tally, seed = 1, player = undefined } = {}) {
  const simulated = [];
  const stepped = (world, inputs) => simulated.push({ frame: world.frame - 1, ...game.layout.unpack(inputs[1]) });
  const simulation = new Simulation(game, {
    seed,
    players: [
      { ...LINK, predictor, input: () => ({}), taps: [{ stepped }] },
      { ...LINK, input, player },
    ],
  });
  const { client } = simulation.players[0];
  return {
    simulation,
    client,
    simulated,
    /** Returns the rollbacks on the way. */
    playTo(frame) {
      const before = client.stats.rollbacks;
      simulation.runUntil(() => client.frame >= frame || client.status === "closed", 1000 + 20 * frame);
      return client.stats.rollbacks - before;
    },
  };
}
