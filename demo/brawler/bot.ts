import { newMind, think } from "./rules/bot.ts";
import { type Input, noInput, type State } from "./rules/index.ts";

/**
 * The game's bot in a person's seat, for the lab and the front page, which need players who send inputs. Call it with
 * the latest state, at any rate. Its mind and its dice are outside the rules, so they need not roll back.
 */
export function createBot(seat: number, seed: number, skill = 0.7): (state: State | undefined) => Input {
  const roll = createDice(seed + seat * 7919);
  const mind = newMind(skill);
  let lastClock = 0;

  return (state) => {
    if (!state) return noInput();
    if (state.phase === "fight" && state.clock === lastClock) return mind.last;
    lastClock = state.clock;
    return think(mind, state, seat, roll);
  };
}

function createDice(seed: number): () => number {
  let value = seed | 0;
  return () => {
    value = (value + 0x9e3779b9) | 0;
    const mixed = Math.imul(value ^ (value >>> 16), 0x85ebca6b);
    return (Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35) >>> 0) / 0x100000000;
  };
}
