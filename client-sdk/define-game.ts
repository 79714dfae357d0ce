import { RollroomError } from "../core/errors.ts";
import { defineGame as defineTickRules, defineTurnGame as defineTurnRules, type Game } from "../core/game/game.ts";
import { remoteIdentity } from "../core/game/identity.ts";
import { decodeImage } from "../core/game/world-save.ts";
import { Instances } from "../core/state/index.ts";
import { TickDriver } from "./session/ticks/tick-driver.ts";
import { TurnDriver } from "./session/turns/turn-driver.ts";

// A game carries its own driver, and nothing else imports one. A bundler therefore drops the driver of any kind of
// game that a page does not define.

/** Defines a game that runs at a fixed tick rate, with rollback or in lockstep. */
export const defineGame: typeof defineTickRules = (definition) => ({
  ...defineTickRules(definition),
  Driver: TickDriver,
});

/** Defines a game whose frames wait for people instead of a clock. */
export const defineTurnGame: typeof defineTurnRules = (definition) => {
  const game = defineTurnRules(definition);
  function readState(world: Uint8Array): unknown {
    let state: unknown;
    try {
      ({ state } = decodeImage(world, game));
    } catch (cause) {
      const message = "The server's rules have a class that this page does not. Reload the page.";
      throw new RollroomError("game_mismatch", message, { cause, outdated: "page" });
    }
    return new Instances(game.classes).open(state);
  }
  const freeState = (state: unknown) => new Instances(game.classes).close(state);
  return { ...game, Driver: TurnDriver, readState, freeState };
};

/**
 * Stands for a secret game whose rules are only on the server, as in `remoteGame<typeof quiz>({ name, version })`.
 * Import the game with `import type`, and the page's bundle has none of it. The rest of its identity, such as its
 * seats, is in `client.identity` once a client has connected.
 */
export function remoteGame<G extends Game>({ name, version }: { name: string; version: number }): G {
  return { identity: remoteIdentity(name, version), rules: {}, Driver: TurnDriver } as unknown as G;
}
