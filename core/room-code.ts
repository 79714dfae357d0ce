import { RollroomError } from "./errors.ts";

const CONSONANTS = "bdfghjklmnprstvz";
const VOWELS = "aeiou";

/** The one spelling of a room's code. Letter case, spaces and dashes make no difference. */
export function roomKey(code: string): string {
  const key = String(code)
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[\s\p{Pd}]/gu, "");
  if (/^[\p{L}\p{M}\p{N}_]{1,64}$/u.test(key)) return key;
  throw new RollroomError("bad_room", "A room code is 1 to 64 letters, digits and underscores.");
}

/** Six syllables, such as "bako-rimu-teza": easy to say, and one of 2.6 × 10^11. */
export function mintRoomCode(): string {
  const syllables = Array.from(
    crypto.getRandomValues(new Uint32Array(6)),
    (random) => CONSONANTS[random % 16] + VOWELS[(random >>> 4) % 5],
  );
  return syllables.join("").replace(/(.{4})(?!$)/g, "$1-");
}
