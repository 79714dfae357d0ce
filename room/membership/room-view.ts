import type { GameIdentity } from "../../core/identity.ts";
import { HEARTBEAT_MS } from "../../core/limits.ts";
import { clamp } from "../../core/numbers.ts";
import type { RoomView } from "../../core/wire/messages.ts";
import type { RoomSettings } from "../settings.ts";
import type { Lobby } from "./lobby.ts";
import { isOnline, type Roster } from "./members.ts";

/** What a prediction window must cover besides the deadline: two legs, and a heartbeat to notice the silence. */
const WINDOW_MARGIN_MS = 300;

/** The prediction window, in frames, in which no client has to pause for a late seat. */
export const safeWindow = (settings: RoomSettings, game: GameIdentity): number =>
  Math.ceil(((settings.deadlineMs + WINDOW_MARGIN_MS) * game.tickRate) / 1000);

/** What every client is shown of the room. It holds no token and no user id. */
export function viewRoom(lobby: Lobby, roster: Roster, game: GameIdentity, settings: RoomSettings): RoomView {
  const { phase, round, options, late } = lobby.state;
  const members = roster.all.map((member) => {
    const { id, seats, players, ready, link } = member;
    return { id, seats: [...seats], players: [...players], ready, online: isOnline(member), ...link };
  });
  // Frames that a client holds back use up the others' prediction windows, so it gets only what the tightest can spare.
  const shortfall = safeWindow(settings, game) - Math.min(...roster.all.map((member) => member.maxRollback));
  const quietMs = clamp(2 * HEARTBEAT_MS - (shortfall * 1000) / (game.tickRate || 1), 0, HEARTBEAT_MS);
  return { phase, round, options, late, members, quietMs };
}
