import { requireOneOf } from "../../core/errors.ts";
import type { PlayerConditions } from "./player.ts";
import type { RoomConditions } from "./room.ts";
import type { SimulationOptions } from "./simulation.ts";

/** The compiler sees to it that such a list has every key. */
const keysOf = <T>(keys: Record<keyof T, 1>) => Object.keys(keys);

const PLAYER = /* @__PURE__ */ keysOf<PlayerConditions>({
  latency: 1,
  jitter: 1,
  loss: 1,
  lossBurstMs: 1,
  lossStallMs: 1,
  stall: 1,
  bandwidth: 1,
  oneSocket: 1,
  direct: 1,
  clockDrift: 1,
  displayRate: 1,
  headStart: 1,
  hitch: 1,
  input: 1,
  move: 1,
  command: 1,
  joinAt: 1,
  delay: 1,
  maxRollback: 1,
  late: 1,
  save: 1,
  forceRollback: 1,
  predictor: 1,
  recorder: 1,
  taps: 1,
  options: 1,
  player: 1,
  ready: 1,
  bots: 1,
  localSeats: 1,
  spectate: 1,
  host: 1,
  token: 1,
  user: 1,
  profile: 1,
  matched: 1,
});
const ROOM = /* @__PURE__ */ keysOf<RoomConditions>({
  settings: 1,
  referee: 1,
  clockDrift: 1,
  clockStep: 1,
  storageDelay: 1,
});

/** A misspelt `latency` would otherwise be a test that passes on a perfect network. */
export function requireKnownConditions({ players, room = {} }: SimulationOptions): void {
  for (const name of players.flatMap(Object.keys)) requireOneOf("bad_option", "A player's condition", name, PLAYER);
  for (const name of Object.keys(room)) requireOneOf("bad_option", "A room's condition", name, ROOM);
}
