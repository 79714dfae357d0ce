import type { Game } from "../core/game.ts";
import type { GameIdentity } from "../core/identity.ts";
import { MAX_SEATS } from "../core/limits.ts";
import { ViewDriver } from "./session/views/view-driver.ts";

/**
 * Stands for a secret game whose rules are only on the server, as in `remoteGame<typeof quiz>({ name, version })`.
 * Import the game with `import type`, and the page's bundle has none of it. The rest of its `identity`, such as its
 * seats, is filled in when a client connects.
 */
export function remoteGame<G extends Game>({ name, version }: { name: string; version: number }): G {
  const identity: GameIdentity = {
    ...{ name, version, seats: { min: 1, max: MAX_SEATS }, dropIn: false, tickRate: 0, turnSeconds: 0, input: [] },
    ...{ bots: true, secret: true, remote: true },
  };
  return { identity, rules: {}, Driver: ViewDriver } as unknown as G;
}
