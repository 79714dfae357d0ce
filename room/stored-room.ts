import type { RollroomError } from "../core/errors.ts";
import { prepare } from "../core/game/content.ts";
import type { Game } from "../core/game/game.ts";
import { type GameIdentity, isTurnGame } from "../core/game/identity.ts";
import type { RoomStorage } from "./host.ts";
import { MatchRecord } from "./match/record.ts";
import { claimLobby } from "./membership/lobby.ts";
import { KEYS, readRoomFields, STORAGE_FORMAT } from "./storage/format.ts";
import { Row } from "./storage/row.ts";
import { serverSetupFailed, tickRulesFor, turnRulesFor } from "./versions.ts";

/** What a room stores of itself, beside what its parts do. */
export interface RoomState {
  format: number;
  game: GameIdentity;
  /** Counts the times that a running tick match was rebuilt from storage. */
  epoch: number;
  /** The number of the current or last match. */
  match: number;
  /** The server has closed it. It only keeps its files, until it expires. */
  closed: boolean;
}

export const claimRoom = (row: Row, game?: GameIdentity) =>
  row.claim<RoomState>({ format: STORAGE_FORMAT, game: game as GameIdentity, epoch: 0, match: 0, closed: false });

/**
 * The games for a `RoomHost`. A room that wakes takes up its match at once, or starts one that is overdue, and cannot
 * wait for its game's `setup` and content as a lobby does. So that one game is prepared here.
 */
export async function wakeGames(games: readonly Game[], storage: Pick<RoomStorage, "get">): Promise<readonly Game[]> {
  const fields = games.some(({ rules }) => rules.setup || rules.content) && readRoomFields(storage);
  if (!fields) return games;
  const row = new Row({ commit() {} }, KEYS.room, fields);
  const { game, match } = claimRoom(row).value;
  const { phase, options: next } = claimLobby(row).value;
  if (phase === "lobby" || (phase === "ended" && !isTurnGame(game))) return games;
  // After the end, the lobby's options are those of the next match.
  const options = phase === "ended" ? MatchRecord.headerOf(storage, match).options : next;
  const turns = isTurnGame(game) ? turnRulesFor(games, game, phase === "playing") : undefined;
  const needed = turns ? [turns.game, turns.rulesForOldLog] : [tickRulesFor(games, game)];
  const load = async (one: Game) => {
    try {
      return needed.includes(one) ? await prepare(one, options) : one;
    } catch (error) {
      // The lobby tries again, and tells its members. A match must not go on, or be shown, without its rules.
      if (phase !== "loading" && (error as RollroomError).code === "setup_failed") throw serverSetupFailed(error);
      if (phase === "playing") throw error;
      return one;
    }
  };
  return Promise.all(games.map(load));
}
