import type { FieldShape } from "./input-layout.ts";

/** What must be the same for two clients to play one match. It is all that a room knows of a game. */
export interface GameIdentity {
  name: string;
  version: number;
  seats: { min: number; max: number };
  dropIn: boolean;
  /** 0 in a turn game. */
  tickRate: number;
  /** 0 without a turn clock. */
  turnSeconds: number;
  input: FieldShape[];
}

export const isTurnGame = (game: GameIdentity): boolean => game.tickRate === 0;

const traits = (game: GameIdentity) => ({
  game: game.name,
  version: game.version,
  "tick rate": game.tickRate,
  "input layout": game.input
    .map((field) => `${field.name}: ${field.signature}${field.holds ? " held" : ""}`)
    .join(", "),
  seats: `${game.seats.min} to ${game.seats.max}`,
  dropIn: game.dropIn,
  turnSeconds: game.turnSeconds,
});

/** The first difference, worded to follow "The room has" or "The replay has". */
export function describeMismatch(theirs: GameIdentity, ours: GameIdentity): string | undefined {
  const actual = Object.values(traits(ours));
  for (const [index, [trait, value]] of Object.entries(traits(theirs)).entries()) {
    if (value !== actual[index]) return `${trait} ${JSON.stringify(value)}, not ${JSON.stringify(actual[index])}`;
  }
  return undefined;
}
