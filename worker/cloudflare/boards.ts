import type { ListedRoom } from "../../core/wire/matchmaking.ts";
import type { Advert, Board } from "../../room/matchmaking/advert.ts";
import { namespaceOf, type RoomBindings } from "./config.ts";

/** However fast a host changes the options, a room posts to a board no more often than this. */
const PAUSE_MS = 250;

/** The methods of a Matchmaker that keeps adverts. */
export interface Noticeboard {
  post(board: Board, room: string, advert: Advert | undefined): Promise<void>;
  list(after: string | undefined, user: string | undefined): Promise<ListedRoom[]>;
}

const nameOf = (board: Board) => JSON.stringify([board.game, "region" in board ? board.region : board.version]);

export function boardStub(env: RoomBindings, board: Board) {
  return namespaceOf(env, "Matchmaker").getByName(nameOf(board)) as DurableObjectStub & Noticeboard;
}

/** Carries a room's adverts to their boards, in order. A newer advert replaces one that is still waiting to go. */
export function advertCourier(ctx: DurableObjectState, env: RoomBindings, room: string) {
  const waiting = new Map<string, { board: Board; advert: Advert | undefined }>();
  let busy = false;

  async function deliver(): Promise<void> {
    busy = true;
    for (const [name, { board, advert }] of waiting) {
      waiting.delete(name);
      try {
        await boardStub(env, board).post(board, room, advert);
      } catch (error) {
        // The next renewal makes up for a lost advert, and the lease for a lost withdrawal.
        console.error(`Room ${room} could not update its listing.`, error);
      }
      await scheduler.wait(PAUSE_MS);
    }
    busy = false;
  }

  return (board: Board, advert: Advert | undefined): void => {
    waiting.set(nameOf(board), { board, advert });
    if (!busy) ctx.waitUntil(deliver());
  };
}
