import type { Game } from "../../core/game/game.ts";
import { parsePayload } from "../../core/game/payload.ts";
import type { Client } from "../client.ts";
import { remembered } from "./remembered.ts";

// A room can be lost under a tab that is only reloading, as it is each time that an author saves the rules. The tab
// then makes the room again as it was, with the same seats and bots.

/** Longer than a reload takes, and far shorter than a room lasts. */
const RELOAD_MS = 30_000;

interface Table {
  seat: number;
  /** How many seats had someone online in them. */
  people: number;
  bots: unknown[];
  wasPlaying: boolean;
  leftAt: number;
}

const nameFor = (room: string) => `table:${room}`;

export function rememberTable(client: Client): void {
  let table: Omit<Table, "leftAt"> | undefined;
  function note(): void {
    const { status, seats, error } = client.getSnapshot();
    // A page may hear that its room is gone before it is told to reload.
    if (status === "closed" && error?.code !== "bad_token" && error?.code !== "room_not_found") table = undefined;
    if (status === "closed" || status === "reconnecting") return;
    const people = seats.filter(({ online, bot }) => online && !bot).length;
    const bots = seats.filter(({ bot }) => bot).map(({ player }) => player);
    table = { seat: client.seat, people, bots, wasPlaying: status !== "lobby" };
  }
  note();
  client.subscribe(note);
  addEventListener("pagehide", () => {
    if (table) remembered("sessionStorage", nameFor(client.room), JSON.stringify({ ...table, leftAt: Date.now() }));
  });
}

/** The table that this tab was at a moment ago, if it was at this room's. */
export function recentTable(room: string): Table | undefined {
  const table: Table | null = JSON.parse(remembered("sessionStorage", nameFor(room)) ?? "null");
  return table && Date.now() - table.leftAt < RELOAD_MS ? table : undefined;
}

/** The options that make that table again. The rules may have changed, so the bots must still fit them. */
export function optionsForRecentTable({ identity, rules }: Game, room: string | undefined) {
  const table = room === undefined ? undefined : recentTable(room);
  if (!table || table.seat < 0) return {};
  const bots = table.bots.map((bot) =>
    parsePayload(rules.player, bot, "player").value === undefined ? undefined : bot,
  );
  return { gather: table.people, seat: table.seat, ...(identity.bots && bots.length > 0 && { bots }) };
}
