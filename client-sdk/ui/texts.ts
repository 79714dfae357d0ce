import { type ErrorCode, RollroomError } from "../../core/errors.ts";

/** In each, `{}` stands for a name, a number or a code. */
const ENGLISH = {
  // Getting in
  title: "Play together",
  invited: "Join the game",
  name: "Your name",
  create: "Create a room",
  quickMatch: "Quick match",
  code: "Room code or link",
  join: "Join",
  openRooms: "Open rooms",
  noRooms: "No open rooms yet",
  connecting: "Connecting…",
  searching: "Looking for players…",
  cancel: "Cancel",
  secondTab: "You are in this room in another tab.",
  playHere: "Play here",
  secondPlayer: "Join as another player",
  watch: "Watch",
  deadLink: "This link leads to no room. It may have closed, or the link was cut short.",
  retry: "Try again",
  back: "Back",

  // The room
  room: "Room",
  invite: "Invite a friend",
  link: "Link to this room",
  copy: "Copy",
  copied: "Copied",
  share: "Share",
  players: "Players",
  seat: "Player {}",
  you: "you",
  host: "host",
  bot: "Bot {}",
  bots: "{} bots",
  spectator: "Spectator",
  ready: "Ready",
  notReady: "Not ready",
  unready: "Cancel ready",
  offline: "Offline",
  away: "Away",
  excellent: "Excellent connection",
  good: "Good connection",
  fair: "Fair connection",
  poor: "Poor connection",
  needPlayers: "Waiting for {} more",
  inviteOrAddBot: "Send a friend the link, or add a bot",
  needReady: "Press Ready to play",
  waitingFor: "Waiting for {}",
  startsWithout: "Starting soon without {}",
  others: "{} players",
  optionsChanged: "The host changed the options. Still ready?",
  loading: "Starting…",
  playing: "Match in progress",
  watching: "Watching",
  reconnecting: "Reconnecting…",
  leave: "Leave",
  confirmLeave: "Give up your seat in this match?",
  close: "Close",
  chat: "Chat",
  unread: "{} new",
  send: "Send",

  // The host's controls
  addBot: "Add a bot",
  lock: "Lock the room",
  unlock: "Unlock the room",
  mute: "Mute spectators",
  unmute: "Unmute spectators",
  start: "Start without the rest",
  remove: "Remove",
  kick: "Remove {}",
  confirmKick: "Remove {} from the room?",
  makeHost: "Make host",
  setHost: "Make host: {}",

  // The end of a match
  rematch: "Rematch",
  cancelRematch: "Cancel rematch",
  needRematch: "Press Rematch to play again",
  result: "Result",
  hide: "Hide",
  standings: "Standings",
  series: "Wins so far: {}",
  wantsRematch: "{} wants a rematch",
  youWin: "You win!",
  wins: "{} wins",
  draw: "A draw",
  finished: "Match over",
  abandoned: "Everyone left the match.",
  too_long: "The match ran out of time.",
  desync: "The game got out of step.",
  game_error: "The game has crashed.",
  setup_failed: "The game could not start. Try again.",

  // Errors. One that has no text of its own gets `error`, with its message underneath.
  error: "Something went wrong.",
  bad_room: "That is not a room code.",
  room_not_found: "No room has that code.",
  room_full: "This room is full or locked.",
  match_started: "This match has already started.",
  game_mismatch: "That room is playing another game. Ask your friend for its link.",
  protocol_mismatch: "The game has been updated.",
  pageOutdated: "The game has been updated. Reload to carry on.",
  serverOutdated: "This match is paused until the game's server is updated. Your seat is kept.",
  reload: "Reload",
  game_not_allowed: "The server does not have this game.",
  needs_referee: "The server does not have this game.",
  origin_not_allowed: "The game cannot be played from this site.",
  bad_token: "Your seat is gone.",
  unauthorized: "Sign in to play.",
  unreachable: "The server cannot be reached.",
  overloaded: "The server is too busy. Try again shortly.",
  over_quota: "The server has reached its limit. Try again later.",
  no_match: "Nobody else is looking for a match.",
  seat_expired: "You were away too long, and lost your seat.",
  kicked: "The host removed you.",
  replaced: "You are playing in another tab.",
  room_expired: "This room has closed.",
  too_fast: "Your game ran too fast.",
  closed: "You are out of the room.",
  not_allowed: "You cannot do that now.",
  too_large: "That is too long.",
  rate_limited: "Too many tries. Wait a moment.",
};

/** Every text of the lobby, by name. An error's text is named by its code. */
export type LobbyTexts = typeof ENGLISH & Partial<Record<ErrorCode, string>>;

/** Gives a text with its `{}` filled in. A name that has no text gives the one for any error. */
export type Translate = (name: keyof LobbyTexts, value?: string | number) => string;

export function translator(given: Partial<LobbyTexts> = {}): Translate {
  const texts: LobbyTexts = ENGLISH;
  // The value goes in through a function, so that a "$&" in a player's name stays as it is.
  return (name, value) => (given[name] ?? texts[name] ?? given.error ?? texts.error).replace("{}", () => `${value}`);
}

/** What a deploy has done matters more to a player than the error's code. */
export function textNameOf({ code, outdated }: Partial<RollroomError>): keyof LobbyTexts {
  return outdated === "page" ? "pageOutdated" : outdated === "server" ? "serverOutdated" : (code ?? "error");
}

/**
 * An error in the words that the lobby has for a player, such as "This room is full or locked." Its `message` is written
 * for you instead. Whatever has no words of its own, or is not Rollroom's, gives "Something went wrong."
 */
export function describeError(error: unknown, texts?: Partial<LobbyTexts>): string {
  return translator(texts)(error instanceof RollroomError ? textNameOf(error) : "error");
}
