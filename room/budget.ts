// A Durable Object handles about 1,000 events a second, and each send costs time too. These figures keep a full room
// of players who change their input on every frame well inside that.

/** Messages with inputs, from all players together. The rest is for spectators, chat and arrivals. */
const MESSAGES_IN = 750;
/** Sends of the log, to all players together. */
const SENDS_OUT = { least: 1000, most: 1600 };
/** Pongs and pacing advice add about this many for each player. */
const OTHER_SENDS = 9;
/** The copies on extra sockets may take a room up to these. */
const WITH_COPIES = { messagesIn: 960, sendsOut: 2500 };
/** Between those two, a player may be sent the log this often, which is about once a frame. */
const SENDS_TO_ONE = 62.5;
/** A room with no more players than this never makes an input wait. */
const SMALL_ROOM = 4;

/** How often a tick match's players and their room may send, on average. 0 is no limit. */
export interface Budget {
  /** Milliseconds between one player's messages. */
  sendMs: number;
  /** Milliseconds between the room's messages to all. */
  gatherMs: number;
}

/** `players` counts connections, since the seats of one share its messages. */
export function budgetFor(players: number, tickRate: number): Budget {
  if (players <= SMALL_ROOM || tickRate === 0) return { sendMs: 0, gatherMs: 0 };
  const sends = Math.min(SENDS_OUT.most, Math.max(SENDS_OUT.least, players * SENDS_TO_ONE));
  return {
    sendMs: players * tickRate > MESSAGES_IN ? Math.ceil((1000 * players) / MESSAGES_IN) : 0,
    gatherMs: Math.ceil((1000 * players) / sends),
  };
}

/** The longest that the budget makes an input wait, in milliseconds. */
export function longestWait(players: number, tickRate: number): number {
  const { sendMs, gatherMs } = budgetFor(players, tickRate);
  return sendMs + gatherMs;
}

/** How many of the players may have extra sockets. Each then costs the room as much as two. */
export function mostWithExtraSockets(players: number, tickRate: number): number {
  if (tickRate === 0) return 0;
  const { sendMs, gatherMs } = budgetFor(players, tickRate);
  const messagesIn = Math.min(tickRate, 1000 / sendMs);
  const sendsOut = Math.min(players * messagesIn, 1000 / gatherMs) + OTHER_SENDS;
  const affordable = Math.min(WITH_COPIES.messagesIn / messagesIn, WITH_COPIES.sendsOut / sendsOut);
  return Math.max(0, Math.floor(affordable) - players);
}
