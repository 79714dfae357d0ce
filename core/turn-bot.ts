import { gameError, RollroomError } from "./errors.ts";
import { sendable } from "./payload.ts";
import type { Random } from "./random.ts";
import { isPromise, notSynchronous } from "./step-contract.ts";
import { judgeMove } from "./turn-rules.ts";
import type { World } from "./world.ts";
import { copyState } from "./world-save.ts";

/**
 * The legal move that a turn game's bot makes for a seat, or undefined if it lets its time run out. Anything else
 * throws. The bot runs outside the log, so it gets a copy of the state and randomness of its own.
 */
export function askBot(world: World, seat: number, random: Random): unknown {
  const { game, state, table, frame, options, bots } = world;
  const seen = game.rules.snapshot ? state : copyState(world);
  let given: unknown;
  try {
    const { seats, players } = table;
    given = game.rules.bot?.(seen, seat, {
      seats,
      players,
      options,
      content: game.content?.value,
      bots,
      frame,
      random,
    });
  } catch (cause) {
    throw gameError(`The bot threw for seat ${seat}`, cause);
  }
  if (isPromise(given)) throw notSynchronous("bot");
  if (given === undefined) return undefined;
  const move = sendable(given, "bot's move");
  const { problem } = judgeMove(game, state, seat, move);
  if (problem === undefined) return move;
  throw new RollroomError(
    "illegal_move",
    `The bot's move for seat ${seat}, ${JSON.stringify(move)}, is illegal: ${problem}`,
  );
}
