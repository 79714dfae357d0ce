// Limits that both ends rely on. Those that a server may choose for itself are in its settings.

export const MAX_SEATS = 64;
export const MAX_NAME_LENGTH = 64;
export const MAX_TICK_RATE = 120;
export const MAX_TURN_SECONDS = 30 * 24 * 3600;
/** In one match of a turn game, where commands, joins and leaves are frames too. */
export const MAX_TURN_FRAMES = 1_000_000;
export const MAX_DELAY = 60;
export const MAX_ROLLBACK = 120;

/** Bytes of JSON in a move, a result, the match's options or a player's data. */
export const MAX_PAYLOAD_BYTES = 4096;
/** A game may ask for moves of up to this size, if those of one turn stay within `MAX_TURN_BYTES`. */
export const MAX_MOVE_BYTES = 65_536;
/** The moves of a turn are stored as one value. */
export const MAX_TURN_BYTES = 1 << 20;
/** Bytes of JSON in one seat's view of a secret game, and in one frame's effects. */
export const MAX_VIEW_BYTES = 1 << 19;
/** Deeper JSON could overflow the stack of a client that walks it. */
export const MAX_PAYLOAD_DEPTH = 32;
/** Less than a move, since a segment of the log can hold hundreds of commands and must fit one stored value. */
export const MAX_COMMAND_BYTES = 1024;

/** The most that a server may set `maxStateBytes` to. */
export const MAX_STATE_BYTES = 64 << 20;

/** Small enough that an input never waits long behind one on a phone's uplink. */
export const CHUNK_BYTES = 8192;

/** A client in play says something at least this often, even while nothing changes. */
export const HEARTBEAT_MS = 100;

/** A client that is reading the log says how far it has got no more often than this. */
export const MIN_ACK_FRAMES = 16;

/** A deployed room's clock loses time. Play is unharmed while it runs at this share of true time or more. */
export const SLOWEST_CLOCK = 0.7;

/** The longest message that a room takes: bytes of binary, or characters of text. */
export const MAX_MESSAGE_BYTES = 2 * CHUNK_BYTES;
/** The lowest rate limit that a server may set. A client assumes it unless the room's welcome says more. */
export const MIN_MESSAGES_PER_SECOND = 150;
/** A stalled TCP stream delivers everything at once, so this many seconds' worth of messages may come together. */
export const BURST_SECONDS = 10;
/** Against the rate limit, text counts as one more message for each run of this many characters. */
const CHARACTERS_PER_MESSAGE = 32;

/** What a message counts as against the rate limit. A large move counts as no more than the longest other message. */
export const messageCost = (data: string | Uint8Array): number =>
  1 + (typeof data === "string" ? Math.min(data.length, MAX_MESSAGE_BYTES) / CHARACTERS_PER_MESSAGE : 0);

/** Characters in the message with which a client reports that the game's rules threw. */
export const MAX_CRASH_MESSAGE_LENGTH = 500;
/** Of `ctx.id`, and of `ctx.random.stream`. */
export const MAX_SCOPES = 4096;

/** Bytes of JSON in a chat message. */
export const MAX_CHAT_BYTES = 1024;
/** A client may say this many things at once, and this many a second after that. */
export const CHAT_BURST = 10;
export const CHAT_PER_SECOND = 2;
