import { connect, type RollroomError, rememberedToken } from "rollroom";
import * as v from "valibot";
import { stored } from "../site/storage.ts";
import { records } from "./records.ts";
import { four } from "./rules.ts";

// Before there were guests, a browser listed its own games. A seat becomes the guest's once they have shown its token.

const KEY = "four games";
const GONE = ["bad_token", "room_not_found", "room_expired", "seat_expired", "kicked", "closed"];
/** The room tells the records a moment after it has let the guest in. */
const SETTLE_MS = 1000;

const list = stored("localStorage", KEY, v.array(v.looseObject({ room: v.string() })), []);

export function dropFromOldList(room: string): void {
  if (list.get().length === 0) return;
  list.set(list.get().filter((game) => game.room !== room));
  if (list.get().length === 0) localStorage.removeItem(KEY);
}

/** A seat whose room cannot be reached stays on the old list, for the next visit. */
export async function carrySeatsOver(): Promise<void> {
  const visits = list.get().map(async ({ room }) => {
    const token = rememberedToken(four, room);
    try {
      if (token) (await connect(four, { ...records.options, room, token })).close();
    } catch (error) {
      if (!GONE.includes((error as RollroomError).code)) return;
    }
    dropFromOldList(room);
  });
  await Promise.all(visits);
  if (visits.length > 0) await new Promise((resolve) => setTimeout(resolve, SETTLE_MS));
}
