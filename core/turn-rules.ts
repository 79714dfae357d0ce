import { RollroomError } from "./errors.ts";
import type { Game } from "./game.ts";
import { type Parsed, parsePayload } from "./payload.ts";

/** The game's `active`, in the one order in which seats are compared. */
export function activeSeats({ rules, identity }: Game, state: unknown): number[] {
  const seats = [...new Set(rules.active?.(state))].sort((a, b) => a - b);
  if (seats.some((seat) => !Number.isInteger(seat) || seat < 0 || seat >= identity.seats.max)) {
    throw new RollroomError("game_error", `active must return seats below ${identity.seats.max}, not [${seats}].`);
  }
  return seats;
}

/** The move as `step` will get it, or the reason why it may not be played. */
export function judgeMove({ rules }: Game, state: unknown, seat: number, data: unknown): Parsed {
  const move = parsePayload(rules.move, data, "move");
  if (move.problem !== undefined || !rules.legal) return move;
  try {
    const verdict = rules.legal(state, seat, move.value);
    return verdict === true ? move : { problem: verdict || "That move is not legal." };
  } catch {
    // Without a schema a peer can send any JSON, and that must not end the match.
    return { problem: "The game could not read that move." };
  }
}
