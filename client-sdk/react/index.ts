import { useEffect, useRef, useState, useSyncExternalStore } from "react";
import type { RollroomError } from "../../core/errors.ts";
import type { Game, GameTypes } from "../../core/game/game.ts";
import type { Client, ClientSnapshot } from "../client.ts";
import type { LinkedClient, LinkOptions } from "../link/join-by-link.ts";
import { shareSeat } from "./shared-seats.ts";

/** What `useRoom` gives. All three are undefined while it connects, and on a server. */
export interface RoomState<T extends GameTypes = GameTypes> {
  /** The client, once it is seated. */
  client: LinkedClient<T> | undefined;
  /** The client's snapshot. The component renders again whenever it changes. */
  snapshot: ClientSnapshot<T> | undefined;
  /** Why there is no seat, or why it was lost. */
  error: RollroomError | undefined;
}

const subscribeToNothing = () => () => {};
const noSnapshot = () => undefined;

/** A client's snapshot. The component renders again whenever it changes. */
export function useSnapshot<T extends GameTypes>(client: Client<T> | undefined): ClientSnapshot<T> | undefined {
  return useSyncExternalStore(client?.subscribe ?? subscribeToNothing, client?.getSnapshot ?? noSnapshot, noSnapshot);
}

/**
 * Holds a seat, as `joinByLink` does, for as long as the component is mounted. Components that ask for the same room
 * share one client, which has the options of the first. It connects again only when the game, `room`, `url` or
 * `spectate` changes, so the options may be written inline.
 */
export function useRoom<T extends GameTypes>(
  game: Game<T>,
  options: Omit<LinkOptions<NoInfer<T>>, "signal"> = {},
): RoomState<T> {
  const key = JSON.stringify([options.room, options.url, !!options.spectate]);
  const [joined, setJoined] = useState<{ game: Game<T>; key: string } & Partial<RoomState<T>>>();
  const latest = useRef(options);
  useEffect(() => {
    latest.current = options;
  });

  useEffect(() => {
    const release = shareSeat(game, latest, (outcome) => setJoined({ game, key, ...outcome }));
    return () => {
      release();
      setJoined(undefined);
    };
  }, [game, key]);

  const current = joined?.game === game && joined.key === key ? joined : undefined;
  const snapshot = useSnapshot(current?.client);
  return { client: current?.client, snapshot, error: current?.error ?? snapshot?.error };
}
