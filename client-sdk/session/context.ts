import type { Game } from "../../core/game.ts";
import type { RoomView } from "../../core/wire/messages.ts";
import type { ClientEvents, PlayOptions } from "../client.ts";
import type { Effect } from "../effects.ts";
import type { EngineTap } from "../engine/engine.ts";
import type { Events } from "../events.ts";
import type { InputLatch } from "../input-latch.ts";
import type { Stats } from "../stats.ts";
import type { SideChannel } from "./extensions.ts";
import type { Link } from "./link.ts";

export interface SessionOptions extends PlayOptions {
  room: string;
  token: string;
  /** The token has a seat already. */
  returning?: boolean;
  create?: boolean;
  spectate?: boolean;
  /** How many seats a matchmaker has sent to this room. */
  gather?: number;
  now(): number;
  taps?: EngineTap[];
}

/** "change" is what `subscribe` listens to. */
export type SessionEvents = Omit<ClientEvents, "effect" | "cancel"> & {
  effect: Effect;
  cancel: Effect;
  change: undefined;
};

/** What the parts of a session share. */
export interface SessionContext {
  readonly game: Game;
  /** With the game's `netcode` defaults filled in. */
  readonly options: SessionOptions;
  readonly link: Link;
  readonly stats: Stats;
  readonly events: Events<SessionEvents>;
  /** One for each local seat. */
  readonly latches: InputLatch[];
  readonly sideChannel: SideChannel | undefined;
  seats: readonly number[];
  room: RoomView | undefined;
  /** Says that the snapshot is out of date. */
  changed(): void;
}
