import { prepare } from "../core/content.ts";
import { type Game, setUp } from "../core/game.ts";
import { describeMismatch, type GameIdentity } from "../core/identity.ts";
import type { Phase } from "../core/wire/messages.ts";
import type { RoomStorage } from "./host.ts";
import { KEYS } from "./storage/format.ts";
import { decodeJson } from "./storage/json.ts";

/**
 * The games for a `RoomHost`, set up. A room that wakes takes up its match at once, or starts one that is overdue, and
 * cannot wait for the referee's content as it does otherwise. So that is loaded here.
 */
export async function wakeGames(games: readonly Game[], storage: Pick<RoomStorage, "get">): Promise<readonly Game[]> {
  await Promise.all(games.map(setUp));
  if (!games.some(({ rules }) => rules.content)) return games;
  const room = decodeJson<{ game: GameIdentity; phase: Phase; options: unknown }>(storage.get(KEYS.room));
  if (room?.phase !== "playing" && room?.phase !== "loading") return games;
  const load = async (game: Game) => {
    try {
      return describeMismatch(game.identity, room.game) ? game : await prepare(game, room.options);
    } catch (error) {
      // The lobby tries again, and tells its members. A match must not go on without its referee.
      if (room.phase === "loading") return game;
      throw error;
    }
  };
  return Promise.all(games.map(load));
}
