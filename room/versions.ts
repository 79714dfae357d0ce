import { RollroomError } from "../core/errors.ts";
import type { Game } from "../core/game/game.ts";
import { describeMismatch, type GameIdentity, isTurnGame, mismatchError } from "../core/game/identity.ts";
import type { TurnRules } from "./turns/turn-match.ts";

// Which of the server's games a room is played with, after any number of deploys.

/** The server's versions of a game, the newest first. */
function versionsOf<G extends Pick<Game, "identity">>(games: readonly G[], { name }: GameIdentity): G[] {
  return games.filter(({ identity }) => identity.name === name).sort((a, b) => b.identity.version - a.identity.version);
}

export const noReferee = ({ name }: GameIdentity) =>
  new RollroomError(
    "needs_referee",
    `Only a server that has ${JSON.stringify(name)} can run it. List it in createServer's games.`,
  );

/** What a page is told of a room that no game on the server can go on with. */
export const matchWaits = () =>
  new RollroomError(
    "needs_referee",
    "This match is waiting for an update of the game's server. Nothing is lost, and your seat is kept. Come back later.",
    { outdated: "server" },
  );

/** What a page is told when the referee's `setup` throws. The cause can quote the server's code, so it is only logged. */
export const serverSetupFailed = (cause: unknown) =>
  new RollroomError("setup_failed", "The game's setup failed on the server, and its log says why.", { cause });

/** The whole identity of a game that a client may know only by name and version. */
export function resolveGame(games: readonly Pick<Game, "identity">[], game: GameIdentity): GameIdentity {
  if (!game.remote) return game;
  const versions = versionsOf(games, game).map(({ identity }) => identity);
  const found = versions.find(({ version }) => version === game.version);
  if (found?.secret) return found;
  if (found)
    throw new RollroomError("game_mismatch", "remoteGame is for a game with a view, and the server's has none.");
  throw versions.length > 0 ? mismatchError("server", versions[0], game) : noReferee(game);
}

/**
 * Why a page with this game may not start a match, if it may not. A game that the server has must be one of its versions,
 * or claiming another would be a way round the referee. A turn game must be the newest.
 */
export function findOutdated(games: readonly Game[], game: GameIdentity): RollroomError | undefined {
  const versions = versionsOf(games, game).map(({ identity }) => identity);
  if (versions.length === 0) return isTurnGame(game) ? noReferee(game) : undefined;
  const playable = isTurnGame(game) ? versions.slice(0, 1) : versions;
  return playable.every((one) => describeMismatch(one, game)) ? mismatchError("server", versions[0], game) : undefined;
}

/** A tick game's room keeps its version, so its referee is that very game. */
export const tickRulesFor = (games: readonly Game[], game: GameIdentity): Game | undefined =>
  games.find(({ identity }) => !describeMismatch(identity, game));

/** A turn game's room moves on to the newest version. A match that `isRunning` takes the newest that can go on with it. */
export function turnRulesFor(games: readonly Game[], game: GameIdentity, isRunning: boolean): TurnRules | undefined {
  const versions = versionsOf(games, game).filter(({ identity }) => isTurnGame(identity));
  const same = versions.find(({ identity }) => identity.version === game.version);
  const canGoOn = (one: Game) => one === same || (one.identity.version > game.version && one.rules.migrate);
  const chosen = isRunning ? versions.find(canGoOn) : versions[0];
  return chosen && { game: chosen, rulesForOldLog: same ?? chosen, isSuperseded: chosen !== versions[0] };
}
