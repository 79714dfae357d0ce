import type { RollroomError } from "rollroom";
import type { RoomBindings, RoomStatus, Server } from "rollroom/worker";
import type { Database, RecordsBindings } from "./database.ts";

/** What a request or a hook works with. */
export interface Context {
  server: Pick<Server, "room" | "replay" | "desyncReport">;
  env: RoomBindings & RecordsBindings;
  db: Database;
}

/** For a `catch`: a room that has expired is no failure. */
export function unlessGone(error: unknown): undefined {
  if ((error as RollroomError).code !== "room_not_found") throw error;
  return undefined;
}

/** For a kick: nobody is in a room that waits for a deploy, either. */
export const unlessEmpty = (error: unknown): undefined =>
  (error as RollroomError).code === "needs_referee" ? undefined : unlessGone(error);

/** The status of the room that had this code at that time. Undefined if it has gone, even if another has its code now. */
export async function roomAsOf({ server, env }: Context, room: string, time: number): Promise<RoomStatus | undefined> {
  const status = await server.room(env, room).status().catch(unlessGone);
  return status && status.createdAt <= time ? status : undefined;
}
