import { RollroomError } from "../core/errors.ts";
import { isTurnGame } from "../core/identity.ts";
import { HEARTBEAT_MS } from "../core/limits.ts";
import { clamp } from "../core/numbers.ts";
import type { ClientMessage, RoomView } from "../core/wire/messages.ts";
import { safeWindow } from "./admission.ts";
import type { RoomContext } from "./context.ts";
import { NEVER } from "./host.ts";
import type { Member } from "./room-record.ts";

export type LobbyMessage = Extract<ClientMessage, { type: "ready" | "player" | "options" | "link" | "loaded" }>;

/** Long enough to reload a page. */
const REMATCH_GRACE_SECONDS = 15;

export function viewRoom({ room, peers, host }: RoomContext): RoomView {
  const { phase, round, options, late, game } = room;
  const members = room.members.map((member) => {
    const { id, seats, players, ready, link } = member;
    return { id, seats, players, ready, online: peers.of(member) !== undefined, ...link };
  });
  // Quiet frames use up the others' prediction windows, so they get only what the tightest has to spare.
  const shortfall = safeWindow(host.settings, game) - Math.min(...room.members.map((member) => member.maxRollback));
  const quietMs = clamp(2 * HEARTBEAT_MS - (shortfall * 1000) / (game.tickRate || 1), 0, HEARTBEAT_MS);
  return { phase, round, options, late, members, quietMs };
}

export function applyLobbyMessage(context: RoomContext, member: Member, message: LobbyMessage): void {
  const { room } = context;
  if (message.type === "link") member.link = { rtt: message.rtt, jitter: message.jitter };
  else if (message.type === "loaded") member.loaded = message.round;
  else if (room.phase === "playing") {
    // Being ready for a match that has started is no mistake.
    if (message.type === "ready" && message.ready) return;
    throw new RollroomError("not_allowed", "The match has started. Change that after it, or send a command.");
  } else if (message.type === "ready") member.ready = message.ready;
  else {
    if (message.type === "player" && message.index < member.seats.length) member.players[message.index] = message.data;
    else if (message.type === "options" && member === room.members[0]) room.options = message.data;
    else throw new RollroomError("not_allowed", `This client may not change that ${message.type} data.`);
    restartLoading(context);
  }
  context.showRoom();
}

export function seatExpiresAt({ room, host }: RoomContext, { offlineSince }: Member): number {
  // In a turn game, being offline is the normal way to wait.
  if (offlineSince === undefined || isTurnGame(room.game)) return NEVER;
  const online = room.members.filter((member) => member.offlineSince === undefined);
  const couldRematch =
    room.match > 0 &&
    room.phase !== "playing" &&
    online.every(({ ready }) => ready) &&
    online.flatMap(({ seats }) => seats).length >= room.game.seats.min;
  return offlineSince + 1000 * Math.min(host.settings.awaySeconds, couldRematch ? REMATCH_GRACE_SECONDS : NEVER);
}

/** What was loaded was for another line-up. */
export function restartLoading({ room }: RoomContext): void {
  if (room.phase !== "loading") return;
  room.phase = "lobby";
  room.waitUntil = undefined;
}

/** Moves between waiting and loading, and returns whether the match should start now. */
export function advanceLobby(context: RoomContext): boolean {
  const { room, peers, now, host } = context;
  const online = room.members.filter((member) => peers.of(member));
  const seated = room.members.reduce((count, member) => count + member.seats.length, 0);
  const waitIsOver = now >= (room.waitUntil ?? now);
  if (room.gather && (waitIsOver || seated >= room.gather)) {
    room.gather = room.waitUntil = undefined;
    context.saveRoom();
  }
  // A turn game can start while its host is asleep.
  const attending = isTurnGame(room.game) || online.length === room.members.length;
  const agreed = attending && !room.gather && seated >= room.game.seats.min && room.members.every(({ ready }) => ready);

  if (room.phase === "loading") {
    if (agreed) return waitIsOver || online.every(({ loaded }) => loaded === room.round);
    restartLoading(context);
    context.showRoom();
  } else if (agreed) {
    room.phase = "loading";
    room.round++;
    room.waitUntil = now + host.settings.loadSeconds * 1000;
    context.showRoom();
  }
  return false;
}
